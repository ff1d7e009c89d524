"""Every analysis of one input, as one page."""

from __future__ import annotations

from dataclasses import replace
from time import monotonic
from typing import Any, Unpack

from rs_sat import tuning
from rs_sat.analyses.command import Command, Input, Interrupted
from rs_sat.analyses.count.result import Count
from rs_sat.analyses.options import Options
from rs_sat.analyses.result import Result
from rs_sat.commands import COMMANDS
from rs_sat.errors import InputError
from rs_sat.lowering.lower import is_learnt
from rs_sat.model.problem import Problem
from rs_sat.model.task import Task
from rs_sat.studies.report.extras import EXTRAS
from rs_sat.studies.report.result import Report
from rs_sat.studies.stages import Stages, time_share

# These take every change of a concept for a mistake, which a renaming under a learnt label layer is not.
_NEED_GIVEN_LABELS = ("examples", "grid", "risk", "labels")


def report(source: Input, **options: Unpack[Options]) -> Report:
    """The sections share `time_limit`, or else 26 seconds. One that runs out says what it knew."""
    from rs_sat.studies.report.page import page

    stages = Stages(source, options)
    if (model := stages.model) is None:
        return Report(scope=stages.scope, status="unknown", stopped=stages.stopped)
    deadline = monotonic() + (stages.remaining() if options.get("time_limit") else tuning.REPORT_SECONDS)
    commands = [*[listed.load() for listed in COMMANDS.values()], *EXTRAS]
    sections = [(each.section, each.function) for each in commands if each.section and each.section.applies(model)]
    if is_learnt(model):
        sections = [pair for pair in sections if pair[0].name not in _NEED_GIVEN_LABELS]
    sections.sort(key=lambda pair: pair[0].turn)
    found: dict[str, Any] = {}
    refused: dict[str, str] = {}
    result = Report(scope=stages.scope, status="unknown")
    for position, (section, function) in enumerate(sections):
        name = section.name
        share = time_share(len(sections) - position)
        subject = _condensed(model, found.get("count")) if section.mappings_alone else model
        try:
            found[name] = part = function(subject, **stages.options(name, share * (deadline - monotonic())))
        except InputError as error:
            if name in ("task", "verdict"):
                raise
            refused[name] = error.message
            continue
        except Interrupted:
            raise Interrupted(replace(result, stopped="interrupt")) from None
        if name == "task":
            result = replace(result, scope=part.scope)
        if isinstance(part, Result) and part.stopped:
            result = replace(result, partial=(*result.partial, name), stopped=part.stopped)
        if name in ("verdict", "count") and part.status != "unknown":
            result = replace(result, status=part.status)
        if result.stopped == "interrupt":
            return result
    return replace(result, html=page(result, [section for section, _ in sections], found, refused))


def _condensed(model: Problem | Task, count: Count | None) -> Problem | Task:
    """Shrinks the support to the few worlds that the count found to be enough, to spare later sections that search."""
    if not isinstance(model, Task) or model.architecture == "joint" or model.annotated:
        return model
    if count and count.kind == "exact" and count.method != "group":  # a group answers faster from the whole support
        why = count.explanation
        return model.on_rows(why.worlds) if why and why.worlds_suffice else model
    return model


COMMAND = Command(report)
