"""A real `rs-sat serve` on loopback, for tests."""

import os
import re
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple


class Server(NamedTuple):
    url: str  # with no slash at the end
    process: subprocess.Popen


@contextmanager
def server(folder, *flags, cwd=None, env=None):
    """Keeps its jobs in `folder`, and listens on a free port."""
    command = [sys.executable, "-m", "rs_sat", "serve", "--data", str(folder), "--port", "0", *map(str, flags)]
    environment = {name: value for name, value in os.environ.items() if name != "RS_SAT_TOKEN"} | (env or {})
    # A file, because a pipe that nobody reads would fill and stop the server.
    with tempfile.TemporaryDirectory() as scratch, open(log := Path(scratch, "stderr"), "wb") as stderr:
        process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stderr=stderr, cwd=cwd, env=environment)
        try:
            deadline = time.monotonic() + 120
            while not (found := re.search(r"serving on (\S+)/\s", log.read_text())):
                assert process.poll() is None and time.monotonic() < deadline, "the server did not start"
                time.sleep(0.05)
            yield Server(found[1], process)
        finally:
            process.terminate()
            try:
                process.wait(20)
            finally:
                process.kill()
                print(log.read_text(), end="", file=sys.stderr)
