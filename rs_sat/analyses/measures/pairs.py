"""Questions about two valid mappings at once: how far apart they can be, and whether a transposition relates any."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import combinations, islice

from rs_sat import tuning
from rs_sat.lowering.lowering import Lowering
from rs_sat.lowering.search import Search
from rs_sat.model import ops
from rs_sat.model.expr import Value, shifted
from rs_sat.model.presolve import system_of
from rs_sat.model.problem import Assignment
from rs_sat.model.rewrite import substitute
from rs_sat.sat import unary


def concept_sets(lowering: Lowering) -> list[list[int]]:
    """The outputs that share their concepts. A renaming of concepts acts on each such set apart."""
    kinds = [lowering.type_of(output.index) or output.domain for output in lowering.outputs]
    sets: dict[object, list[int]] = {}
    for output, kind in enumerate(kinds):
        sets.setdefault(kind, []).append(output)
    return list(sets.values())


class PairSearch:
    """A search with a second copy of the outputs."""

    def __init__(self, lowering: Lowering) -> None:
        self.search, self._lowering = Search(lowering), lowering
        system, encoder = system_of(lowering.problem), self.search.encoder
        self._copies = shifted(system.variables, len(system.variables))
        self.second = [encoder.declare(copy, system.values(i)) for i, copy in enumerate(self._copies)]
        self._shift = dict(enumerate(map(ops.var, self._copies)))
        for group in system.groups:
            unary.require_distinct(encoder.cnf, [self.second[member] for member in group])
        encoder.require(substitute(system.conditions, self._shift))
        self._given = len(lowering.derived)

    def find(self, conditions: Sequence[int]) -> tuple[Assignment, Assignment] | None:
        lowering, size = self._lowering, len(self._copies)
        while True:
            self.search.encoder.require(substitute(lowering.derived[self._given :], self._shift))
            self._given = len(lowering.derived)
            first = self.search.candidate(conditions)
            if first is None:
                return None
            second = self.search.sat.values(range(size, 2 * size))
            if lowering.accepts(first) and lowering.accepts(second):
                return first[: len(lowering.outputs)], second[: len(lowering.outputs)]

    def differs(self, output: int) -> int:
        return -unary.equals(self.search.cnf, self.search.encoder.one_hot[output], self.second[output])


def distances(lowering: Lowering, parts: Sequence[Sequence[int]]) -> Iterator[int]:
    """Growing numbers of outputs at which two valid mappings differ; the last is the ambiguity (Definition 5).

    `parts` are independent sets of the outputs that can differ at all.
    """
    pair = PairSearch(lowering)
    cnf, total = pair.search.cnf, 0
    for part in parts:
        differ = list(map(pair.differs, part))
        pair.search.prefer(differ)
        agreements = [unary.Unary(cnf, {0: lit, 1: -lit}) for lit in differ]
        best, conditions = 0, [cnf.or_(differ)]
        while best < len(part):
            found = pair.find(conditions)
            if found is None:
                break
            best = sum(found[0][output] != found[1][output] for output in part)
            yield total + best
            while len(agreements) > 1 and best < len(part):
                agreements = [*agreements[2:], unary.add(cnf, *agreements[:2])]
            conditions = [-agreements[0].exceeds(len(part) - best - 1)]
        total += best
    yield total


def transposition(lowering: Lowering) -> tuple[Value, Value, Assignment, Assignment] | None:
    """Finds two concepts and a mapping that stays valid when they swap. None means discriminative (Definition 6)."""
    sets = concept_sets(lowering)
    tries = ((outputs, a, b) for outputs in sets for a, b in combinations(lowering.outputs[outputs[0]].domain, 2))
    for outputs, a, b in islice(tries, 0 if lowering.base.hidden else tuning.TRANSPOSITION_TRIES):
        swapped = list(lowering.intended)
        for output in outputs:
            swapped[output] = {a: b, b: a}.get(swapped[output], swapped[output])
        if tuple(swapped) != lowering.intended and lowering.is_valid(tuple(swapped)):
            return a, b, lowering.intended, tuple(swapped)

    pair = PairSearch(lowering)
    cnf, first = pair.search.cnf, pair.search.encoder.one_hot
    for outputs in sets:
        domain = lowering.outputs[outputs[0]].domain
        if len(domain) < 2:
            continue
        guard, ends = cnf.fresh(), [unary.fresh(cnf, domain), unary.fresh(cnf, domain)]
        cnf.add(-unary.equals(cnf, *ends))
        chosen = unary.Unary(cnf, {value: cnf.or_([end.equal[value] for end in ends]) for value in domain}).equal
        moving = list(map(pair.differs, outputs))
        for output, moves in zip(outputs, moving, strict=True):
            for side in (first[output], pair.second[output]):  # an output moves just if it has one of the two
                for value, lit in side.equal.items():
                    cnf.add(-guard, -lit, -moves, chosen[value])
                    cnf.add(-guard, -lit, moves, -chosen[value])
        still = [-pair.differs(output) for output in {*range(len(lowering.outputs))} - {*outputs}]
        # By the definition, a mapping that uses neither concept is a witness too, but a less telling one.
        found = pair.find([guard, *still, cnf.or_(moving)]) or pair.find([guard, *still])
        if found:
            a, b = [value for value, lit in chosen.items() if pair.search.sat.holds(lit)]
            return a, b, *found
    return None
