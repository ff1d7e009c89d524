"""Takes queued jobs and runs each in a process of its own, a few at a time."""

from __future__ import annotations

import json
import os
import sqlite3
import subprocess
import sys
import threading
import time
from contextlib import suppress

from rs_sat.runtime.child import crash
from rs_sat.service.store import Store

_GRACE_SECONDS = 30.0  # The time that a job gets beyond its own limit, for writing its answer.
_LAST_WORD_SECONDS = 3.0  # The time that a cancelled job gets for the same.
_EXPIRY_SECONDS = 60.0  # The longest pause between two searches for jobs that have expired.
_DAY_SECONDS = 86_400


class Runner:
    def __init__(self, store: Store, workers: int, keep_days: float | None = None) -> None:
        self._store = store
        self.progress: dict[str, str] = {}
        self._processes: dict[str, subprocess.Popen[bytes]] = {}
        self._waiting = threading.Semaphore(0)
        self._stopping = False
        self._cancelling: dict[str, threading.Event] = {}
        self._threads = [threading.Thread(target=self._work, daemon=True) for _ in range(workers)]
        self._keep_days = keep_days

    def start(self) -> None:
        for thread in self._threads:
            thread.start()
        if self._keep_days is not None:
            threading.Thread(target=self._expire, args=(self._keep_days * _DAY_SECONDS,), daemon=True).start()

    def stop(self) -> None:
        """Kills the running jobs. The store still lists them as running, so the next server runs them again."""
        self._stopping = True
        self._waiting.release(len(self._threads))
        for process in list(self._processes.values()):
            process.kill()
        for thread in self._threads:
            thread.join(5)

    def wake(self) -> None:
        self._waiting.release()

    def cancel(self, job: str) -> None:
        """A running job gets a moment to say what it has found."""
        process = self._processes.get(job)
        if process and process.stdin and job in self.progress:  # it has read its request
            recorded = self._cancelling.setdefault(job, threading.Event())
            with suppress(OSError, ValueError):  # it has just ended
                os.write(process.stdin.fileno(), b"\n")
                recorded.wait(_LAST_WORD_SECONDS)
        self._store.cancel(job)
        self._cancelling.pop(job, None)
        if process := self._processes.get(job):
            process.kill()

    def _expire(self, seconds: float) -> None:
        while not self._stopping:
            try:
                self._store.expire(time.time() - seconds)
            except sqlite3.Error as error:
                print(f"rs-sat: cannot delete the expired jobs: {error}", file=sys.stderr)
            time.sleep(min(max(seconds, 1), _EXPIRY_SECONDS))

    def _work(self) -> None:
        while not self._stopping:
            try:
                if started := self._store.start_next():
                    self._run(*started)
                    continue
            except sqlite3.Error as error:  # a full disk, say; the job runs again after a restart
                print(f"rs-sat: cannot record a job: {error}", file=sys.stderr)
            self._waiting.acquire(timeout=5)

    def _run(self, job: str, request: str) -> None:
        try:
            messages, code = self._listen(job, request)
        except OSError as error:
            messages, code = {"error": json.dumps({"message": f"the job's worker could not start: {error}"})}, 1
        if recorded := self._cancelling.get(job):
            if "result" in messages:
                self._store.keep_found(job, messages["result"], messages.get("text"), messages.get("pictures"))
            recorded.set()
            return
        if "result" not in messages:
            messages.setdefault("error", json.dumps({"message": crash("the job's worker", code).message}))
        if not self._stopping or "result" in messages:
            self._store.finish(job, *map(messages.get, ("result", "text", "error", "pictures")))

    def _listen(self, job: str, request: str) -> tuple[dict[str, str], int]:
        """What the worker said, as JSON texts, and its exit code."""
        command = [sys.executable, "-P", "-m", "rs_sat.service.worker"]
        messages: dict[str, str] = {}
        with subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, start_new_session=True
        ) as process:
            assert process.stdin and process.stdout
            self._processes[job] = process

            def end_overdue() -> None:
                messages["error"] = json.dumps({"message": "the job was stopped, as it ran well past its time limit"})
                process.kill()

            seconds = json.loads(request)["options"]["time_limit"] + _GRACE_SECONDS
            overdue = threading.Timer(min(seconds, threading.TIMEOUT_MAX), end_overdue)
            overdue.daemon = True
            overdue.start()
            try:
                record = self._store.get(job)
                if self._stopping or record is None or record.state != "running":  # cancelled before it had a process
                    process.kill()
                with suppress(BrokenPipeError):
                    process.stdin.write(request.encode() + b"\n")
                    process.stdin.flush()
                for line in process.stdout:
                    kind, _, value = line.decode().partition(" ")
                    if kind == "progress" and value.endswith("\n"):
                        self.progress[job] = json.loads(value)
                    elif value.endswith("\n"):
                        messages[kind] = value.rstrip()
                process.wait()
            finally:
                overdue.cancel()
                del self._processes[job]
                self.progress.pop(job, None)
                with suppress(BrokenPipeError):
                    process.stdin.close()
        return messages, process.returncode
