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


Report = Callable[[Outcome[C]], object]


def minimum(menu: Candidates[C], most_rounds: int | None, report: Report[C]) -> Outcome[C]:
    """Implicit set cover. A round takes a cheaper cover of the shortcuts found, and extends it to a repair."""
    cover: Cover[C] = ListedCover(menu)
    if menu.candidates is None and isinstance(menu, Worlds):
        cover = SymbolicCover(menu)  # type: ignore[assignment]
    outcome: Outcome[C] = Outcome()
    relatives = DerivedShortcuts(menu.lowering)

    def survives(chosen: Sequence[C]) -> list[C] | None:
        """The candidates against a new shortcut that these leave, if they leave one."""
        if (shortcut := menu.surviving(chosen)) is None:
            return None
        if not (excluders := menu.excluders(shortcut)):
            outcome.survivor = shortcut
        cover.add(shortcut, excluders)
        for relative in relatives.of(shortcut) if excluders else ():
            if against := menu.excluders(relative):
                cover.add(relative, against)
        menu.job.progress(f"covering {cover.shortcuts:,} shortcuts; no repair costs under {float(cover.bound):g}")
        return excluders

    def raised() -> None:
        outcome.bound = cover.bound
        report(outcome)

    chosen: list[C] | None = []
    rounds = 0
    while chosen is not None:
        if rounds == most_rounds:
            outcome.capped = True
            break
        rounds += 1
        while excluders := survives(chosen):
            chosen.append(cover.best_of(excluders))
        if outcome.survivor is not None:
            break
        for candidate in sorted(chosen, key=menu.cost, reverse=True):
            rest = [other for other in chosen if other != candidate]
            if cover.covers(rest) and survives(rest) is None:
                chosen = rest
        if outcome.repair is None or menu.total(chosen) < menu.total(outcome.repair):
            outcome.repair = chosen
            report(outcome)
        chosen = cover.cheaper_than(menu.total(outcome.repair), raised)
    return outcome


def one_by_one(menu: Candidates[C], random: Random | None, most_steps: int | None, report: Report[C]) -> Outcome[C]:
    """Takemura's Algorithm 2: against each shortcut, the first of the cheapest candidates, or else a random one."""
    outcome: Outcome[C] = Outcome()
    chosen: list[C] = []
    charged: set[C] = set()
    while (shortcut := menu.surviving(chosen)) is not None:
        if not (excluders := menu.excluders(shortcut)):
            outcome.survivor = shortcut
            return outcome
        # Shortcuts that share no candidate each need their own.
        if not chosen or (menu.candidates is not None and charged.isdisjoint(excluders)):
            outcome.bound += min(map(menu.cost, excluders))
            charged.update(excluders)
        if len(chosen) == most_steps:
            outcome.capped = True
            return outcome
        chosen.append(random.choice(excluders) if random else min(excluders, key=menu.cost))
        outcome.trace.append((shortcut, chosen[-1]))
        menu.job.progress(f"{len(chosen):,} candidates added")
        report(outcome)
    outcome.repair = chosen
    return outcome
