"""The sections of a report that are no commands of their own."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Unpack

from rs_sat.analyses.command import Call, Command, Input, Section
from rs_sat.analyses.enumerate import enumerate_shortcuts
from rs_sat.analyses.measures.result import Analysis
from rs_sat.analyses.options import Options
from rs_sat.analyses.result import Mapping, Result
from rs_sat.engines.valid import ValidMappings
from rs_sat.lowering.lower import is_joint, is_learnt
from rs_sat.model.expr import Value
from rs_sat.model.problem import Problem
from rs_sat.model.task import Task
from rs_sat.runtime.job import Job

_EXAMPLES = 4  # The shortcuts that a report shows besides its witness, to keep the section short.
_EXAMPLES_LISTED = 200  # They are picked from this many, since neighbours in a listing differ little.


@dataclass(frozen=True, kw_only=True, repr=False)
class Shares(Result):
    """For each output, the concepts that it can take and, once known, how many of the `valid` mappings use each."""

    intended: Mapping | None = None
    concepts: dict[str, tuple[Value, ...]] | None = None
    possible: dict[str, tuple[Value, ...]] | None = None
    counts: dict[str, dict[Value, int]] | None = None
    valid: int | None = None

    _names = ("intended", "concepts", "possible", "counts")


def shares(source: Input, **options: Unpack[Options]) -> Shares:
    """The cells of a true-against-predicted grid."""
    return Call(_shares, Shares(), source, options).wait()


def _shares(valid: ValidMappings, job: Job) -> Shares:
    if valid.violation():
        return Shares()
    lowering = valid.lowering
    concepts = {output.name: output.domain for output in lowering.outputs}
    possible = dict(zip(concepts, valid.possible(), strict=True))
    result = Shares(intended=lowering.named(lowering.intended), concepts=concepts, possible=possible)
    job.known(result)
    count, kind = valid.size
    if kind != "exact":
        return result
    return replace(result, valid=count, counts=dict(zip(concepts, map(dict, valid.marginals()), strict=True)))


def examples(source: Input, **options: Unpack[Options]) -> list[Mapping]:
    """A few shortcuts, spread over the first ones that are listed."""
    with enumerate_shortcuts(source, cap=_EXAMPLES_LISTED, **options) as shortcuts:
        found = list(shortcuts)
    return found[:: max(len(found) // _EXAMPLES, 1)][:_EXAMPLES]


def learnt_layer(source: Input, **options: Unpack[Options]) -> Analysis:
    """What would be left of the slots if the label layer were learnt."""
    from rs_sat.analyses.measures.learnt import slots_alone

    return Call(slots_alone, Analysis(), source, options | {"label_layer": "learnt"}).wait()


def _has_slots_to_spare(model: Problem | Task) -> bool:
    """Whether the support is listed, and has so few worlds that fewer slots could in principle keep them apart."""
    if not isinstance(model, Task) or is_learnt(model) or is_joint(model):
        return False
    if model.lengths:  # a learnt label layer does not take varying lengths
        return False
    return 1 < len(model.rows or ()) <= model.world_total // max(len(slot.domain) for slot in model.slots)


EXTRAS = (
    Command(learnt_layer, section=Section("learnt", "If the label layer is learnt", 65, applies=_has_slots_to_spare)),
    Command(examples, section=Section("examples", "Other shortcuts", turn=40, mappings_alone=True)),
    Command(shares, section=Section("grid", "True against predicted", turn=60, mappings_alone=True)),
)
