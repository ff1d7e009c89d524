"""What programs can see of rs_sat, as sets of one-line facts. An addition adds facts; any other change loses one."""

import dataclasses
import inspect
import json
import os
import re
import subprocess
import sys
import time
from pathlib import Path

import httpx

import rs_sat

HERE = Path(__file__).parent
RELEASES = [HERE / "0.1.0", HERE / "b5749fe"]  # The oldest comes first.
NEWEST = RELEASES[-1]
STORED = NEWEST / "stored"


def command(*words, cwd=NEWEST, **variables):
    line = [sys.executable, "-m", "rs_sat", *map(str, words)]
    return subprocess.run(
        line, cwd=cwd, env=os.environ | variables, input="", capture_output=True, text=True, timeout=300
    )


def sweep(stored, line, output):
    return command("sweep", *line.split(), "--workers=1", "--plot=none", "--json", "-o", output, cwd=stored)


def job(url, id, until=("done", "failed", "cancelled")):
    """A job's status, once it is in one of these states."""
    deadline = time.monotonic() + 120
    while (status := httpx.get(f"{url}/v1/jobs/{id}").raise_for_status().json())["state"] not in until:
        assert time.monotonic() < deadline, status
        time.sleep(0.05)
    return status


def json_facts(place, value):
    yield f"{place} exists"
    if value is not None:
        yield f"{place} is {'number' if type(value) in (int, float) else type(value).__name__}"
    if isinstance(value, dict):
        for key, item in value.items():
            yield from json_facts(f"{place}.{key}", item)
    elif isinstance(value, list):
        for item in value:
            yield from json_facts(f"{place}[]", item)


def python_facts():
    for name in rs_sat.__all__:
        found = getattr(rs_sat, name)
        yield f"{name} is public"
        if not inspect.isclass(found):
            yield from _signature(name, found)
            continue
        yield from _members(name, found)
        bases = [base.__name__ for base in found.__mro__[1:] if base.__module__ == "builtins" or _is_public(base)]
        yield from (f"{name} is a kind of {base}" for base in bases)
        if name in ("Problem", "Task"):  # results are made by rs_sat alone
            yield from _signature(name, found)
    task = rs_sat.load(STORED / "task.yaml")
    yield from _members("Task.source", type(task.source))
    try:
        rs_sat.load(HERE / "absent.yaml")
    except rs_sat.InputError as error:
        yield from (f"InputError has {name}" for name in vars(error))
        yield from _members("InputError.location", type(error.location))
    for function in (rs_sat.count_solutions, rs_sat.find_repair, rs_sat.analyse, rs_sat.plan_labels, rs_sat.compare):
        yield from _parts(f"{function.__name__}()", function(task))
    yield from _parts("risk()", rs_sat.risk(STORED / "noisy.yaml"))


def _is_public(kind):
    return kind.__name__ in rs_sat.__all__


def _signature(name, function):
    required, words = [], list(inspect.signature(function).parameters)
    for position, parameter in enumerate(inspect.signature(function).parameters.values()):
        word, default = parameter.name, parameter.default
        if parameter.kind is parameter.VAR_KEYWORD:
            if unpacked := re.fullmatch(r"Unpack\[(\w+)\]", str(parameter.annotation)):
                keys = inspect.unwrap(function).__globals__[unpacked[1]].__annotations__
                yield from (f"{name} takes {key} by name" for key in keys)
            continue
        if parameter.kind is not parameter.KEYWORD_ONLY:
            yield f"{name} takes {word} at position {position}"
        if parameter.kind in (parameter.KEYWORD_ONLY, parameter.POSITIONAL_OR_KEYWORD):
            yield f"{name} takes {word} by name"
        if default is parameter.empty:
            required.append(word)
        elif type(default) in (type(None), bool, int, float, str, tuple):
            yield f"{name} has the default {word}={default!r}"
    yield f"{name} requires ({', '.join(required)})"
    for size in range(len(required) + 1, len(words) + 1):  # A call that gives more than is required works too.
        yield f"{name} requires ({', '.join(words[:size])})"


def _members(name, kind):
    fields = [field.name for field in dataclasses.fields(kind)] if dataclasses.is_dataclass(kind) else []
    inherited = dir(tuple if issubclass(kind, tuple) else BaseException if issubclass(kind, BaseException) else object)
    for member in {*fields, *dir(kind)} - set(inherited):
        if not member.startswith("_") or member in ("__iter__", "__next__", "__enter__", "__len__", "__bool__"):
            yield f"{name} has {member}"
            if inspect.isfunction(method := getattr(kind, member, None)) and not member.startswith("_"):
                yield from _signature(f"{name}.{member}", method)


def _parts(place, value):
    """The members of the records inside a result, whose classes have no public name."""
    for field in dataclasses.fields(value):
        part = getattr(value, field.name)
        for item in part if type(part) in (tuple, list) else [part]:
            if dataclasses.is_dataclass(item) or hasattr(item, "_fields"):
                yield from _members(f"{place}.{field.name}", type(item))


def flag_facts():
    for name in re.findall(r"^  ([a-z]+) ", command("--help").stdout.split("commands:")[1].split("\n\n")[0], re.M):
        yield f"{name} is a command"
        yield from _flags(name, command(name, "--help").stdout)
    yield from _flags("rs-sat", command("--help").stdout)


def _flags(name, help):
    for line in re.findall(r"^  (-\S+(?: \S+)*)", help, re.M):
        spellings = [each.split() for each in line.split(", ")]
        value = spellings[-1][1:]
        for flag, *_ in spellings:
            yield f"{name} {flag} takes {'a value' if value else 'no value'}"
            if value and value[0].startswith("{"):
                yield from (f"{name} {flag} accepts {choice}" for choice in value[0].strip("{}").split(","))


def answer_facts(run, folder):
    ended = command(*[word.replace("OUT", str(folder)) for word in run.split()], "--json")
    yield f"{run}: exits with {ended.returncode}"
    for line in ended.stdout.splitlines() if run.startswith(("enumerate", "sample")) else [ended.stdout]:
        if line:
            yield from json_facts(f"{run}: $", json.loads(line))


def service_facts(url):
    described = httpx.get(f"{url}/openapi.json").json()
    for path, methods in described["paths"].items():
        for method, route in methods.items():
            yield from (f"{method.upper()} {path} may answer {code}" for code in route["responses"])
    for path in ("/", "/v1/instances", "/v1/instances/parity-3", "/v1/instances/absent", "/v1/jobs/absent"):
        answer = httpx.get(url + path)
        yield f"GET {path} answers {answer.status_code} with {answer.headers['content-type'].split(';')[0]}"
    yield from (f"{name} is an instance" for name in httpx.get(f"{url}/v1/instances").json())
    files = {name: (STORED / name).read_text() for name in ("task.yaml", "predictions.csv")}
    jobs = {name: {} for name in ("show", "verify", "count", "enumerate", "repair", "analyse", "labels", "compare")}
    jobs |= {"risk": {}, "sample": {}, "report": {}}
    jobs |= {"export": {"to": "yaml"}, "diagnose": {"predictions": "predictions.csv"}, "absent": {}}
    for name, options in jobs.items():
        body = {"command": name, "input": "task.yaml", "files": files, "options": options}
        answer = httpx.post(f"{url}/v1/jobs", json=body)
        yield from json_facts(f"POST {name} answers {answer.status_code}: $", answer.json())
        if answer.is_success:
            yield from json_facts(f"GET {name}: $", job(url, answer.json()["id"]))
            place = url + answer.headers["location"]
            yield f"DELETE {name} leaves it {httpx.delete(place).json()['state']}"
    yield from json_facts("GET the request: $", httpx.get(f"{place}/request").json())
    yield from json_facts("GET /v1/jobs: $", httpx.get(f"{url}/v1/jobs").json())
    yield f"DELETE the record answers {httpx.delete(f'{place}/record').status_code}"
    yield from json_facts("GET /v1/commands: $", httpx.get(f"{url}/v1/commands").json())
    detected = httpx.post(f"{url}/v1/detect", json={"input": "task.yaml", "files": files})
    yield from json_facts("POST /v1/detect: $", detected.json())
