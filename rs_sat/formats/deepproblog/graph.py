"""The nodes of ProbLog's ground graph as conditions on the slots."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from rs_sat.formats.logic.cycles import components
from rs_sat.model import ops
from rs_sat.model.expr import Expr


class Conditions:
    """Translates ProbLog's keys: 0 is true, None is false, n is the node of that number and -n is its negation."""

    def __init__(self, graph: Any, atom: Callable[[Any], Expr]) -> None:
        self._graph, self._atom = graph, atom
        self._known: dict[int, Expr] = {0: ops.TRUE}

    def __call__(self, key: int) -> Expr:
        new = [] if abs(key) in self._known else [abs(key)]
        for component in components(new, self._new_children):
            # Recursion means the least fixed point. No cycle has a negation, so a round for each node reaches it.
            self._known.update(dict.fromkeys(component, ops.FALSE))
            for _ in component:
                before = [self._known[number] for number in component]
                for number in component:
                    self._known[number] = self._gate(self._graph.get_node(number))
                if before == [self._known[number] for number in component]:
                    break
        return self._literal(key)

    def _literal(self, key: int | None) -> Expr:
        if key is None:
            return ops.FALSE
        return self._known[key] if key >= 0 else ops.not_(self._known[-key])

    def _gate(self, node: Any) -> Expr:
        kind = type(node).__name__
        if kind == "atom":
            return self._atom(node)
        return (ops.and_ if kind == "conj" else ops.or_)(*map(self._literal, node.children))

    def _new_children(self, number: int) -> list[int]:
        children = getattr(self._graph.get_node(number), "children", ())
        return [abs(key) for key in children if key and abs(key) not in self._known]
