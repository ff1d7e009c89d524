"""Task files whose arrays vary in length, with every kind of support, and Python's own meaning for each length."""

from __future__ import annotations

import json
from itertools import chain, product
from random import Random

from scripts.end_to_end.formats.expressions import COLOURS, GRAMMAR, function
from scripts.end_to_end.oracle import PADDING, Task
from scripts.end_to_end.program import Program, Redraw, some, table

_TERMS = [
    *("x[0]", "x[-1]", "sum(x)", "len(x)", "max(x)", "sum(x[1:])", "sum(x[::2])", "(x[1] if len(x) > 1 else 1)"),
    *("sum(i * x[i] for i in range(len(x)))", "(1 if len(x) > 2 and x[2] else 0)", "sum(v == 1 for v in x)"),
]
_OTHER_ARGUMENTS = [  # the name, the type, the lengths if it is an array, and a term that reads it
    None,
    ("a", "digit", None, "a"),
    ("y", "digit", range(1, 3), "(y[-1] + len(y))"),
    ("lamps", "colour", range(1, 3), "sum(lamp == red for lamp in lamps)"),
]


def draw(random: Random) -> Program:
    types = {"digit": random.choice([[0, 1], [0, 1, 2], [2, -1, 0]]), "colour": list(COLOURS[:2])}
    arguments, terms = {"x": ("digit", random.choice([range(1, 3), range(1, 4), range(2, 5)]))}, list(_TERMS)
    if other := random.choice(_OTHER_ARGUMENTS):
        arguments[other[0]] = other[1:3]
        terms += [other[3]] * 3
    arguments = dict(random.sample(list(arguments.items()), len(arguments)))
    types = {kind: types[kind] for kind, _ in arguments.values()}
    slots = {
        f"{name}[{i}]" if lengths else name: kind
        for name, (kind, lengths) in arguments.items()
        for i in range(max(lengths or [1]))
    }
    worlds = _worlds(arguments, types)
    if len(worlds) > 400:
        raise Redraw

    def drawn(template: str) -> tuple[str, dict]:
        text = GRAMMAR.fill(template, random, terms)
        value = function(text)
        return text, {world: value(variables) for world, variables in worlds.items()}

    rules = [drawn(random.choice(["$n + $v", "($n + $v) % $m", "$c"])), *([drawn("$n")] * random.randint(0, 1))]
    labels = {f"z{i}": text for i, (text, _) in enumerate(rules)}
    supervised = {world: list(range(len(rules))) for world in worlds}
    if len(rules) == 2 and random.random() < 0.5:
        text, holds = drawn("$c")
        labels["z1"] = {"value": labels["z1"], "when": text}
        supervised = {world: [0, 1] if holds[world] else [0] for world in worlds}

    files, support = {}, some(random, list(worlds), random.choice([3, 30]))
    match random.choice(["all", "list", "table", "cells", "where"]):
        case "all":
            written, support = "all", list(worlds)
        case "list":
            written = [worlds[world] for world in support]
        case "table":
            written, files["train.csv"] = "train.csv", table(slots, support + support[:2])
        case "cells":
            cells = [list(worlds[world].values()) for world in support]
            written, files["train.csv"] = "train.csv", table(arguments, cells)
        case "where":
            text, holds = drawn("$c")
            written, support = {"where": text}, [world for world in worlds if holds[world]]
    if not support:
        raise Redraw

    annotated = {random.choice(support): some(random, range(len(slots)))} if random.random() < 0.25 else {}
    extras = {name: (random.randint(1, 3), *drawn("$n")) for name in ("first", "second") if random.random() < 0.3}
    task = Task(
        types=types,
        slots=slots,
        labels={world: tuple(values[world] for _, values in rules) for world in worlds},
        supervised=supervised,
        support=support,
        mappings=random.choice(["all", "all", "bijective"]),
        annotated=annotated,
        label_columns=tuple(labels),
        extra_tasks={name: (cost, values) for name, (cost, _, values) in extras.items()},
    )
    keys = {
        "types": types,
        "slots": {name: f"{kind}[{n[0]}..{n[-1]}]" if n else kind for name, (kind, n) in arguments.items()},
        "label": labels,
        "support": written,
        "mappings": task.mappings,
        "annotated": [{"world": worlds[w], "slots": [list(slots)[i] for i in own]} for w, own in annotated.items()],
        "candidates": [{"name": name, "cost": cost, "label": text} for name, (cost, text, _) in extras.items()],
    }
    text = "".join(f"{key}: {json.dumps(value)}\n" for key, value in keys.items() if value)
    return Program({"task.yaml": text} | files, task)


def _worlds(arguments: dict, types: dict) -> dict[tuple, dict]:
    """Each world as a padded row, with the values of the arguments there."""
    forms = [
        [((*v, *[PADDING] * (lengths[-1] - n)), list(v)) for n in lengths for v in product(types[kind], repeat=n)]
        if lengths
        else [((value,), value) for value in types[kind]]
        for kind, lengths in arguments.values()
    ]
    return {
        tuple(chain(*[cells for cells, _ in parts])): dict(zip(arguments, [value for _, value in parts], strict=True))
        for parts in product(*forms)
    }
