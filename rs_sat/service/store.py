"""The jobs and their results, in SQLite. A job is on the disk before its id is given out."""

from __future__ import annotations

import json
import os
import secrets
import sqlite3
import threading
import time
from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

from rs_sat.errors import InputError, Location

State = Literal["queued", "running", "done", "failed", "cancelled"]
_BUSY_SECONDS = 30  # How long a statement waits while the database is locked, as by a backup.

MIGRATIONS = (
    (
        """CREATE TABLE jobs (
            number INTEGER PRIMARY KEY,
            id TEXT NOT NULL UNIQUE,
            command TEXT NOT NULL,
            state TEXT NOT NULL,
            created REAL NOT NULL,
            result TEXT,
            text TEXT,
            error TEXT,
            request TEXT NOT NULL
        )""",
        "CREATE INDEX jobs_by_state ON jobs (state, number)",
    ),
    (
        # The table is made anew, with the short columns first. SQLite reaches a column by reading all before it.
        """CREATE TABLE new_jobs (
            number INTEGER PRIMARY KEY,
            id TEXT NOT NULL UNIQUE,
            command TEXT NOT NULL,
            input TEXT NOT NULL,
            state TEXT NOT NULL,
            created REAL NOT NULL,
            ended REAL,
            result TEXT,
            text TEXT,
            error TEXT,
            pictures TEXT,
            request TEXT NOT NULL
        )""",
        """INSERT INTO new_jobs SELECT number, id, command, coalesce(json_extract(request, '$.input'), ''), state,
            created, CASE WHEN state NOT IN ('queued', 'running') THEN created END, result, text, error, NULL, request
            FROM jobs""",
        "DROP TABLE jobs",
        "ALTER TABLE new_jobs RENAME TO jobs",
        "CREATE INDEX jobs_by_state ON jobs (state, number)",
        "CREATE INDEX jobs_by_end ON jobs (ended)",
    ),
)
"""Entry n takes a database from schema version n to n + 1. A released entry is never changed."""


class Entry(NamedTuple):
    """A job in a list."""

    id: str
    command: str
    input: str
    state: State
    created: float


class Record(NamedTuple):
    """`result`, `text`, `error` and `pictures` are JSON texts."""

    id: str
    command: str
    input: str
    state: State
    created: float
    result: str | None
    text: str | None
    error: str | None
    pictures: str | None


class Store:
    """Any thread may call it. Only one server at a time can have a folder.

    The server's threads come and go, so they share two connections: one that writes and one that reads.
    """

    def __init__(self, folder: str) -> None:
        self._path = os.path.join(folder, "jobs.sqlite")
        self._writing, self._reading = threading.Lock(), threading.Lock()
        try:
            os.makedirs(folder, exist_ok=True)
            self._folder_lock = _locked(folder)
            self._db = _connect(self._path, timeout=_BUSY_SECONDS)
            self._migrate()
            self._reader = _connect(self._path, timeout=_BUSY_SECONDS)
        except (OSError, sqlite3.Error) as error:
            message = f"cannot keep jobs here: {getattr(error, 'strerror', None) or error}; name another --data folder"
            raise InputError(message, Location(folder)) from None
        self._write("UPDATE jobs SET state = 'queued' WHERE state = 'running'")  # the last server died on these

    def _migrate(self) -> None:
        [(version,)] = self._db.execute("PRAGMA user_version")
        if version > len(MIGRATIONS):
            message = (
                f"these jobs have schema version {version}, and this rs_sat knows up to {len(MIGRATIONS)}; upgrade it"
            )
            raise InputError(message, Location(self._path))
        self._db.execute("PRAGMA journal_mode = WAL")  # so that a status request never waits for a write
        self._db.execute("PRAGMA secure_delete = ON")  # so that a deleted job's files do not linger in free pages
        for reached, statements in enumerate(MIGRATIONS[version:], version + 1):
            for statement in ("BEGIN", *statements, f"PRAGMA user_version = {reached}", "COMMIT"):
                self._db.execute(statement)

    def _write(self, statement: str, *values: object) -> int:
        with self._writing:
            return self._db.execute(statement, values).rowcount

    def _read(self, statement: str, *values: object) -> list[Any]:
        with self._reading:
            return self._reader.execute(statement, values).fetchall()

    def add(self, command: str, input: str, request: str, most_queued: int) -> str | None:
        """The new job's id, or None if the queue is full."""
        job = secrets.token_hex(16)
        statement = """INSERT INTO jobs (id, command, input, state, created, request) SELECT ?, ?, ?, 'queued', ?, ?
            WHERE (SELECT count(*) FROM jobs WHERE state = 'queued') < ?"""
        return job if self._write(statement, job, command, input, time.time(), request, most_queued) else None

    def get(self, job: str) -> Record | None:
        rows = self._read(f"SELECT {', '.join(Record._fields)} FROM jobs WHERE id = ?", job)
        return Record(*rows[0]) if rows else None

    def request(self, job: str) -> str | None:
        rows = self._read("SELECT request FROM jobs WHERE id = ?", job)
        return str(rows[0][0]) if rows else None

    def recent(self, most: int, among: Sequence[str] | None) -> list[Entry]:
        """The newest jobs first. `among` has the ids to choose from, or is None for all jobs."""
        where, ids = (
            ("", []) if among is None else ("WHERE id IN (SELECT value FROM json_each(?))", [json.dumps(among)])
        )
        statement = f"SELECT {', '.join(Entry._fields)} FROM jobs {where} ORDER BY number DESC LIMIT ?"
        return [Entry(*row) for row in self._read(statement, *ids, most)]

    def details(self, job: str) -> tuple[str | None, dict[str, Any]]:
        """The start of the answer's first line, and the options as they were sent."""
        statement = """SELECT substr(json_extract(text, '$'), 1, 200),
            coalesce(json_extract(request, '$.options_as_sent'), '{}') FROM jobs WHERE id = ?"""
        [(text, options)] = self._read(statement, job) or [(None, "{}")]
        return text and text.partition("\n")[0], json.loads(options)

    def start_next(self) -> tuple[str, str] | None:
        """The id and the request of the oldest queued job, which is now running."""
        with self._writing:
            found = self._db.execute(
                "SELECT id, request FROM jobs WHERE state = 'queued' ORDER BY number LIMIT 1"
            ).fetchone()
            if found is None:
                return None
            self._db.execute("UPDATE jobs SET state = 'running' WHERE id = ?", found[:1])
        return found[0], found[1]

    def finish(self, job: str, result: str | None, text: str | None, error: str | None, pictures: str | None) -> None:
        """Does nothing to a job that was cancelled meanwhile."""
        statement = """UPDATE jobs SET state = ?, ended = ?, result = ?, text = ?, error = ?, pictures = ?
            WHERE id = ? AND state = 'running'"""
        self._write(statement, "done" if error is None else "failed", time.time(), result, text, error, pictures, job)

    def keep_found(self, job: str, result: str, text: str | None, pictures: str | None) -> None:
        """Ends a running job as cancelled, with what it had found by then."""
        statement = """UPDATE jobs SET state = 'cancelled', ended = ?, result = ?, text = ?, pictures = ?
            WHERE id = ? AND state = 'running'"""
        self._write(statement, time.time(), result, text, pictures, job)

    def cancel(self, job: str) -> None:
        self._write("UPDATE jobs SET state = 'cancelled', ended = ? WHERE id = ? AND ended IS NULL", time.time(), job)

    def delete(self, job: str) -> bool:
        """Whether there was such a job."""
        return self._erase("id = ?", job)

    def expire(self, ended_before: float) -> None:
        self._erase("ended < ?", ended_before)

    def _erase(self, condition: str, value: object) -> bool:
        if erased := self._write(f"DELETE FROM jobs WHERE {condition}", value):
            self._write("PRAGMA wal_checkpoint(TRUNCATE)")  # The log of recent writes holds copies of the jobs too.
        return erased > 0


def _connect(path: str, timeout: float) -> sqlite3.Connection:
    return sqlite3.connect(path, timeout=timeout, isolation_level=None, check_same_thread=False)


def _locked(folder: str) -> sqlite3.Connection:
    """Locks the folder. SQLite releases its lock on every platform, even if the process is killed."""
    lock = _connect(os.path.join(folder, "server.lock"), timeout=2)  # seconds for a server that is just ending
    try:
        lock.execute("BEGIN EXCLUSIVE")
    except sqlite3.OperationalError:
        raise InputError(
            "another server uses this folder; stop it, or name another --data folder", Location(folder)
        ) from None
    return lock
