"""Writes `facts` and `stored` with the rs_sat that is on the path. README.md says when to run it."""

import json
import shutil
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

import httpx
import released_surface as surface
from released_surface import HERE, STORED, command, job
from serving import server

WRITTEN = {
    "exported.yaml": "export task.yaml --to yaml --architecture per-slot --subsample 6 --annotate 1",
    "repaired.yaml": "repair task.yaml",
    "repaired-by-annotations.yaml": "repair task.yaml --by annotations",
    "exported-deepproblog.yaml": "export unlabelled.pl --query gap(x,y,L) --to yaml",
    "exported-neurasp.yaml": "export unlabelled.lp --label gap/1 --to yaml",
    "exported-deepproblog-joint.yaml": "export unlabelled.pl --query gap(x,y,L) --to yaml --architecture joint",
    "exported-neurasp-sample.yaml": "export unlabelled.lp --label gap/1 --to yaml --subsample 3",
}


def record_facts(scratch):
    with server(scratch / "empty") as running:
        service = set(surface.service_facts(running.url))
    answers = {fact for run in surface.RUNS for fact in surface.answer_facts(run, scratch)}
    facts = {"python": surface.python_facts(), "flags": surface.flag_facts(), "answers": answers, "service": service}
    for name, lines in facts.items():
        (HERE / "facts" / f"{name}.txt").write_text("".join(f"{line}\n" for line in sorted(set(lines))))


def record_files(scratch):
    counts = {}
    for name, line in WRITTEN.items():
        command(*line.split(), "-o", name, cwd=STORED).check_returncode()
        counts[name] = json.loads(command("count", STORED / name, "--json").stdout)["valid"]
    (STORED / "valid.json").write_text(json.dumps(counts, indent=1) + "\n")
    for name in surface.SWEEPS:
        surface.sweep(name, scratch / name).check_returncode()
        lines = (scratch / name).read_bytes().splitlines(keepends=True)
        half = len(lines) // 2 + 1
        (STORED / f"finished-{name}").write_bytes(b"".join(lines))
        (STORED / name).write_bytes(b"".join(lines[:half]) + lines[half][:9])  # as a crash in a write leaves it


def record_jobs(scratch):
    """The server is killed while one job runs and another waits."""
    with server(scratch / "jobs", "--workers", 1) as (url, process):

        def submit(name, text, **options):
            body = {"command": name, "input": "t.yaml", "files": {"t.yaml": text}, "options": options}
            return httpx.post(f"{url}/v1/jobs", json=body).json()["id"]

        task, endless = (STORED / "task.yaml").read_text(), "outputs: [a, b, c]\nconcepts: 0..999\n"
        jobs = [job(url, submit("repair", task)), job(url, submit("count", "outputs: [a"))]
        running = submit("count", endless, method="enumerate", cap=0, time_limit=3)
        jobs.append(job(url, running, until=["running"]))
        jobs.append(httpx.delete(f"{url}/v1/jobs/{submit('verify', task)}").json())
        jobs.append(job(url, submit("count", task, mappings="bijective"), until=["queued"]))
        process.kill()
    with closing(sqlite3.connect(scratch / "jobs" / "jobs.sqlite")) as database:
        database.execute("PRAGMA wal_checkpoint")
        assert [state for (state,) in database.execute("SELECT state FROM jobs ORDER BY number")] == [
            each["state"] for each in jobs
        ]
    shutil.copy(scratch / "jobs" / "jobs.sqlite", STORED)
    (STORED / "jobs.json").write_text(json.dumps({each["state"]: each for each in jobs}, indent=1) + "\n")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        for record in (record_jobs, record_files, record_facts):
            record(Path(folder))
