"""The goals within the body of a clause."""

from __future__ import annotations

import re
from collections.abc import Container, Iterator
from itertools import count
from typing import Any

from problog.logic import And, Not, Or, Term, Var, list2term

EXPANDED = frozenset({"forall/2", "aggregate/5"})
GROUPING = """
'$aggregate'(Function, Proofs, (Group, Result)) :-
    '$columns'(Proofs, Groups, Values), enum_groups(Groups, Values, Group, Members), call(Function, Members, Result).
'$columns'([], [], []).
'$columns'([[Group, Value, _] | Proofs], [Group | Groups], [Value | Values]) :- '$columns'(Proofs, Groups, Values).
"""
"""The rules that an expanded `aggregate/5` calls."""

_COLLECTORS = ("findall/3", "all/3", "all_or_none/3")
_NUMBERS = count()


def expanded(goal: Term, wanted: Container[str]) -> Term:
    r"""Writes out the wanted ones of `forall/2` and `aggregate/5`, where ProbLog's libraries would call a goal.

    In a called goal nothing tells its own variables from an unbound label, and a negation can lose answers.
    `forall(A, B)` becomes `\+ (A, \+ B)`. The parser has already made `aggregate/5` of a head such as `f(X, max<Y>)`.
    """
    place = goal.location
    if goal.signature == "forall/2" and goal.signature in wanted:
        condition, action = (expanded(part, wanted) for part in goal.args)
        return Not("\\+", And(condition, Not("\\+", action, location=place)), location=place)
    if goal.signature == "aggregate/5" and goal.signature in wanted:
        function, value, group, body, result = goal.apply(Binding()).args
        proof = list2term([group, value, list2term([Var(name) for name in dict.fromkeys(bound_variables(body))])])
        proofs = _fresh()
        collect = Term("all", proof, expanded(body, wanted), proofs, location=place)
        return And(collect, Term("'$aggregate'", function, proofs, result, location=place))
    if isinstance(goal, And | Or):
        return type(goal).from_list([expanded(part, wanted) for part in goal.to_list()])
    if _is_negation(goal):
        return Not("\\+", expanded(goal.args[0], wanted), location=place)
    if goal.signature in _COLLECTORS:
        return Term(goal.functor, goal.args[0], expanded(goal.args[1], wanted), goal.args[2], location=place)
    return goal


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
