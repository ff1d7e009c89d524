"""Sends jobs from many clients to one server, checks every answer, and times the status requests."""

from __future__ import annotations

import argparse
import json
import re
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from itertools import cycle, islice, product
from pathlib import Path
from typing import Any

from .measure import ROOT
from .run import Failure

RS_SAT = [sys.executable, "-m", "rs_sat"]
INSTANCES = ["mnist-half", "mnist-xor", "mnist-evenodd", "four-node", "parity-3"]
KINDS = list(product(INSTANCES, ["count", "verify", "show", "repair"]))
POLL_SECONDS = 0.1

Kind = tuple[str, str]
"""An instance and a command."""


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="python -m scripts.benchmark.service", description=__doc__)
    parser.add_argument("--jobs", type=int, default=200, help="how many jobs in all (default: 200)")
    parser.add_argument("--clients", type=int, default=20, help="how many clients at once (default: 20)")
    parser.add_argument("--workers", type=int, default=2, help="how many jobs run at once (default: 2)")
    parser.add_argument("--output", type=Path, default=ROOT / "docs", help="the folder of results (default: docs)")
    arguments = parser.parse_args(argv)
    if not 1 <= arguments.clients <= arguments.jobs or arguments.workers < 1:
        parser.error("there must be a worker, a client, and a job for each client")
    try:
        table = _table(arguments.jobs, arguments.clients, arguments.workers)
    except Failure as failure:
        print(f"FAILED service: {failure}", file=sys.stderr)
        return 1
    print(table)
    _store(arguments.output / "benchmark.md", table)
    return 0


def _table(jobs: int, clients: int, workers: int) -> str:
    kinds = list(islice(cycle(KINDS), jobs))
    expected = {kind: _printed(kind) for kind in dict.fromkeys(kinds)}
    with _server(workers) as address, ThreadPoolExecutor(clients) as pool:
        start = time.perf_counter()
        timings = pool.map(lambda number: _client(address, kinds[number::clients], expected), range(clients))
        latencies = sorted(1000 * seconds for timing in timings for seconds in timing)
        wall = time.perf_counter() - start
    spread = statistics.median(latencies), latencies[len(latencies) * 95 // 100], latencies[-1]
    cells = [jobs, clients, workers, f"{wall:.1f} s", f"{len(latencies):,}", *(f"{each:.1f} ms" for each in spread)]
    head = ["Jobs", "Clients", "Workers", "Wall time", "Status requests", "Median", "95th percentile", "Maximum"]
    rows = "\n".join(f"| {' | '.join(map(str, row))} |" for row in (head, ["---"] * len(head), cells))
    return rows


def _printed(kind: Kind) -> dict[str, Any]:
    command = [*RS_SAT, kind[1], f"{kind[0]}.yaml", "--json"]
    done = subprocess.run(command, cwd=ROOT / "instances", capture_output=True, text=True)
    if done.returncode not in (0, 1):
        raise Failure(f"the command line gave no answer for {kind}: {done.stderr}")
    return dict(json.loads(done.stdout))


@contextmanager
def _server(workers: int) -> Iterator[str]:
    with tempfile.TemporaryDirectory() as folder:
        command = [*RS_SAT, "serve", "--data", folder, "--port", "0", "--workers", str(workers)]
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
            try:
                assert process.stderr
                if not (found := re.search(r"http://(\S+)/", line := process.stderr.readline())):
                    raise Failure(f"the server did not start: {line}")
                threading.Thread(target=sys.stderr.writelines, args=[process.stderr], daemon=True).start()
                yield found[1]
            finally:
                process.terminate()


def _client(address: str, kinds: Sequence[Kind], expected: dict[Kind, dict[str, Any]]) -> list[float]:
    """Sends all its jobs, then follows each to its end. Returns the seconds of every status request."""
    latencies = []
    with closing(HTTPConnection(address, timeout=60)) as connection:

        def call(method: str, path: str, body: object = None) -> Any:
            data = None if body is None else json.dumps(body).encode()
            connection.request(method, path, data, {"Content-Type": "application/json"})
            response = connection.getresponse()
            if response.status not in (200, 202):
                raise Failure(f"{method} {path} answered {response.status}: {response.read().decode()}")
            return json.load(response)

        for kind, job in [(kind, call("POST", "/v1/jobs", _job(kind))["id"]) for kind in kinds]:
            while True:
                start = time.perf_counter()
                status = call("GET", f"/v1/jobs/{job}")
                latencies.append(time.perf_counter() - start)
                if status["state"] not in ("queued", "running"):
                    break
                time.sleep(POLL_SECONDS)
            result = {key: value for key, value in (status["result"] or {}).items() if key != "repaired"}
            if result != expected[kind]:
                raise Failure(f"{kind} gave {status}, and the command line {expected[kind]}")
    return latencies


def _job(kind: Kind) -> dict[str, object]:
    name = f"{kind[0]}.yaml"
    return {"command": kind[1], "input": name, "files": {name: (ROOT / "instances" / name).read_bytes().decode()}}


def _store(page: Path, table: str) -> None:
    page.parent.mkdir(parents=True, exist_ok=True)
    text = page.read_text("utf-8") if page.exists() else "# Benchmark\n"
    block = f"<!-- service -->\n{table}\n<!-- /service -->"
    text, found = re.subn("<!-- service -->.*?<!-- /service -->", lambda _: block, text, flags=re.DOTALL)
    page.write_text(text if found else f"{text}\n## The service\n\n{block}\n", "utf-8")


if __name__ == "__main__":
    sys.exit(main())
