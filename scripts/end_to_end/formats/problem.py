"""Problem files, with hidden variables, named concepts and a library of repairs."""

from __future__ import annotations

import json
from random import Random

from scripts.end_to_end.formats.expressions import COLOURS, GRAMMAR, function
from scripts.end_to_end.oracle import Candidate, Problem, assignments
from scripts.end_to_end.program import Grammar, Program, intended_among

_NAMED = Grammar([], ["($v == $v)", "($v != $v)", "($v != red)", "($v in (amber, green))"], GRAMMAR.connectives)


def draw(random: Random) -> Program:
    outputs = list("abcde"[: random.randint(1, 5)])
    concepts = random.choice([[0, 1], [0, 1, 2], [0, 1, 2, 3], [0, 1, 2, 3, 4], [3, -1, 0, 5], list(COLOURS)])
    grammar = _NAMED if "red" in concepts else GRAMMAR
    hidden = {"h": concepts[:3]} if random.random() < 0.25 else {}
    constraints = [grammar.fill("$c", random, [*outputs, *hidden]) for _ in range(random.randint(1, 3))]
    holds, choices = function(" and ".join(constraints)), dict.fromkeys(outputs, concepts)
    solutions = [m for m in assignments(choices) if any(holds(m | values) for values in assignments(hidden))]
    intended = intended_among(random, solutions if random.random() < 0.95 else list(assignments(choices)))
    mappings = random.choice(["all", "all", "bijective"]) if len(outputs) <= len(concepts) else "all"

    library, entries = {}, []
    for name in ("first", "second", "third", "fourth")[: random.randint(0, 4)]:
        condition, cost = grammar.fill("$c", random, outputs), random.randint(1, 4)
        if not function(condition)(intended):
            condition = f"not {condition}"
        library[name] = Candidate(cost, function(condition))
        entries.append({"name": name, "cost": cost, "constraint": condition})

    keys = {"outputs": outputs, "concepts": concepts, "intended": intended, "mappings": mappings}
    keys |= {"hidden": hidden, "constraints": constraints, "candidates": entries}
    text = "".join(f"{key}: {json.dumps(value)}\n" for key, value in keys.items() if value)
    meaning = Problem(choices=choices, intended=intended, solutions=solutions, mappings=mappings, library=library)
    return Program({"problem.yaml": text}, meaning)
