"""Values that no label tells apart, of which a search for the worst mappings has to try only one."""

from __future__ import annotations

from collections.abc import Sequence

from rs_sat import tuning
from rs_sat.lowering.architectures.layout import Layout
from rs_sat.lowering.knowledge import Knowledge
from rs_sat.model import ops
from rs_sat.model.expr import Expr, indices
from rs_sat.model.presolve import System
from rs_sat.model.rewrite import calls_in, substitute

Classes = dict[int, list[list[int]]]
"""For the first slot that uses each table, the places of its values, with those that are alike in one list."""


def alike_values(knowledge: Knowledge, layout: Layout) -> Classes:
    """Two values are alike if the labels come out as the same expressions with either. Large rules are skipped."""
    work = sum(map(len, layout.entries)) * knowledge.size
    if layout.rewires or work > tuning.ALIKE_VALUES_STEPS or calls_in(knowledge.labels):
        return {}
    labels = [*knowledge.labels, layout.task.has_label]
    return {users[0]: _classes(labels, layout, users) for users in layout.tables.values()}


def _classes(labels: Sequence[Expr], layout: Layout, users: Sequence[int]) -> list[list[int]]:
    by_effect: dict[tuple[Expr, ...], list[int]] = {}
    for place, value in enumerate(layout.entries[users[0]]):
        effect = [label for slot in users for label in substitute(labels, {slot: ops.const(value)})]
        by_effect.setdefault(tuple(effect), []).append(place)
    return list(by_effect.values())


def worst_concepts(classes: Classes, layout: Layout, system: System) -> tuple[int, ...]:
    """For each output, a mask with one allowed concept from each class: a wrong one, if there is one.

    Any mapping can be moved to these with the same label errors, and no fewer concept errors.
    """
    allowed = list(system.allowed)
    tied = {index for condition in system.conditions for index in indices(condition.scope)}.union(*system.groups)
    for slot, alike in classes.items():
        for own, output in enumerate(layout.entries[slot].values()):
            if output not in tied:
                choices = [[place for place in places if allowed[output] >> place & 1] for places in alike]
                allowed[output] = sum(1 << min(places, key=own.__eq__) for places in choices if places)
    return tuple(allowed)
