"""Values that no label tells apart, of which a search for the worst mappings has to try only one."""

from __future__ import annotations

from rs_sat import tuning
from rs_sat.lowering.architectures.layout import Layout
from rs_sat.lowering.knowledge import Knowledge
from rs_sat.model import ops
from rs_sat.model.expr import Expr, indices
from rs_sat.model.presolve import System
from rs_sat.model.rewrite import calls_in, substitute


def worst_concepts(knowledge: Knowledge, layout: Layout, system: System) -> list[int]:
    """For each output, a mask with one allowed concept from each class of such values: a wrong one, if there is one.

    Any mapping can be moved to these with the same label errors, and no fewer concept errors.
    """
    allowed, work = list(system.allowed), sum(map(len, layout.entries)) * knowledge.size
    if layout.rewires or work > tuning.ALIKE_VALUES_STEPS or calls_in(knowledge.labels):
        return allowed
    tied = {index for condition in system.conditions for index in indices(condition.scope)}.union(*system.groups)
    for users in layout.tables.values():
        entries, classes = layout.entries[users[0]], dict[tuple[Expr, ...], list[int]]()
        for place, value in enumerate(entries):
            effect = [label for slot in users for label in substitute(knowledge.labels, {slot: ops.const(value)})]
            classes.setdefault(tuple(effect), []).append(place)
        for own, output in enumerate(entries.values()):
            if output not in tied:
                choices = [[place for place in places if allowed[output] >> place & 1] for places in classes.values()]
                allowed[output] = sum(1 << min(places, key=own.__eq__) for places in choices if places)
    return allowed
