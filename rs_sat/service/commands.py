"""What a job may ask for, and how each command becomes a call of the API."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

from rs_sat.analyses.options import RUNNING
from rs_sat.analyses.stream import Stream
from rs_sat.commands import COMMANDS
from rs_sat.errors import InputError
from rs_sat.formats.options import READING
from rs_sat.options import Option, checked

MOST_LISTED = 100_000  # The mappings in one answer, which is stored and sent in one piece.
MOST_LISTED_VALUES = 2_000_000  # the list is held outside the analysis, and so outside its memory limit


class Answer(NamedTuple):
    json: dict[str, Any]
    text: str
    pictures: tuple[dict[str, str], ...] = ()


SERVED = {name: command for name, listed in COMMANDS.items() if (command := listed.load()).served}
LIMITS = {name: RUNNING[name] for name in ("time_limit", "memory_limit", "seed")}


def file_options(options: Mapping[str, Option]) -> list[str]:
    """Those of the options that name a file to read."""
    return [name for name, option in options.items() if name == "support" or option.action == "positional"]


def answer(command: str, source: str, options: Mapping[str, Any]) -> Answer:
    found = SERVED[command].function(source, **options)
    if isinstance(found, Stream):
        return _listed(found)
    from rs_sat.service.pictures import pictures

    return Answer(found.to_json() | found.attachments(), found.to_text(), tuple(pictures(found)))


def _listed(stream: Stream[Any]) -> Answer:
    mappings: list[Mapping[str, object]] = []
    values = 0
    with stream:
        for mapping in stream:
            if (values := values + len(mapping)) > MOST_LISTED_VALUES:
                remedy = f"lower `{stream.size_option}` to {len(mappings)}, or use the command line"
                raise InputError(f"the list would hold over {MOST_LISTED_VALUES:,} values; {remedy}")
            mappings.append(mapping)
    assert stream.result is not None
    return Answer(stream.result.to_json() | {stream.key: mappings}, stream.result.to_text())


def accepted(command: str, given: Mapping[str, object], most_seconds: float, most_megabytes: float) -> dict[str, Any]:
    """The options of a job as keywords of the API, within the server's limits. No option names a file to write."""
    if not isinstance(given.get("support"), str | None):
        raise InputError("support must be 'all' or the name of one of the job's files")
    own = {name: option for name, option in SERVED[command].options.items() if option.served}
    found = checked({name.replace("-", "_"): value for name, value in given.items()}, READING | LIMITS | own)
    for name, option in own.items():
        if option.action == "positional" and name not in found:
            raise InputError(f"{command} needs the option `{name}`: the name of one of the job's files")
    if command == "enumerate" and not 0 < found.get("cap", 1) <= MOST_LISTED:
        raise InputError(f"cap must be from 1 to {MOST_LISTED:,} here; the command line lists any number")
    for name, most in (("time_limit", most_seconds), ("memory_limit", most_megabytes)):
        found[name] = min(found.get(name, most), most)
    return found
