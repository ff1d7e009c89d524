"""Finding one shortcut, by turns with SAT and with the group, whose colours refute what SAT cannot."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import islice

from rs_sat.engines.group.budget import GroupBudget, Unsuitable
from rs_sat.engines.group.solve import attempt
from rs_sat.errors import EngineError, GaveUp
from rs_sat.lowering.lowering import Lowering, TaskLowering
from rs_sat.lowering.search import Search
from rs_sat.model.problem import Assignment
from rs_sat.runtime.job import Job


def find_shortcut(
    search: Search, job: Job, conditions: Sequence[int] = (), narrowed: Callable[[], Lowering] | None = None
) -> Assignment | None:
    """A checked shortcut; None proves that there is none. `narrowed` makes a lowering with the conditions."""
    question, effort, lowering = [search.shortcut, *conditions], GroupBudget(), None
    try:
        with suppress(Unsuitable):
            while isinstance(search.lowering, TaskLowering):
                search.allow(effort.worlds // 5, effort.clauses // 8)
                with suppress(GaveUp):
                    return search.find(question, effort.conflicts)
                lowering = lowering or (narrowed() if narrowed else search.lowering)
                if isinstance(lowering, TaskLowering) and (symmetry := attempt(lowering, effort, job)):
                    shortcuts = islice(filter(lowering.intended.__ne__, symmetry.mappings()), 100)
                    found = min(shortcuts, key=lambda mapping: len(search.changes(mapping)), default=None)
                    if found is not None and not lowering.accepts(found):
                        raise EngineError("the group gave a mapping that does not check; please report this input")
                    return found
                effort = effort.raised()
    finally:
        search.allow()
    return search.find(question)
