"""Configurations of rssgen's xor and mnist generators. Python gives the values of their formulas."""

from __future__ import annotations

import json
import math
import operator
from dataclasses import replace
from random import Random

from scripts.end_to_end.oracle import World, labelled_task
from scripts.end_to_end.program import Grammar, Program, informative, some

_BITS = Grammar(
    [],
    ["$v", "$v", "Not($v)"],
    [
        "And($c, $c)",
        "Or($c, $c)",
        "Xor($c, $c)",
        "($c & $c)",
        "($c | $c)",
        "Nand($c, $c)",
        "Nor($c, $c)",
        "Xnor($c, $c)",
        "Implies($c, $c)",
        "Equivalent($c, $v, $c)",
        "ITE($v, $c, $c)",
    ],
)
_DIGITS = Grammar(
    numbers=[
        "($n + $n)",
        "($n - $n)",
        "($n * $v)",
        "($k * $n)",
        "($n % $m)",
        "($n // $m)",
        "($v ** 2)",
        "Abs($n - $v)",
        "Min($n, $v, 3)",
        "Mod($n, $m)",
        "floor(Max($v / 2, $n / 4))",
    ],
    comparisons=[
        "Eq($n, $n)",
        "Ne($n, $k)",
        "($n < $n)",
        "($n >= $k)",
        "Lt($n, $v)",
        "Le($n, $v)",
        "Gt($n, $v)",
        "Ge($n, $v)",
    ],
    connectives=["And($c, $c)", "Or($c, $c)", "Not($c)"],
)
_FUNCTIONS = {
    "And": lambda a, b: a and b,
    "Or": lambda a, b: a or b,
    "Xor": lambda a, b: a != b,
    "Not": lambda a: not a,
    "Eq": lambda a, b: a == b,
    "Ne": lambda a, b: a != b,
    "Nand": lambda a, b: not (a and b),
    "Nor": lambda a, b: not (a or b),
    "Xnor": operator.eq,
    "Implies": operator.le,
    "Equivalent": lambda a, b, c: a == b == c,
    "ITE": lambda a, b, c: b if a else c,
    "Lt": operator.lt,
    "Le": operator.le,
    "Gt": operator.gt,
    "Ge": operator.ge,
    "Abs": abs,
    "Min": min,
    "Max": max,
    "Mod": operator.mod,
    "floor": math.floor,
}


def draw(random: Random) -> Program:
    if random.random() < 0.5:
        symbols, kind, values, prefix = list("abcd"[: random.randint(2, 4)]), "bit", [0, 1], "b"
        formulas, parity = [_BITS.fill("$c", random, symbols, 3)], random.random() < 0.2
        keys = {"n_digits": len(symbols), "xor_rule": parity, "symbols": symbols, "logic": formulas[0]}
        if parity:
            formulas = [f"({' + '.join(symbols)}) % 2"]
    else:
        symbols, kind, values, prefix = ["a", "b"], "digit", sorted(random.sample(range(6), random.randint(2, 4))), "d"
        templates = random.choices(["$n + $v", "$c"], k=random.choice([1, 1, 2]))
        formulas = [_DIGITS.fill(template, random, symbols) for template in templates]
        keys = {"num_digits": len(symbols), "digit_values": values, "symbols": symbols, "logic": formulas}
    codes = [compile(formula, "<drawn>", "eval") for formula in formulas]

    def label(world: World) -> tuple:
        digits = iter(world)  # each formula has its own
        return tuple(eval(code, _FUNCTIONS | {symbol: next(digits) for symbol in symbols}) for code in codes)

    slots = {f"{prefix}{i + 1}": kind for i in range(len(symbols) * len(formulas))}
    task = informative(labelled_task({kind: values}, slots, label))
    if random.random() < 0.6:
        task = replace(task, support=some(random, task.support))
        keys["combinations_in_distribution"] = ["".join(map(str, world)) for world in task.support]
    return Program({"rssgen.yml": "".join(f"{key}: {json.dumps(value)}\n" for key, value in keys.items())}, task)
