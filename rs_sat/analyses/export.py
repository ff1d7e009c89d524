"""The input as the text of a file, for rs_sat or for other tools."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Literal, Unpack, get_args

from rs_sat.analyses.command import Call, Command, Input
from rs_sat.analyses.inputs import unfinished
from rs_sat.analyses.options import Options
from rs_sat.analyses.result import Result
from rs_sat.engines.valid import ValidMappings
from rs_sat.formats import registry
from rs_sat.options import choice
from rs_sat.runtime.job import Job

Target = Literal["yaml", "dimacs", "asp", "smtlib"]


@dataclass(frozen=True, kw_only=True, repr=False)
class Exported(Result):
    """`text` is the file in the format `to`, unless the command line has written it to `output`."""

    to: str = "yaml"
    output: str | None = None
    text: str | None = None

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
    return Exported(to=to, text=registry.dump(valid.model if to == "yaml" else valid.as_problem(), to))


COMMAND = Command(exported, {"to": choice("the format to write", *get_args(Target))})
