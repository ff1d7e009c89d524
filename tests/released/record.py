"""Writes `facts` and `stored` of the newest release with the rs_sat that is on the path. README.md says how."""

import json
import re
import shutil
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

import httpx
import released_surface as surface
from released_surface import NEWEST, STORED, command, job
from serving import server

import rs_sat

SMALL = "stored/task.yaml"
RUNS = [
    f"show {SMALL}",
    f"verify {SMALL}",
    "verify stored/repaired.yaml",
    "verify stored/invalid.yaml",
    f"count {SMALL}",
    "count four-node",
    "count parity-3 --architecture joint",
    f"count {SMALL} --method approxmc",
    f"count {SMALL} --method enumerate --cap 1",
    "count absent.yaml",
    f"count {SMALL} --no-such-flag",
    f"enumerate {SMALL} --cap 1",
    f"repair {SMALL}",
    f"repair {SMALL} --by examples",
    f"analyse {SMALL}",
    f"labels {SMALL}",
    f"diagnose {SMALL} stored/predictions.csv",
    f"compare {SMALL}",
    f"report {SMALL} -o OUT/report.html",
    f"sweep {SMALL} --sizes 2,all --workers 1 --plot none -o OUT/sweep.csv",
    f"export {SMALL} --to dimacs",
    "instances",
    f"sample {SMALL} --samples 2",
    f"repair {SMALL} --alternatives 2",
    "risk stored/noisy.yaml",
    "verify stored/noisy.yaml",
    "verify stored/counted.yaml",
    "repair stored/table.yaml --by annotations --budget 5",
    "count stored/learnt.yaml",
    "analyse stored/learnt.yaml",
    "show stored/pets.csv --match nearest",
]
SWEEPS = {
    "sweep-count.csv": "task.yaml --sizes 2,50%,all --annotations 0,1 --seeds 3",
    "sweep-repair.csv": "task.yaml --run repair --strategy minimum --by pins --sizes 2,all --seeds 0,1",
    "sweep-unlabelled.csv": "unlabelled.pl --query gap(x,y,L) --sizes 2,all --seeds 0,1",
    "sweep-neurasp.csv": "unlabelled.lp --label gap/1 --sizes 2,all --seeds 0,1",
    "sweep-large.csv": "large.lp --label s/1 --sizes 1,2,3",
    "sweep-tolerance.csv": "table.yaml --sizes 2,all --architectures shared,per-slot",
    "sweep-counted.csv": "counted.yaml --sizes 2,all --seeds 0,1",
    "sweep-learnt.csv": "learnt.yaml --sizes 3,all --seeds 0,1",
    "sweep-lengths.csv": "lengths.yaml --sizes 2,all --seeds 0,1",
    "sweep-classes.csv": "pets.csv --match nearest --sizes 2,all --seeds 0,1",
}
TYPED = ["noisy", "table", "counted", "learnt", "lengths", "lengths-table", "classes", "hidden", "problem"]
WRITTEN = {
    "exported.yaml": "export task.yaml --to yaml --architecture per-slot --subsample 6 --annotate 1",
    "repaired.yaml": "repair task.yaml",
    "repaired-by-annotations.yaml": "repair task.yaml --by annotations",
    "exported-deepproblog.yaml": "export unlabelled.pl --query gap(x,y,L) --to yaml",
    "exported-neurasp.yaml": "export unlabelled.lp --label gap/1 --to yaml",
    "exported-deepproblog-joint.yaml": "export unlabelled.pl --query gap(x,y,L) --to yaml --architecture joint",
    "exported-neurasp-sample.yaml": "export unlabelled.lp --label gap/1 --to yaml --subsample 3",
    "exported-several.yaml": "export several.pl --query shown(x,y,L) --to yaml",
    "exported-table.yaml": "export table.yaml --to yaml",
    "exported-counted.yaml": "export counted.yaml --to yaml --tolerance 1%",
    "exported-lengths.yaml": "export lengths-table.yaml --to yaml",
    "exported-classes.yaml": "export pets.csv --to yaml --match nearest --tolerance 2",
    "exported-classes-exact.yaml": "export pets.csv --to yaml",
    "exported-classes-learnt.yaml": "export pets.csv --to yaml --label-layer learnt",
    "exported-hidden.yaml": "export hidden.yaml --to yaml",
    "exported-problem.yaml": "export problem.yaml --to yaml",
    "repaired-noisy.yaml": "repair noisy.yaml",
    "repaired-table.yaml": "repair table.yaml --by annotations",
    "repaired-by-examples.yaml": "repair counted.yaml --by examples --tolerance 1",
    "repaired-learnt.yaml": "repair learnt.yaml",
    "repaired-lengths.yaml": "repair lengths.yaml",
    "repaired-classes.yaml": "repair pets.csv --match nearest",
    "repaired-problem.yaml": "repair problem.yaml",
}


def documented_python_facts():
    """A class also has members for rs_sat's own use. Only those that the release's manual shows are promised."""
    checkout = Path(rs_sat.__file__).parents[1]
    pages = [checkout / "README.md", *(checkout / "docs").rglob("*.md")]
    manual = "".join(page.read_text() for page in pages if page.stem not in ("architecture", "development"))
    code = re.findall(r"^```python$.*?^```$|`[^`\n]+`", manual, re.S | re.M)
    shown = set(re.findall(r"\w+", " ".join(code)))
    for fact in surface.python_facts():
        subject, *said = fact.split()
        members = subject.split(".")[1:]
        if said[0] == "has" and len(said) == 2:
            members.append(said[1])
        if all(member in shown or member.startswith("__") for member in members):
            yield fact


def record_facts(scratch):
    with server(scratch / "empty") as running:
        service = set(surface.service_facts(running.url))
    answers = {fact for run in RUNS for fact in surface.answer_facts(run, scratch)}
    facts = {"python": documented_python_facts(), "flags": surface.flag_facts(), "answers": answers, "service": service}
    (NEWEST / "facts").mkdir(exist_ok=True)
    for name, lines in facts.items():
        (NEWEST / "facts" / f"{name}.txt").write_text("".join(f"{line}\n" for line in sorted(set(lines))))


def record_files(scratch):
    for name, line in WRITTEN.items():
        command(*line.split(), "-o", name, cwd=STORED).check_returncode()
    names = [*WRITTEN, *[f"{name}.yaml" for name in TYPED]]
    counts = {name: json.loads(command("count", STORED / name, "--json").stdout)["valid"] for name in names}
    (STORED / "valid.json").write_text(json.dumps(counts, indent=1) + "\n")
    (STORED / "sweeps.json").write_text(json.dumps(SWEEPS, indent=1) + "\n")
    for name, line in SWEEPS.items():
        surface.sweep(STORED, line, scratch / name).check_returncode()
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
