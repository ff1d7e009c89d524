"""The nodes of ProbLog's ground graph as conditions on the slots."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any

from rs_sat.model import ops
from rs_sat.model.expr import Expr


class Conditions:
    """A key is 0 for true, a node's number, or its negative for the negation. Nothing here recurses."""

    def __init__(self, graph: Any, atom: Callable[[Any], Expr]) -> None:
        self._graph, self._atom = graph, atom
        self._known: dict[int, Expr] = {0: ops.TRUE}

    def __call__(self, key: int) -> Expr:
        for component in self._components(abs(key)):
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

    def _components(self, root: int) -> Iterator[list[int]]:
        """The strongly connected sets of new nodes, each after those that it reads (Gabow's path-based search)."""
        pending: list[int] = []
        place: dict[int, int] = {}
        starts: list[int] = []
        path: list[tuple[int, Iterator[int]]] = [(0, iter([root]))]
        while path:
            for child in path[-1][1]:
                if child in self._known:
                    continue
                if child not in place:
                    place[child] = len(pending)
                    starts.append(len(pending))
                    pending.append(child)
                    children = getattr(self._graph.get_node(child), "children", ())
                    path.append((child, (abs(key) for key in children if key)))
                    break
                while starts[-1] > place[child]:
                    starts.pop()
            else:
                number = path.pop()[0]
                if path and starts[-1] == place[number]:
                    start = starts.pop()
                    yield pending[start:][::-1]
                    del pending[start:]
