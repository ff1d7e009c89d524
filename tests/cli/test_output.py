"""-o never overwrites what the command reads, and never writes one form under the name of another."""

import os
import subprocess
import sys

import pytest

TASK = "types: {d: 0..2}\nslots: {a: d, b: d}\nlabel: a + b\nsupport: rows\n"
ROWS = "a,b\n0,1\n1,2\n"


@pytest.fixture
def run(tmp_path):
    (tmp_path / "task").write_text(TASK)
    (tmp_path / "rows").write_text(ROWS)
    (tmp_path / "other.csv").write_text(ROWS)
    (tmp_path / "link.yaml").symlink_to("task")
    os.link(tmp_path / "rows", tmp_path / "hard")

    def run(arguments):
        with open(tmp_path / "task") as stdin:
            command = [sys.executable, "-m", "rs_sat", *arguments.split()]
            done = subprocess.run(command, cwd=tmp_path, stdin=stdin, capture_output=True, text=True)
        assert [(tmp_path / name).read_text() for name in ("task", "rows", "other.csv")] == [TASK, ROWS, ROWS]
        return done

    return run


@pytest.mark.parametrize(
    "arguments",
    [
        "repair task -o ./task",
        "repair task -o link.yaml",
        "repair task -o rows",
        "export - -o task",
        "report task -o hard",
        "compare task --support other.csv -o other.csv",
    ],
)
def test_a_file_that_is_read_is_not_overwritten(run, arguments):
    done = run(arguments)
    assert (done.returncode, done.stdout) == (2, "") and "would overwrite" in done.stderr


@pytest.mark.parametrize(
    ("arguments", "fitting"),
    [
        ("repair task -o new.CSV", ".yaml"),
        ("export task -o new.csv", ".yaml"),
        ("export task --to dimacs -o new.csv", ".cnf"),
        ("report task -o new.pdf", ".html"),
    ],
)
def test_a_name_of_another_form_is_refused(run, tmp_path, arguments, fitting):
    done = run(arguments)
    assert (done.returncode, done.stdout) == (2, "") and f"ends in {fitting}" in done.stderr
    assert not list(tmp_path.glob("new.*"))


def test_an_earlier_output_is_replaced(run, tmp_path):
    (tmp_path / "fixed.txt").write_text("old")
    assert run("repair task -o fixed.txt").returncode == 0
    assert "support" in (tmp_path / "fixed.txt").read_text()
