"""The automorphism group (Definition 7): the renamings of concepts that take every valid mapping to a valid one."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import replace
from math import factorial, prod
from typing import NamedTuple

from rs_sat import tuning
from rs_sat.analyses.measures.pairs import concept_sets
from rs_sat.engines.group.automorphisms import automorphisms
from rs_sat.engines.group.budget import GroupBudget
from rs_sat.engines.group.chain import Chain, Shuffle
from rs_sat.engines.group.points import Permutation, Points
from rs_sat.errors import GaveUp
from rs_sat.lowering.architectures import layout_of
from rs_sat.lowering.lowering import Lowering
from rs_sat.lowering.search import Search
from rs_sat.model import ops
from rs_sat.model.expr import Expr, Value, Variable, shifted
from rs_sat.model.problem import Assignment, Formula, Problem
from rs_sat.model.rewrite import conjuncts, substitute
from rs_sat.model.task import Architecture, Task
from rs_sat.runtime.job import Job
from rs_sat.sat import unary
from rs_sat.sat.encoder import Encoder
from rs_sat.sat.solver import Sat

Cycles = tuple[tuple[str, ...], ...]


class Renamings(NamedTuple):
    """`orbit` counts the mappings that the renamings make of the intended one. If not `exact`, some are missing."""

    order: int
    orbit: int
    generators: list[Cycles]
    exact: bool = True


def _cycles(move: Shuffle, names: Sequence[str]) -> Cycles:
    image, cycles = dict(sorted(move.items())), []
    while image:
        cycle = [next(iter(image))]
        while (point := image.pop(cycle[-1])) != cycle[0]:
            cycle.append(point)
        cycles.append(tuple([names[point] for point in cycle]))
    return tuple(cycles)


def of_all_worlds(task: Task, job: Job) -> Renamings:
    """On all worlds and with no restrictions, a renaming is an automorphism just if it is itself a valid mapping.

    Under `permuted`, a renaming of slots and one of values might be valid only together, unless one kind is all valid.
    """
    whole = layout_of(task)
    kinds: list[Architecture] = ["rewired"] if whole.rewires else []
    if whole.tables:
        kinds.append("shared")
    order, generators, full = 1, [], len(kinds) == 1
    for kind in kinds:
        plain = replace(task, architecture=kind, mappings="bijective")
        layout = layout_of(plain)
        points, budget = Points.single(layout), GroupBudget()
        while True:
            with suppress(GaveUp):
                chain = automorphisms(plain, points, range(len(points)), budget, job)
                break
            budget = budget.raised()
        several = len(layout.tables) > 1 or len(kinds) > 1
        names = [
            o.name if several or layout.rewires else str(c)
            for o, c in zip(layout.outputs, layout.intended, strict=True)
        ]
        order *= chain.size()
        generators += [_cycles(generator, names) for generator in reversed(chain.generators)]
        full |= chain.size() == prod(factorial(len(group)) for group in layout.groups)
    return Renamings(order, order, generators, full)


def of_lowering(
    lowering: Lowering, possible: Sequence[Collection[Value]], count: Callable[[Problem], int]
) -> Renamings:
    """The renamings of a complete lowering. `count` must be exact, and is called only if a solver cannot decide."""
    finder = _Finder(lowering, possible, count)
    used = dict.fromkeys(finder.point_of[output][concept] for output, concept in enumerate(lowering.intended))
    chain = Chain(list(used | dict.fromkeys(range(len(finder.unknowns)))))
    chain.build(
        lambda level: finder.alike(chain.order[level], chain.order[level + 1 :]),
        lambda *step: finder.find(chain.order, *step),
    )
    generators = [_cycles(generator, [unknown.name for unknown in finder.unknowns]) for generator in chain.generators]
    return Renamings(chain.size(), chain.size() // chain.size(len(used)), generators[::-1])


class _Finder:
    """Proposes a renaming under which the mappings kept so far stay valid, and keeps any mapping that it breaks."""

    def __init__(
        self, lowering: Lowering, possible: Sequence[Collection[Value]], count: Callable[[Problem], int]
    ) -> None:
        self._problem, self._count, self._search = lowering.problem, count, Search(lowering)
        self._conditions = conjuncts(constraint.expr for constraint in self._problem.constraints)
        self.unknowns: list[Variable] = []  # what each concept is renamed to
        self.point_of: list[dict[Value, int]] = [{} for _ in lowering.outputs]
        self._concepts: list[Value] = []
        self._looks: list[object] = []
        sets = concept_sets(lowering)
        for outputs in sets:
            domain = lowering.outputs[outputs[0]].domain
            points = {concept: point for point, concept in enumerate(domain, len(self.unknowns))}
            self.unknowns += [
                Variable(point, _name(lowering, outputs[0], c, len(sets)), domain) for c, point in points.items()
            ]
            self._concepts += domain
            self._looks += [(outputs[0], *[concept in possible[output] for output in outputs]) for concept in domain]
            for output in outputs:
                self.point_of[output] = points
        encoder = Encoder()
        self._sat = Sat(encoder)
        for outputs in sets:
            points = self.point_of[outputs[0]]
            allowed = [
                [self._concepts[other] for other in self.alike(point, points.values())] for point in points.values()
            ]
            unary.require_distinct(
                encoder.cnf, list(map(encoder.declare, [self.unknowns[p] for p in points.values()], allowed))
            )
        self._tables = [self.point_of[outputs[0]] for outputs in sets for _ in self.point_of[outputs[0]]]
        self._variables = len(self.unknowns)
        self._keep(lowering.intended)

    def alike(self, point: int, others: Collection[int]) -> list[int]:
        return [other for other in others if self._looks[other] == self._looks[point]]

    def _keep(self, mapping: Assignment) -> None:
        renamed = [
            ops.var(self.unknowns[points[concept]]) for points, concept in zip(self.point_of, mapping, strict=True)
        ]
        hidden = shifted(self._problem.hidden, self._variables)
        self._variables += len(hidden)
        self._sat.encoder.require(substitute(self._conditions, dict(enumerate([*renamed, *map(ops.var, hidden)]))))

    def find(self, order: Sequence[int], level: int, image: int) -> Permutation | None:
        renaming = list(range(len(order)))
        renaming[order[level]], renaming[image] = image, order[level]
        one_hot = self._sat.encoder.one_hot
        wanted = [one_hot[point].equal[self._concepts[renaming[point]]] for point in order[: level + 1]]
        while (broken := self._broken_by(renaming)) is not None:
            self._keep(broken)
            if not self._sat.solve(wanted):
                return None
            renaming = [
                points[concept]
                for points, concept in zip(self._tables, self._sat.values(range(len(order))), strict=True)
            ]
        return renaming

    def _broken_by(self, renaming: Permutation) -> Assignment | None:
        """A valid mapping that the renaming makes invalid."""
        problem, search = self._problem, self._search
        change = {
            output.index: ops.table(output, [self._concepts[renaming[point]] for point in points.values()])
            for output, points in zip(problem.outputs, self.point_of, strict=True)
        }
        new = set(conjuncts(substitute(self._conditions, change))).difference(self._conditions)
        if not new:
            return None
        if not problem.hidden:
            with suppress(GaveUp):
                return search.find([-search.literal(ops.and_(*new))], tuning.RENAMING_CONFLICTS)
        spare = shifted(problem.hidden, len(problem.variables))
        change |= {hidden.index: ops.var(copy) for hidden, copy in zip(problem.hidden, spare, strict=True)}
        return self._by_counting(substitute(self._conditions, change), spare)

    def _by_counting(self, renamed: Sequence[Expr], spare: Sequence[Variable]) -> Assignment | None:
        """Halves the mappings output by output, always towards where fewer are valid after renaming than before."""
        problem, mapping = self._problem, []

        def loses(fixed: Sequence[Expr]) -> bool:
            before = replace(problem, constraints=(*problem.constraints, *map(Formula, fixed)))
            after = replace(
                before, constraints=(*before.constraints, *map(Formula, renamed)), hidden=(*problem.hidden, *spare)
            )
            return self._count(after) < self._count(before)

        fixed: list[Expr] = []
        if not loses(fixed):
            return None
        for output in problem.outputs:
            concepts = list(output.domain)
            while len(concepts) > 1:
                half = concepts[: len(concepts) // 2]
                concepts = half if loses([*fixed, ops.member(ops.var(output), half)]) else concepts[len(half) :]
            mapping.append(concepts[0])
            fixed.append(ops.member(ops.var(output), concepts))
        return tuple(mapping)


def _name(lowering: Lowering, output: int, concept: Value, sets: int) -> str:
    """A concept's name, with its type's where several tables could be meant."""
    type_name = lowering.type_of(output)
    return f"{type_name}({concept})" if type_name and sets > 1 else str(concept)
