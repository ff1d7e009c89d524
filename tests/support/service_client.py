"""Requests to a running service, and the inputs that its tests send."""

import base64
import json
import subprocess
import sys
import time
from contextlib import closing
from http.client import HTTPConnection

import psutil
from processes import INPUTS, is_alive

from rs_sat.service.schema import Status

SUM = "types: {digit: 0..2}\nslots: {a: digit, b: digit}\nlabel: (a + b) % 2\n"
WORLDS = "a,b\n0,1\n1,1\n"
PREDICTIONS = "true_a,true_b,pred_a,pred_b\n0,1,2,1\n1,2,1,0\n"
PROLOG = "nn(net, [X], Y, [0,1,2]) :: digit(X,Y).\nodd(X,Y,Z) :- digit(X,A), digit(Y,B), Z is (A+B) mod 2.\n"
NEURASP = "img(a; b).\nnn(digit(1,X), [0,1,2]) :- img(X).\nodd((U+V)\\2) :- digit(0,a,U), digit(0,b,V).\n"
QUICK = {"command": "count", "input": "mnist-half"}
ENDLESS = {"command": "count", "input": "hard.json", "files": {"hard.json": json.dumps(INPUTS["task"])}}
MAX_BODY = 300_000


def call(running, method, path, body=None, headers=()):
    """The status and the decoded body. A dict is sent as JSON, and an iterator in chunks."""
    with closing(HTTPConnection(running.url.removeprefix("http://"), timeout=60)) as connection:
        data = json.dumps(body) if isinstance(body, dict) else body
        connection.request(method, path, data, {"Content-Type": "application/json", **dict(headers)})
        response = connection.getresponse()
        text = response.read().decode()
    return response.status, json.loads(text) if text and "json" in response.headers["Content-Type"] else text


def submit(running, job, **options):
    code, answer = call(running, "POST", "/v1/jobs", job | ({"options": options} if options else {}))
    assert code == 202, answer
    return answer["id"]


def status(running, job, method="GET"):
    code, answer = call(running, method, f"/v1/jobs/{job}")
    assert code == 200, answer
    Status.model_validate(answer)
    return answer


def until(condition):
    deadline = time.monotonic() + 120
    while not (found := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.03)
    return found


def ended(running, job):
    until(lambda: status(running, job)["state"] not in ("queued", "running"))
    return status(running, job)


def at_work(running, job):
    """All processes of the server's jobs, once this one is in its analysis."""
    until(lambda: status(running, job)["progress"])
    assert status(running, job)["state"] == "running"
    family = psutil.Process(running.process.pid).children(recursive=True)
    assert len(family) > 1
    return family


def all_gone(family):
    return until(lambda: not any(map(is_alive, family)))


def command_line(*arguments, cwd=None):
    command = [sys.executable, "-m", "rs_sat", *map(str, arguments)]
    return subprocess.run(command, cwd=cwd, capture_output=True, text=True, timeout=120)


def listed(running, query=""):
    code, answer = call(running, "GET", f"/v1/jobs{query}")
    assert code == 200, answer
    return answer["jobs"]


def encoded(text, encoding):
    return base64.b64encode(text.encode(encoding)).decode()
