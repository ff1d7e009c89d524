"""What a job may ask for."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from rs_sat.analyses.options import RUNNING
from rs_sat.commands import COMMANDS
from rs_sat.errors import InputError
from rs_sat.formats.options import READING
from rs_sat.options import checked

MOST_LISTED = 100_000  # The mappings in one answer, which is stored and sent in one piece.

SERVED = {name: command for name, listed in COMMANDS.items() if (command := listed.load()).served}
LIMITS = {name: RUNNING[name] for name in ("time_limit", "memory_limit", "seed")}


def accepted(command: str, given: Mapping[str, object], most_seconds: float, most_megabytes: float) -> dict[str, Any]:
    """The options of a job as keywords of the API, within the server's limits. No option names a file to write."""
    for name in ("support", "test"):
        if not isinstance(given.get(name), str | None):
            raise InputError(f"{name} must be 'all' or the name of one of the job's files")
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
