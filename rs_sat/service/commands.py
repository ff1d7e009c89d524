"""What a job may ask for, and how each command becomes a call of the API."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import rs_sat
from rs_sat import options
from rs_sat.errors import InputError
from rs_sat.options import Option
from rs_sat.render.json import FORMAT, document
from rs_sat.render.text import text

MOST_LISTED = 100_000
MOST_LISTED_VALUES = 2_000_000  # the list is held outside the analysis, and so outside its memory limit

Answer = tuple[dict[str, Any], str]
"""A command's JSON, and its text."""


class Command(NamedTuple):
    run: Callable[..., Answer]
    own: Mapping[str, Option] = {}


def _plain(function: str) -> Callable[..., Answer]:
    def run(source: str, **given: Any) -> Answer:
        result = getattr(rs_sat, function)(source, **given)
        return document(result), text(result)

    return run


def _enumerate(source: str, **given: Any) -> Answer:
    shortcuts: list[Mapping[str, object]] = []
    values = 0
    with rs_sat.enumerate_shortcuts(source, **given) as stream:
        for shortcut in stream:
            if (values := values + len(shortcut)) > MOST_LISTED_VALUES:
                remedy = f"lower `cap` to {len(shortcuts)}, or use the command line"
                raise InputError(f"the list would hold over {MOST_LISTED_VALUES:,} values; {remedy}")
            shortcuts.append(shortcut)
    result = stream.result
    assert result is not None
    return {"format": FORMAT, "status": result.status, "shortcuts": shortcuts, "stopped": result.stopped}, text(result)


def _repair(source: str, **given: Any) -> Answer:
    result = rs_sat.find_repair(source, **given)
    return document(result) | {"repaired": result.repaired and rs_sat.export(result.repaired)}, text(result)


def _export(source: str, **given: Any) -> Answer:
    exported = rs_sat.export(source, **given)
    return {"format": FORMAT, "to": given.get("to", "yaml"), "output": None, "text": exported}, exported


def _report(source: str, **given: Any) -> Answer:
    result = rs_sat.report(source, **given)
    return document(result) | {"html": result.html}, text(result)


_PREDICTIONS = {
    "predictions": Option("", None, "the name of one of the job's files", lambda name: isinstance(name, str))
}

COMMANDS = {
    "show": Command(_plain("describe")),
    "verify": Command(_plain("verify")),
    "count": Command(_plain("count_solutions"), options.COUNTING),
    "enumerate": Command(_enumerate, options.LISTING),
    "repair": Command(_repair, options.REPAIRING),
    "analyse": Command(_plain("analyse")),
    "labels": Command(_plain("plan_labels"), options.LABELLING),
    "diagnose": Command(_plain("diagnose"), _PREDICTIONS),
    "compare": Command(_plain("compare"), options.COMPARING),
    "report": Command(_report),
    "export": Command(_export, options.EXPORTING),
}
_SHARED = options.READING | {name: options.RUNNING[name] for name in ("time_limit", "memory_limit", "seed")}


def accepted(command: str, given: Mapping[str, object], most_seconds: float, most_megabytes: float) -> dict[str, Any]:
    """The options of a job as keywords of the API, within the server's limits. No option names a file to write."""
    if not isinstance(given.get("support"), str | None):
        raise InputError("support must be 'all' or the name of one of the job's files")
    found = options.checked(
        {name.replace("-", "_"): v for name, v in given.items()}, _SHARED | dict(COMMANDS[command].own)
    )
    if command == "diagnose" and "predictions" not in found:
        raise InputError("diagnose needs the option `predictions`: the name of one of the job's files")
    if command == "enumerate" and not 0 < found.get("cap", 1) <= MOST_LISTED:
        raise InputError(f"cap must be from 1 to {MOST_LISTED:,} here; the command line lists any number")
    for name, most in (("time_limit", most_seconds), ("memory_limit", most_megabytes)):
        found[name] = min(found.get(name, most), most)
    return found
