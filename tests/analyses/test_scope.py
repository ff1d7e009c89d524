"""What an answer says it is about, and that its fields and its JSON agree."""

import json
import subprocess
import sys
from dataclasses import fields

import pytest

import rs_sat

TASK = "types: {digit: 0..2}\nslots: {a: digit, b: digit}\nlabel: a + b\n"


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "task.yaml").write_text(TASK)
    (tmp_path / "few.csv").write_text("a,b\n0,1\n0,2\n")
    (tmp_path / "same.csv").write_text("b;a\n2;0\n1;0\n")
    (tmp_path / "more.csv").write_text("a,b\n0,1\n0,2\n0,0\n")
    (tmp_path / "named.yaml").write_text("# a comment\n" + TASK.replace("a + b", "b+a") + "support: few.csv\n")
    (tmp_path / "seen.csv").write_text("true_a,true_b,pred_a,pred_b\n0,1,1,0\n2,2,2,2\n")


def fingerprint(source, **options):
    return rs_sat.verify(source, **options).scope.fingerprint


def test_the_fingerprint_covers_data_and_flags(folder):
    options = [{}, {"support": "few.csv"}, {"support": "more.csv"}, {"mappings": "bijective"}, {"annotate": 1}]
    options.append({"architecture": "per-slot"})
    assert len({fingerprint("task.yaml", **each) for each in options}) == len(options)


def test_the_fingerprint_ignores_how_the_input_was_given(folder):
    wanted = fingerprint("task.yaml", support="few.csv")
    assert fingerprint("task.yaml", support="same.csv") == wanted
    assert fingerprint("named.yaml") == wanted
    assert fingerprint(rs_sat.load("task.yaml"), support=[[0, 1], [0, 2]]) == wanted


def test_answers_name_the_file_of_the_data(folder):
    assert rs_sat.count_solutions("named.yaml").scope.data == "few.csv"
    assert rs_sat.count_solutions("named.yaml", support="all").scope.data is None
    report = rs_sat.report("task.yaml", support="more.csv")
    assert "data: more.csv" in report.html
    assert report.scope.fingerprint in report.html


@pytest.mark.parametrize(
    ("command", "function", "more"),
    [
        ("verify", "verify", []),
        ("count", "count_solutions", []),
        ("repair", "find_repair", []),
        ("show", "describe", []),
        ("analyse", "analyse", []),
        ("labels", "plan_labels", []),
        ("diagnose", "diagnose", ["seen.csv"]),
    ],
)
def test_each_field_has_the_value_of_its_json_key(folder, command, function, more):
    words = [sys.executable, "-m", "rs_sat", command, "named.yaml", *more, "--json"]
    printed = json.loads(subprocess.run(words, capture_output=True, text=True).stdout)
    result = getattr(rs_sat, function)("named.yaml", *more)
    owners = {field.name: owner for owner in (result, result.scope) for field in fields(owner)}
    unprinted = {"scope", "repaired", "targets", "heads", "slots", "has_rows", "why_no_margin"}
    unprinted |= {"near_undecided", "examined", "memorised", "nearly_harmful", "curve", "confusion"}
    assert owners.keys() - printed.keys() <= unprinted
    for key in printed.keys() - {"format", "version"}:
        value = getattr(owners.get(key, result), key)
        if value is None or isinstance(value, int | float | str):
            assert printed[key] in (value, str(value)), key
        else:
            assert len(printed[key] or ()) == len(value if hasattr(value, "__len__") else fields(value)), key
