"""The goals within the body of a clause."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Container, Iterator
from itertools import count
from typing import Any

from problog.logic import And, Not, Or, Term, Var, list2term

AGGREGATING = """
'$aggregate'(Function, Proofs, Result) :- '$values'(Proofs, Values), call(Function, Values, Result).
'$values'([], []).
'$values'([[Value | _] | Proofs], [Value | Values]) :- '$values'(Proofs, Values).
"""
"""The rules that `without_aggregate` calls."""

_COLLECTORS = ("findall/3", "all/3", "all_or_none/3")
_BEATEN_IF = {"max": "'>'", "min": "'<'"}
_NUMBERS = count()


def without_forall(goal: Term) -> Term:
    r"""Writes `forall(A, B)` as `\+ (A, \+ B)`, since ProbLog's own version cannot call a conjunction."""
    place = goal.location
    if goal.signature == "forall/2":
        condition, action = map(without_forall, goal.args)
        return Not("\\+", And(condition, Not("\\+", action, location=place)), location=place)
    if isinstance(goal, And | Or):
        return type(goal).from_list([without_forall(part) for part in goal.to_list()])
    if _is_negation(goal):
        return Not("\\+", without_forall(goal.args[0]), location=place)
    if goal.signature in _COLLECTORS:
        return Term(goal.functor, goal.args[0], without_forall(goal.args[1]), goal.args[2], location=place)
    return goal


def without_aggregate(body: Term, defined: Container[str]) -> Term:
    """Writes out the body that ProbLog's parser gives to a head such as `f(X, max<Y>)`.

    The library collects the proofs of all groups at once, and makes a case of each subset of them. Here one proof
    binds the group first. An extreme is then a value that no other proof beats, which needs no subsets.
    """
    if body.signature != "aggregate/5" or body.args[4].args[1:] != (Var("R_VAR"),):
        return body
    function, value, group, goal, pair = body.apply(Binding()).args
    result = pair.args[1]
    renamed = defaultdict(_fresh, {name: Var(name) for name in bound_variables(group)})
    other_value, other_goal = value.apply(renamed), goal.apply(renamed)
    if function.functor in _BEATEN_IF and f"{function.functor}/2" not in defined:
        beaten = And(other_goal, Term(_BEATEN_IF[function.functor], other_value, value))
        return And.from_list([goal, Not("\\+", beaten), Term("'='", result, value)])
    proof, proofs = list2term([other_value, *map(Var, dict.fromkeys(bound_variables(other_goal)))]), _fresh()
    return And.from_list([goal, Term("all", proof, other_goal, proofs), Term("'$aggregate'", function, proofs, result)])


def defines_usual_forall(statement: Term) -> bool:
    """Whether this is the usual definition of `forall/2`, which programs for older versions of ProbLog bring along."""
    if getattr(statement, "head", statement).signature != "forall/2":
        return False
    tokens = [token for token in re.findall(r"\w+|\\\+|[,;]", str(statement)) if token != "call"]
    names = ["\\+" if token == "not" else token for token in tokens]
    return names[4:] == ["\\+", *names[1:3], "\\+", *names[3:4]]


def bound_variables(goal: Any) -> Iterator[str]:
    """The names of the variables that a proof binds. Those within a negation or a `findall` stay free."""
    stack = [goal]
    while stack:
        part = stack.pop()
        if isinstance(part, Var):
            yield part.name
        elif isinstance(part, Term) and not _is_negation(part):
            stack += reversed(part.args[2:] if part.signature in _COLLECTORS else part.args)


def _is_negation(goal: Term) -> bool:
    return isinstance(goal, Not) or goal.signature == "not/1"


class Binding(dict[str, Term]):
    """A substitution that leaves other variables as they are, except that it gives each `_` a name of its own."""

    def __missing__(self, name: str) -> Term:
        return _fresh() if name == "_" else Var(name)


def _fresh() -> Var:
    return Var(f"_fresh#{next(_NUMBERS)}")
