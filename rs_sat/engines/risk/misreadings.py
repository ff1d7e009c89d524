"""Tasks whose mappings, and mixtures of them, stand for a model that misreads each input independently.

Such misreadings are a mixture of tables, except where a row shows one value twice under one table. Then either the k-th
occurrence reads a k-th copy of the table, which is exact, or that row's label is not counted, which is quick.
"""

from __future__ import annotations

from collections import Counter
from dataclasses import replace
from itertools import combinations

from rs_sat.language.phrases import identifier
from rs_sat.lowering.architectures import ARCHITECTURES
from rs_sat.lowering.architectures.tables import Shared
from rs_sat.lowering.slots import SlotLowering
from rs_sat.lowering.tolerance.lowerings import TolerantLowering
from rs_sat.lowering.tolerance.totals import worlds_of
from rs_sat.model import ops
from rs_sat.model.expr import Expr, Value, Variable
from rs_sat.model.lengths import ABSENT, is_optional, when_present
from rs_sat.model.presolve import system_of
from rs_sat.model.problem import Formula, Text
from rs_sat.model.rewrite import substitute
from rs_sat.model.rows import RowCounts
from rs_sat.model.task import Task, World


def with_misreadings(task: Task) -> Task:
    """A Task whose mappings' mixtures include every independent misreading. It is the same object if its own do.

    Pins and annotations stay. A misreading is not one-to-one, and keeps no constraint between outputs.
    """
    free, architecture = _free(task), ARCHITECTURES[task.architecture]
    if architecture.rewires and not architecture.permutes:  # it has no tables, and `joint` can do all that it can
        return replace(free, architecture="joint", pins=())
    return _with_copies(free) if architecture is Shared else free


def without_repeats(task: Task) -> Task | None:
    """The Task with no label on the rows that show a value twice. None if that is no row or every row.

    A misreading has the concept errors of the mixture that draws each entry of the table independently. On the
    other rows it has that mixture's label errors too, and to leave out some label errors can only weaken the curve.
    """
    if ARCHITECTURES[task.architecture] is not Shared:
        return None
    worlds = worlds_of(task)
    kept = {world for world in worlds if not _repeats(task, world)}
    if len(kept) in (0, len(worlds)):
        return None
    pairs = [(a, b) for a, b in combinations(task.slots, 2) if task.slot_types[a.index] == task.slot_types[b.index]]
    differ = ops.and_(*[ops.or_(ops.ne(ops.var(a), ops.var(b)), _is_absent(b)) for a, b in pairs])
    labels = [y._replace(when=Formula(ops.and_(y.when.expr if y.when else ops.TRUE, differ))) for y in task.labels]
    wrong = {key: rows for key, rows in task.table.wrong.items() if key[0] in kept}
    return replace(_free(task), labels=tuple(labels), table=RowCounts(task.table.counts, wrong))


def _repeats(task: Task, world: World) -> bool:
    shown = [pair for pair in zip(task.slot_types, world, strict=True) if pair[1] != ABSENT]
    return len(set(shown)) < len(shown)


def _is_absent(slot: Variable) -> Expr:
    return ops.table(slot, [int(value == ABSENT) for value in slot.domain])


def _free(task: Task) -> Task:
    return task if task.mappings == "all" and not task.constraints else replace(task, mappings="all", constraints=())


def _with_copies(task: Task) -> Task:
    """Each copy of a value becomes a value of its own, which is read as itself or else as another value's first."""
    types, worlds = task.types, worlds_of(task)
    places = [{value: place for place, value in enumerate(types[kind])} for kind in task.slot_types]
    copied: dict[World, list[tuple[int, int] | None]] = {}
    for world in worlds:
        seen: Counter[tuple[str, Value]] = Counter()
        copied[world] = []
        for kind, place, value in zip(task.slot_types, places, world, strict=True):
            copied[world].append(None if value == ABSENT else (seen[kind, value], place[value]))
            seen[kind, value] += 1
    if not any(entry and entry[0] for row in copied.values() for entry in row):
        return task
    entries = {kind: {(0, place) for place in range(len(domain))} for kind, domain in types.items()}
    for row in copied.values():
        for kind, entry in zip(task.slot_types, row, strict=True):
            entries[kind].update([entry] if entry else [])
    numbers = {kind: {entry: number for number, entry in enumerate(sorted(found))} for kind, found in entries.items()}

    slots, values = [], {}
    for slot, kind in zip(task.slots, task.slot_types, strict=True):
        ending = [ABSENT] if is_optional(slot) else []
        slots.append(Variable(slot.index, slot.name, (*range(len(numbers[kind])), *ending)))
        values[slot.index] = ops.table(slots[-1], [*[when_present(slot).domain[p] for _, p in numbers[kind]], *ending])

    def rewritten(formula: Formula | None) -> Formula | None:
        return formula and Formula(substitute([formula.expr], values)[0])

    def renumbered(world: World) -> World:
        pairs = zip(task.slot_types, copied[world], strict=True)
        return tuple([ABSENT if entry is None else numbers[kind][entry] for kind, entry in pairs])

    fixed, constraints = _fixed_entries(task), []
    for kind, of_kind in numbers.items():
        for (_, own), number in of_kind.items():
            others = [] if (kind, own) in fixed else [other for other in range(len(types[kind])) if other != own]
            constraints.append(Text(f"{identifier(f'{kind}({number})')} in {[number, *others]}"))
    counts = {renumbered(world): rows for world, rows in task.table.counts.items() if world in copied}
    wrong = {(renumbered(world), observed): rows for (world, observed), rows in task.table.wrong.items()}
    return Task(
        tuple(slots),
        task.slot_types,
        tuple(
            [
                label._replace(value=rewritten(label.value) or label.value, when=rewritten(label.when))
                for label in task.labels
            ]
        ),
        tuple(map(renumbered, worlds)),
        constraints=tuple(constraints),
        source=task.source,
        labelled=rewritten(task.labelled),
        table=RowCounts(counts, wrong),
        tolerance=task.tolerance,
    )


def _fixed_entries(task: Task) -> set[tuple[str | None, int]]:
    """The type and the place of each value that a pin or an annotation holds to itself."""
    if not task.pins and not task.annotated:
        return set()
    lowering: SlotLowering = TolerantLowering(task)
    allowed = system_of(lowering.base).allowed
    pinned = [output for output in lowering.outputs if allowed[output.index].bit_count() == 1]
    return {(lowering.type_of(each.index), each.domain.index(lowering.intended[each.index])) for each in pinned}
