"""The end-to-end run agrees with rs_sat on a few programs of every format, and notices wrong answers."""

import sys
from dataclasses import replace
from pathlib import Path
from random import Random

import pytest

import rs_sat

sys.path.insert(0, str(Path(__file__).parents[2]))  # the scripts are not installed

from scripts.end_to_end import checks
from scripts.end_to_end.__main__ import main
from scripts.end_to_end.case import Case
from scripts.end_to_end.formats import GENERATORS
from scripts.end_to_end.oracle import ARCHITECTURES, labelled_task
from scripts.end_to_end.run import Run


@pytest.mark.parametrize("format", GENERATORS)
def test_a_few_programs_of_each_format_agree(tmp_path, format):
    run = Run(format, tmp_path, 2, print)
    for seed in range(6):
        run.check(seed)
    assert run.disagreements == 0
    assert run.agreed["count"] == 6 and run.agreed.total() > 12
    assert not list(tmp_path.iterdir())


def test_some_counts_come_from_the_race(tmp_path):
    run = Run("task", tmp_path, 0, print)
    for seed in range(12):
        run.check(seed)
    assert run.engines["group"] + run.engines["enumerate"] > 0


def test_the_oracle_has_the_known_counts_of_parity():
    parity = labelled_task({"bit": [0, 1]}, dict.fromkeys("abc", "bit"), lambda world: (sum(world) % 2,))
    assert [len(replace(parity, architecture=name).valid) for name in ARCHITECTURES[:4]] == [1, 4, 6, 24]


def test_a_wrong_count_is_reported_and_its_files_are_kept(tmp_path, monkeypatch, capsys):
    right = rs_sat.count_solutions
    monkeypatch.setattr(
        rs_sat, "count_solutions", lambda *args, **options: replace(right(*args, **options), valid=999_983)
    )
    assert main(["0", "1", "--format", "dimacs", "--commands", "0", "--folder", str(tmp_path)]) == 1
    printed = capsys.readouterr().out
    assert "dimacs-0: count: Disagreement: the count is (999983, 'exact')" in printed and "1 disagreed" in printed
    assert (tmp_path / "dimacs-0" / "rule.cnf").exists()


@pytest.mark.parametrize("command", checks.CHECKS)
def test_each_check_notices_an_answer_about_another_input(tmp_path, command):
    text = "types: {digit: 0..2}\nslots: {a: digit, b: digit}\nlabel: a + b\ncandidates: [{name: first, label: a}]\n"
    for name, support in [("right.yaml", "[[0, 2], [1, 1]]"), ("other.yaml", "all")]:
        (tmp_path / name).write_text(f"{text}support: {support}\n")
    task = labelled_task({"digit": [0, 1, 2]}, {"a": "digit", "b": "digit"}, lambda world: (sum(world),))
    task = replace(task, support=[(0, 2), (1, 1)], extra_tasks={"first": (1, {w: w[0] for w in task.labels})})
    right = Case(tmp_path / "right.yaml", {}, {}, None, {}, task)
    other = replace(right, path=tmp_path / "other.yaml")
    if command == "subsample":  # it compares two ways of giving the options, so they have to differ
        other = replace(right, later={"architecture": "per-slot"})
    if command in ("tolerance", "risk"):  # they bring their own support
        other = replace(right, later={"mappings": "bijective"})
    checks.CHECKS[command](right, Random(0))
    with pytest.raises(checks.Disagreement):
        for seed in range(10):
            checks.CHECKS[command](other, Random(seed))
