"""A product of powers and falling factorials, which may be too large ever to multiply out."""

from __future__ import annotations

from collections import Counter
from math import inf, lgamma, log, log1p, perm

from rs_sat.model.digits import in_full


class Product:
    def __init__(self) -> None:
        self._powers: Counter[int] = Counter()
        self._falling: Counter[tuple[int, int]] = Counter()

    def times_power(self, base: int, exponent: int = 1) -> None:
        if base != 1 and exponent:
            self._powers[base] += exponent

    def times_falling(self, n: int, k: int) -> None:
        """Multiplies by n (n - 1) ... (n - k + 1), where k <= n."""
        if k <= 1:
            self.times_power(n, k)
        else:
            self._falling[n, k] += 1

    @property
    def log10(self) -> float:
        """The logarithm of the product, or infinity if even that is too large for a float."""
        try:
            natural = sum(exponent * log(base) for base, exponent in self._powers.items())
            return (natural + sum(times * _log_falling(*pair) for pair, times in self._falling.items())) / log(10)
        except OverflowError:
            return inf

    def expanded(self) -> int:
        factors = [base**exponent for base, exponent in self._powers.items()]
        factors += [perm(*pair) ** times for pair, times in self._falling.items()]
        while len(factors) > 1:  # in pairs, since multiplying one by one takes quadratic time
            factors = [a * b for a, b in zip(factors[::2], factors[1::2], strict=False)] + factors[len(factors) & ~1 :]
        return int(factors[0]) if factors else 1

    def __str__(self) -> str:
        terms = [(in_full(base), exponent) for base, exponent in sorted(self._powers.items())]
        for (n, k), times in sorted(self._falling.items()):
            ratio = f"{in_full(n)}!" + (f" / {in_full(n - k)}!" if n - k > 1 else "")
            terms.append((f"({ratio})" if times > 1 or n - k > 1 else ratio, times))
        return " * ".join(term if times == 1 else f"{term}^{in_full(times)}" for term, times in terms) or "1"


def _log_falling(n: int, k: int) -> float:
    rest = n - k
    if rest < 10**6:
        return lgamma(n + 1) - lgamma(rest + 1)
    if k / n < 1e-15:
        return k * log(n)
    shrink = log1p(-k / n) if 2 * k < n else log(rest) - log(n)
    return k * log(n) - (rest + 0.5) * shrink - k  # Stirling, arranged so that nothing large cancels
