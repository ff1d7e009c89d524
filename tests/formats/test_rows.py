"""Counts and observed labels, from the user's table to every answer and back to a file."""

import csv
import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import oracle
import pandas as pd
import pytest
from ruamel.yaml import YAML

import rs_sat
from rs_sat.errors import InputError

RULES = {"types": {"digit": "0..2"}, "slots": {"a": "digit", "b": "digit"}, "label": "a + b"}
HEADER = ["a", "b", "label", "count"]
# Exchanging 1 and 2 costs just the two rows of (0, 1).
CLEAN = [(0, 0, 0, 40), (1, 2, 3, 30), (0, 1, 1, 2), (2, 1, 3, 20), (1, 2, 3, 5), (2, 2, 4, 0)]
NOISY = [*CLEAN, (0, 0, 1, 2), (2, 1, 7, 1)]
LISTED = [{"world": [a, b], "label": label, "count": count} for a, b, label, count in NOISY]
SPEC = RULES | {"support": LISTED, "tolerance": 2}
REPEATED = [row[:3] for row in NOISY for _ in range(row[3])]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    task(RULES, "rules.yaml")
    table(NOISY, name="noisy.csv")


def task(spec, name="task.yaml"):
    Path(name).write_text(json.dumps(spec))
    return name


def table(rows, header=HEADER, name="rows.csv"):
    with open(name, "w", newline="") as file:
        csv.writer(file).writerows([header, *rows])
    return name


def parsed(text):
    return YAML(typ="safe", pure=True).load(text)


def run(line):
    command = [sys.executable, "-m", "rs_sat", *line.split()]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert "Traceback" not in done.stderr
    return done


SUPPORTS = {
    "csv": lambda: "noisy.csv",
    "csv with repeats": lambda: table(REPEATED, HEADER[:3]),
    "csv as a spreadsheet saves it": lambda: table(
        [(*r[:3], f"{r[3]}.0") for r in NOISY], ["A", "B", "Label", "Count"]
    ),
    "frame": lambda: pd.DataFrame(NOISY, columns=HEADER),
    "frame of floats": lambda: pd.DataFrame(NOISY, columns=HEADER, dtype=float),
    "records": lambda: [dict(zip(HEADER, row, strict=True)) for row in NOISY],
    "columns": lambda: dict(zip(HEADER, np.array(NOISY).T, strict=True)),
    "array with named fields": lambda: np.array(NOISY, [(name, int) for name in HEADER]),
}


@pytest.mark.parametrize("form", SUPPORTS)
def test_a_table_keeps_its_counts_and_labels(form):
    written = parsed(rs_sat.export("rules.yaml", support=SUPPORTS[form](), tolerance=2))
    assert (oracle.table(written), written["tolerance"]) == (oracle.table(SPEC), 2)


@pytest.mark.parametrize("support", ["noisy.csv", LISTED, [dict(zip(HEADER, row, strict=True)) for row in NOISY]])
def test_a_task_file_keeps_its_counts_and_labels(support):
    text = rs_sat.export(task(SPEC | {"support": support}))
    assert oracle.table(parsed(text)) == oracle.table(SPEC)
    Path("again.yaml").write_text(text)
    assert rs_sat.export("again.yaml") == text


def test_the_repeats_of_an_array_add_up():
    written = parsed(rs_sat.export("rules.yaml", support=np.array([[0, 1], [2, 2], [0, 1]])))
    assert oracle.table(written) == {((0, 1), (1,)): 2, ((2, 2), (4,)): 1}


def test_several_labels_of_either_kind_may_be_wrong():
    labels = {"parity": "'odd' if (a + b) % 2 else 'even'", "top": {"value": "max(a, b)", "when": "a > 0"}}
    rows = [(0, 1, "even", 1, 3), (0, 1, "odd", 2, 1), (1, 2, "neither", 1, 2), (2, 2, 5, 2, 1), (1, 1, "even", "x", 4)]
    listed = [{"world": [a, b], "label": [*both], "count": count} for a, b, *both, count in rows]
    spec = RULES | {"label": labels, "support": listed, "tolerance": 1}
    source = task(spec | {"support": table(rows, ["a", "b", "parity", "top", "count"])})
    assert oracle.table(parsed(rs_sat.export(source))) == oracle.table(spec)
    for architecture in ("shared", "joint"):
        result = rs_sat.count_solutions(source, architecture=architecture)
        assert (result.noise, result.valid) == (10, len(oracle.valid_mappings(spec | {"architecture": architecture})))


def test_the_command_line_from_a_noisy_table_to_a_repaired_file():
    flags = "rules.yaml --support noisy.csv --tolerance 2"
    risk, pairs = json.loads(run(f"risk {flags} --json").stdout), oracle.scores(SPEC)
    assert [(p["extra_errors"], p["concept_errors"]) for p in risk["frontier"]] == oracle.frontier(pairs, 2)
    assert (risk["rows"], risk["noise"], risk["margin"], risk["optimal"]) == (100, 3, oracle.margin(pairs), True)
    assert [(row["row"], row["count"]) for row in risk["suspect_rows"]] == [(6, 2), (7, 1)]
    assert run(f"verify {flags}").returncode == 1
    assert run(f"repair {flags} -o repaired.yaml").returncode == 0
    written = parsed(Path("repaired.yaml").read_text())
    assert (oracle.table(written), written["tolerance"]) == (oracle.table(SPEC), 2)
    assert not oracle.shortcuts(written)
    assert run("verify repaired.yaml").returncode == 0


@pytest.mark.parametrize("tolerance", ["2%", "5%", 0.2])
def test_copies_outweigh_a_share_that_they_raise_themselves(tolerance):
    result = rs_sat.find_repair(task(SPEC | {"tolerance": tolerance}), by="examples")
    written = parsed(rs_sat.export(result.repaired))
    assert oracle.table(written).total() == 100 + sum(result.copies) > 100
    assert oracle.tolerance(written) == oracle.tolerance(written | {"tolerance": tolerance})
    assert not oracle.shortcuts(written)


def test_sweep_compare_and_a_split_count_take_the_tolerance():
    def valid(**changes):
        return len(oracle.valid_mappings(SPEC | changes))

    options = {"support": "noisy.csv", "tolerance": "2%"}
    swept = rs_sat.sweep("rules.yaml", "sweep.csv", architectures="shared,per-slot", **options)
    assert [int(row["valid"]) for row in swept.rows] == [valid(), valid(architecture="per-slot")]
    with pytest.raises(InputError):  # its rows are those of another question
        rs_sat.sweep("rules.yaml", "sweep.csv", architectures="shared,per-slot", **options | {"tolerance": 30})

    spec = SPEC | {"architecture": "per-slot"}
    apart = [
        m
        for m in oracle.valid_mappings(spec)
        if len({oracle.apply(spec, m, w) for w in oracle.support(spec)}) == len(oracle.support(spec))
    ]
    cells = rs_sat.compare("rules.yaml", architecture="per-slot", **options).cells
    wanted = [valid(architecture="per-slot"), len(apart), valid(architecture="per-slot", mappings="bijective")]
    assert [cell.count.valid for cell in cells[:3]] == wanted
    assert rs_sat.count_solutions(task(spec), parts=4, workers=1).valid == wanted[0]
    joint = {"architecture": "joint", "mappings": "bijective", "support": LISTED[:3]}
    assert rs_sat.count_solutions(task(SPEC | joint), parts=4, workers=1).valid == valid(**joint)


@pytest.mark.parametrize("cells", [[-1] * 6, [0.5] * 6, ["many"] * 6, [10**30] * 6, [7, *"abcde"]])
def test_without_a_tolerance_a_column_called_count_changes_no_answer(cells):
    support = table([(*row[:3], cell) for row, cell in zip(CLEAN, cells, strict=True)])
    result = rs_sat.count_solutions("rules.yaml", support=support, architecture="per-slot")
    spec = RULES | {"support": [row[:2] for row in CLEAN], "architecture": "per-slot"}
    assert result.valid == len(oracle.valid_mappings(spec))


@pytest.mark.parametrize("name", ["slot", "label"])
def test_a_slot_or_label_called_count_comes_first(name):
    spec = {"slots": {"a": "bool", "count": "bool"}, "label": "a + count"}
    spec = spec if name == "slot" else {"slots": {"a": "bool"}, "label": {"count": "a"}}
    result = rs_sat.verify(task(spec), support=table([(0, 0), (0, 0), (1, 1)], ["a", "count"]), tolerance=0)
    assert (result.rows, result.noise) == (3, 0)


@pytest.mark.parametrize("count", [-1, 2.5, "many", "inf", "1e400", 10**13, 10**400], ids=lambda c: f"{c}"[:9])
def test_a_count_that_is_no_number_of_rows_is_an_error_with_its_place(count):
    with pytest.raises(InputError, match=r"rows\.csv:3.*(not a number of rows|add up to over)"):
        rs_sat.load("rules.yaml", support=table([CLEAN[0], (1, 1, 2, count)]), tolerance=1)
    with pytest.raises(InputError, match=r"task\.yaml:1.*(not a number of rows|add up to over)"):
        rs_sat.load(task(RULES | {"support": [{"world": [0, 0], "count": count}]}))
    with pytest.raises(InputError, match=r"not a number of rows|add up to over"):
        rs_sat.load("rules.yaml", support=[{"a": 0, "b": 0, "count": count}], tolerance=1)


BAD_TOLERANCES = [-1, -0.1, 2.5, "101%", "-1%", "1,5%", "some", "", "%", 10**13, 10**5000, float("nan"), True, [1], "²"]


@pytest.mark.parametrize("tolerance", BAD_TOLERANCES, ids=range(len(BAD_TOLERANCES)))
def test_a_tolerance_that_is_neither_rows_nor_a_share_is_an_error(tolerance):
    with pytest.raises(InputError, match=r"tolerance.*share"):
        rs_sat.load("rules.yaml", tolerance=tolerance)
    if tolerance != 10**5000:  # which JSON cannot write
        with pytest.raises(InputError, match=r"task\.yaml:1"):
            rs_sat.load(task(RULES | {"tolerance": tolerance}))


@pytest.mark.parametrize(
    ("tolerance", "rows"), [(29, 29), (np.int64(1), 1), (0.29, 29), ("29%", 29), (" 2.9 % ", 2), (1e-05, 0), (1.0, 100)]
)
def test_a_share_is_rounded_down_to_rows_exactly(tolerance, rows):
    assert rs_sat.verify("rules.yaml", support="noisy.csv", tolerance=tolerance).scope.tolerance == rows


@pytest.mark.parametrize(
    ("flags", "cause"),
    [("--tolerance -1", "tolerance"), ("--tolerance=-1%", "tolerance"), ("--support noisy.csv", "3 such rows")],
)
def test_the_command_line_names_the_cause(flags, cause):
    done = run(f"count rules.yaml {flags}")
    assert (done.returncode, done.stdout) == (2, "") and cause in done.stderr
