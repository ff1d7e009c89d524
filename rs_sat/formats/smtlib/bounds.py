"""The values that assertions plainly allow an integer symbol."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any


def allowed(conjuncts: Iterable[Any]) -> dict[Any, Sequence[int]]:
    """For each symbol that is compared with numbers on both sides, or equals one of several: its values, in order."""
    lows: dict[Any, int] = {}
    highs: dict[Any, int] = {}
    listed: dict[Any, set[int]] = {}
    for conjunct in conjuncts:
        negated = conjunct.is_not()
        term = conjunct.arg(0) if negated else conjunct
        if term.is_le() or term.is_lt():
            small, large = term.args()[::-1] if negated else term.args()
            gap = int(term.is_lt() != negated)
            if small.is_int_constant() and large.is_symbol():
                low = small.constant_value() + gap
                lows[large] = max(low, lows.get(large, low))
            elif large.is_int_constant() and small.is_symbol():
                high = large.constant_value() - gap
                highs[small] = min(high, highs.get(small, high))
        elif not negated and (choice := _choice(term)):
            symbol, values = choice
            listed[symbol] = values & listed.get(symbol, values)
    # Where bounds contradict each other any value will do, since the assertions then reject it.
    found: dict[Any, Sequence[int]] = {s: range(low, max(low, highs[s]) + 1) for s, low in lows.items() if s in highs}
    return found | {symbol: sorted(values) or [0] for symbol, values in listed.items()}


def _choice(term: Any) -> tuple[Any, set[int]] | None:
    symbols, values, seen, stack = set(), set(), set(), [term]
    while stack:
        term = stack.pop()
        if term in seen:
            continue
        seen.add(term)
        if term.is_or():
            stack += term.args()
            continue
        if not term.is_equals():
            return None
        symbol, value = sorted(term.args(), key=lambda arg: not arg.is_symbol())
        if not (symbol.is_symbol() and value.is_int_constant()):
            return None
        symbols.add(symbol)
        values.add(value.constant_value())
    return (symbols.pop(), values) if len(symbols) == 1 else None
