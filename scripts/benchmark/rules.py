"""The knowledge of each task, written for the peers. It shares no code with rs_sat, so agreement is a real check.

`labels(op, slots)` builds the labels from `op(function, a, b)`, which either computes a value or adds a gate to a CNF.
`asp` constrains `value(World, Slot, Predicted)`, given the facts `label(World, Index, Value)`.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import reduce
from operator import add, and_, eq, gt, or_, xor
from typing import Any

Op = Callable[[Callable[[int, int], int], Any, Any], Any]


@dataclass(frozen=True)
class Rule:
    labels: Callable[[Op, Sequence[Any]], list[Any]]
    asp: str


def _fold(op: Op, function: Callable[[int, int], int], values: Sequence[Any]) -> Any:
    return reduce(lambda a, b: op(function, a, b), values)


_HOLDS = """
:- label(W,K,1), not holds(W,K).
:- label(W,K,0), holds(W,K).
"""

PARITY = Rule(
    lambda op, x: [_fold(op, xor, x)],
    """
odd(W,0) :- value(W,0,1).
odd(W,S) :- odd(W,S-1), value(W,S,0).
odd(W,S) :- not odd(W,S-1), value(W,S,1), S > 0.
holds(W,0) :- odd(W,slots-1).
"""
    + _HOLDS,
)

SUM = Rule(lambda op, x: [op(add, *x)], ":- label(W,0,Y), value(W,0,A), not value(W,1,Y-A).")


def sum_modulo(modulus: int) -> Rule:
    def residue(a: int, b: int) -> int:
        return (a + b) % modulus

    return Rule(
        lambda op, x: [op(residue, *x)], f":- label(W,0,Y), value(W,0,A), value(W,1,B), (A+B) \\ {modulus} != Y."
    )


def _twice_plus(a: int, b: int) -> int:
    return 2 * a + b


EQUATIONS = Rule(
    lambda op, x: [op(_twice_plus, x[0], x[1]), op(add, x[2], x[3])],
    """
:- label(W,0,Y), value(W,0,A), not value(W,1,Y-2*A).
:- label(W,1,Y), value(W,2,A), not value(W,3,Y-A).
""",
)


def _carried(previous: int, column: int) -> int:
    return previous // 10 + column


def _units(previous: int, column: int) -> int:
    return _carried(previous, column) % 10


def _first_units(a: int, b: int) -> int:
    return (a + b) % 10


def _addition(op: Op, x: Sequence[Any]) -> list[Any]:
    """The digits of the sum, units first. The last one includes the final carry."""
    pairs = list(zip(x[: len(x) // 2], x[len(x) // 2 :], strict=True))
    total, digits = op(add, *pairs[0]), [op(_first_units, *pairs[0])]
    for pair in pairs[1:]:
        column = op(add, *pair)
        digits.append(op(_units, total, column))
        total = op(_carried, total, column)
    return [*digits[:-1], total]


# The label's digit and the carry determine a column's second digit from its first, which keeps the grounding linear.
ADDITION = Rule(
    _addition,
    """
carry(W,0,0) :- label(W,0,_).
carry(W,K+1,0) :- label(W,K,Y), K < slots/2-1, carry(W,K,C), value(W,K,A), A+C <= Y.
carry(W,K+1,1) :- label(W,K,Y), K < slots/2-1, carry(W,K,C), value(W,K,A), A+C > Y.
:- label(W,K,Y), K < slots/2-1, carry(W,K,C), value(W,K,A), not value(W,K+slots/2,(Y-A-C+10) \\ 10).
:- label(W,K,Y), K = slots/2-1, carry(W,K,C), value(W,K,A), not value(W,K+slots/2,Y-A-C).
""",
)

CLE4EVR = Rule(
    lambda op, x: [_fold(op, and_, [op(eq, x[i], x[i + 4]) for i in range(3)])],
    """
same(W,S) :- value(W,S,V), value(W,S+4,V), S < 3.
holds(W,0) :- same(W,0), same(W,1), same(W,2).
"""
    + _HOLDS,
)

SMALL_KANDINSKY = Rule(
    lambda op, x: [op(or_, *(op(eq, op(eq, x[i], x[i + 1]), op(eq, x[i + 2], x[i + 3])) for i in (0, 4)))],
    """
same(W,S) :- value(W,S,V), value(W,S+1,V), S = (0;2;4;6).
holds(W,0) :- same(W,S), same(W,S+2), S = (0;4).
holds(W,0) :- label(W,0,_), not same(W,S), not same(W,S+2), S = (0;4).
"""
    + _HOLDS,
)


def _turn(op: Op, side: Sequence[Any]) -> Any:
    return op(gt, _fold(op, or_, side[:3]), _fold(op, or_, side[3:]))


def _bdd_oia(op: Op, x: Sequence[Any]) -> list[Any]:
    obstacle = _fold(op, or_, x[5:9])
    stop = _fold(op, or_, [x[3], x[4], obstacle])
    impossible = op(or_, op(and_, x[0], x[3]), op(and_, x[2], obstacle))
    return [op(gt, _fold(op, or_, x[:3]), stop), stop, _fold(op, or_, x[9:12]), _turn(op, x[15:]), impossible]


def _sdd_oia(op: Op, x: Sequence[Any]) -> list[Any]:
    return [_fold(op, or_, [op(gt, x[3], x[0]), *x[4:9]]), _turn(op, x[9:15]), _turn(op, x[15:])]


# From slot 9 on, each triple allows or blocks a turn.
_DRIVING = _HOLDS + "triple(W,S/3) :- value(W,S,1), S >= 9.\n"

BDD_OIA = Rule(
    _bdd_oia,
    _DRIVING
    + """
holds(W,0) :- value(W,0..2,1), not holds(W,1).
holds(W,1) :- value(W,3..8,1).
holds(W,2) :- triple(W,3).
holds(W,3) :- triple(W,5), not triple(W,6).
holds(W,4) :- value(W,0,1), value(W,3,1).
holds(W,4) :- value(W,2,1), value(W,5..8,1).
""",
)

SDD_OIA = Rule(
    _sdd_oia,
    _DRIVING
    + """
holds(W,0) :- value(W,4..8,1).
holds(W,0) :- value(W,3,1), not value(W,0,1).
holds(W,1) :- triple(W,3), not triple(W,4).
holds(W,2) :- triple(W,5), not triple(W,6).
""",
)
