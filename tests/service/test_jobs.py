"""The life of a job: its limits, cancelling, crashes, listing and deleting."""

import base64
import hashlib
import json
import threading
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest
from service_client import (
    ENDLESS,
    QUICK,
    SUM,
    WORLDS,
    all_gone,
    at_work,
    call,
    encoded,
    ended,
    listed,
    status,
    submit,
    until,
)
from serving import server

from rs_sat.service.store import Store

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


# Finding and deleting jobs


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
