"""The ways to choose candidates. Each reports its progress as an Outcome, and returns the last."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from random import Random
from typing import Generic

from rs_sat.analyses.repair.candidates import C, Candidates
from rs_sat.analyses.repair.cover import Cover, ListedCover
from rs_sat.analyses.repair.derived_shortcuts import DerivedShortcuts
from rs_sat.analyses.repair.symbolic import SymbolicCover
from rs_sat.analyses.repair.worlds import Worlds
from rs_sat.model.problem import Assignment


@dataclass
class Outcome(Generic[C]):
    """`repair` leaves no shortcut. `survivor` is a shortcut that no candidate rules out."""

    repair: list[C] | None = None
    bound: Fraction = Fraction(0)
    survivor: Assignment | None = None
    trace: list[tuple[Assignment, C]] = field(default_factory=list)
    capped: bool = False
    needs: list[list[C]] = field(default_factory=list)  # for each shortcut found, the candidates that rule it out


Report = Callable[[Outcome[C]], object]


def minimum(candidates: Candidates[C], most_rounds: int | None, report: Report[C]) -> Outcome[C]:
    """Implicit set cover. A round takes a cheaper cover of the shortcuts found, and extends it to a repair."""
    cover: Cover[C] = ListedCover(candidates)
    if candidates.listed is None and isinstance(candidates, Worlds):
        cover = SymbolicCover(candidates)  # type: ignore[assignment]
    opening = candidates.opening()
    outcome: Outcome[C] = Outcome(bound=opening.bound, needs=list(opening.needs))
    if candidates.total(opening.chosen) <= opening.bound and (
        opening.suffice or (opening.chosen and candidates.surviving(opening.chosen) is None)
    ):
        outcome.repair = list(opening.chosen)
        return outcome
    cover.bound = opening.bound
    for need in outcome.needs:
        cover.add((), need)
    derived = DerivedShortcuts(candidates.lowering)

    def add_survivor(chosen: Sequence[C]) -> list[C] | None:
        """If a shortcut survives the choice, adds it to the cover and returns the candidates that rule it out."""
        shortcut = candidates.surviving(chosen)
        if shortcut is None:
            return None
        excluders = candidates.excluders(shortcut)
        cover.add(shortcut, excluders)
        outcome.needs.append(excluders)
        if not excluders:
            outcome.survivor = shortcut
            return excluders
        for other in derived.of(shortcut):
            against = candidates.excluders(other)
            if against:
                cover.add(other, against)
                outcome.needs.append(against)
        candidates.job.progress(f"covering {cover.shortcuts:,} shortcuts; no repair costs under {float(cover.bound):g}")
        return excluders

    def on_bound() -> None:
        outcome.bound = cover.bound
        report(outcome)

    chosen: list[C] | None = list(opening.chosen)
    rounds = 0
    while chosen is not None:
        if rounds == most_rounds:
            outcome.capped = True
            break
        rounds += 1
        while excluders := add_survivor(chosen):
            chosen.append(cover.best_of(excluders))
        if outcome.survivor is not None:
            break
        for candidate in sorted(chosen, key=candidates.cost, reverse=True):
            rest = [other for other in chosen if other != candidate]
            if cover.covers(rest) and add_survivor(rest) is None:
                chosen = rest
        if outcome.repair is None or candidates.total(chosen) < candidates.total(outcome.repair):
            outcome.repair = chosen
            report(outcome)
        chosen = cover.cheaper_than(candidates.total(outcome.repair), on_bound)
    return outcome


def one_by_one(
    candidates: Candidates[C], random: Random | None, most_steps: int | None, report: Report[C]
) -> Outcome[C]:
    """Takemura's Algorithm 2: against each shortcut, the first of the cheapest candidates, or else a random one."""
    outcome: Outcome[C] = Outcome()
    chosen: list[C] = []
    charged: set[C] = set()
    while (shortcut := candidates.surviving(chosen)) is not None:
        excluders = candidates.excluders(shortcut)
        if not excluders:
            outcome.survivor = shortcut
            return outcome
        # Shortcuts that share no candidate each need their own.
        if not chosen or (candidates.listed is not None and charged.isdisjoint(excluders)):
            outcome.bound += min(map(candidates.cost, excluders))
            charged.update(excluders)
        if len(chosen) == most_steps:
            outcome.capped = True
            return outcome
        chosen.append(random.choice(excluders) if random else min(excluders, key=candidates.cost))
        outcome.trace.append((shortcut, chosen[-1]))
        candidates.job.progress(f"{len(chosen):,} candidates added")
        report(outcome)
    outcome.repair = chosen
    return outcome
