"""What a client can be told of one file before it makes a job: its text, its format and the options that it needs."""

from __future__ import annotations

import re
import threading
from contextlib import suppress
from typing import Any

from rs_sat.errors import InputError, RsSatError
from rs_sat.formats import files, registry
from rs_sat.formats.catalogue import FORMATS, detect
from rs_sat.formats.options import OVERRIDES, READING
from rs_sat.runtime.job import Job
from rs_sat.runtime.supervise import Limits, Run

_MOST_SECONDS = 10.0  # The time for a whole detection. A user is waiting for it.
_TRIAL_SECONDS = 4.0  # The part of that for finding a missing option. A reader asks for one before its long work.


def detected(name: str, data: bytes, format: str | None, megabytes: float) -> dict[str, Any]:
    """Works in a process of its own, so that no file can stall the server or fill its memory."""
    found: dict[str, Any] = {}
    enough = threading.Event()
    trial = threading.Timer(_TRIAL_SECONDS, enough.set)
    try:
        with Run(_examine, name, data, format, limits=Limits(_MOST_SECONDS, megabytes, enough)) as run:
            for news in run:
                found |= news
                if "named_files" in news:
                    trial.start()
    except RsSatError as error:
        return found | {"error": {"message": error.message, **(error.location._asdict() if error.location else {})}}
    finally:
        trial.cancel()
    if "named_files" not in found:
        return found | {"error": {"message": f"the file could not be examined within the {run.stopped} limit"}}
    return found


def _examine(job: Job, name: str, data: bytes, format: str | None) -> None:
    path = files.Sent.among({name: data}, name)
    file = files.read(path)
    job.emit({"text": file.text})
    format = format or detect(file)
    own = FORMATS[format].flags
    job.emit({"format": format, "options": [*OVERRIDES, "format", *own]})
    support = _named_support(file) if format == "yaml" else None
    job.emit({"support": support, "named_files": [support] if support else []})
    # A switch or a choice always has a default, so only an option that is typed can be missing.
    if typed := [flag for flag in own if (READING[flag].metavar or "{")[0] != "{"]:
        job.emit({"needs": _asked_for(path, format, typed)})


def _named_support(file: files.File) -> str | None:
    from rs_sat.formats.yaml.document import Document

    with suppress(InputError):  # The support is no name, or the file has a mistake that a job will report.
        doc = Document(file)
        entry = doc.entries(doc.root, "a Task").get("support")
        if entry and (name := doc.name(entry[1])) != "all":
            return name
    return None


def _asked_for(path: str, format: str, options: list[str]) -> list[str]:
    """The option that the reader asks for first when it is given none. Only the reader knows what a file lacks."""
    try:
        registry.load(path, format=format)
    except InputError as error:
        named = [flag.replace("-", "_") for flag in re.findall(r"--([a-z][a-z-]*)", error.message)]
        return [name for name in named if name in options][:1]
    return []
