"""Every analysis of one input, as one page."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from itertools import islice
from time import monotonic
from typing import Any, Unpack

from rs_sat.api import explaining, solving
from rs_sat.api.stages import Stages
from rs_sat.dispatch import Call, Input, Interrupted
from rs_sat.errors import InputError
from rs_sat.model.findings import Report, Shares
from rs_sat.model.results import Mapping, Result
from rs_sat.options import Options

_DEFAULT_SECONDS = 25.0
_EXAMPLES = 4


def report(source: Input, **options: Unpack[Options]) -> Report:
    """The sections share `time_limit`, or else 25 seconds. One that runs out says what it knew."""
    from rs_sat.render.report import page

    stages = Stages(source, options)
    if (model := stages.model) is None:
        return Report(scope=stages.scope, status="unknown", stopped=stages.stopped)
    deadline = monotonic() + (stages.remaining() if options.get("time_limit") else _DEFAULT_SECONDS)
    sections: dict[str, Callable[..., Any]] = {
        "task": solving.describe,
        "verdict": solving.verify,
        "count": solving.count_solutions,
        "examples": _examples,
        "analysis": explaining.analyse,
        "repair": solving.find_repair,
        "grid": lambda model, **options: Call("rs_sat.analysis.analyse:shares", Shares, model, options).wait(),
        "labels": explaining.plan_labels,
    }
    found: dict[str, Any] = {}
    refused: dict[str, str] = {}
    result = Report(scope=stages.scope, status="unknown")
    for position, (name, section) in enumerate(sections.items()):
        share = min(2 / (len(sections) - position + 1), 1)  # the early ones seldom need theirs
        try:
            found[name] = part = section(model, **stages.options(name, share * (deadline - monotonic())))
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


def _examples(source: Input, **options: Unpack[Options]) -> list[Mapping]:
    with solving.enumerate_shortcuts(source, cap=50 * _EXAMPLES, **options) as shortcuts:
        found = list(shortcuts)
    return list(islice(found, 0, None, max(len(found) // _EXAMPLES, 1)))[:_EXAMPLES]
