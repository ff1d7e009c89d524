"""NeurASP programs. clingo solves the rules on each world, with the networks' values as facts."""

from __future__ import annotations

import json
from collections import Counter
from fractions import Fraction
from itertools import product
from math import prod
from random import Random

from scripts.end_to_end.formats.asp import GRAMMAR, grounded
from scripts.end_to_end.oracle import World, labelled_task
from scripts.end_to_end.program import Program, Redraw, informative, some

# READ stands for a body that binds the variables to the networks' values.
_LABELS = [
    "out($n + $v) :- READ.",
    "out($n) :- READ, $c.",
    "out($n / $v) :- READ.",
    "high :- READ, $c. out(yes) :- high. out(no) :- not high.",
    "out($n) :- READ, $c. out($n) :- READ.",
    "out(S) :- S = #sum { V,I : digit(0,I,V) }.",
    "out(N) :- N = #count { V : digit(0,_,V) }.",
    "out(($v - $m) / ($v - 1)) :- READ.",
    "out(($k - $n) \\ ($v - 2)) :- READ.",
    "out(-$v ** 2 + $n) :- READ, $c. out(N) :- READ, N = $n, 0 < N < 3.",
    "two(I,J,10*U + V) :- digit(0,I,U), digit(0,J,V). out(M + N) :- two(x,y,M), two(y,y,N).",
    "#const w = 3. at(0,x; 1,y). n(0,0). n(I+1,w*N + V) :- n(I,N), at(I,X), digit(0,X,V). out(N \\ $m) :- n(2,N).",
    "cost(0..1,5; 2,7; 3,free). out(P) :- READ, cost($n,P).",
    "out(N) :- N = 0..4, not digit(0,_,N), digit(0,x,V), N = V + 1.",
    "same(V,V) :- digit(0,x,V). out(U) :- READ, same(U,U), not same($v,_).",
    "ok :- READ, #count { I : digit(0,I,$v) } = $k. out($n) :- READ, ok. out(9) :- not ok.",
    "ban($k). ok :- ban(V), #count { I : digit(0,I,V) } = 0. out($n) :- READ, ok.",
    "top($k). small(I) :- digit(0,I,V), top(N), V = 0..N. out($n) :- READ, small(x), small(y).",
    "top($k). out($n) :- READ, top(N), N = #sum { V,I : digit(0,I,V), V = 1..N }.",
    "out($n) :- READ. out(V) :- digit(0,_,V), top(N), 1..N = V. top($m).",
    "out(S) :- digit(0,x,U), S = #sum { V - U : digit(0,_,V); $k : digit(0,y,W), W != U; 2,a : not digit(0,y,U) }.",
]
_CONSTRAINTS = [
    ":- READ, $c.",
    "good :- READ, $c. :- not good.",
    "{ spare }. :- spare, READ, $c. :- not spare, READ, $c.",
    "odd :- not odd, READ, $c.",
    ":- #sum { V,I : digit(0,I,V) } > $m.",
    ":- 1 < #count { I : digit(0,I,V), V > $k } <= 2.",
]
_CHOICES = [
    "1 { pick(0..3) } 1. :- pick(P), READ, P != $n.",
    "{ use(0..2) }. :- READ, #sum { P+1 : use(P) } != $n.",
    "up :- not down. down :- not up. :- up, READ, $c. :- down, READ, $c.",
    "{ pick(0..2) } 1. some :- pick(_). :- not some, READ, $c. :- pick(P), READ, P < $n.",
]
# Each probabilistic rule as it is written, with its outcomes.
_CHANCE = {
    "0.3 wet; 0.7 dry.": {"wet": Fraction(3, 10), "dry": Fraction(7, 10)},
    "0.25 die(0); 0.25 die(1);\n0.5 die(2).": {
        "die(0)": Fraction(1, 4),
        "die(1)": Fraction(1, 4),
        "die(2)": Fraction(1, 2),
    },
}
_BY_CHANCE = {
    None: [":- wet, READ, $c.", ":- die(K), READ, K < $n."],
    "out/0": ["out :- wet, READ, $c.", "out :- die(K), READ, K = $n.", ":- dry, READ, $c."],
    "out/1": ["out($k) :- wet.", "out(K + $v) :- die(K), READ, dry.", ":- die(K), READ, K = $n."],
}


def draw_direct(random: Random) -> Program:
    """A program that is read without grounding wherever that can be done."""
    return _draw(random, {"GROUNDED_INSTANCES": 0})


def draw_hidden(random: Random) -> Program:
    """A program whose own choices stay hidden variables."""
    return _draw(random, {"ELIMINATION_STEPS": 0}, choices=True)


def draw_chance(random: Random) -> Program:
    return _draw(random, {}, chance=True)


def draw(random: Random) -> Program:
    return _draw(random, {})


def draw_large(random: Random) -> tuple[list[str], str]:
    """The inputs and the rules of a program for `out/1` that is read without grounding at the default thresholds.

    Its five digits make too many mappings to try, so it is compared with clingo world by world.
    """
    inputs, variables = list("xyzuv"), "ABCDE"
    read = ", ".join(f"digit(0,{name},{variable})" for name, variable in zip(inputs, variables, strict=True))
    rules = [random.choice(_LABELS), *random.sample(_CONSTRAINTS, random.randint(0, 1))]
    return inputs, "\n".join(GRAMMAR.fill(rule.replace("READ", read), random, variables) for rule in rules)


def _saved(statements: list[str], random: Random) -> tuple[dict[str, str], dict[str, object]]:
    """The program as a file of its own, a script or a notebook, and the flags that this needs."""
    cells = [
        f"parts = {statements!r}",
        "text = ''\nfor part in parts:\n    text += part + '\\n'",
        "NeurASP(text, nets)",
    ]
    kind = random.choice(["program", "program", "script", "notebook"])
    if kind == "script":
        cells.insert(2, "if args.strict:\n    text += ':- digit(0,x,1).'")
        return {"train.py": "\n".join(cells)}, {"program": 2}
    if kind == "notebook":
        listed = [{"cell_type": "code", "source": f"!ls\n{cell}"} for cell in cells]
        return {"train.ipynb": json.dumps({"cells": listed, "nbformat": 4})}, {}
    return {"program.lp": "\n".join(statements) + "\n"}, {}


def _draw(random: Random, tuning: dict[str, int], choices: bool = False, chance: bool = False) -> Program:
    types = {"digit": random.choice([[0, 1], [0, 1, 2], [0, 1, 2, 3], [3, 1, 2]]), "flag": [0, 1]}
    inputs = {"x": "digit", "y": "digit"} | random.choice([{}, {"z": "digit"}, {"z": "flag"}])
    networks = [f"nn({net}(1,{name}), {types[net]})." for name, net in inputs.items()]
    variables = "ABC"[: len(inputs)]

    def atoms(values) -> list[str]:
        return [f"{net}(0,{name},{value})" for (name, net), value in zip(inputs.items(), values, strict=True)]

    def filled(rule: str) -> str:
        return GRAMMAR.fill(rule.replace("READ", ", ".join(atoms(variables))), random, variables)

    # A flag says how training goes wherever the reader would otherwise leave that open, or refuse.
    both = {"with_negatives": True}
    kinds = [both, {"label": ["out/0"]} | both, {"label": ["out/1"]} | both]
    if not chance:
        kinds += [{}, {"label": ["out/0"], "positive_only": True}] + 3 * [{"label": ["out/1"]}]
    flags = random.choice(kinds)
    predicate = flags.get("label", [None])[0]
    rules = {None: [], "out/0": ["out :- READ, $c."], "out/1": [random.choice(_LABELS)]}[predicate]
    if not predicate or random.random() < 0.4:
        rules += some(random, _CONSTRAINTS, 2)
    rules += some(random, _CHOICES, 2) if choices else []
    rules += some(random, _BY_CHANCE[predicate], 2) if chance else []
    random_rules = _CHANCE if chance else {}
    rules = [filled(rule) for rule in rules]

    def label(world: World) -> tuple:
        """The probability of each observation that training may see."""
        seen = Counter()
        for outcome in product(*[rule.items() for rule in random_rules.values()]):
            facts = [*atoms(world), *[atom for atom, _ in outcome]]
            control = grounded("\n".join([*rules, *(f"{atom}." for atom in facts)]))
            with control.solve(yield_=True) as models:
                held = next(([str(s) for s in m.symbols(atoms=True) if s.name == "out"] for m in models), None)
            if held is not None and not predicate:
                held = ["stable"]
            elif held == [] and predicate == "out/0" and not flags.get("positive_only"):
                held = ["not out"]
            seen.update(dict.fromkeys(held or [], prod(share for _, share in outcome)))
        return (frozenset(seen.items()) if seen or flags == both else None,)

    slots = {f"{net}_{name}": net for name, net in inputs.items()}
    task = informative(labelled_task(types, slots, label))
    if flags == {"label": ["out/1"]}:  # Training shows each true answer, and asks nothing of the others.
        held = {world: dict(seen or ()) for world, (seen,) in task.labels.items()}
        answers = sorted(set().union(*held.values()))
        if any(len(each) > 1 for each in held.values()):
            task = labelled_task(types, slots, lambda world: tuple(held[world].get(answer) for answer in answers))
    if predicate == "out/0" and not any("out" in dict(seen or ()) for (seen,) in task.labels.values()):
        raise Redraw  # A label that is never derived is refused.
    files, more = _saved([*networks, *random_rules, *rules], random)
    return Program(files, task, flags | more, tuning=tuning)
