"""NeurASP's probabilistic rules, such as `0.3 wet; 0.7 dry.`, and the labels that depend on them."""

from __future__ import annotations

import re
from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

import clingo

from rs_sat.errors import InputError, Location
from rs_sat.formats.asp.listing import Listing
from rs_sat.formats.asp.recover import takes
from rs_sat.formats.logic.chance import sum_out
from rs_sat.model import ops
from rs_sat.model.expr import Expr, Variable

_STRING = r'"(?:[^\\"\n]|\\.)*"'
_CHANCE = r"(@\s*)?(\d*\.?\d+(?:[eE]-?\d{1,2})?)(?:\s*::\s*|\s+)(?=-?_*[a-z])"
_RULE = re.compile(rf"{_STRING}|(?<![\w.])(?P<rule>{_CHANCE}(?:{_STRING}|\.[.\d]|[^.])*)\.")
_OUTCOME = re.compile(rf"\s*{_CHANCE}((?:{_STRING}|[^;])*);?")
_EXAMPLE = "`0.3 wet; 0.7 dry.`"
_ROUNDING = Fraction(1, 50)  # Thirds are often written as 0.33.


class RandomRule(NamedTuple):
    """Exactly one of the atoms holds."""

    atoms: tuple[clingo.Symbol, ...]
    probabilities: tuple[Fraction, ...]
    learnable: bool


def without_chance(listing: Listing) -> tuple[Listing, list[RandomRule]]:
    """The cleaned listing with its probabilistic rules blanked out, and those rules."""
    rules: list[RandomRule] = []
    seen: set[clingo.Symbol] = set()

    def blanked(found: re.Match[str]) -> str:
        if not found["rule"] or listing.text[: found.start()].rstrip()[-1:] not in ".]":
            return found[0]
        rules.append(_parsed(found["rule"], place := listing.place_of(found.start())))
        for atom in rules[-1].atoms:
            if atom in seen:
                raise InputError(f"{atom} is given a probability twice; give each outcome an atom of its own", place)
            seen.add(atom)
        return re.sub(r"[^\n]", " ", found[0])

    return listing._replace(text=_RULE.sub(blanked, listing.text)), rules


def _parsed(text: str, place: Location) -> RandomRule:
    outcomes = list(_OUTCOME.finditer(text))
    try:
        atoms = tuple(clingo.parse_term(outcome[3], lambda *_: None) for outcome in outcomes)
    except (RuntimeError, UnicodeError):
        atoms = ()
    if not atoms or "".join(outcome[0] for outcome in outcomes) != text:
        cause = "a probabilistic rule has a number before each atom, and no variables or body"
        raise InputError(f"{cause}; write it as {_EXAMPLE}, and use its atoms in other rules", place)
    shares = [Fraction(outcome[2]) for outcome in outcomes]
    learnable = any(outcome[1] for outcome in outcomes)
    if learnable and not any(shares):  # NeurASP starts these from equal shares.
        shares = [Fraction(1, len(shares))] * len(shares)
    total = sum(shares, Fraction(0))
    if abs(total - 1) > _ROUNDING:
        cause = f"these probabilities add up to {float(total):g}, not 1"
        raise InputError(f"{cause}; list every outcome, as in {_EXAMPLE}", place)
    return RandomRule(atoms, tuple(share / total for share in shares), learnable)


class Chance:
    """While the program is read, each probabilistic rule is one more variable after the slots."""

    def __init__(self, rules: Sequence[RandomRule], slots: int, place: Location) -> None:
        self.variables = [
            Variable(slots + i, str(rule.atoms[0]), tuple(map(str, rule.atoms))) for i, rule in enumerate(rules)
        ]
        self.learnable = any(rule.learnable for rule in rules)
        self._rules, self._slots, self._place = dict(zip(self.variables, rules, strict=True)), slots, place

    def truths(self) -> dict[clingo.Symbol, Expr]:
        return {atom: takes(variable, str(atom)) for variable, rule in self._rules.items() for atom in rule.atoms}

    def affects(self, expr: Expr) -> bool:
        return bool(self._rules and expr.scope >> self._slots)

    def weights(self, conditions: Sequence[Expr]) -> list[Expr]:
        """The probability of each condition times a common denominator, as a function of the slots."""
        chances = {variable: rule.probabilities for variable, rule in self._rules.items()}
        return sum_out(conditions, chances, self._place)[0]

    def possible(self, condition: Expr) -> Expr:
        return ops.truth(self.weights([condition])[0])
