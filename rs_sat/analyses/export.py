"""The input as the text of a file, for rs_sat or for other tools."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any, Literal, Unpack, get_args

from rs_sat.analyses.command import Call, Command, Input
from rs_sat.analyses.inputs import unfinished
from rs_sat.analyses.options import Options
from rs_sat.analyses.result import Result
from rs_sat.engines.valid import ValidMappings
from rs_sat.errors import Declined
from rs_sat.formats import registry
from rs_sat.lowering.calls import without_calls
from rs_sat.lowering.lowering import Lowering
from rs_sat.lowering.supervision import takes
from rs_sat.model import ops
from rs_sat.model.problem import Formula, Problem
from rs_sat.options import choice
from rs_sat.render.words import amount
from rs_sat.runtime.job import Job

Target = Literal["yaml", "dimacs", "asp", "smtlib"]


@dataclass(frozen=True, kw_only=True, repr=False)
class Exported(Result):
    """`text` is the file in the format `to`, unless the command line has written it to `output`."""

    to: str = "yaml"
    output: str | None = None
    text: str | None = None

    with_learnt_layer = with_test = True
    describes_support = False

    def to_text(self) -> str:
        return self.text or ""


def export(source: Input, *, to: Target = "yaml", **options: Unpack[Options]) -> str:
    """The input as the text of a file, with the overriding options folded in. Limits raise, as they do in `load`."""
    return exported(source, to=to, **options).to_text()


def exported(source: Input, *, to: Target = "yaml", **options: Any) -> Exported:
    result = Call(_export, Exported(), source, options, **COMMAND.checked(to=to)).wait()
    if result.text is None:
        raise unfinished(result, "exporting")
    return result


def _export(valid: ValidMappings, job: Job, to: str) -> Exported:
    """Other tools know nothing of Tasks, so they get a Problem with the same valid mappings."""
    if to != "yaml" and valid.untested is not valid:
        raise Declined("only YAML can hold a test; give --test none, or --to yaml")
    return Exported(
        to=to, text=registry.dump(valid.model if to == "yaml" else without_calls(_same_shortcuts(valid)), to)
    )


def _same_shortcuts(valid: ValidMappings) -> Problem:
    """In a Problem every valid mapping but one is a shortcut, so the other renamings of a learnt layer are left out."""
    problem = valid.as_problem()
    notes = _how_it_differs(valid.lowering)
    if notes:
        problem = replace(problem, source=problem.source._replace(notes=(*problem.source.notes, *notes)))
    shortcut = valid.lowering.acceptable.excluding()
    if shortcut is None:
        return problem
    intended = ops.and_(*map(takes, problem.outputs, problem.intended))
    return replace(problem, constraints=(*problem.constraints, Formula(ops.or_(shortcut, intended))))


def _how_it_differs(lowering: Lowering) -> list[str]:
    """What a reader of the file would miss in it, or be surprised to find."""
    notes = []
    if not lowering.whole:
        worlds = amount(len(lowering.worlds_on_demand()), "world")
        notes.append(
            f"These constraints come from only {worlds} of the support. That is proved "
            "to allow exactly the same mappings as the whole support, but if you change the constraints or the kind "
            "of mappings, export again."
        )
    notes += [f"This assumes that {each.assumed}." for each in lowering.model.source.open]
    if lowering.acceptable.excluding() is not None:
        notes.append("Mappings that only rename the concepts are no shortcuts here, and so are excluded.")
    return notes


COMMAND = Command(exported, {"to": choice("the format to write", *get_args(Target))})
