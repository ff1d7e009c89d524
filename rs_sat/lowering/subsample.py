"""Seeded samples of a Task's support, to train on or to annotate.

A seed fixes one order of the worlds and every sample is a start of it, so samples are nested.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from random import Random

from rs_sat.diagrams.budget import Budget
from rs_sat.diagrams.compile import whole_diagram
from rs_sat.diagrams.diagram import Diagram
from rs_sat.errors import GaveUp, InputError, Location
from rs_sat.model.expr import Value, indices
from rs_sat.model.presolve import presolve
from rs_sat.model.problem import Formula, SupportNote
from rs_sat.model.task import Annotation, Task, World

_MOST_SHUFFLED = 1 << 24
_MOST_SORTED = 1 << 18
_MOST_DRAWN = 2_000_000
_AMOUNT = re.compile(r"([0-9]{1,30}(?:\.[0-9]{0,30})?|\.[0-9]{1,30})([eE]-[0-9]{1,2})?\s*(%?)")

_Numbered = tuple[int, Callable[[int], World]]
"""How many worlds there are, and the world of each number."""


def sampled(task: Task, subsample: str | None, annotate: str | None, seed: int) -> Task:
    """Each amount is a number of worlds or a share. The share to annotate is one of the worlds that are kept."""
    place = Location(task.source.name)
    if not 0 <= seed < 1 << 32:
        raise InputError(f"--seed is {seed}; to draw a sample, give one from 0 to {(1 << 32) - 1}", place)
    total, world = _numbered(task)
    kept, marked = sample_sizes(total, subsample, annotate, place)
    drawn = tuple(map(world, _order(total, kept if kept < total else marked, seed)))
    notes, annotated = list(task.source.notes), task.annotated
    if subsample is not None:
        notes.append(SupportNote(f"The support is a sample of {kept:,} of {total:,} worlds, drawn with seed {seed}."))
    if kept < total:
        inside = set(drawn)
        annotated = tuple(annotation for annotation in annotated if annotation.world in inside)
        dropped = len(task.annotated) - len(annotated)
        if dropped:
            notes.append(f"Annotations outside the sample were dropped: {dropped:,} of {len(task.annotated):,}.")
        task = task.on_rows(drawn)
    if annotate is not None:
        every, chosen = tuple(range(len(task.slots))), set(drawn[:marked])
        annotated = (*[a for a in annotated if a.world not in chosen], *[Annotation(w, every) for w in drawn[:marked]])
        notes.append(f"All slots are annotated in {marked:,} of {kept:,} worlds, drawn with seed {seed}.")
    return replace(task, annotated=annotated, source=task.source._replace(notes=tuple(notes)))


def support_size(task: Task) -> int:
    """How many worlds there are to draw from. None of them is listed or sorted for this."""
    if task.condition is not None:
        return _paths(_diagram(task, task.condition))[0]
    return task.world_total if task.rows is None else len(task.rows)


def sample_sizes(total: int, subsample: str | None, annotate: str | None, place: Location) -> tuple[int, int]:
    """How many of `total` worlds are kept, and how many of those are annotated. Refuses what cannot be drawn."""
    kept = total if subsample is None else _size("--subsample", subsample, total, 1, place)
    marked = 0 if annotate is None else _size("--annotate", annotate, kept, 0, place)
    needed = kept if kept < total else marked
    if needed > _MOST_DRAWN:
        raise InputError(f"a sample can hold {_MOST_DRAWN:,} worlds, not {needed:,}; ask for fewer", place)
    return kept, marked


def _size(flag: str, text: str, total: int, least: int, place: Location) -> int:
    text = str(text).strip()
    found = _AMOUNT.fullmatch(text)
    share = Fraction(found[1] + (found[2] or "")) / (100 if found[3] else 1) if found else None
    if share is None or (share > 1 and not text.isdigit()):
        raise InputError(f"{flag} is {text!r}; give a number of worlds, or a share such as 0.25 or 25%", place)
    size = int(text) if text.isdigit() else int(share * total)
    if size > total:
        raise InputError(f"{flag} asks for {size:,} worlds and there are {total:,}; ask for fewer", place)
    if size == 0 and (least or share):
        raise InputError(f"{flag} {text} of {total:,} worlds rounds down to none; give more, or 1 for one world", place)
    return size


def _order(total: int, size: int, seed: int) -> list[int]:
    """NumPy's legacy permutation is countrss's, and is the same in every version."""
    if total <= _MOST_SHUFFLED:
        from numpy.random import RandomState

        return [int(number) for number in RandomState(seed).permutation(total)[:size]]
    random = Random(seed)
    drawn: dict[int, None] = {}
    while len(drawn) < size:
        drawn[random.randrange(total)] = None
    return list(drawn)


def _numbered(task: Task) -> _Numbered:
    """In lexicographic order, except under a condition that has too many worlds to list."""
    if task.support is None:
        return task.world_total, lambda number: _nth_world(task, number)
    rows = list(task.rows or ())
    if task.condition is not None:
        total, world = _paths(_diagram(task, task.condition))
        if total > _MOST_SORTED:
            return total, world
        rows = [world(number) for number in range(total)]
    ranks = [{value: rank for rank, value in enumerate(slot.domain)} for slot in task.slots]
    rows.sort(key=lambda row: [rank[value] for rank, value in zip(ranks, row, strict=True)])
    return len(rows), rows.__getitem__


def _diagram(task: Task, condition: Formula) -> Diagram:
    try:
        return whole_diagram(presolve(task.slots, [condition.expr]), Budget(6e7))
    except GaveUp:
        cause = "the support's condition is too intricate to sample uniformly"
        remedy = "list the worlds in a CSV file and give it with --support"
        raise InputError(f"{cause}; {remedy}", Location(task.source.name)) from None


def _nth_world(task: Task, number: int) -> World:
    values = []
    for slot in reversed(task.slots):
        number, rank = divmod(number, len(slot.domain))
        values.append(slot.domain[rank])
    return tuple(values[::-1])


def _paths(diagram: Diagram) -> _Numbered:
    ways = [[1] * len(diagram.leaves)]
    for layer in reversed(diagram.layers):
        ways.append([sum(ways[-1][child] * mask.bit_count() for child, mask in edges) for edges in layer])
    ways.reverse()

    def world(number: int) -> World:
        values: dict[int, Value] = {}
        node = 0
        for variable, layer, below in zip(diagram.variables, diagram.layers, ways[1:], strict=True):
            for child, mask in layer[node]:
                if number < (through := below[child] * mask.bit_count()):
                    break
                number -= through
            rank, number = divmod(number, below[child])
            values[variable.index], node = variable.domain[indices(mask)[rank]], child
        return tuple(values[index] for index in range(len(values)))

    return sum(ways[0]), world
