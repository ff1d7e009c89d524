"""One repair from one kind of candidates: choosing, verifying, and putting the choice in the user's terms."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import islice
from math import inf
from random import Random
from typing import Any, NamedTuple

from rs_sat.analyses.repair.alternatives import Alternatives
from rs_sat.analyses.repair.candidates import Candidates
from rs_sat.analyses.repair.fewest_rows import FewestRows
from rs_sat.analyses.repair.near import Guarded, GuardedExamples
from rs_sat.analyses.repair.pins import Pins
from rs_sat.analyses.repair.plans import best_plan, outlasts_any_rows
from rs_sat.analyses.repair.result import PlanStep, Repair, RepairStep
from rs_sat.analyses.repair.strategies import Outcome, minimum, one_by_one
from rs_sat.analyses.repair.targets import Pin
from rs_sat.analyses.repair.tolerant import CopiedExamples
from rs_sat.analyses.repair.worlds import Examples
from rs_sat.diagrams.budget import Budget
from rs_sat.engines.valid import ValidMappings
from rs_sat.errors import EngineError
from rs_sat.lowering.architectures.tables import Shared
from rs_sat.lowering.lowering import Lowering
from rs_sat.lowering.slots import SlotLowering
from rs_sat.model.lengths import unpadded
from rs_sat.model.problem import Assignment, Problem
from rs_sat.model.task import Task, World
from rs_sat.runtime.job import Job


class RepairSettings(NamedTuple):
    strategy: str = "minimum"
    by: str | None = None
    max_iterations: int | None = None
    budget: int | None = None
    alternatives: int | None = None


class RepairRun:
    """`chosen` holds the candidates of the best repair so far."""

    def __init__(self, candidates: Candidates[Any], blank: Repair, settings: RepairSettings) -> None:
        self.candidates, self._blank, self._settings, self._job = candidates, blank, settings, candidates.job
        self.chosen: list[Any] = []
        self._bound = Fraction(0)
        self._verified: Problem | Task | None = None

    @property
    def copies(self) -> dict[Any, int]:
        """How often each of the chosen candidates has to be taken."""
        if isinstance(self.candidates, GuardedExamples):
            copies = self.candidates.copies(self.chosen)
            return {world: copies[world] for world in self.chosen}
        return dict.fromkeys(self.chosen, 1)

    def choose(self) -> Repair:
        candidates, settings = self.candidates, self._settings

        fallback = candidates.fallback()

        def report(outcome: Outcome[Any]) -> None:
            self._job.known(self._result(outcome if outcome.repair is not None else replace(outcome, repair=fallback)))

        if fallback is not None:
            report(Outcome())
        if settings.strategy != "minimum":
            random = Random(self._job.seed) if settings.strategy == "random" else None
            return self._result(one_by_one(candidates, random, settings.max_iterations, report))
        outcome = minimum(candidates, settings.max_iterations, report)
        result = self._result(outcome)
        self._job.known(result)
        if outcome.repair is None or not result.optimal:
            return result
        others = Alternatives(candidates, outcome.needs, candidates.total(outcome.repair))
        outcome.repair = others.widest(outcome.repair)
        result = self._result(outcome)
        return self._with_alternatives(result, others, settings.alternatives) if settings.alternatives else result

    def _with_alternatives(self, result: Repair, others: Alternatives[Any], most: int) -> Repair:
        self._job.progress("finding other repairs of the same cost")
        result = replace(result, alternatives=(result.added,))
        self._job.known(result)
        fresh = (repair for repair in others.repairs(Budget(inf)) if set(repair) != set(self.chosen))
        for repair in islice(fresh, most - 1):
            names = tuple(map(self.candidates.name, _in_order(repair)))
            result = replace(result, alternatives=(*(result.alternatives or ()), names))
            self._job.known(result)
        return result

    def _result(self, outcome: Outcome[Any]) -> Repair:
        candidates = self.candidates
        trace = [
            RepairStep(
                {name: now for name, (_, now) in candidates.lowering.changes(found).items()}, candidates.name(added)
            )
            for found, added in outcome.trace
        ]
        guarded = candidates if isinstance(candidates, Guarded) else None
        if guarded is None or guarded.bound_holds:
            self._bound = outcome.bound
        bound = max(self._bound, min(outcome.bound, Fraction(1)))
        result = replace(self._blank, trace=tuple(trace), lower_bound=_number(bound))
        if outcome.survivor is not None:
            result = replace(result, survivor_is_near=guarded is not None and outcome.survivor == guarded.last_near)
            return impossible(result, candidates.lowering, outcome.survivor)
        result = replace(result, stopped="cap" if outcome.capped else None)
        if outcome.repair is None:
            return result
        chosen = list(outcome.repair) if trace else _in_order(outcome.repair)
        if self._verified is None or self.chosen != chosen:
            self.chosen, self._verified = chosen, verified(candidates.applied(chosen), self._job)
        worlds = () if result.by == "pins" else tuple(map(unpadded, self._worlds(chosen).values()))
        advice = tuple(map(candidates.advice, chosen))
        if isinstance(candidates, GuardedExamples) and max(self.copies.values(), default=1) > 1:
            advice = tuple([candidates.advice(world, rows) for world, rows in self.copies.items()])
            result = replace(result, copies=tuple(self.copies.values()))
        return replace(
            self._usable(result, chosen),
            margin_unknown=guarded is not None and not guarded.check(chosen).decided,
            status="repaired",
            added=tuple(map(candidates.name, chosen)),
            advice=advice,
            worlds=worlds,
            cost=_number(candidates.total(chosen)),
            optimal=candidates.total(chosen) <= bound,
            repaired=self._verified,
        )

    def _worlds(self, chosen: Sequence[Any]) -> dict[str, World]:
        """The worlds that these candidates stand for, by the names of the candidates."""
        worlds = {self.candidates.name(candidate): self.candidates.world_of(candidate) for candidate in chosen}
        return {name: world for name, world in worlds.items() if world is not None}

    def _usable(self, result: Repair, chosen: Sequence[Any]) -> Repair:
        """Adds the form of these candidates that code can use: a world or, failing that, pins."""
        candidates, worlds = self.candidates, self._worlds(chosen)
        pins = {
            candidates.name(candidate): [_pin(candidates.lowering, i) for i in candidates.pinned_outputs(candidate)]
            for candidate in chosen
            if candidates.name(candidate) not in worlds
        }
        return result.with_targets(candidates.model, pins, worlds)

    def with_plan(self, result: Repair, needed: Counter[Any]) -> Repair:
        """Spends the budget. `needed` is the repair, with the times that each of its candidates has to be taken."""
        candidates, budget = self.candidates, self._settings.budget
        if budget is None or result.status != "repaired":
            return result
        self._job.known(result)
        rows, unreachable = None, False
        if isinstance(candidates, CopiedExamples):
            rows = FewestRows(candidates, needed, int(result.lower_bound or 0))
            rows.minimise(budget)
            result, needed = _in_rows(result, candidates, rows.repair, rows.bound), rows.repair
        elif isinstance(candidates, GuardedExamples) and result.copies:
            result = _in_rows(result, candidates, needed, int(result.lower_bound or 0))
        elif isinstance(candidates, Pins) and any(map(candidates.never_occurs, needed)):
            occurring = candidates.of_values_that_occur()
            unreachable = occurring.surviving(occurring.listed or ()) is not None
            if not unreachable:
                return self._planned_anew(occurring, self._settings)
            needed = Counter([pin for pin in needed if not candidates.never_occurs(pin)])
        enough = sum(candidates.cost(candidate) * times for candidate, times in needed.items()) <= budget
        too_small = unreachable or budget < (result.lower_bound or 0)
        if not enough and not too_small and rows is None and self._settings.strategy != "minimum":
            return self._planned_anew(candidates, self._settings._replace(strategy="minimum"))  # it may yet be enough
        self._job.known(result)
        self._job.progress("spending the budget")
        candidates = candidates.for_spending()
        plan = best_plan(candidates, needed, budget, enough, rows, self._job)
        chosen, left = _in_order(list(plan.times)), plan.survivor
        steps = tuple([PlanStep(candidates.name(candidate), plan.times[candidate]) for candidate in chosen])
        result = replace(self._usable(result, chosen), plan=steps, budget=budget, margin_unknown=not plan.decided)
        if left is None:
            return replace(result, repaired=plan.valid.model)
        bound, guarded = result.lower_bound, self.candidates
        if not too_small and isinstance(guarded, GuardedExamples):
            too_small = outlasts_any_rows(guarded.task, left.mapping, budget, self._job)
            bound = budget + 1 if too_small else bound
        result = replace(impossible(result, left.lowering, left.mapping), lower_bound=bound, repaired=None)
        result = replace(result, status="impossible" if too_small else "timeout", survivor_is_near=left.is_near)
        self._job.known(result)
        unsettled = zip(plan.valid.lowering.names, plan.valid.possible(), strict=False)
        return replace(result, open=tuple([name for name, concepts in unsettled if len(concepts) > 1]))

    def _planned_anew(self, candidates: Candidates[Any], settings: RepairSettings) -> Repair:
        run = RepairRun(candidates, replace(self._blank, strategy=settings.strategy), settings)
        return run.with_plan(run.choose(), Counter(run.copies))


def _in_rows(result: Repair, examples: Examples, copies: Counter[World], bound: int) -> Repair:
    """A budget pays for rows, so with one the cost of a repair is its rows, and not its different worlds."""
    return replace(
        result,
        added=tuple(map(examples.name, copies)),
        advice=tuple([examples.advice(world, times) for world, times in copies.items()]),
        worlds=tuple(map(unpadded, copies)),
        copies=tuple(copies.values()),
        cost=copies.total(),
        lower_bound=bound,
        optimal=copies.total() <= bound,
        repaired=examples.task_with(copies),
    )


def _in_order(chosen: Sequence[Any]) -> list[Any]:
    """Outputs and entries of a library come in the order of the input, and worlds as they were chosen."""
    return sorted(chosen, key=lambda candidate: candidate if isinstance(candidate, int) else 0)


def _pin(lowering: Lowering, output: int) -> Pin:
    name, concept = lowering.outputs[output].name, lowering.intended[output]
    if not isinstance(lowering, SlotLowering):
        return Pin(name, None, None, concept)
    type_name = lowering.type_of(output)
    if type_name is None:  # the slot that a slot reads
        return Pin(name, lowering.task.slot_types[output], name, None, (output,))
    table = lowering.layout.table_name(output)
    return Pin(
        name,
        type_name,
        None if isinstance(lowering.layout, Shared) else table,
        concept,
        tuple(lowering.layout.tables[table]),
    )


def _number(cost: Fraction) -> int | float:
    return int(cost) if cost.denominator == 1 else float(cost)


def verified(model: Problem | Task, job: Job) -> Problem | Task:
    if not ValidMappings(model, job).is_shortcut_free():
        raise EngineError("a repair failed its own verification; please report this input")
    return model


def impossible(result: Repair, lowering: Lowering, survivor: Assignment) -> Repair:
    named = lowering.named(survivor[: len(lowering.outputs)])
    return replace(
        result, status="impossible", lower_bound=None, survivor=named, survivor_changes=lowering.changes(survivor)
    )
