"""Brute force from the definitions. It shares no code with rs_sat, and is meant to be checked by eye.

A `spec` is the plain dict that a Problem or Task file holds. A mapping is a dict from output to concept, and a world
is a tuple with one value for each slot. Expressions are run by Python itself, so give it only specs that tests made.
"""

import ast
import re
from collections import Counter
from fractions import Fraction
from functools import cache
from itertools import permutations, product
from math import perm, prod

# Expressions


def _over_many(function):
    return lambda *args: function(args[0] if len(args) == 1 and isinstance(args[0], list) else args)


FUNCTIONS = {
    "__builtins__": {},
    "abs": abs,
    "len": len,
    "range": lambda *args: list(range(*args)),
    "implies": lambda a, b: not a or bool(b),
    "min": _over_many(min),
    "max": _over_many(max),
    "sum": _over_many(sum),
    "all": _over_many(all),
    "any": _over_many(any),
    "xor": _over_many(lambda values: sum(map(bool, values)) % 2),
    "distinct": _over_many(lambda values: len(set(values)) == len(values)),
}


class Dialect(ast.NodeTransformer):
    """Where the language is not Python: `and` and `or` yield 0 or 1, and every sequence is a list."""

    def visit_BoolOp(self, node):
        return ast.UnaryOp(ast.Not(), ast.UnaryOp(ast.Not(), self.generic_visit(node)))

    def visit_Tuple(self, node):
        return ast.List(self.generic_visit(node).elts, node.ctx)

    def visit_GeneratorExp(self, node):
        self.generic_visit(node)
        return ast.ListComp(node.elt, node.generators)


@cache
def _compiled(text):
    return compile(ast.fix_missing_locations(Dialect().visit(ast.parse(text, mode="eval"))), "<expression>", "eval")


def evaluate(text, names):
    return eval(_compiled(str(text).strip()), {**FUNCTIONS, **names})


def domain(written):
    if isinstance(written, str):
        first, last = written.split("..")
        return list(range(int(first), int(last) + 1))
    return list(written)


def _names(spec, values):
    """What an expression can read: named values, these variables and the definitions."""
    domains = [*spec.get("types", {}).values(), *spec.get("hidden", {}).values(), spec.get("concepts", [])]
    names = {value: value for written in domains for value in domain(written) if isinstance(value, str)} | values
    for name, text in spec.get("define", {}).items():
        names[name] = evaluate(text, names)
    return names


def assignments(domains):
    """Every way to give each key one value of its domain."""
    return (dict(zip(domains, values, strict=True)) for values in product(*domains.values()))


# Worlds of a Task


def is_task(spec):
    return "slots" in spec


def architecture(spec):
    return spec.get("architecture", "shared")


def _declaration(written):
    return written.split("[")[0], [int(size) for size in re.findall(r"\[(\d+)\]", written)]


def slots(spec):
    """Each slot's type, with arrays written out row by row."""
    found = {}
    for stem, written in spec["slots"].items():
        kind, shape = _declaration(written)
        for place in product(*map(range, shape)):
            found[stem + "".join(f"[{i}]" for i in place)] = kind
    return found


def values(spec, kind):
    return [0, 1] if kind == "bool" else domain(spec["types"][kind])


def worlds(spec):
    return list(product(*[values(spec, kind) for kind in slots(spec).values()]))


def world_name(world):
    return "(" + ", ".join(map(str, world)) + ")"


def names_in(spec, world):
    rest = iter(world)

    def take(shape):
        return [take(shape[1:]) for _ in range(shape[0])] if shape else next(rest)

    return _names(spec, {stem: take(_declaration(written)[1]) for stem, written in spec["slots"].items()})


def label(spec, world, supervised=False):
    """All the labels of a world, as a flat tuple. With `supervised`, one whose `when` does not hold is None."""
    names = names_in(spec, world)

    def flat(written):
        if isinstance(written, dict) and "value" in written:
            hidden = supervised and not evaluate(written.get("when", 1), names)
            return tuple(None if hidden else value for value in flat(written["value"]))
        if isinstance(written, dict | list):
            parts = written.values() if isinstance(written, dict) else written
            return tuple(value for part in parts for value in flat(part))
        value = evaluate(written, names)
        return tuple(value) if isinstance(value, list) else (value,)

    return flat(spec["label"])


def keeps(demanded, found):
    return all(a is None or a == b for a, b in zip(demanded, found, strict=True))


def support(spec):
    written = spec.get("support", "all")
    if isinstance(written, list):
        return list(dict.fromkeys(world for world, _, count in rows(spec) if count))
    return [world for world in worlds(spec) if written == "all" or evaluate(written["where"], names_in(spec, world))]


def label_names(spec):
    """A name for each place of the flat tuple of labels."""
    written, names = spec["label"], []
    for name, rule in (written if isinstance(written, dict) and "value" not in written else {"label": written}).items():
        size = len(label(spec | {"label": rule}, worlds(spec)[0]))
        names += [name] if size == 1 else [f"{name}[{i}]" for i in range(size)]
    return names


def rows(spec):
    """Each row as (world, the labels that the table gives it by position, count)."""
    written, found = spec.get("support", "all"), []
    for row in written if isinstance(written, list) else support(spec):
        row = row if isinstance(row, dict) else {"world": row}
        given = row.get("label", [])
        if isinstance(given, dict):
            given = [given.get(name) for name in label_names(spec)]
        found.append((tuple(row["world"]), given if isinstance(given, list) else [given], row.get("count", 1)))
    return found


def table(spec):
    """How many rows have each world and each tuple of labels. A label is the table's, else the knowledge's."""
    found = Counter()
    for world, given, count in rows(spec):
        known = label(spec, world, supervised=True)
        given = [*given, *[None] * (len(known) - len(given))]
        found[world, tuple(y if y is None or z is None else z for y, z in zip(known, given, strict=True))] += count
    return +found


def noise(spec):
    return sum(count for (world, seen), count in table(spec).items() if not keeps(seen, label(spec, world)))


def tolerance(spec):
    """In rows. Whatever is not a whole number is a share of the rows, rounded down."""
    text = str(spec["tolerance"])
    if text.isdigit():
        return int(text)
    return int(Fraction(text.removesuffix("%")) / (100 if text.endswith("%") else 1) * table(spec).total())


def annotations(spec):
    """Pairs of a world and the position of a slot that carries a concept label there."""
    found = []
    for entry in spec.get("annotated", []):
        world, chosen = (entry["world"], entry["slots"]) if isinstance(entry, dict) else (entry, spec["slots"])
        for position, slot in enumerate(slots(spec)):
            if any(slot == name or slot.startswith(name + "[") for name in chosen):
                found.append((tuple(world), position))
    return found


# Mappings


def tables(spec):
    """The functions that make up a mapping, as (the intended concept of each output, the concepts, one-to-one?)."""
    bijective = spec.get("mappings", "all") == "bijective"
    if not is_task(spec):
        concepts = domain(spec["concepts"])
        meant = spec.get("intended", concepts[: len(spec["outputs"])])
        meant = [meant[output] for output in spec["outputs"]] if isinstance(meant, dict) else meant
        return [(dict(zip(spec["outputs"], meant, strict=True)), concepts, bijective)]
    style, type_of = architecture(spec), slots(spec)
    if style == "joint":
        return [({name: name for name in map(world_name, support(spec))}, [*map(world_name, worlds(spec))], bijective)]
    found = []
    if style in ("rewired", "permuted"):
        for kind in dict.fromkeys(type_of.values()):
            alike = [slot for slot in type_of if type_of[slot] == kind]
            found.append(({slot: slot for slot in alike}, alike, bijective or style == "permuted"))
    if style != "rewired":
        owners = {kind: kind for kind in type_of.values()} if style == "shared" else type_of
        for owner, kind in owners.items():
            found.append(({f"{owner}({value})": value for value in values(spec, kind)}, values(spec, kind), bijective))
    return found


def intended(spec):
    return {output: concept for meant, _, _ in tables(spec) for output, concept in meant.items()}


def outputs(spec):
    return list(intended(spec))


def search_size(spec):
    """How many functions brute force looks at."""
    return prod(len(concepts) ** len(meant) for meant, concepts, _ in tables(spec))


def mapping_total(spec):
    """How many `all_mappings` there are."""
    return prod(
        (perm if one_to_one else pow)(len(concepts), len(meant)) for meant, concepts, one_to_one in tables(spec)
    )


def all_mappings(spec):
    """Every mapping of the right kind, valid or not."""
    choices = [
        [
            dict(zip(meant, chosen, strict=True))
            for chosen in (permutations(concepts, len(meant)) if one_to_one else product(concepts, repeat=len(meant)))
        ]
        for meant, concepts, one_to_one in tables(spec)
    ]
    return [{output: concept for table in parts for output, concept in table.items()} for parts in product(*choices)]


def predictor(spec):
    """A function from a mapping and a true world to the predicted world."""
    style, type_of = architecture(spec), slots(spec)
    if style == "joint":
        named = {world_name(world): world for world in worlds(spec)}
        return lambda mapping, world: named[mapping[world_name(world)]]

    def predict(mapping, world):
        true = dict(zip(type_of, world, strict=True))
        read = {slot: true[mapping[slot]] for slot in true} if style in ("rewired", "permuted") else true
        if style == "rewired":
            return tuple(read.values())
        return tuple(mapping[f"{type_of[slot] if style == 'shared' else slot}({read[slot]})"] for slot in read)

    return predict


def apply(spec, mapping, world):
    return predictor(spec)(mapping, world)


def scorer(spec):
    """A function from a mapping to its extra label errors and its concept errors."""
    predict, counted, wrong_anyway = predictor(spec), table(spec), noise(spec)
    label_of = cache(lambda world: label(spec, world))

    def score(mapping):
        labels = concepts = 0
        for (world, seen), count in counted.items():
            predicted = predict(mapping, world)
            labels += 0 if keeps(seen, label_of(predicted)) else count
            concepts += count * sum(p != g for p, g in zip(predicted, world, strict=True))
        return labels - wrong_anyway, concepts

    return score


def validator(spec):
    """A function that tells whether one of `all_mappings` is valid."""
    if not is_task(spec):
        hidden = list(assignments({name: domain(written) for name, written in spec.get("hidden", {}).items()}))
        return lambda mapping: any(
            all(evaluate(text, names) for text in spec.get("constraints", []))
            for names in (_names(spec, mapping | helpers) for helpers in hidden)
        )
    allowed = supervisor(spec)
    if "tolerance" in spec:
        score, most = scorer(spec), tolerance(spec)
        return lambda mapping: allowed(mapping) and score(mapping)[0] <= most
    predict, label_of = predictor(spec), cache(lambda world: label(spec, world))
    demanded = {world: label(spec, world, supervised=True) for world in support(spec)}
    return lambda mapping: (
        allowed(mapping) and all(keeps(y, label_of(predict(mapping, world))) for world, y in demanded.items())
    )


def supervisor(spec):
    """A function that tells whether a mapping keeps what no tolerance softens: pins, annotations and constraints."""
    predict, annotated, meant = predictor(spec), annotations(spec), intended(spec)
    return lambda mapping: (
        all(mapping[output] == meant[output] for output in spec.get("pins", []))
        and all(predict(mapping, world)[position] == world[position] for world, position in annotated)
        and all(obeys(mapping, text) for text in spec.get("constraints", []))
    )


def obeys(mapping, text):
    """A Task's constraint, with its outputs in backticks and its named concepts in quotes."""
    return evaluate(re.sub("`(.*?)`", lambda output: f"({mapping[output[1]]!r})", text), {})


def valid_mappings(spec):
    return list(filter(validator(spec), all_mappings(spec)))


def shortcuts(spec):
    meant = intended(spec)
    return [mapping for mapping in valid_mappings(spec) if mapping != meant]


def status(spec, valid):
    if intended(spec) not in valid:
        return "intended-invalid"
    return "shortcuts" if len(valid) > 1 else "shortcut-free"


def mislabelled(spec, mapping):
    """The worlds whose label a Task's mapping changes. Under `joint` a mapping knows only the support."""
    predict = predictor(spec)
    known = support(spec) if architecture(spec) == "joint" else worlds(spec)
    return [w for w in known if not keeps(label(spec, w, supervised=True), label(spec, predict(mapping, w)))]


# Risk


def scores(spec):
    """Each pair of extra errors and concept errors that some mapping has."""
    return set(map(scorer(spec), filter(supervisor(spec), all_mappings(spec))))


def margin(pairs):
    return min((extra for extra, concepts in pairs if concepts), default=None)


def frontier(pairs, most):
    within = [pair for pair in pairs if pair[0] <= most]
    return sorted(a for a in within if not any(b != a and b[0] <= a[0] and b[1] >= a[1] for b in within))
