"""The part of the portfolio that looks for one shortcut: the cheap ways first, and a race where those fail."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from itertools import filterfalse, islice
from typing import NamedTuple

from rs_sat import tuning
from rs_sat.engines import linear, quantify
from rs_sat.engines.group.budget import GroupBudget
from rs_sat.engines.group.pins import has_large_symmetry
from rs_sat.engines.group.solve import find_symmetry
from rs_sat.engines.neighbours import shortcut_among_neighbours
from rs_sat.errors import Declined, EngineError, GaveUp
from rs_sat.lowering.lowering import Lowering
from rs_sat.lowering.search import Search
from rs_sat.lowering.task import TaskLowering
from rs_sat.model.problem import Assignment
from rs_sat.runtime.job import Job
from rs_sat.runtime.race import Entrant, first_result


class Shortcut(NamedTuple):
    """A checked shortcut, its lowering, and the search that found it if one did."""

    lowering: Lowering
    mapping: Assignment
    search: Search | None = None
    is_closest: bool = False  # whether the way that it was found shows that none is closer

    def closest(self) -> Assignment:
        """A shortcut that changes few outputs: the fewest, if a small budget can prove it."""
        if self.is_closest:
            return self.mapping
        if len(self.lowering.changes(self.mapping)) == 1 or (self.search is None and _defeats_sat(self.lowering)):
            return self.mapping
        search = self.search or Search(self.lowering, near_intended=True)
        return search.closest(self.mapping, [search.shortcut])


def _defeats_sat(lowering: Lowering) -> bool:
    """Whether it takes seconds just to give each pair of an output and a concept its literal, or SAT would have to
    repeat one argument for many interchangeable values or slots."""
    pairs = sum(len(output.domain) for output in lowering.outputs)
    return pairs > tuning.WIDE_ENCODING_PAIRS or has_large_symmetry(lowering)


def by_search(lowering: Lowering, job: Job) -> Shortcut | None:
    """None is a proof that there is none."""
    search = Search(lowering, near_intended=True)
    found = find_shortcut(search, job)
    return None if found is None else Shortcut(lowering, found, search)


def before_encoding(lowering: TaskLowering, job: Job) -> Shortcut | None:
    """The ways that need no clauses. None is a proof that there is none, and GaveUp says that they cannot tell."""
    found = shortcut_among_neighbours(lowering)
    if found is None:
        if not _defeats_sat(lowering):
            raise GaveUp
        found = _by_group(lowering, GroupBudget().raised(), job)
    return None if found is None else Shortcut(lowering, found)


def find_shortcut(
    search: Search, job: Job, conditions: Sequence[int] = (), narrowed: Callable[[], Lowering] | None = None
) -> Assignment | None:
    """A checked shortcut under the conditions, or None as a proof that there is none.

    Only SAT knows the search's literals. For the other engines, `narrowed` gives a lowering with the conditions in it.
    """
    question, budget = [search.shortcut, *conditions], GroupBudget()
    with suppress(GaveUp):
        return _by_sat(search, question, budget)
    lowering = narrowed() if narrowed else search.lowering
    rivals = [Entrant("linear", partial(linear.linear_shortcut, lowering))] if linear.is_promising(lowering) else []
    if quantify.is_promising(lowering):
        rivals.append(Entrant("quantify", partial(_by_quantifying, lowering)))
    if not rivals or lowering.base.hidden:
        return _by_turns(search, question, lowering, job)
    event = first_result(job, [*rivals, Entrant("turns", partial(_by_turns, search, question, lowering))])
    if event is None:
        raise MemoryError  # nothing else makes the turns give up
    if event.kind == "failed":
        raise event.value
    found: Assignment | None = event.value
    return found


def _by_turns(search: Search, question: Sequence[int], lowering: Lowering, job: Job) -> Assignment | None:
    """SAT takes turns with the group, whose colours refute what SAT cannot. Both get more each time."""
    budget = GroupBudget()
    while True:
        try:
            return _by_group(lowering, budget, job)
        except Declined:
            return search.find(question)
        except GaveUp:
            budget = budget.raised()
        with suppress(GaveUp):
            return _by_sat(search, question, budget)


def _by_sat(search: Search, question: Sequence[int], budget: GroupBudget) -> Assignment | None:
    with search.budget(budget.worlds // 5, budget.clauses // 8):
        return search.find(question, budget.conflicts)


def _by_group(lowering: Lowering, budget: GroupBudget, job: Job) -> Assignment | None:
    group = find_symmetry(lowering, budget, job)
    if group is None:
        raise GaveUp
    shortcuts = islice(filterfalse(lowering.acceptable.includes, group.mappings()), tuning.GROUP_SHORTCUTS_COMPARED)
    return _checked(lowering, min(shortcuts, key=lambda mapping: len(lowering.changes(mapping)), default=None))


def _by_quantifying(lowering: Lowering, job: Job) -> Assignment | None:
    mappings = quantify.valid_diagram(lowering, job).assignments()
    return _checked(lowering, next(filterfalse(lowering.acceptable.includes, mappings), None))


def _checked(lowering: Lowering, found: Assignment | None) -> Assignment | None:
    if found is not None and not lowering.accepts(found):
        raise EngineError("an engine gave a mapping that does not check; please report this input")
    return found
