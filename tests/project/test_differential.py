"""The differential run passes the real structure, and catches and shrinks a wrong answer or a crash."""

import json
import sys
from itertools import count
from pathlib import Path

import oracle
import pytest

from rs_sat.engines import structure
from rs_sat.errors import GaveUp
from rs_sat.sat import counters

sys.path.insert(0, str(Path(__file__).parents[2]))  # the scripts are not installed

from scripts.differential import checks
from scripts.differential.__main__ import main
from scripts.differential.run import Run, drawn, outcome
from scripts.differential.shrink import shrunk

ORDERED = {"outputs": ["a", "b"], "concepts": "0..3", "constraints": ["a < b"]}


def test_every_engine_agrees_on_a_few_inputs(tmp_path):
    run = Run(tmp_path, 100, 1, print)
    joint = (
        seed for seed in count(16) if {"architecture": "joint", "mappings": "all"}.items() <= drawn(seed, 100).items()
    )
    for seed in [*range(16), next(seed for seed in joint if "tolerance" in drawn(seed, 100))]:
        run.check(seed)
    assert not run.failures
    assert all(run.totals[name, "agreed"] for name in checks.CHECKS)
    assert main(["0", "1", "--folder", str(tmp_path)]) == 0


def test_a_wrong_count_is_caught_and_shrunk(tmp_path, monkeypatch, capsys):
    right = structure.count_by_structure
    monkeypatch.setattr(structure, "count_by_structure", lambda *args: min(right(*args), 2))
    seed = next(seed for seed in range(50) if len(oracle.shortcuts(drawn(seed, 300))) > 5)
    assert main([str(seed), str(seed + 1), "--folder", str(tmp_path)]) == 1
    text, printed = (tmp_path / f"seed-{seed}.json").read_text(), capsys.readouterr().out
    assert "structure disagreed: the count is (2, 'exact')" in printed and text in printed
    assert len(text) < len(json.dumps(drawn(seed, 300)))
    assert len(oracle.valid_mappings(json.loads(text))) > 2


@pytest.mark.parametrize("error", [ZeroDivisionError, GaveUp])
def test_a_crash_is_a_failure(tmp_path, monkeypatch, error):
    def crash(*args):
        raise error

    monkeypatch.setattr(counters, "ganak", crash)
    assert outcome("ganak", checks.Case(ORDERED, tmp_path))[:2] == ("crashed", error)


@pytest.mark.parametrize("name", ["structure", "enumerate", "ganak", "approxmc", "listing", "verify", "clingo"])
def test_each_check_can_fail(tmp_path, name):
    case = checks.Case(ORDERED, tmp_path)
    assert outcome(name, case).kind == "agreed"
    case.model = checks.Case(ORDERED | {"constraints": ["a == 0", "b == 1"]}, tmp_path).model
    assert outcome(name, case).kind == "disagreed"


@pytest.mark.parametrize(
    ("name", "architecture"),
    [("bounded", "shared"), ("risk by search", "shared"), ("risk by solver", "shared"), ("risk by knapsack", "joint")],
)
def test_each_check_of_a_tolerance_can_fail(tmp_path, name, architecture):
    spec = {"slots": {"a": "bool"}, "label": "a", "architecture": architecture, "tolerance": 1}
    case = checks.Case(spec, tmp_path)
    assert outcome(name, case).kind == "agreed"
    case.model = checks.Case(spec | {"support": [[0], [0], [1], [1]]}, tmp_path).model
    assert outcome(name, case).kind == "disagreed"


def test_shrinking_reaches_into_expressions():
    spec = ORDERED | {"constraints": ["a < b", "abs(a + b % 7) > 2 or a == 1"]}
    assert shrunk(spec, lambda other: "%" in json.dumps(other)) == {"constraints": ["0 % 0"]}
