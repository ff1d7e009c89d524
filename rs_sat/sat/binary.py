"""Integers with a wide range, as bits. Their size grows with the logarithm of the range."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from rs_sat.sat.cnf import FALSE, TRUE, Cnf
from rs_sat.sat.unary import Unary


class Binary(NamedTuple):
    """`offset` plus the number that the bits spell, least significant first."""

    offset: int
    bits: list[int]

    def terms(self, weight: int = 1) -> list[tuple[int, int]]:
        return [(weight << place, bit) for place, bit in enumerate(self.bits)]


def from_unary(number: Unary) -> Binary:
    least = min(number.values)
    places = range((max(number.values) - least).bit_length())
    return Binary(least, [number.among([v for v in number.values if (v - least) >> place & 1]) for place in places])


def weighted_sum(cnf: Cnf, terms: Iterable[tuple[int, int]], offset: int = 0) -> Binary:
    """`offset` plus the weights of the literals that hold."""
    positive = []
    for weight, lit in terms:
        if weight < 0:
            offset, weight, lit = offset + weight, -weight, -lit
        if lit == TRUE:
            offset += weight
        elif lit != FALSE:
            positive.append((weight, lit))
    return Binary(offset, _add(cnf, positive, sum(weight for weight, _ in positive).bit_length()))


def _add(cnf: Cnf, terms: Iterable[tuple[int, int]], width: int) -> list[int]:
    """The lowest `width` bits of a sum with weights of at least 0, by full adders, column by column."""
    columns: list[deque[int]] = [deque() for _ in range(width + 1)]
    for weight, lit in terms:
        while weight and (place := (weight & -weight).bit_length() - 1) < width:
            columns[place].append(lit)
            weight &= weight - 1
    for place, column in enumerate(columns[:width]):
        while len(column) > 1:
            a, b, c = column.popleft(), column.popleft(), column.popleft() if column else FALSE
            column.append(cnf.xor(cnf.xor(a, b), c))
            if place + 1 < width:
                columns[place + 1].append(cnf.majority(a, b, c))
    return [column[0] if column else FALSE for column in columns[:width]]


def rebased(cnf: Cnf, number: Binary, lo: int, hi: int) -> list[int]:
    """The bits of `number - lo`, for a number known to lie in `lo..hi`."""
    width = (hi - lo).bit_length()
    return _add(cnf, [*number.terms(), ((number.offset - lo) % (1 << width), TRUE)], width)


def multiply(cnf: Cnf, a: Binary, b: Binary) -> Binary:
    cross = [(x * y, cnf.and_((p, q))) for x, p in a.terms() for y, q in b.terms()]
    return weighted_sum(cnf, cross + a.terms(b.offset) + b.terms(a.offset), a.offset * b.offset)


def divide(cnf: Cnf, dividend: Sequence[int], divisor: Sequence[int]) -> tuple[list[int], list[int]]:
    """Quotient and remainder by long division. The divisor is not 0."""
    quotient, remainder = [], [FALSE] * len(divisor)
    for bit in reversed(dividend):
        shifted, fits, difference = [bit, *remainder], TRUE, []
        for x, y in zip(shifted, [*divisor, FALSE], strict=True):  # adds the two's complement; no borrow means it fits
            difference.append(cnf.xor(cnf.xor(x, -y), fits))
            fits = cnf.majority(x, -y, fits)
        remainder = [cnf.choose((fits, -fits), pair) for pair in zip(difference[:-1], shifted[:-1], strict=True)]
        quotient.append(fits)
    return quotient[::-1], remainder


def equals(cnf: Cnf, number: Binary, value: object) -> int:
    if not isinstance(value, int) or (value - number.offset) >> len(number.bits):
        return FALSE
    return cnf.and_([bit if (value - number.offset) >> place & 1 else -bit for place, bit in enumerate(number.bits)])


def exceeds(cnf: Cnf, number: Binary, bound: int) -> int:
    bound -= number.offset
    if bound >> len(number.bits):
        return TRUE if bound < 0 else FALSE
    greater = FALSE
    for place, bit in enumerate(number.bits):
        greater = (cnf.and_ if bound >> place & 1 else cnf.or_)((bit, greater))
    return greater
