"""The order in which a diagram reads its variables. Reading related ones together keeps it narrow."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from heapq import heapify, heappop, heappush

from rs_sat import tuning
from rs_sat.model.expr import Expr, Op, indices


def variable_order(roots: Sequence[Expr], variables: Iterable[int]) -> list[int]:
    """Orders variables greedily: next is the one that comes nearest to finishing the subexpressions already begun."""
    rank, scopes = _walk(roots)
    members = [indices(scope) for scope in scopes]
    links: dict[int, list[int]] = {index: [] for index in variables}
    for link, group in enumerate(members):
        for index in group:
            links[index].append(link)
    unread = [len(group) for group in members]
    pull = dict.fromkeys(links, 0.0)
    heap = [(0.0, rank.setdefault(index, len(rank)), index) for index in links]
    heapify(heap)
    order = []
    while heap:
        index = heappop(heap)[2]
        if pull.pop(index, None) is None:
            continue
        order.append(index)
        for link in links[index]:
            before = 1 / unread[link] if unread[link] < len(members[link]) else 0
            unread[link] -= 1
            for other in members[link]:
                if other in pull:
                    pull[other] += 1 / unread[link] - before
                    heappush(heap, (-round(pull[other], 9), rank[other], other))
    return order


def _walk(roots: Sequence[Expr]) -> tuple[dict[int, int], list[int]]:
    """The variables in depth-first order, and the scopes of the narrow nodes."""
    rank: dict[int, int] = {}
    scopes: dict[int, None] = {}
    seen: set[Expr] = set()
    stack = list(reversed(roots))
    while stack:
        node = stack.pop()
        if node in seen:
            continue
        seen.add(node)
        if node.op is Op.TABLE:
            rank.setdefault(node.data[0].index, len(rank))
        elif 1 < node.scope.bit_count() <= tuning.WIDEST_LINK_VARIABLES:
            scopes[node.scope] = None
        args: Sequence[Expr] = node.args
        if node.op is Op.SUM:  # large terms first: they decide a comparison, and leave few open carries
            spans = {arg: abs(w) * (arg.hi - arg.lo) for w, arg in zip(node.data[1], args, strict=True)}
            args = sorted(args, key=spans.__getitem__, reverse=True)
        stack += reversed(args)
    return rank, list(scopes)
