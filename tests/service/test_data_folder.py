"""The database in the data folder, of this schema and of earlier ones, and the expiry of its jobs."""

import json
import shutil
import sqlite3
import time
from contextlib import closing
from pathlib import Path

import pytest
from service_client import call, command_line, ended, listed, status, until
from serving import server

from rs_sat.service.store import Store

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
    shutil.copy(Path(__file__).parents[1] / "released/0.1.0/stored/jobs.sqlite", tmp_path)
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
