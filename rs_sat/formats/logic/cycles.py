"""The order in which the rules of a ground program can be evaluated."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from math import inf


def components(roots: Iterable[int], successors: Callable[[int], Iterable[int]]) -> list[list[int]]:
    """The strongly connected components that the roots reach, each listed after those that it reaches.

    Nodes are positive numbers. This is Tarjan's method without recursion, since a chain of rules can be very long.
    """
    found: list[list[int]] = []
    stack: list[int] = []
    lowest: dict[int, float] = {0: -1}  # The lowest position on the stack that each node reaches.
    path = [(0, 0, iter(roots))]  # The search starts at a node 0, whose successors are the roots.
    while path:
        node, position, unvisited = path[-1]
        for child in unvisited:
            if child not in lowest:
                lowest[child] = len(stack)
                path.append((child, len(stack), iter(successors(child))))
                stack.append(child)
                break
            lowest[node] = min(lowest[node], lowest[child])
        else:
            path.pop()
            if lowest[node] == position:
                found.append(stack[position:][::-1])
                del stack[position:]
                lowest.update(dict.fromkeys(found[-1], inf))
            elif path:
                lowest[path[-1][0]] = min(lowest[path[-1][0]], lowest[node])
    return found
