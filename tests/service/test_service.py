"""The service, as real processes on loopback."""

import asyncio
import base64
import hashlib
import json
import re
import shutil
import sqlite3
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from xml.etree import ElementTree

import psutil
import pytest
from processes import INPUTS, is_alive
from serving import Server, server

import rs_sat
from rs_sat.errors import InputError
from rs_sat.formats.catalogue import FORMATS
from rs_sat.service import detection, serve
from rs_sat.service.commands import SERVED as COMMANDS, accepted
from rs_sat.service.guards import Guards
from rs_sat.service.schema import Status
from rs_sat.service.settings import Settings
from rs_sat.service.store import Store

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


@pytest.fixture(scope="module")
def disk(tmp_path_factory):
    """The server's working folder, with files that would be read without complaint if a job could reach them."""
    folder = tmp_path_factory.mktemp("disk")
    texts = {"t.yaml": SUM, "w.csv": WORLDS, "p.csv": PREDICTIONS, "rules.pl": "kept(1).\n", "rules.lp": "kept(1).\n"}
    for name, text in texts.items():
        (folder / name).write_text(text)
    return folder


@pytest.fixture(scope="module")
def shared(tmp_path_factory, disk):
    with server(tmp_path_factory.mktemp("data"), "--max-body", MAX_BODY, cwd=disk) as running:
        yield running


# The command line's answers


def both_answers(running, folder, command, name, files, options):
    job = submit(running, {"command": command, "input": name, "files": files}, **options)
    for path, text in files.items():
        (folder / path).parent.mkdir(exist_ok=True)
        (folder / path).write_text(text)
    flags = [value if key == "predictions" else f"--{key}={value}" for key, value in options.items()]
    printed = command_line(command, name, *flags, "--json", cwd=folder)
    assert printed.returncode in (0, 1), printed.stderr
    answer = ended(running, job)
    assert (answer["state"], answer["error"]) == ("done", None) and answer["text"]
    return answer["result"], [json.loads(line) for line in printed.stdout.splitlines()]


def untimed(value):
    if isinstance(value, dict):
        return {key: untimed(each) for key, each in value.items() if key != "seconds"}
    return list(map(untimed, value)) if isinstance(value, list) else value


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_gives_the_command_lines_json(shared, tmp_path, command):
    own = {"diagnose": {"predictions": "p.csv"}, "export": {"to": "smtlib"}, "repair": {"strategy": "greedy"}}
    files = {"in/t.yaml": SUM + "support: w.csv\n", "in/w.csv": WORLDS + "2,2\n", "p.csv": PREDICTIONS}
    result, printed = both_answers(shared, tmp_path, command, "in/t.yaml", files, {"seed": 3} | own.get(command, {}))
    if command == "enumerate":
        assert printed and sorted(map(str, result["shortcuts"])) == sorted(map(str, printed))
        return
    if command == "sample":
        assert len(printed) == 10 and result["samples"] == printed
        return
    if command == "report":
        assert result.pop("html").lower().startswith("<!doctype html>")
    if command == "repair":
        (tmp_path / "repaired.yaml").write_text(result.pop("repaired"))
        assert rs_sat.verify(tmp_path / "repaired.yaml").status == "shortcut-free"
    assert [untimed(result)] == untimed(printed)


@pytest.mark.parametrize(("tolerance", "valid"), [(0, "6"), (1, "15"), ("10%", "15"), (0.05, "6")])
def test_a_job_takes_a_tolerance_and_a_noisy_table(shared, tmp_path, tolerance, valid):
    files = {"t.yaml": SUM + "support: w.csv\n", "w.csv": "a,b,label,count\n0,1,1,1\n1,1,0,4\n0,2,0,4\n1,1,1,1\n"}
    result, printed = both_answers(shared, tmp_path, "count", "t.yaml", files, {"tolerance": tolerance})
    assert (result["valid"], result["rows"], result["noise"]) == (printed[0]["valid"], 10, 1) and result[
        "valid"
    ] == valid


@pytest.mark.parametrize("format", FORMATS)
def test_every_format_gives_the_command_lines_json(shared, tmp_path, format):
    name, text, options = {
        "yaml": ("t.yaml", "\ufeff# é\r\n" + SUM, {"support": "w.csv", "mappings": "all"}),
        "rssgen": ("xor.yml", "n_digits: 3\nxor_rule: true\nsymbols: [a, b, c]\n", {}),
        "asp": ("t.lp", None, {}),
        "neurasp": ("t.lp", NEURASP, {"label": "odd/1"}),
        "deepproblog": ("t.pl", PROLOG, {"query": "odd(x,y,L)"}),
        "smtlib": ("t.smt2", None, {}),
        "dimacs": ("t.cnf", "p cnf 2 2\n1 2 0\n-1 -2 0\n", {"architecture": "permuted"}),
        "classes": ("t.csv", "class,wings,fur\nbird,1,0\ncat,0,1\nbat,1,1\n", {}),
    }[format]
    files = {name: text or rs_sat.export("mnist-half", to=format), "w.csv": WORLDS}
    result, printed = both_answers(shared, tmp_path, "count", name, files, options)
    assert [result] == printed and result["kind"] == "exact"


def test_a_job_takes_a_class_table_and_a_learnt_label_layer(shared, tmp_path):
    files, options = (
        {"t.csv": "class,a,b,c\nx,0,0,1\ny,1,0,0\nz,1,1,0\n"},
        {"format": "classes", "label-layer": "learnt"},
    )
    result, printed = both_answers(shared, tmp_path, "analyse", "t.csv", files, options)
    assert result["needed_slots"] == printed[0]["needed_slots"] == ["b"] and result["renamings"] == "8"


def test_an_error_in_a_file_has_its_place(shared):
    job = {"command": "verify", "input": "t.yaml", "files": {"t.yaml": SUM.replace("a + b", "a + c")}}
    answer = ended(shared, submit(shared, job))
    assert (answer["state"], answer["result"]) == ("failed", None)
    assert (answer["error"]["file"], answer["error"]["line"]) == ("t.yaml", 3) and "'c'" in answer["error"]["message"]


def test_shipped_instances(shared):
    assert call(shared, "GET", "/v1/instances") == (200, rs_sat.list_instances())
    assert "n2 + n4 == 6" in call(shared, "GET", "/v1/instances/mnist-half")[1]
    assert call(shared, "GET", "/v1/instances/none")[0] == 404


# Limits, cancellation and crashes


def test_cancelling_ends_the_processes_and_a_full_queue_answers_429(tmp_path):
    with server(tmp_path, "--workers", 1, "--max-queue", 2) as running:
        family = at_work(running, endless := submit(running, ENDLESS))
        dropped, kept = submit(running, QUICK), submit(running, QUICK)
        code, answer = call(running, "POST", "/v1/jobs", QUICK)
        assert code == 429 and "2 jobs" in answer["detail"]
        assert status(running, dropped, "DELETE")["state"] == "cancelled"
        last = submit(running, QUICK)
        assert status(running, endless, "DELETE")["state"] == "cancelled"
        assert all_gone(family)
        assert ended(running, last)["result"]["valid"] == "3"
        assert status(running, kept, "DELETE")["result"]["valid"] == "3"
        assert [status(running, job)["state"] for job in (endless, dropped, kept)] == ["cancelled", "cancelled", "done"]


@pytest.mark.parametrize(("limit", "most"), [("time", 1), ("memory", 5)])
def test_a_job_can_lower_a_limit_and_cannot_raise_it(shared, tmp_path, limit, most):
    with server(tmp_path, f"--{limit}-limit", most) as strict:
        asked = [(shared, most), (strict, 10**6), (strict, None)]
        for running, job in [(each, submit(each, ENDLESS, **{f"{limit}-limit": value})) for each, value in asked]:
            result = ended(running, job)["result"]
            assert result["stopped"] == limit and result["kind"] != "exact" and result["status"] != "shortcut-free"


def test_a_listing_too_large_to_hold_fails(shared):
    wide = {"outputs": [f"n{i}" for i in range(300)], "concepts": "0..1", "intended": [0] * 300}
    job = {"command": "enumerate", "input": "t.json", "files": {"t.json": json.dumps(wide)}}
    assert "lower `cap`" in ended(shared, submit(shared, job, cap=10_000))["error"]["message"]


@pytest.mark.parametrize("stop", ["kill", "terminate"])
def test_a_stopped_server_loses_no_job_and_leaves_no_worker(tmp_path, stop):
    with server(tmp_path, "--workers", 1) as first:
        before = ended(first, submit(first, QUICK))
        family = at_work(first, endless := submit(first, ENDLESS))
        waiting = [submit(first, QUICK, seed=seed) for seed in range(2)]
        getattr(first.process, stop)()
        first.process.wait()
        assert all_gone(family)
    with server(tmp_path) as second:
        assert status(second, before["id"]) == before
        results = [ended(second, job)["result"] for job in waiting]
        assert [(result["valid"], result["seed"]) for result in results] == [("3", 0), ("3", 1)]
        at_work(second, endless)


def test_threads_that_come_and_go_leave_no_connection_open(tmp_path):
    store = Store(str(tmp_path))
    job = store.add("count", "t.yaml", "{}", 1)
    store.get(job)
    before = psutil.Process().num_fds()
    together = threading.Barrier(40)

    def look(_):
        together.wait()
        return store.get(job).state

    with ThreadPoolExecutor(40) as pool:
        assert set(pool.map(look, range(40))) == {"queued"}
        assert psutil.Process().num_fds() <= before


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_an_upload_is_hashed_as_its_own_bytes(shared, encoding):
    data = SUM.replace("\n", "\r\n").encode(encoding)
    job = {"command": "count", "input": "t.yaml", "files_base64": {"t.yaml": base64.encodebytes(data).decode()}}
    assert hashlib.sha256(data).hexdigest() in json.dumps(ended(shared, submit(shared, job))["result"])


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"files_base64": {"t.yaml": SUM}}, "not Base64"),
        ({"files_base64": {"../t.yaml": ""}}, "not a plain relative file name"),
        ({"files_base64": {"t.yaml": ""}, "files": {"t.yaml": SUM}}, "send it once"),
    ],
)
def test_bad_uploads_are_refused(shared, files, cause):
    code, answer = call(shared, "POST", "/v1/jobs", QUICK | files)
    assert code == 422
    assert cause in answer["detail"]


def test_a_killed_worker_fails_its_job_alone(shared):
    until(lambda: not psutil.Process(shared.process.pid).children())
    family = at_work(shared, victim := submit(shared, ENDLESS))
    [worker] = psutil.Process(shared.process.pid).children()
    at_work(shared, neighbour := submit(shared, ENDLESS))
    waiting = submit(shared, QUICK)
    worker.kill()
    answer = ended(shared, victim)
    assert answer["state"] == "failed" and "SIGKILL" in answer["error"]["message"]
    assert all_gone(family)
    assert ended(shared, waiting)["result"]["valid"] == "3"
    assert status(shared, neighbour)["state"] == "running"
    status(shared, neighbour, "DELETE")


# Finding, deleting and expiring jobs


def listed(running, query=""):
    code, answer = call(running, "GET", f"/v1/jobs{query}")
    assert code == 200, answer
    return answer["jobs"]


def encoded(text, encoding):
    return base64.b64encode(text.encode(encoding)).decode()


def test_a_job_is_listed_and_given_back_as_it_was_sent(shared):
    sent = {"command": "count", "input": "é.yaml", "files": {"é.yaml": SUM}}
    sent |= {"files_base64": {"w.csv": encoded(WORLDS, "utf-16")}, "options": {"support": "w.csv", "time-limit": 9999}}
    older, newer = submit(shared, QUICK), submit(shared, sent)
    done = ended(shared, newer)
    assert call(shared, "GET", f"/v1/jobs/{newer}/request") == (200, sent)
    first, second = listed(shared, "?limit=2")
    assert first == {"id": newer, "command": "count", "input": "é.yaml", "state": "done", "created": done["created"]}
    assert (second["id"], second["input"]) == (older, "mnist-half")
    assert [job["id"] for job in listed(shared, f"?id={older}&id=none")] == [older]
    code, answer = call(shared, "GET", "/v1/jobs?limit=0", None, {"Content-Type": ""})
    assert code == 422 and answer["detail"].startswith("limit")


def test_a_deleted_job_stops_and_leaves_no_trace_on_the_disk(tmp_path):
    def on_disk():
        return any(b"private notes" in path.read_bytes() for path in tmp_path.iterdir())

    with server(tmp_path, "--workers", 1) as running:
        job = submit(running, ENDLESS | {"files": ENDLESS["files"] | {"notes.txt": "private notes " * 2000}})
        family, kept = at_work(running, job), submit(running, QUICK)
        assert on_disk()
        assert call(running, "DELETE", f"/v1/jobs/{job}/record")[0] == 204
        assert all_gone(family) and not on_disk()
        for method, path in [("GET", ""), ("GET", "/request"), ("DELETE", ""), ("DELETE", "/record")]:
            assert call(running, method, f"/v1/jobs/{job}{path}")[0] == 404
        assert ended(running, kept)["state"] == "done" and [each["id"] for each in listed(running)] == [kept]


def test_only_ended_jobs_expire_and_an_unlisted_job_needs_its_id(tmp_path):
    write_database(tmp_path, VERSION_1)  # Its jobs are from 1970, and one of them has yet to run.
    with server(tmp_path, "--keep-days", 30, "--unlisted") as running:
        until(lambda: call(running, "GET", "/v1/jobs/old")[0] == 404)
        assert ended(running, "cut")["state"] == "done"
        assert call(running, "GET", "/v1/jobs")[1] == {"jobs": [], "listed": False, "keep_days": 30}
        assert [job["id"] for job in listed(running, "?id=cut")] == ["cut"]
    store = Store(str(shutil.copytree(tmp_path, tmp_path / "copy")))
    waiting, cancelled = (store.add("count", "t.yaml", "{}", 9) for _ in range(2))
    store.cancel(cancelled)
    store.expire(time.time() - 3600)
    assert [job.id for job in store.recent(9, None)] == [cancelled, waiting, "cut"]
    store.expire(time.time() + 3600)
    assert [job.id for job in store.recent(9, None)] == [waiting]


# What a client builds its controls from


def test_every_declared_option_is_one_that_a_job_takes(shared):
    declared = call(shared, "GET", "/v1/commands")[1]
    assert [command["name"] for command in declared["commands"]] == list(COMMANDS)
    assert [format["name"] for format in declared["formats"]] == list(FORMATS)
    values = {"whole": 1, "number": 0.5, "switch": True, "text": "1", "list": ["a"], "file": "w.csv"}
    for command in declared["commands"]:
        options = [*command["options"], *declared["reading"], *declared["limits"]]
        assert len({option["label"] for option in options}) == len(options)
        given = {each["name"]: each["choices"][-1] if each["choices"] else values[each["kind"]] for each in options}
        assert accepted(command["name"], given, 1, 1).keys() == given.keys()
    own = {(each["name"], option["name"]): option for each in declared["commands"] for option in each["options"]}
    assert own["diagnose", "predictions"].items() >= {"kind": "file", "required": True, "flag": None}.items()
    assert own["repair", "strategy"]["choices"] == ["minimum", "greedy", "random"]
    assert own["repair", "strategy"]["default"] == "minimum" and ("count", "scheduler") not in own
    reading = {option["flag"]: option for option in declared["reading"]}
    assert (reading["--label-values"]["formats"], reading["--mappings"]["formats"]) == (["deepproblog"], None)


def detect(running, text, name="pasted", encoding=None, **more):
    files = {"files_base64": {name: encoded(text, encoding)}} if encoding else {"files": {name: text}}
    code, answer = call(running, "POST", "/v1/detect", {"input": name, **files, **more})
    assert code == 200, answer
    return answer


@pytest.mark.parametrize(
    ("text", "format", "needs", "support"),
    [
        (SUM + "support: w.csv\n", "yaml", [], "w.csv"),
        (SUM + "# support: w.csv\nsupport: all\n", "yaml", [], None),
        (SUM + "support: [w.csv\n", "yaml", [], None),
        (PROLOG, "deepproblog", ["query"], None),
        (PROLOG + "query(odd(x,y,L)).\n", "deepproblog", [], None),
        (NEURASP, "neurasp", ["label"], None),
        ("(declare-const a Int)\n(assert (> a 0))\n", "smtlib", ["concepts"], None),
        ("p cnf 2 1\n1 2 0\n", "dimacs", [], None),
    ],
)
def test_pasted_text_is_detected(shared, text, format, needs, support):
    found = detect(shared, text)
    assert (found["format"], found["needs"], found["support"], found["error"]) == (format, needs, support, None)
    assert {"mappings", *needs} <= set(found["options"]) and ("query" in found["options"]) == (format == "deepproblog")


def test_an_upload_is_decoded_as_on_the_command_line(shared):
    table = "a;b\r\ncafé;€\r\n"
    for encoding in ("cp1252", "utf-16-le", "utf-8-sig"):
        assert detect(shared, table, "w.csv", encoding)["text"] == "a;b\ncafé;€\n"
    error = detect(shared, SUM + "# é", "t.yaml", "cp1252")["error"]
    assert (error["file"], error["line"]) == ("t.yaml", 4) and "UTF-8" in error["message"]
    assert detect(shared, SUM, format="dimacs")["format"] == "dimacs"
    for wrong in ({"input": "t.yaml"}, {"input": "a", "files": {"a": SUM}, "format": "yml"}):
        assert call(shared, "POST", "/v1/detect", wrong)[0] == 422


def test_detection_runs_no_script_and_ends_at_its_limit(shared, tmp_path, monkeypatch):
    script = f"open({str(tmp_path / 'ran')!r}, 'w')\nprogram = {NEURASP!r}\n"
    assert detect(shared, script, "train.py")["format"] == "neurasp" and not (tmp_path / "ran").exists()
    monkeypatch.setattr(detection, "_MOST_SECONDS", 0.2)
    found = detection.detected("pasted", b"x" + b"\n" * 500_000 + b"nn(" * 200_000, None, 2048)
    assert "time limit" in found["error"]["message"]


# Pictures

SVG = "{http://www.w3.org/2000/svg}"


def filled_cells(picture):
    """Each row's name, with the heading of each filled cell."""
    root = ElementTree.fromstring(picture["svg"])
    assert {node.tag.removeprefix(SVG) for node in root.iter()} <= {"svg", "title", "rect", "text", "g"}
    headings = [node.text for node in root.findall(f"{SVG}text")[1:]]
    return {
        row.find(f"{SVG}text").text: [
            heading
            for heading, cell in zip(headings, row.findall(f"{SVG}rect"), strict=True)
            if cell.get("fill") != "#f3f5f7"
        ]
        for row in root.findall(f"{SVG}g")
    }


def test_the_picture_of_a_diagnosis_shows_the_mapping_with_names_as_text(shared):
    task = 'types: {t: ["<b>", "x&y", z]}\nslots: {a: t, b: t}\nlabel: a == b\n'
    files = {"t.yaml": task, "p.csv": "true_a,true_b,pred_a,pred_b\n<b>,x&y,x&y,<b>\n"}
    job = submit(shared, {"command": "diagnose", "input": "t.yaml", "files": files}, predictions="p.csv")
    [picture] = ended(shared, job)["pictures"]
    assert filled_cells(picture) == {"t(<b>)": ["x&y"], "t(x&y)": ["<b>"], "t(z)": []}


@pytest.mark.parametrize("architecture", ["shared", "per-slot"])
def test_the_pictures_of_a_risk_show_its_frontier_and_its_worst_mapping(shared, architecture):
    job = {"command": "risk", "input": "t.yaml", "files": {"t.yaml": SUM, "w.csv": WORLDS + "2,2\n0,2\n"}}
    answer = ended(shared, submit(shared, job, support="w.csv", tolerance=2, architecture=architecture))
    frontier, (staircase, grid) = answer["result"]["frontier"], answer["pictures"]
    assert len(ElementTree.fromstring(staircase["svg"]).findall(f"{SVG}circle")) == len(frontier)
    assert filled_cells(grid) == {name: [str(concept)] for name, concept in frontier[-1]["mapping"].items()}


# The data folder

VERSION_1 = """
CREATE TABLE jobs (number INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, command TEXT NOT NULL, state TEXT NOT NULL,
    created REAL NOT NULL, result TEXT, text TEXT, error TEXT, request TEXT NOT NULL);
CREATE INDEX jobs_by_state ON jobs (state, number);
INSERT INTO jobs VALUES (1, 'old', 'count', 'done', 1.5, '{"valid": "7"}', '"seven"', NULL, '{}');
INSERT INTO jobs VALUES (2, 'cut', 'count', 'running', 2.5, NULL, NULL, NULL,
    '{"command": "count", "input": "mnist-half", "files": {}, "options": {"time_limit": 600, "memory_limit": 2048}}');
PRAGMA user_version = 1;
"""


def write_database(folder, script):
    with closing(sqlite3.connect(folder / "jobs.sqlite")) as database:
        database.executescript(script)


def test_schema_version_1_opens_for_one_server_at_a_time(tmp_path):
    write_database(tmp_path, VERSION_1)
    with server(tmp_path) as running:
        second = command_line("serve", "--data", tmp_path, "--port", 0)
        assert second.returncode == 2 and "another server uses this folder" in second.stderr
        old = status(running, "old")
        assert (old["state"], old["result"], old["text"]) == ("done", {"valid": "7"}, "seven")
        assert ended(running, "cut")["result"]["valid"] == "3"


def test_the_released_database_keeps_every_job_with_its_files(tmp_path):
    shutil.copy(Path(__file__).parents[1] / "released/stored/jobs.sqlite", tmp_path)
    with closing(sqlite3.connect(tmp_path / "jobs.sqlite")) as database:
        assert database.execute("PRAGMA user_version").fetchall() == [(1,)]
        rows = database.execute("SELECT id, created, result, request FROM jobs ORDER BY number DESC").fetchall()
    with server(tmp_path) as running:
        assert len(rows) >= 5
        for (id, created, result, request), entry in zip(rows, listed(running), strict=True):
            sent = json.loads(request)
            assert (entry["id"], entry["created"], entry["input"]) == (id, created, sent["input"])
            assert call(running, "GET", f"/v1/jobs/{id}/request")[1] == {"files_base64": {}} | sent
            assert result is None or status(running, id)["result"] == json.loads(result)


@pytest.mark.parametrize("cause", ["schema version 99", "not a database"])
def test_a_database_that_cannot_be_read_is_refused_and_left_alone(tmp_path, cause):
    write_database(tmp_path, VERSION_1 + "PRAGMA user_version = 99;")
    if cause == "not a database":
        (tmp_path / "jobs.sqlite").write_text("notes\n" * 100)
    before = (tmp_path / "jobs.sqlite").read_bytes()
    refused = command_line("serve", "--data", tmp_path, "--port", 0)
    assert refused.returncode == 2 and cause in refused.stderr
    assert (tmp_path / "jobs.sqlite").read_bytes() == before


# Guards


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "lab.example"])
def test_any_address_but_loopback_needs_a_token(tmp_path, monkeypatch, host):
    monkeypatch.setattr(serve, "socket", None)  # so that nothing is bound even if the rule breaks
    with pytest.raises(InputError, match="a token is needed"):
        serve.serve(Settings(str(tmp_path), host=host), print)


@pytest.mark.parametrize(("host", "code"), [("192.0.2.1:80", 401), ("lab.example", 401), ("other.example", 403)])
def test_the_host_rule_beyond_loopback(host, code):
    sent = []

    async def send(message):
        sent.append(message)

    guards = Guards(None, Settings("", host="0.0.0.0", token="word", hosts=("lab.example",)))
    asyncio.run(guards({"type": "http", "path": "/v1/instances", "headers": [(b"host", host.encode())]}, None, send))
    assert sent[0]["status"] == code


@pytest.mark.parametrize(("flags", "env"), [(["--token", "word"], {}), ([], {"RS_SAT_TOKEN": "word"})])
def test_the_token(tmp_path, flags, env):
    with server(tmp_path, "--allow-host", "lab.example", *flags, env=env) as running:
        for given in ("", "Bearer", "Bearer wor", "Bearer wörd", "Basic word"):
            for path, methods in call(running, "GET", "/openapi.json")[1]["paths"].items():
                for method in methods:
                    assert call(running, method.upper(), path, None, {"Authorization": given})[0] == 401
        assert (
            call(running, "POST", "/v1/jobs", QUICK, {"Authorization": "Bearer word", "Host": "lab.example"})[0] == 202
        )
        assert call(running, "GET", "/")[0] == 200
        description = call(running, "GET", "/openapi.json")[1]
        assert [scheme["scheme"] for scheme in description["components"]["securitySchemes"].values()] == ["bearer"]


def test_other_origins_and_hosts_are_refused(shared):
    assert shared.url.startswith("http://127.0.0.1:")
    port = shared.url.rpartition(":")[2]
    for headers in ({"Origin": shared.url}, {"Host": f"localhost:{port}", "Origin": f"http://localhost:{port}"}):
        assert call(shared, "GET", "/v1/instances", None, headers)[0] == 200
    foreign = [{"Origin": origin} for origin in ("http://other.example", "null", "http://127.0.0.1:1")]
    foreign += [{"Host": host} for host in ("other.example", "127.0.0.1.example", "a@localhost", "192.0.2.1", "[", "")]
    for headers in foreign:
        assert call(shared, "GET", "/", None, headers)[0] == 403, headers
    for headers in [*foreign, {"Sec-Fetch-Site": "cross-site"}]:
        assert call(shared, "POST", "/v1/jobs", QUICK, headers)[0] == 403, headers


class Proxy(BaseHTTPRequestHandler):
    """Serves the server under /tools, and sends it the Host header `server.host`."""

    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        headers = {**self.headers, "Host": self.server.host}
        code, _ = call(self.server.behind, "POST", self.path.removeprefix("/tools"), body, headers)
        self.send_response(code)
        self.end_headers()


def test_a_page_works_behind_a_proxy_whatever_that_does_to_the_host(tmp_path):
    flags = ["--token", "word", "--allow-host", "lab.example"]
    with server(tmp_path, *flags) as running, ThreadingHTTPServer(("127.0.0.1", 0), Proxy) as proxy:
        threading.Thread(target=proxy.serve_forever, daemon=True).start()
        front, proxy.behind = Server(f"http://127.0.0.1:{proxy.server_port}", None), running

        def code(origin, site=None):
            headers = {"Authorization": "Bearer word", "Origin": origin} | ({"Sec-Fetch-Site": site} if site else {})
            return call(front, "POST", "/tools/v1/jobs", {}, headers)[0]

        passed = 422  # The empty job has reached the route.
        for proxy.host in ("lab.example:8443", "lab.example", running.url.removeprefix("http://")):
            assert code("https://lab.example:8443", "same-origin") == code(front.url, "same-origin") == passed
            assert code("http://lab.example:8443") == passed  # Over plain HTTP, a browser does not name the site.
            assert code("https://lab.example:9", "same-site") == code("https://other.example", "cross-site") == 403
            assert code("http://other.example") == code("http://lab.example.org") == code(front.url) == 403
        proxy.host = "other.example"
        assert code("https://other.example", "same-origin") == 403
        proxy.shutdown()


def test_a_large_body_answers_413(shared):
    fits = json.dumps(QUICK).encode().ljust(MAX_BODY)
    assert call(shared, "POST", "/v1/jobs", fits)[0] == 202
    for body in (fits + b" ", iter([fits, b" "])):
        code, answer = call(shared, "POST", "/v1/jobs", body)
        assert code == 413 and "300,000 bytes" in answer["detail"]


MALFORMED = [
    (b"", "body"),
    (b'{"command":\n count}', "line 2"),
    (b'{"command": "\xff"}', "unicode"),
    (b"[" * 100_000, "recursion"),
    (b'{"command": "count", "input": "mnist-half", "options": {"seed": ' + b"9" * 100_000 + b"}}", "out of range"),
    (b"[]", "body"),
    (b"null", "body"),
    ({"command": "count"}, "input"),
    (QUICK | {"command": "cont"}, "did you mean 'count'"),
    (QUICK | {"command": "serve"}, "unknown command"),
    (QUICK | {"command": "diagnose"}, "predictions"),
    (QUICK | {"command": "enumerate", "options": {"cap": 0}}, "cap"),
    (QUICK | {"input": 3}, "input"),
    (QUICK | {"input": "mnist-hlf"}, "did you mean 'mnist-half'"),
    (QUICK | {"option": {}}, "option"),
    (QUICK | {"files": []}, "files"),
    (QUICK | {"files": {"t.yaml": None}}, "files.t.yaml"),
    (QUICK | {"files": {"t.yaml": "\ud800"}}, "hex escape"),
    *[(QUICK | {"files": {name: ""}}, "file name") for name in ("", "-", "../t", "/t", "a/./t", "C:t", "a\0")],
    (QUICK | {"options": {"mapings": "all"}}, "did you mean 'mappings'"),
    (QUICK | {"options": {"mappings": "some"}}, "one of all, bijective"),
    *[(QUICK | {"options": {"time_limit": value}}, "time_limit") for value in (0, "1", True, 10**400, float("nan"))],
    *[(QUICK | {"options": {"support": value}}, "support") for value in ([[0], 1], {"a": 1}, {"a": {}}, 3, "")],
    *[(QUICK | {"options": {name: "x"}}, "unknown option") for name in ("progress", "cancel", "workers", "scheduler")],
]


@pytest.mark.parametrize(("body", "cause"), MALFORMED, ids=[cause for _, cause in MALFORMED])
def test_a_malformed_request_is_told_the_cause(shared, body, cause):
    code, answer = call(shared, "POST", "/v1/jobs", body)
    assert code in (400, 422) and cause in answer["detail"], answer


def test_other_wrong_requests(shared):
    for kind in ("text/plain", "text/json", "application/x-www-form-urlencoded"):
        code, answer = call(shared, "POST", "/v1/jobs", QUICK, {"Content-Type": kind})
        assert code == 415 and "application/json" in answer["detail"]
    assert [call(shared, method, "/v1/jobs/none%ff")[0] for method in ("GET", "DELETE", "PUT")] == [404, 404, 405]
    assert [call(shared, "GET", f"/page/{name}")[0] for name in ("../app.py", "%2e%2e/app.py", "%00")] == [404] * 3


# A job sees only its own files


def test_no_input_or_output_option_names_the_servers_disk(shared, disk):
    for name in ("t.yaml", str(disk / "t.yaml"), f"../{disk.name}/t.yaml", "-"):
        code, answer = call(shared, "POST", "/v1/jobs", QUICK | {"input": name})
        assert code == 422 and "neither one of `files`" in answer["detail"]
    for command in COMMANDS:
        for option in ("output", "o", "path"):
            job = QUICK | {"command": command, "options": {option: str(disk / "written")}}
            code, answer = call(shared, "POST", "/v1/jobs", job)
            assert code == 422 and "unknown option" in answer["detail"]


def test_no_path_in_a_job_reaches_the_servers_disk(shared, disk):
    def job(name, text, command="count", **options):
        return {"command": command, "input": name, "files": {name: text}, "options": options}

    before = sorted(disk.iterdir())
    unsent, query = "no such file was sent", "odd(x,y,L)"
    cases = [
        *[(job("a.yaml", SUM, support=path), unsent) for path in ("w.csv", f"{disk}/w.csv", "-")],
        *[(job("a.yaml", SUM, "diagnose", predictions=path), unsent) for path in ("p.csv", f"{disk}/p.csv", "-")],
        *[(job("in/a.yaml", f"{SUM}support: {path}"), "there is no file") for path in ("../w.csv", f"{disk}/w.csv")],
        (job("a.lp", f'#include "{disk}/rules.lp".\n{NEURASP}', label="odd/1"), "#include is refused"),
        (job("a.lp", '#include "rules.lp".\n' + rs_sat.export("mnist-half", to="asp")), "#include is refused"),
        (job("a.pl", f":- consult('{disk}/rules.pl').\n{PROLOG}", query=query), "consult"),
        (job("a.pl", f":- use_module('rules.pl').\n{PROLOG}", query=query), "is refused"),
    ]
    with ThreadPoolExecutor(4) as pool:
        answers = list(pool.map(lambda case: ended(shared, submit(shared, case[0])), cases))
    for (sent, cause), answer in zip(cases, answers, strict=True):
        assert answer["state"] == "failed" and cause in answer["error"]["message"], (sent, answer)
    assert sorted(disk.iterdir()) == before


def test_the_openapi_description(shared):
    code, description = call(shared, "GET", "/openapi.json")
    assert code == 200 and description["info"]["version"] == rs_sat.__version__
    paths, schemas = description["paths"], description["components"]["schemas"]
    assert {"202", "400", "413", "415", "422", "429"} <= set(paths["/v1/jobs"]["post"]["responses"])
    assert set(paths["/v1/jobs/{id}"]) == {"get", "delete"}
    assert schemas["Submission"]["properties"]["command"]["enum"] == list(COMMANDS)
    assert schemas["Status"]["properties"]["state"]["enum"] == ["queued", "running", "done", "failed", "cancelled"]
    assert set(re.findall(r"#/components/schemas/(\w+)", json.dumps(description))) == set(schemas)
    assert "HTTPValidationError" not in schemas  # FastAPI's own shape of a refusal, which this server never sends
