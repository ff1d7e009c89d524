"""How a job becomes a call of the API. Every job's process imports this, so it loads only the command that is run."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

from rs_sat.analyses.stream import Stream
from rs_sat.commands import COMMANDS
from rs_sat.errors import InputError
from rs_sat.options import Option

MOST_LISTED_VALUES = 2_000_000  # the list is held outside the analysis, and so outside its memory limit


class Answer(NamedTuple):
    json: dict[str, Any]
    text: str
    pictures: tuple[dict[str, str], ...] = ()


def file_options(options: Mapping[str, Option]) -> list[str]:
    """Those of the options that name a file to read."""
    return [
        name
        for name, option in options.items()
        if option.action == "positional" or (option.metavar or "").endswith("FILE")
    ]


def answer(command: str, source: str, options: Mapping[str, Any]) -> Answer:
    found = COMMANDS[command].load().function(source, **options)
    if isinstance(found, Stream):
        return _listed(found)
    attached = found.attachments()
    if command == "compare" and found.cells:
        from rs_sat.studies.compare.tables import as_csv, as_latex

        attached = {"table_csv": as_csv(found), "table_latex": as_latex(found)}
    return Answer(found.to_json() | attached, found.to_text(), tuple(_pictures(command, found)))


def _pictures(command: str, result: Any) -> list[dict[str, str]]:
    if command == "diagnose":
        from rs_sat.service.pictures import of_diagnosis

        return of_diagnosis(result)
    if command == "risk":
        from rs_sat.service.pictures import of_risk

        return of_risk(result)
    return []


def _listed(stream: Stream[Any]) -> Answer:
    mappings: list[Mapping[str, object]] = []
    values = 0
    with stream:
        for mapping in stream:
            values = values + len(mapping)
            if values > MOST_LISTED_VALUES:
                remedy = f"lower `{stream.size_option}` to {len(mappings)}, or use the command line"
                raise InputError(f"the list would hold over {MOST_LISTED_VALUES:,} values; {remedy}")
            mappings.append(mapping)
    assert stream.result is not None
    return Answer(stream.result.to_json() | {stream.key: mappings}, stream.result.to_text())
