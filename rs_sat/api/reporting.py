"""Every analysis of one input, as one page."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from itertools import islice
from time import monotonic
from typing import Any, Unpack

from rs_sat import tuning
from rs_sat.api import explaining, solving
from rs_sat.api.stages import Stages
from rs_sat.dispatch import Call, Input, Interrupted
from rs_sat.errors import InputError
from rs_sat.model.findings import Report, Shares
from rs_sat.model.problem import Problem
from rs_sat.model.results import Count, Mapping, Result
from rs_sat.model.task import Task
from rs_sat.options import Options

_EXAMPLES = 4
_OF_VALID_MAPPINGS_ALONE = ("examples", "grid", "labels")


def report(source: Input, **options: Unpack[Options]) -> Report:
    """The sections share `time_limit`, or else 26 seconds. One that runs out says what it knew."""
    from rs_sat.render.report import page

    stages = Stages(source, options)
    if (model := stages.model) is None:
        return Report(scope=stages.scope, status="unknown", stopped=stages.stopped)
    deadline = monotonic() + (stages.remaining() if options.get("time_limit") else tuning.REPORT_SECONDS)
    sections: dict[str, Callable[..., Any]] = {
        "task": solving.describe,
        "verdict": solving.verify,
        "count": solving.count_solutions,
        "examples": _examples,
        "repair": solving.find_repair,
        "grid": lambda model, **options: Call("rs_sat.analysis.analyse:shares", Shares, model, options).wait(),
        "labels": explaining.plan_labels,
        "analysis": explaining.analyse,  # last, since it can use any time that is left
    }
    found: dict[str, Any] = {}
    refused: dict[str, str] = {}
    result = Report(scope=stages.scope, status="unknown")
    for position, (name, section) in enumerate(sections.items()):
        share = min(3 / (len(sections) - position + 2), 1)  # more than an even share, since few need all of theirs
        subject = _condensed(model, found.get("count")) if name in _OF_VALID_MAPPINGS_ALONE else model
        try:
            found[name] = part = section(subject, **stages.options(name, share * (deadline - monotonic())))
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
    return replace(result, html=page(result, found, refused))


def _condensed(model: Problem | Task, count: Count | None) -> Problem | Task:
    """The Task on the few worlds that the count found to allow the same mappings, so that none is sought again."""
    if not isinstance(model, Task) or model.architecture == "joint" or model.annotated:
        return model
    if count and count.kind == "exact" and count.method != "group":  # a group answers faster from the whole support
        why = count.explanation
        return replace(model, support=why.worlds) if why and why.worlds_suffice else model
    return model


def _examples(source: Input, **options: Unpack[Options]) -> list[Mapping]:
    with solving.enumerate_shortcuts(source, cap=50 * _EXAMPLES, **options) as shortcuts:
        found = list(shortcuts)
    return list(islice(found, 0, None, max(len(found) // _EXAMPLES, 1)))[:_EXAMPLES]
