"""Summing out the chance that is not neural, in exact fractions.

A random choice is a variable beside the slots, with a probability for each of its values. Choices are independent.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from fractions import Fraction
from math import lcm, prod

from rs_sat import limits
from rs_sat.errors import InputError, Location
from rs_sat.model import ops
from rs_sat.model.assumptions import Assumption
from rs_sat.model.expr import Expr, Value, Variable, indices, variables_of
from rs_sat.model.rewrite import substitute

Chances = Mapping[Variable, Sequence[Fraction]]
"""For each random choice, the probability of each value of its domain. They add up to 1."""

LEARNABLE = Assumption(
    assumed="the learnable probabilities stay at their starting values",
    otherwise="training moves them, and so makes up for wrong concepts",
    settle="write them as fixed probabilities, and train with those",
)

_Mixture = dict[Expr, Fraction]  # what is left of a condition after some choices, and how likely that is


def sum_out(conditions: Sequence[Expr], chances: Chances, place: Location) -> tuple[list[Expr], int]:
    """The probability of each condition, as a numerator that reads only the slots, and their common denominator."""
    if not chances:
        return list(conditions), 1
    variables = {variable.index: variable for variable in variables_of(conditions)}
    choices = {variable: chances[variable] for variable in variables.values() if variable in chances}
    slots = [variable for variable in variables.values() if variable not in chances]
    random = sum(1 << choice.index for choice in choices)
    outcomes = (prod(len(variables[i].domain) for i in indices(each.scope & random)) for each in conditions)
    if max(outcomes, default=1) <= prod(len(slot.domain) for slot in slots):
        return _by_outcomes(conditions, choices, place)

    # There are fewer worlds than outcomes, so the slots go first. Each world usually leaves only a few of the choices.
    left, splits = dict.fromkeys(conditions), []
    for slot in slots:
        affected = [rest for rest in left if rest.scope >> slot.index & 1 and rest.scope & random]
        columns = [substitute(affected, {slot.index: ops.const(value)}) for value in slot.domain]
        split = dict(zip(affected, zip(*columns, strict=True), strict=True))
        left = {part: None for rest in left for part in split.get(rest, [rest])}
        _check_cases(len(left) - len(conditions), choices, place)
        splits.append((ops.table(slot, range(len(slot.domain))), split))
    numerators, denominator = _by_outcomes(list(left), choices, place)
    known = dict(zip(left, numerators, strict=True))
    for position, split in reversed(splits):
        known |= {rest: ops.select(position, [known[part] for part in parts]) for rest, parts in split.items()}
    return [known[condition] for condition in conditions], denominator


def _check_cases(cases: int, chances: Chances, place: Location) -> None:
    if cases > limits.CHANCE_CASES:
        cause = f"the {len(chances)} random choices leave over {limits.CHANCE_CASES:,} different cases to add up"
        raise InputError(f"{cause}; ask about fewer inputs, or set some probabilities to 0 or 1", place)


def _by_outcomes(conditions: Sequence[Expr], chances: Chances, place: Location) -> tuple[list[Expr], int]:
    mixtures: list[_Mixture] = [{condition: Fraction(1)} for condition in conditions]
    for choice, probabilities in chances.items():
        mixtures = _after_choice(mixtures, choice, probabilities)
        _check_cases(sum(map(len, mixtures)) - len(conditions), chances, place)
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


def chance_note(label: str) -> str:
    """What a reader says of a label that depends on chance."""
    return f"{label} depends on chance that is not neural, so a valid mapping keeps the probability of each answer."


def positive_only_error(label: str, place: Location) -> InputError:
    """A valid mapping keeps the probabilities, which describes training only if the labels are drawn by them."""
    cause = (
        f"{label} depends on chance that is not neural, and on positive examples alone, training moves every input "
        "to the values that make it likeliest"
    )
    remedy = "leave out --positive-only if the labels are drawn from the program, or set each probability to 0 or 1"
    return InputError(f"{cause}; {remedy}", place)
