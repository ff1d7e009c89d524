"""Every analysis of one input, as one page."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from time import monotonic
from typing import Any, Unpack, cast

from rs_sat import tuning
from rs_sat.analyses.command import Command, Input, Interrupted, Section
from rs_sat.analyses.count.result import Count
from rs_sat.analyses.options import Options
from rs_sat.analyses.repair.repair import COMMAND as REPAIR, CandidateKind, Strategy
from rs_sat.analyses.result import Status
from rs_sat.analyses.verify import verify
from rs_sat.commands import COMMANDS
from rs_sat.errors import InputError
from rs_sat.lowering.lower import is_learnt
from rs_sat.model.problem import Problem
from rs_sat.model.task import Task
from rs_sat.runtime.supervise import Ceiling
from rs_sat.studies.report import story
from rs_sat.studies.report.extras import EXTRAS
from rs_sat.studies.report.findings import Findings
from rs_sat.studies.report.result import Report
from rs_sat.studies.stages import Stages, time_share

# These take every change of a concept for a mistake, which a renaming under a learnt label layer is not.
_NEED_GIVEN_LABELS = ("examples", "grid", "labels")


def report(
    source: Input,
    *,
    strategy: Strategy = "minimum",
    by: CandidateKind | None = None,
    budget: int | None = None,
    **options: Unpack[Options],
) -> Report:
    """The sections share `time_limit`, or else 26 seconds, and the page names those that ran out.

    `strategy`, `by` and `budget` choose the repair, as they do for `find_repair`.
    """
    from rs_sat.studies.report.page import page

    repair = COMMAND.checked(strategy=strategy, by=by, budget=budget)
    stages = Stages(source, options)
    model = stages.model
    if model is None:
        return Report(scope=stages.scope, status="unknown", stopped=stages.stopped)
    limit = options.get("time_limit")
    seconds = stages.remaining() if limit and not isinstance(limit, Ceiling) else tuning.REPORT_SECONDS
    commands, found = _sections(model), Findings()
    try:
        _run(commands, model, stages, monotonic() + seconds, repair, found)
    except Interrupted:
        raise Interrupted(replace(_outcome(found, stages), stopped="interrupt")) from None
    result = _outcome(found, stages)
    if result.stopped == "interrupt":
        return result
    return replace(result, html=page(result, list(commands), found.readable(), model.source.description))


def _sections(model: Problem | Task) -> dict[Section, Callable[..., Any]]:
    commands = [*[listed.load() for listed in COMMANDS.values()], *EXTRAS]
    sections = [(each.section, each.function) for each in commands if each.section and each.section.applies(model)]
    if is_learnt(model):
        sections = [pair for pair in sections if pair[0].name not in _NEED_GIVEN_LABELS]
    return dict(sorted(sections, key=lambda pair: pair[0].turn))


def _run(
    commands: dict[Section, Callable[..., Any]],
    model: Problem | Task,
    stages: Stages,
    deadline: float,
    repair: dict[str, Any],
    found: Findings,
) -> None:
    """Fills `found`, section by section."""
    for position, (section, function) in enumerate(commands.items()):
        name = section.name
        own = dict(repair) if name == "repair" else {}
        # A warning is about a mapping beyond the tolerance, so these two look further. Without one, `risk` does anyway.
        if found.reach and (name == "repair" or (name == "risk" and found.verdict.scope.tolerance is not None)):
            own["tolerance"] = found.reach
        subject = _condensed(model, found.count) if section.mappings_alone else model
        if isinstance(subject, Task) and not section.with_test:
            subject = replace(subject, test=None)
        seconds = time_share(len(commands) - position) * (deadline - monotonic())
        try:
            found.results[name] = function(subject, **own, **stages.options(name, seconds))
        except InputError as error:
            if name in ("task", "verdict") or (name == "repair" and repair != COMMAND.defaults):
                raise
            found.refused[name] = error.message
        if any(part.stopped == "interrupt" for part in found.stopped.values()):
            return
        if name == "count" and found.verdict.status == "unknown":
            # Every other section explains the verdict, so the verdict gets all the time that is left.
            if found.verdict.stopped == "time":
                found.results["verdict"] = verify(model, **stages.options("verdict", deadline - monotonic()))
            if found.verdict.status == "unknown":
                return


def _outcome(found: Findings, stages: Stages) -> Report:
    stops = [part.stopped for part in found.stopped.values()]
    answered = found.verdict.status in ("shortcuts", "harmless") or found.verdict.only_intended
    harm, fix = story.harm_and_fix(found.readable()) if answered else ("", "")
    return Report(
        harm=harm,
        fix=fix,
        scope=(found.get("task") or stages).scope,
        status=cast(Status, found.verdict.status),
        headline=story.verdict(found).lead,
        open=found.verdict.open,
        warned=tuple(found.verdict.warnings),
        partial=tuple(found.stopped),
        stopped="interrupt" if "interrupt" in stops else stops[-1] if stops else None,
    )


def _condensed(model: Problem | Task, count: Count | None) -> Problem | Task:
    """Shrinks the support to the few worlds that the count found to be enough, to spare later sections that search."""
    if not isinstance(model, Task) or model.architecture == "joint" or model.annotated or model.test:
        return model
    if count and count.kind == "exact" and count.method != "group":  # a group answers faster from the whole support
        why = count.explanation
        return model.on_rows(why.worlds) if why and why.worlds_suffice else model
    return model


COMMAND = Command(report, {name: REPAIR.options[name] for name in ("strategy", "by", "budget")})
