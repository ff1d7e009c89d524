"""Lower bounds that mean something: exact counts of parts of the valid mappings, for when the whole is too hard."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from math import prod

from rs_sat import tuning
from rs_sat.diagrams.count import Part, count_by_structure, count_part, independent_parts
from rs_sat.engines.engine import CountSettings, EngineCount
from rs_sat.engines.group.engine import GROUP
from rs_sat.engines.neighbours import shortcut_among_neighbours
from rs_sat.errors import GaveUp
from rs_sat.lowering.lowering import Lowering
from rs_sat.lowering.search import Search
from rs_sat.lowering.supervision import takes
from rs_sat.lowering.task import TaskLowering
from rs_sat.model.expr import indices
from rs_sat.model.presolve import System, system_of
from rs_sat.runtime.job import Job


def from_all_worlds(lowering: TaskLowering, job: Job) -> EngineCount:
    """A mapping that keeps the label of every world keeps those of any support, with no extra error."""
    everywhere = TaskLowering(lowering.task.widened(), on_demand=True)
    valid = GROUP.count(everywhere, CountSettings(), job.silent()).valid
    return EngineCount(valid, "lower-bound", "the count on all worlds")


def from_neighbours(lowering: TaskLowering, job: Job) -> EngineCount:
    """Evaluation alone may show a shortcut where no solver can read the rules."""
    return EngineCount(1 + (shortcut_among_neighbours(lowering) is not None), "lower-bound", "enumerate")


def from_independent_parts(lowering: Lowering, job: Job) -> EngineCount:
    """The product of what is known of each part of the outputs, where no demand ties one part to another."""
    system = system_of(lowering.problem)
    parts = [part for part in _parts(lowering, system) if part.scope[0] < system.counted]
    bounds, unsettled = [1] * len(parts), []

    def product() -> EngineCount:
        return EngineCount(prod(bounds), "lower-bound", "independent parts")

    for place, part in enumerate(parts):
        if lowering.complete or lowering.never_shown.issuperset(part.scope):  # All its constraints are known.
            with suppress(GaveUp):
                bounds[place] = count_part(system, part, tuning.PARTIAL_COUNT_UNITS)
                continue
        unsettled.append(place)
        job.known(product())
    if not unsettled or (len(parts) == 1 and not lowering.complete):  # The engine `enumerate` lists a single part.
        return product()
    search = Search(lowering, near_intended=True)
    growing = {place: _ever_more(search, system, parts[place]) for place in unsettled}
    while growing:
        for place, found in list(growing.items()):
            if (bound := next(found, None)) is None:
                del growing[place]
            elif bound > bounds[place]:
                bounds[place] = bound
                job.known(product())
    return product()


def _parts(lowering: Lowering, system: System) -> list[Part]:
    tied = list(system.groups)
    if not lowering.complete:
        tied += [tuple([each for each in outputs if each not in lowering.never_shown]) for outputs in lowering.ties()]
    parts = independent_parts(range(len(system.variables)), system.conditions, list(filter(None, tied)))
    return [part._replace(groups=[each for each in part.groups if each in system.groups]) for part in parts]


def _ever_more(search: Search, system: System, part: Part) -> Iterator[int]:
    """Lower bounds for one part, while the other outputs keep their intended concepts."""
    lowering, inside = search.lowering, set(part.scope)
    outside = [output for output in range(system.counted) if output not in inside]
    if lowering.complete:
        yield from _changing_ever_more(lowering, part, outside)
    others = search.mappings([search.shortcut, *[search.agrees[output] for output in outside]], checked=False)
    yield from (found for found, _ in enumerate(islice(others, tuning.LISTED_OF_A_PART), 2))


def _changing_ever_more(lowering: Lowering, part: Part, outside: Sequence[int]) -> Iterator[int]:
    """Counts the mappings that change only some outputs of the part, for ever more of them.

    Outputs that share no constraint come first, since their choices simply multiply.
    """
    degree = Counter(index for condition in part.conditions for index in indices(condition.scope))
    neighbours = dict.fromkeys(degree, 0)
    for condition in part.conditions:
        for index in indices(condition.scope):
            neighbours[index] |= condition.scope
    others, taken = list[int](), 0
    for output in sorted([index for index in part.scope if index < len(lowering.outputs)], key=degree.__getitem__):
        if neighbours.get(output, 0) & taken:
            others.append(output)
        else:
            taken |= 1 << output
    more = 0
    with suppress(GaveUp):
        while more < len(others) or not more:
            fixed = [takes(lowering.outputs[i], lowering.intended[i]) for i in (*outside, *others[more:])]
            yield count_by_structure(system_of(lowering.problem, fixed), tuning.PARTIAL_COUNT_UNITS)
            more += 1 + more // 3
