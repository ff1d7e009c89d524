"""Why are there shortcuts? Takemura's measures, the cheap ones first, so that a limit leaves as many as it can."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from math import log10
from random import Random
from typing import Unpack

from rs_sat import limits, tuning
from rs_sat.analyses.command import Call, Command, Input, Section
from rs_sat.analyses.earned import earned
from rs_sat.analyses.measures import pairs, renamings
from rs_sat.analyses.measures.bounds import query_bounds
from rs_sat.analyses.measures.graph import Graph, constraint_graph
from rs_sat.analyses.measures.measuring import Fields, Measure, take_measures
from rs_sat.analyses.measures.result import Analysis, Mechanism, Transposition, heads_of
from rs_sat.analyses.options import Options
from rs_sat.analyses.status import status_of_search
from rs_sat.engines.group import marginals
from rs_sat.engines.group.closure import on_all_worlds
from rs_sat.engines.valid import ValidMappings
from rs_sat.errors import EngineError
from rs_sat.model.presolve import overlapping
from rs_sat.model.problem import Problem
from rs_sat.runtime.job import Job


def analyse(source: Input, **options: Unpack[Options]) -> Analysis:
    """Measures the valid mappings: where they disagree, their symmetries, and whether data or rules are at fault."""
    return Call(_analyse, Analysis(), source, options).wait()


def _analyse(valid: ValidMappings, job: Job) -> Analysis:
    if valid.accepts_renamings:
        from rs_sat.analyses.measures.learnt import every_measure

        return every_measure(valid, job)
    names = valid.lowering.names
    graph = constraint_graph(valid.lowering)
    result = Analysis(
        components=tuple([tuple([names[output] for output in part]) for part in graph.components]),
        heads=heads_of(valid.lowering),
        edges=None if graph.edges is None else tuple([(names[a], names[b]) for a, b in graph.edges]),
    )
    job.known(result)
    possible = dict(zip(names, valid.possible(), strict=True))
    disagreement = tuple([name for name, concepts in possible.items() if len(concepts) > 1])
    result = replace(result, status=status_of_search(bool(disagreement)), possible=possible, disagreement=disagreement)
    result = earned(result, valid, job)
    job.known(result)
    orbit = None

    def found(fields: Fields) -> None:
        """Besides fields, "orbit" may be given, and "bound" tells whether the first field is only a lower bound."""
        nonlocal result, orbit
        orbit = fields.pop("orbit", orbit)
        first, bounded = next(iter(fields)), fields.pop("bound", False)
        bounds = tuple(name for name in result.bounds if name != first)
        result = replace(result, bounds=(*bounds, first) if bounded else bounds, **fields)
        result = replace(result, **_mechanism(result, orbit))
        job.known(result)

    measures = {
        "counts": Measure(partial(_counts, valid)),
        "ambiguity": Measure(partial(_ambiguity, valid, graph)),
        "discrimination": Measure(partial(_discrimination, valid)),
        "automorphisms": Measure(partial(_automorphisms, valid)),
        # Marginals can take a count for every pair of an output and a concept.
        "marginals": Measure(partial(_marginals, valid), optional=True, patience=tuning.MARGINAL_PATIENCE_SECONDS),
    }
    take_measures(measures, job, found)
    return result


def _counts(valid: ValidMappings, job: Job) -> Iterator[Fields]:
    count, kind = valid.size
    yield {"valid": count, "kind": kind, "query_bounds": query_bounds(valid)}
    everywhere = valid.count_on_all_worlds(count) if kind == "exact" else None
    if everywhere is not None:
        yield {"from_rules": everywhere - 1, "from_data": count - everywhere}


def _marginals(valid: ValidMappings, job: Job) -> Iterator[Fields]:
    possible = valid.possible()
    cells = sum(map(len, possible))
    most_digits = sum([log10(len(concepts)) for concepts in possible])
    if cells * most_digits > limits.MARGINAL_DIGITS and cells * log10(valid.size[0]) > limits.MARGINAL_DIGITS:
        return
    rows = [
        tuple(map(counts.__getitem__, concepts)) for counts, concepts in zip(valid.marginals(), possible, strict=True)
    ]
    yield {"marginals": dict(zip(valid.lowering.names, rows, strict=True)), "marginals_kind": valid.marginals_kind}


def _ambiguity(valid: ValidMappings, graph: Graph, job: Job) -> Iterator[Fields]:
    varying = {output for output, concepts in enumerate(valid.possible()) if len(concepts) > 1}
    best = 0
    if valid.group:
        for distance in marginals.distances(valid.group, Random(job.seed)):
            if distance > best:
                best = distance
                yield {"ambiguity": best, "bound": True}
            if best == len(varying):
                break
    if best < len(varying):
        # What propagation has fixed ties nothing together, but the plain graph is a safe partition.
        masks = [sum(1 << output for output in part) for part in (*graph.components, *valid.lowering.base.one_to_one)]
        parts = [[o for o in varying if any(mask >> o & 1 for mask in linked)] for linked in overlapping(masks, int)]
        for distance in pairs.distances(valid.lowering, list(filter(None, parts))):
            best = max(best, distance)
            yield {"ambiguity": best, "bound": True}
    yield {"ambiguity": best}


def _discrimination(valid: ValidMappings, job: Job) -> Iterator[Fields]:
    lowering = valid.lowering
    found = pairs.transposition(lowering)
    if found is None:
        yield {"discriminative": True}
    else:
        yield {"discriminative": False, "transposition": Transposition(found[:2], *map(lowering.named, found[2:]))}


def _automorphisms(valid: ValidMappings, job: Job) -> Iterator[Fields]:
    def fields(group: renamings.Renamings) -> Fields:
        return {
            "automorphisms": group.order,
            "generators": tuple(group.generators),
            "orbit": group.orbit if group.exact else None,
            "bound": not group.exact,
        }

    def exact_count(problem: Problem) -> int:
        count, kind = ValidMappings(problem, job).size
        if kind != "exact":
            raise EngineError("the automorphisms need an exact count that no engine finished")
        return count

    job, lowering = job.silent(), valid.lowering
    if valid.group and not lowering.base.constraints:
        task = valid.task_lowering("a group of renamings").task
        everywhere = on_all_worlds(task)
        # What is valid on all worlds is valid here, so equal counts mean equal sets.
        if everywhere == task or ValidMappings(everywhere, job).size == (valid.size[0], "exact"):
            group = renamings.of_all_worlds(everywhere, job)
            yield fields(group)
            if group.exact:
                return
    valid.as_problem()
    yield fields(renamings.of_lowering(lowering, valid.possible(), exact_count))


def _mechanism(result: Analysis, orbit: int | None) -> Fields:
    """Section 4.3: independent components need a repair each, while one orbit of a connected graph may need one pin."""
    single = None if orbit is None or result.kind != "exact" else orbit == result.valid
    varying = set(result.disagreement or ())
    mechanism: Mechanism | None = None if single is None else "single-orbit" if single else "other"
    if not varying:
        mechanism = "none"
    elif sum(not varying.isdisjoint(part) for part in result.components or ()) > 1:
        mechanism = "components"
    return {"single_orbit": single, "mechanism": mechanism}


COMMAND = Command(analyse, section=Section("analysis", "The constraint graph and its symmetries", turn=100))
