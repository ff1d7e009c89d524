"""Summing out the chance that is not neural, in exact fractions.

A random choice is a variable beside the slots, with a probability for each of its values. Choices are independent.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from fractions import Fraction
from math import lcm

from rs_sat import limits
from rs_sat.errors import InputError, Location
from rs_sat.model import ops
from rs_sat.model.expr import Expr, Value, Variable
from rs_sat.model.rewrite import substitute

Chances = Mapping[Variable, Sequence[Fraction]]
"""For each random choice, the probability of each value of its domain. They add up to 1."""

_Mixture = dict[Expr, Fraction]  # what is left of a condition after some choices, and how likely that is


def sum_out(conditions: Sequence[Expr], chances: Chances, place: Location) -> tuple[list[Expr], int]:
    """The probability of each condition, as a numerator that reads only the slots, and their common denominator."""
    mixtures: list[_Mixture] = [{condition: Fraction(1)} for condition in conditions]
    for choice, probabilities in chances.items():
        mixtures = _after_choice(mixtures, choice, probabilities)
        if sum(map(len, mixtures)) > len(conditions) + limits.CHANCE_CASES:
            cause = f"the {len(chances)} random choices leave over {limits.CHANCE_CASES:,} different cases to add up"
            raise InputError(f"{cause}; ask about fewer inputs, or set some probabilities to 0 or 1", place)
    denominator = lcm(*[share.denominator for mixture in mixtures for share in mixture.values()])
    numerators = [
        ops.linear((int(share * denominator), rest) for rest, share in mixture.items()) for mixture in mixtures
    ]
    return numerators, denominator


def _after_choice(mixtures: list[_Mixture], choice: Variable, probabilities: Sequence[Fraction]) -> list[_Mixture]:
    """Outcomes that leave the same condition are merged, so the work need not double with each choice."""
    affected = list({rest: None for mixture in mixtures for rest in mixture if rest.scope >> choice.index & 1})
    outcomes: dict[Expr, _Mixture] = {rest: defaultdict(Fraction) for rest in affected}
    for value, probability in zip(choice.domain, probabilities, strict=True):
        if probability:
            for rest, left in zip(affected, substitute(affected, {choice.index: ops.const(value)}), strict=True):
                outcomes[rest][left] += probability
    following: list[_Mixture] = [defaultdict(Fraction) for _ in mixtures]
    for before, after in zip(mixtures, following, strict=True):
        for rest, share in before.items():
            for left, probability in outcomes.get(rest, {rest: Fraction(1)}).items():
                if left is not ops.FALSE:
                    after[left] += share * probability
    return following


def outcome_name(probabilities: Mapping[Value, Fraction]) -> Value:
    """One label for all the answers of a world: `7` if it is the only one, else `{a, b}` or `{0: 9/10, 1: 1/10}`."""
    possible = sorted((value for value in probabilities if probabilities[value]), key=lambda v: (isinstance(v, str), v))
    if len(possible) == 1 and probabilities[possible[0]] == 1:
        return possible[0]
    return "{" + ", ".join(str(v) if probabilities[v] == 1 else f"{v}: {probabilities[v]}" for v in possible) + "}"


def chance_note(label: str, learnable: bool) -> str:
    """What a reader says of a label that depends on chance."""
    note = f"{label} depends on chance that is not neural, so a valid mapping keeps the probability of each answer."
    held = (
        " Learnable probabilities are held at their starting values. Training may move them, and so make up for a "
        "mapping that is not counted here."
    )
    return note + held * learnable
