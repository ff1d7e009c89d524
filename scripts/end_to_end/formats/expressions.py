"""The expressions of Problem and Task files. They are a subset of Python, so Python gives their values."""

from __future__ import annotations

from collections.abc import Callable

from scripts.end_to_end.oracle import Value, distinct
from scripts.end_to_end.program import Grammar

GRAMMAR = Grammar(
    numbers=[
        *("($n + $n)", "($n - $n)", "($n * $v)", "($n + $k)", "($n % $m)", "($n // $m)", "($v ** 2)"),
        *("abs($n - $k)", "min($n, $n)", "max($n, $k)", "sum([$v, $v, $v])", "($n if $c else $n)"),
    ],
    comparisons=[
        *("($n == $n)", "($n != $n)", "($n < $n)", "($n >= $k)", "($v <= $n <= $v)", "($n + 0 in ($k, $k))"),
        "distinct($v, $n)",
    ],
    connectives=["($c and $c)", "($c or $c)", "(not $c)", "implies($c, $c)", "xor($c, $c)", "any([$c, $c])"],
)
COLOURS = ("red", "amber", "green")

_NAMES = {
    "distinct": lambda *values: distinct(values),
    "implies": lambda a, b: not a or b,
    "xor": lambda *values: sum(map(bool, values)) % 2,
} | {colour: colour for colour in COLOURS}


def function(expression: str) -> Callable[[dict], Value]:
    """Only text that a generator wrote is ever evaluated."""
    code = compile(expression, "<drawn>", "eval")
    return lambda variables: eval(code, _NAMES | variables)
