"""Streaming the shortcuts."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import filterfalse, islice
from time import monotonic

from rs_sat import tuning
from rs_sat.analysis.subject import Model, scope_of, spaces_of, violation
from rs_sat.engines.group.budget import GroupBudget, Unsuitable
from rs_sat.engines.group.solve import attempt
from rs_sat.errors import GaveUp
from rs_sat.lowering.joint import JointLowering
from rs_sat.lowering.listing import valid_mappings
from rs_sat.lowering.lowering import Lowering, TaskLowering
from rs_sat.lowering.saturate import saturate
from rs_sat.lowering.search import Search
from rs_sat.lowering.worlds import listed_support
from rs_sat.model.problem import Assignment
from rs_sat.model.results import Listing
from rs_sat.model.task import world_name
from rs_sat.runtime.job import Job

_MOST_WORLDS_NAMED = 256


def enumerate_shortcuts(model: Model, job: Job, *, cap: int) -> Listing:
    """Emits pairs of the outputs' names and rows of concepts."""
    scope = scope_of(model, job)
    job.known(Listing(scope=scope, status="unknown", listed=0))
    listed, before = 0, None
    for lowering in spaces_of(model):
        if cause := violation(lowering):
            return Listing(scope=scope, status="intended-invalid", listed=0, violation=cause)
        names = [output.name for output in lowering.outputs]
        if isinstance(lowering, JointLowering):
            shortcuts, before = _beyond(lowering, before), lowering
            resting = sorted({*map(world_name, listed_support(lowering.task, _MOST_WORLDS_NAMED) or ())} - {*names})
            names += resting
            shortcuts = _followed_by(shortcuts, tuple(resting))
        else:
            shortcuts = shortcuts_of(lowering, job)
        for rows in _batches(islice(shortcuts, cap - listed) if cap else shortcuts, len(names)):
            job.emit((names, rows))
            listed += len(rows)
            job.progress(f"{listed:,} shortcuts listed")
        if cap and listed == cap:
            job.known(capped := Listing(scope=scope, status="shortcuts", listed=listed, stopped="cap"))
            if (isinstance(lowering, JointLowering) and not lowering.exhaustive) or next(shortcuts, None) is not None:
                return capped
    return Listing(scope=scope, status="shortcuts" if listed else "shortcut-free", listed=listed)


def shortcuts_of(lowering: Lowering, job: Job) -> Iterator[Assignment]:
    """From structure if a few worlds stand for the support, else from the group, else by SAT with worlds on demand."""
    mappings = None
    if isinstance(lowering, TaskLowering) and not lowering.complete:
        with suppress(Unsuitable):
            if symmetry := attempt(lowering, GroupBudget(), job):
                if (shown := symmetry.with_worlds()).suffice and not symmetry.points.merging:
                    lowering.learn_all(shown.worlds, whole=False)
                else:
                    mappings = symmetry.mappings()
    if mappings is None and not lowering.complete:
        mappings = _on_demand(lowering, job)
    return filter(lowering.intended.__ne__, mappings or valid_mappings(lowering))


def _on_demand(lowering: Lowering, job: Job) -> Iterator[Assignment]:
    """Each mapping costs a check of the whole support, so after the first few it pays to complete the lowering."""
    first: set[Assignment] = set()
    search = Search(lowering)
    for mapping in search.mappings():
        yield mapping
        first.add(mapping)
        if len(first) == tuning.LISTED_ON_DEMAND and isinstance(lowering, TaskLowering):
            with suppress(GaveUp):
                saturate(lowering, job, monotonic() + tuning.LISTING_SATURATION_SECONDS)
                yield from filterfalse(first.__contains__, valid_mappings(lowering))
                return


def _beyond(window: JointLowering, before: JointLowering | None) -> Iterator[Assignment]:
    """The shortcuts of a window that the smaller window before it does not have."""
    search = Search(window)
    if before is None:
        return search.mappings([search.shortcut])
    new = [-lit for lit in search.agrees[len(before.outputs) :]]
    for name in window.world_named.keys() - before.world_named.keys():
        new += [search.takes(output.index, name) for output in before.outputs]
    return search.mappings([search.cnf.or_(new)])


def _followed_by(rows: Iterable[Assignment], tail: Assignment) -> Iterator[Assignment]:
    return (row + tail for row in rows)


def _batches(rows: Iterator[Assignment], width: int) -> Iterator[Sequence[Assignment]]:
    """Batches grow while rows come fast. A slow search gives each row at once, so that a limit loses none."""
    size = 1
    while True:
        start = monotonic()
        if not (batch := list(islice(rows, size))):
            return
        quick = monotonic() - start < tuning.BATCH_SECONDS
        size = min(2 * size, 1 + tuning.BATCH_VALUES // (width + 1)) if quick else 1 + size // 4
        yield batch
