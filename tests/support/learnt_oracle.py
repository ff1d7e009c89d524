"""Brute force for a learnt label layer, and random Tasks for it. It really tries the tables of the layer."""

from functools import cache
from itertools import product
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
