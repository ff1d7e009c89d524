"""The lowerings of a Task with a tolerance. Its one soft constraint is that the weights of wrong rows stay small."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from math import inf

import numpy as np

from rs_sat import tuning
from rs_sat.diagrams.budget import Budget
from rs_sat.errors import EngineError, GaveUp
from rs_sat.lowering.architectures.layout import place_of
from rs_sat.lowering.arrays import place_matrix
from rs_sat.lowering.cubes import cubes_of
from rs_sat.lowering.joint import JointLowering
from rs_sat.lowering.knowledge import Demand
from rs_sat.lowering.lowering import Lowering
from rs_sat.lowering.task import TaskLowering
from rs_sat.lowering.tolerance.alike import alike_values, worst_concepts
from rs_sat.lowering.tolerance.bounded import BoundedSearch, Goal
from rs_sat.lowering.tolerance.by_slots import SlotSearch, suits
from rs_sat.lowering.tolerance.costs import Costs, predicted_places
from rs_sat.lowering.tolerance.weighted import Score, WeightedRows
from rs_sat.model import ops
from rs_sat.model.columns import Column, evaluate_columns
from rs_sat.model.expr import Expr
from rs_sat.model.presolve import system_of
from rs_sat.model.problem import Assignment
from rs_sat.model.rewrite import substitute
from rs_sat.model.task import Task, World
from rs_sat.runtime.job import Job

Terms = Counter[Expr]
"""Conditions on the outputs, each with what it adds to a sum when it holds."""


class Tolerant(Lowering):
    """What the lowerings share. `base` holds only what stays strict."""

    rows: WeightedRows

    def predicted(self, mapping: Assignment) -> list[Column]:
        """What the mapping makes of each world of the rows, in the form of `rows.places`."""
        raise NotImplementedError

    def error_terms(self) -> Terms:
        """The label errors of a mapping, as a sum."""
        raise NotImplementedError

    def concept_terms(self) -> Terms:
        """The concept errors of a mapping, as a sum."""
        raise NotImplementedError

    def ties(self) -> list[Sequence[int]]:
        """All the rows draw on one allowance, whatever their labels read."""
        return [range(len(self.outputs))]

    def score(self, mapping: Assignment) -> Score:
        """By plain evaluation, with no solver and none of the search's tables."""
        return self.rows.score(self.predicted(mapping))

    def given_up(self, mapping: Assignment) -> list[tuple[World, int]]:
        """The rows that this mapping gets wrong and the intended one gets right, the rarest worlds first."""
        return self.rows.given_up(self.predicted(mapping))

    def within_tolerance(self, terms: Terms) -> list[Expr]:
        """Rows that are too heavy to give up are ordinary constraints, and the others share one sum."""
        most = self.rows.most_errors
        light = ops.linear((weight, wrong) for wrong, weight in terms.items() if weight <= most)
        return [*[ops.not_(wrong) for wrong, weight in terms.items() if weight > most], ops.le(light, ops.const(most))]


class TolerantLowering(Tolerant, TaskLowering):
    """It learns nothing until a solver offers a mapping beyond the tolerance, and then learns everything.

    It also serves a Task whose labels are opaque, with a tolerance of 0, since the search only ever evaluates them.
    """

    features = frozenset(
        {"per-slot", "rewired", "permuted", "bijective", "tolerance", "wrong labels"}
        | {"support", "labelled", "when", "annotated", "pins", "constraints", "varying lengths"}
    )

    def __init__(self, task: Task, same_rows: TolerantLowering | None = None) -> None:
        """`same_rows` is the lowering of a Task that differs only in its pins, annotations and constraints."""
        self.rows = same_rows.rows if same_rows else WeightedRows(_with_tolerance(task))
        if same_rows:
            self.costs = same_rows.costs
        TaskLowering.__init__(self, task, on_demand=True)

    def _learn_equations(self, rows: Sequence[World]) -> None:
        """No single row has to keep its label."""

    @cached_property
    def costs(self) -> Costs:
        return Costs(self.layout, self.rows)

    def search(self, leave_free: bool) -> BoundedSearch:
        return BoundedSearch(self.layout, self.rows, self.costs, system_of(self.base), leave_free)

    def search_for_the_worst(self) -> BoundedSearch | SlotSearch:
        """It leaves out mappings that others beat in concept errors, with the same label errors."""
        system, classes = system_of(self.base), alike_values(self.knowledge, self.layout)
        system = replace(system, allowed=worst_concepts(classes, self.layout, system))
        if any(self.costs.blocks) and suits(self.layout, self.rows, system, classes):
            return SlotSearch(self.layout, self.rows, system, classes)
        return BoundedSearch(self.layout, self.rows, self.costs, system, leave_free=False)

    def learn_everything(self, job: Job) -> bool:
        """A few valid mappings are written out one by one, which solvers find far easier than a sum over many rows."""
        job.progress("finding the mappings within the tolerance")
        units = tuning.QUICK_UNITS + tuning.SEARCH_UNITS_PER_STEP * len(self.rows.weights) * self.step_cost
        try:
            self.derived.append(self.one_of_the_valid_mappings(Budget(inf if self.task.is_opaque else units)))
        except GaveUp:
            self.derived += self.within_tolerance(self.error_terms())
        self.complete = self.whole = True
        return True

    def one_of_the_valid_mappings(self, budget: Budget) -> Expr:
        search, mappings = self.search(leave_free=True), list[list[int]]()
        for found in search.run(Goal(self.rows.most_errors), budget):
            mappings += found.mappings[:, search.order].tolist()
            if len(mappings) > tuning.WRITTEN_OUT_MAPPINGS:
                raise GaveUp
        endings = dict.fromkeys(map(tuple, mappings), ops.TRUE)
        for output in reversed(search.order):
            variable, branches = self.outputs[output], dict[tuple[int, ...], list[Expr]]()
            for places, ending in endings.items():
                branches.setdefault(places[:-1], [ops.FALSE] * len(variable.domain))[places[-1]] = ending
            endings = {places: ops.select(place_of(variable), options) for places, options in branches.items()}
        return endings.get((), ops.FALSE)

    def is_valid(self, mapping: Assignment) -> bool:
        return Lowering.is_valid(self, mapping) and self.score(mapping).extra_errors <= self.rows.totals.tolerance

    def accepts(self, values: Assignment) -> bool:
        Lowering.accepts(self, values)
        if self.score(values).extra_errors <= self.rows.totals.tolerance:
            return True
        if self.complete:
            raise EngineError("a solver gave a mapping that is beyond the tolerance; please report this input")
        self.learn_everything(Job())
        return False

    def predicted(self, mapping: Assignment) -> list[Column]:
        places = np.array([[output.domain.index(c) for output, c in zip(self.outputs, mapping, strict=True)]], np.int32)
        return [
            predicted_places(self.layout, places, self.rows.places, slot)[0] for slot in range(len(self.task.slots))
        ]

    def error_terms(self) -> Terms:
        terms: Terms = Counter()
        for world, demand, weight in self.rows.entries():
            labels = substitute(
                self.rows.labels, {slot: self.layout.predict(world, slot) for slot in range(len(world))}
            )
            terms[
                ops.or_(*[ops.ne(y, ops.const(z)) for y, z in zip(labels, demand, strict=True) if z is not None])
            ] += weight
        return terms

    def concept_terms(self) -> Terms:
        terms: Terms = Counter()
        for output, (source, gains) in zip(self.outputs, self.costs.concept_errors(), strict=True):
            for (read, place), gain in np.ndenumerate(gains):
                wired = ops.TRUE if source is None else ops.eq(place_of(self.outputs[source]), ops.const(read))
                terms[ops.and_(wired, ops.eq(place_of(output), ops.const(place)))] += int(gain)
        return +terms


def _with_tolerance(task: Task) -> Task:
    return replace(task.strict(), tolerance=0) if task.tolerance is None else task


class JointRows(Tolerant, JointLowering):
    """The rows of a `joint` Task, each world of which is an output. It scores mappings, and no solver may search it."""

    features = frozenset(
        {"joint", "bijective", "tolerance", "wrong labels"}
        | {"support", "labelled", "when", "annotated", "pins", "constraints"}
    )

    def __init__(self, task: Task, worlds: Sequence[World]) -> None:
        self.rows = WeightedRows(task)
        JointLowering.__init__(self, task, worlds, exhaustive=True)
        self.complete = False
        self._places = place_matrix(task.slots, worlds, np.int32)
        self._labels = evaluate_columns(self.rows.labels, list(self._places), len(worlds))
        self._place_of = {name: place for place, name in enumerate(self.world_named)}
        output_of = dict(zip(self.moving, self.outputs, strict=True))
        self._outputs = [output_of[world] for world in self.rows.worlds]  # in the order of the rows

    def _fitting(self, demand: Demand, worlds: Sequence[World]) -> None:
        """No single row has to keep its label."""

    def is_valid(self, mapping: Assignment) -> bool:
        return super().is_valid(mapping) and self.score(mapping).extra_errors <= self.rows.totals.tolerance

    def predicted(self, mapping: Assignment) -> list[Column]:
        return list(self._places[:, [self._place_of[str(mapping[output.index])] for output in self._outputs]])

    def predicting(self, predictions: Sequence[int]) -> Assignment:
        """The mapping that sends each world of the rows to the world at this place."""
        mapping = list(self.intended)
        for output, place in zip(self._outputs, predictions, strict=True):
            mapping[output.index] = output.domain[place]
        return tuple(mapping)

    def costs_of_predictions(self) -> Iterator[tuple[Column, Column, Column]]:
        """For each world of the rows: the places that its annotations allow, and both kinds of error at each."""
        rows, cubes, entries = self.rows, cubes_of(self.task), defaultdict[int, list[int]](list)
        for entry, world in enumerate(rows.world_of.tolist()):
            entries[world].append(entry)
        for world, true in enumerate(rows.places.T):
            errors, differ = np.zeros(len(self.world_named), np.int64), self._places != true[:, None]
            for entry in entries[world]:
                errors += np.where(self._wrong(entry), rows.weights[entry], 0)
            annotated = [slot for slot, _ in cubes.get(rows.worlds[world], ())]
            allowed = np.flatnonzero(~differ[annotated].any(axis=0))
            yield allowed, errors[allowed], differ.sum(axis=0)[allowed] * rows.counts[world]

    def _wrong(self, entry: int) -> Column:
        """For each world, whether predicting it gets a label of this entry wrong."""
        wrong = np.zeros(len(self.world_named), bool)
        for found, targets, supervised in zip(self._labels, self.rows.targets, self.rows.supervised, strict=True):
            if supervised[entry]:
                wrong |= found != targets[entry]
        return wrong

    def error_terms(self) -> Terms:
        terms: Terms = Counter()
        for entry, (world, weight) in enumerate(zip(self.rows.world_of, self.rows.weights.tolist(), strict=True)):
            terms[ops.table(self._outputs[world], self._wrong(entry).astype(int).tolist())] += weight
        return terms

    def concept_terms(self) -> Terms:
        terms: Terms = Counter()
        for output, true, count in zip(self._outputs, self.rows.places.T, self.rows.counts.tolist(), strict=True):
            for predicted, place in zip(self._places, true, strict=True):
                terms[ops.table(output, (predicted != place).astype(int).tolist())] += count
        return terms


class TolerantJointLowering(JointRows):
    """The errors are a sum with a term for each output, which only a small Task can spell out."""

    def __init__(self, task: Task, worlds: Sequence[World]) -> None:
        super().__init__(task, worlds)
        self.derived, self.complete = self.within_tolerance(self.error_terms()), True
