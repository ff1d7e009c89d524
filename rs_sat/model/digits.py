"""Writing integers of any size. `str` refuses over 4,300 digits by default, and takes quadratic time."""

from __future__ import annotations

from functools import cache
from math import floor, log10

READABLE_BELOW = 10**40  # Numbers of up to 40 digits fit on a line of a terminal, with their commas.
_DIRECT_BITS = 2000  # `str` takes numbers of this many bits even under its lowest limit, which is 640 digits.


def in_full(number: int) -> str:
    """Writes every digit. A long number is converted in halves with `decimal`, whose multiplication is fast."""
    if number.bit_length() <= _DIRECT_BITS:
        return str(number)
    from decimal import MAX_EMAX, MAX_PREC, Context, Decimal

    exact = Context(prec=MAX_PREC, Emax=MAX_EMAX)

    @cache
    def power(bits: int) -> Decimal:
        return Decimal(1 << bits) if bits <= _DIRECT_BITS else exact.multiply(power(bits // 2), power(bits - bits // 2))

    def convert(part: int, bits: int) -> Decimal:
        if bits <= _DIRECT_BITS:
            return Decimal(part)
        low = bits // 2
        return exact.fma(convert(part >> low, bits - low), power(low), convert(part & ((1 << low) - 1), low))

    return str(convert(number, number.bit_length()))


def readable(number: int) -> str:
    """Writes the number with commas if it fits on a line, and otherwise in scientific notation."""
    if abs(number) < READABLE_BELOW:
        return f"{number:,}"
    return ("-" if number < 0 else "") + scientific(log10(abs(number)))


def scientific(logarithm: float) -> str:
    """The number that has this base-10 logarithm, to the precision that a float leaves."""
    if logarithm >= 1e10:
        return f"10^({logarithm:.6g})"
    mantissa, carry = f"{10 ** (logarithm % 1):.3e}".split("e")
    return f"{mantissa}e{floor(logarithm) + int(carry)}"
