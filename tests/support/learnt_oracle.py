"""Brute force for a learnt label layer, and random Tasks for it. It really tries the tables of the layer."""

from functools import cache
from itertools import product
from operator import ne
from random import Random

import draw
import oracle

ARCHITECTURES = ["shared", "per-slot", "rewired", "permuted"]


@cache
def some_table_fits(examples):
    """`examples` are pairs of a predicted world and a label. Tables grow entry by entry, and all are tried."""
    labels = {label for _, label in examples}
    tables = [{}]
    for predicted in {predicted for predicted, _ in examples}:
        tables = [table | {predicted: label} for table, label in product(tables, labels)]
        tables = [table for table in tables if all(table.get(world, label) == label for world, label in examples)]
    return bool(tables)


def validator(spec):
    allowed, predict, worlds = oracle.supervisor(spec), oracle.predictor(spec), oracle.support(spec)
    columns = list(zip(*[oracle.label(spec, world, supervised=True) for world in worlds], strict=True))

    def valid(mapping):
        predicted = [predict(mapping, world) for world in worlds]
        return allowed(mapping) and all(
            some_table_fits(frozenset((p, y) for p, y in zip(predicted, column, strict=True) if y is not None))
            for column in columns
        )

    return valid


def renames(spec, mapping):
    return all(len({mapping[output] for output in meant}) == len(meant) for meant, _, _ in oracle.tables(spec))


def _sparse(rng, architecture):
    """Few worlds with labels of their own, where merges that are harmless alone often collide together."""
    values, slots = {"shared": (4, 2), "per-slot": (2, 4), "rewired": (2, 4), "permuted": (2, 3)}[architecture]
    worlds = rng.sample(list(product(range(values), repeat=slots)), rng.randint(2, 5))
    tests = [" and ".join(f"x[{slot}] == {value}" for slot, value in enumerate(world)) for world in worlds]
    spec = {"types": {"t": f"0..{values - 1}"}, "slots": {"x": f"t[{slots}]"}, "architecture": architecture}
    spec["label"] = " + ".join(f"{rng.randrange(4)} * ({test})" for test in tests)
    spec["support"] = rng.choice([list(map(list, worlds)), {"where": " or ".join(tests)}])
    return spec | {"label_layer": "learnt", "pins": rng.sample(oracle.outputs(spec), rng.choice([0, 0, 1, 2]))}


def tasks(seeds, limit=300):
    """Random Tasks whose intended mapping is valid, each with its valid mappings and the shortcuts among them."""
    for seed in seeds:
        rng = Random(seed)
        mappings = rng.choice(["all"] * 7 + ["bijective"])
        spec = draw.task(seed, rng.choice(ARCHITECTURES), mappings, limit) | {"label_layer": "learnt"}
        if seed % 2:
            spec = _sparse(rng, spec["architecture"])
        valid = list(filter(validator(spec), oracle.all_mappings(spec)))
        if oracle.intended(spec) in valid:
            yield spec, valid, [mapping for mapping in valid if not renames(spec, mapping)]


# With a tolerance


def noisy_task(seed):
    """A small table with counts, and with equal worlds of different labels."""
    rng = Random(seed)
    architecture = ARCHITECTURES[seed % 4]
    sizes = {"shared": [(3, 2), (4, 1)], "per-slot": [(2, 3), (3, 1), (2, 4)], "rewired": [(2, 4), (3, 3)]}
    values, slots = rng.choice(sizes.get(architecture, [(2, 2), (2, 2), (2, 3)]))
    spec = {"types": {"t": f"0..{values - 1}"}, "slots": {"x": f"t[{slots}]"}, "architecture": architecture}
    spec["label"] = {"y": f"(x[0] + {rng.randrange(3)} * x[{slots - 1}]) % 2"}
    if rng.random() < 0.3:
        spec["label"]["z"] = {"value": f"x[{slots - 1}] > 0", "when": "x[0] == 0"}
    worlds = list(product(range(values), repeat=slots))
    worlds = rng.choices(worlds, k=rng.randint(2, 6))
    spec["support"] = [{"world": list(world), "count": rng.choice([1, 1, 2, 3, 60])} for world in worlds]
    for row in spec["support"]:
        if rng.random() < 0.4:
            row["label"] = {"y": rng.randrange(2)}
    outputs = oracle.outputs(spec)
    spec["pins"] = rng.sample(outputs, rng.choice([0, 0, 1, 2]))
    if rng.random() < 0.2:
        spec["annotated"] = [{"world": list(worlds[0]), "slots": ["x[0]"]}]
    if rng.random() < 0.2:
        first, second = rng.sample(list(oracle.tables(spec)[-1][0]), 2)
        spec["constraints"] = [f"`{first}` != `{second}`"]
    mappings = rng.choice(["all"] * 9 + ["bijective"])
    return spec | {"label_layer": "learnt", "mappings": mappings, "tolerance": rng.choice([0, 0, 1, 2, 3, 60])}


@cache
def _errors_of_best_table(examples):
    """Every table is tried, with tuples of labels as its entries. A large one is tried in parts that share no entry."""
    seen = list(dict.fromkeys(world for world, _, _ in examples))
    columns = zip(*[labels for _, labels, _ in examples], strict=True)
    answers = list(product(*[set(column) - {None} or {None} for column in columns]))
    if len(seen) > 1 and len(answers) ** len(seen) > 1000:
        return sum(_errors_of_best_table(tuple([each for each in examples if each[0] == world])) for world in seen)
    tables = (dict(zip(seen, entries, strict=True)) for entries in product(answers, repeat=len(seen)))
    return min(sum(n for world, labels, n in examples if not oracle.keeps(labels, table[world])) for table in tables)


def scores(spec):
    """The noise, and each allowed mapping with its extra errors and its concept errors after the best renaming."""
    rows = [(world, labels, count) for (world, labels), count in oracle.table(spec).items()]
    predict, every = oracle.predictor(spec), list(oracle.all_mappings(spec))
    renamings = [mapping for mapping in every if renames(spec, mapping)]
    renamed = cache(lambda world: [predict(renaming, world) for renaming in renamings])

    def label_errors(mapping):
        numbers = {}
        looks = [numbers.setdefault(predict(mapping, world), len(numbers)) for world, _, _ in rows]
        return _errors_of_best_table(tuple([(look, y, n) for look, (_, y, n) in zip(looks, rows, strict=True)]))

    def concept_errors(mapping):
        wrong = [[n * sum(map(ne, p, world)) for p in renamed(predict(mapping, world))] for world, _, n in rows]
        return min(map(sum, zip(*wrong, strict=True)))

    noise = label_errors(oracle.intended(spec))
    return noise, [(m, label_errors(m) - noise, concept_errors(m)) for m in filter(oracle.supervisor(spec), every)]
