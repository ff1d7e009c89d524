"""The process of one job. It reads the request as a line, writes its news as lines, and ends when its input closes."""

from __future__ import annotations

import json
import os
import select
import sys
from base64 import b64decode
from functools import partial
from typing import Any

from rs_sat.commands import COMMANDS
from rs_sat.errors import RsSatError
from rs_sat.formats.files import Sent
from rs_sat.formats.options import READING
from rs_sat.runtime import child
from rs_sat.runtime.job import unexpected
from rs_sat.runtime.supervise import Ceiling
from rs_sat.service.answers import answer, file_options

_LONGEST_OWN_LIMIT = 60  # The seconds after which any analysis that has a limit of its own has given up.
_NICENESS = 10  # so that the server answers at once while every core is busy


def main() -> None:
    sys.set_int_max_str_digits(0)
    line = sys.stdin.buffer.readline()
    if not line.endswith(b"\n"):
        return  # the server died while it wrote
    request = json.loads(line)
    os.environ.update(child.SINGLE_THREADED)
    if hasattr(os, "nice"):
        os.nice(_NICENESS)
    sent = {name: text.encode() for name, text in request["files"].items()}
    sent |= {name: b64decode(encoded) for name, encoded in request.get("files_base64", {}).items()}
    try:
        options = request["options"] | {"progress": partial(_say, "progress"), "cancel": _EndWithServer()}
        asked = {name.replace("-", "_") for name, value in request.get("options_as_sent", options).items() if value}
        if "time_limit" not in asked and options["time_limit"] > _LONGEST_OWN_LIMIT:
            options["time_limit"] = Ceiling(options["time_limit"])
        for name in file_options({**READING, **COMMANDS[request["command"]].load().options}):
            if options.get(name) is not None:  # These options name files, which must not be the server's own.
                options[name] = Sent.among(sent, options[name])
        result, text, pictures = answer(request["command"], Sent.among(sent, request["input"]), options)
    except Exception as error:
        _say("error", _described(error))
    else:
        _say("text", text)
        _say("pictures", pictures)
        _say("result", result)


class _EndWithServer:
    """A call looks at its `cancel` flag all the while, so this needs no thread, which would rule out a plain fork."""

    _cancelled = False

    def is_set(self) -> bool:
        """A further line from the server cancels the job."""
        if select.select([0], [], [], 0)[0]:
            if not os.read(0, 1):
                os._exit(1)  # the analysis's own processes end with this one
            self._cancelled = True
        return self._cancelled


def _say(kind: str, value: object) -> None:
    print(kind, json.dumps(value), flush=True)


def _described(error: Exception) -> dict[str, Any]:
    if isinstance(error, TimeoutError | MemoryError):
        return {"message": str(error) or "out of memory"}
    known = error if isinstance(error, RsSatError) else unexpected(error)
    return {"message": known.message, **(known.location._asdict() if known.location else {})}


if __name__ == "__main__":
    main()
