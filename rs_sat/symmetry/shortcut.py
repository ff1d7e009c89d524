"""Finding one shortcut, by turns with SAT and with the group, whose colours refute what SAT cannot."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import islice

from rs_sat.errors import EngineError, GaveUp
from rs_sat.model.problem import Assignment
from rs_sat.runtime.job import Job
from rs_sat.symmetry.effort import Effort, Unsuitable
from rs_sat.symmetry.solve import attempt
from rs_sat.task.search import Search
from rs_sat.task.space import Space, TaskSpace


def find_shortcut(
    search: Search, job: Job, conditions: Sequence[int] = (), narrowed: Callable[[], Space] | None = None
) -> Assignment | None:
    """A checked shortcut; None proves that there is none. `narrowed` makes a space with the conditions."""
    question, effort, space = [search.shortcut, *conditions], Effort(), None
    try:
        with suppress(Unsuitable):
            while isinstance(search.space, TaskSpace):
                search.allow(effort.worlds // 5, effort.clauses // 8)
                with suppress(GaveUp):
                    return search.find(question, effort.conflicts)
                space = space or (narrowed() if narrowed else search.space)
                if isinstance(space, TaskSpace) and (symmetry := attempt(space, effort, job)):
                    shortcuts = islice(filter(space.intended.__ne__, symmetry.mappings()), 100)
                    found = min(shortcuts, key=lambda mapping: len(search.changes(mapping)), default=None)
                    if found is not None and not space.accepts(found):
                        raise EngineError("the group gave a mapping that does not check; please report this input")
                    return found
                effort = effort.raised()
    finally:
        search.allow()
    return search.find(question)
