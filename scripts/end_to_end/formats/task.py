"""Task files, with every kind of support, conditional labels, annotations, pins and extra tasks."""

from __future__ import annotations

import json
from dataclasses import replace
from random import Random

from scripts.end_to_end.formats.expressions import COLOURS, GRAMMAR, function
from scripts.end_to_end.oracle import ARCHITECTURES, Task, assignments
from scripts.end_to_end.program import Program, Redraw, some, table


def draw(random: Random) -> Program:
    large = random.random() < 0.2  # too many worlds to be counted before the engines race
    types = {"digit": [0, 1, 2, 3] if large else random.choice([[0, 1], [0, 1, 2], [0, 1, 2, 3], [2, -1, 0]])}
    slots = dict.fromkeys("abcde"[: 5 if large else random.randint(1, 3)], "digit")
    terms = list(slots)
    if not large and random.random() < 0.3:
        types["colour"], slots["lamp"] = list(COLOURS[: random.randint(2, 3)]), "colour"
        terms.append("(1 if lamp == red else 0)")
    worlds = {tuple(w.values()): w for w in assignments({slot: types[kind] for slot, kind in slots.items()})}

    def drawn(template: str) -> tuple[str, dict]:
        text = GRAMMAR.fill(template, random, terms)
        value = function(text)
        return text, {world: value(variables) for world, variables in worlds.items()}

    first = "(a * b + c * d + e + $n) % $m" if large else random.choice(["$n + $v", "$c"])
    rules = [drawn(first), *(drawn("$n") for _ in range(random.randint(0, 1)))]
    labels = {f"y{i}": text for i, (text, _) in enumerate(rules)}
    supervised = {world: list(range(len(rules))) for world in worlds}
    if len(rules) == 2 and random.random() < 0.5:
        text, holds = drawn("$c")
        labels["y1"] = {"value": labels["y1"], "when": text}
        supervised = {world: [0, 1] if holds[world] else [0] for world in worlds}

    files, support = {}, some(random, list(worlds))
    match random.choice(["all", "list", "table", "where"]):
        case "all":
            written, support = "all", list(worlds)
        case "list":
            written = support
        case "table":
            written, files["train.csv"] = "train.csv", table(slots, support + support[:2])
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
        architecture=random.choice(ARCHITECTURES),
        mappings=random.choice(["all", "all", "bijective"]),
        annotated=annotated,
        label_columns=tuple(labels),
        extra_tasks={name: (cost, values) for name, (cost, _, values) in extras.items()},
    )
    if large:
        task = replace(task, architecture="shared")
    if task.architecture != "joint" and random.random() < 0.15:
        task = replace(task, pins=tuple(some(random, list(task.intended), 2)))
    keys = {
        "types": types,
        "slots": slots,
        "label": labels,
        "support": written,
        "architecture": task.architecture,
        "mappings": task.mappings,
        "annotated": [{"world": w, "slots": [list(slots)[i] for i in places]} for w, places in annotated.items()],
        "pins": task.pins,
        "candidates": [{"name": name, "cost": cost, "label": text} for name, (cost, text, _) in extras.items()],
    }
    text = "".join(f"{key}: {json.dumps(value)}\n" for key, value in keys.items() if value)
    return Program({"task.yaml": text} | files, task)
