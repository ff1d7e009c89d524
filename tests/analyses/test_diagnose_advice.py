"""The answers and the advice of `diagnose`, as a user reads them."""

import json
from collections import Counter
from itertools import product

import numpy as np
import pytest
from diagnosing import (
    SUM,
    made_by,
    repairs_in_this_process as repairs_in_this_process,  # a fixture that every test uses
    run,
)

import rs_sat
from rs_sat.analyses.diagnose import examine

DIGIT_PAIRS = np.array(list(product(range(10), repeat=2)))


def test_the_advice_for_a_shortcut_is_the_minimum_repair():
    shortcuts = rs_sat.enumerate_shortcuts("mnist-evenodd")
    worst = max(shortcuts, key=lambda each: sum(each[f"digit({d})"] != d for d in range(10)))
    result = rs_sat.diagnose("mnist-evenodd", (DIGIT_PAIRS, np.array(list(worst.values()))[DIGIT_PAIRS]))
    repair = rs_sat.find_repair("mnist-evenodd")
    assert (result.status, len(result.changes), len(result.label_next)) == ("shortcut", 10, 2)
    assert (result.label_next, result.advice) == (repair.added, repair.advice)
    assert result.mislabelled_rows == 0 and result.mislabelled_unseen == result.mislabelled_worlds > 0


def test_without_a_quick_repair_the_advice_is_what_the_model_gets_wrong(load, monkeypatch):
    monkeypatch.setattr(examine, "minimum_repair", lambda *_: None)
    spec = {"outputs": ["p", "q"], "concepts": "0..1"}
    result = run(load(spec), spec, Counter({("p", 1): 1, ("q", 1): 1}))
    assert (result.repair, result.label_next) == (None, ("p",)) and "no minimum repair" in result.scope.notes[-1]


def test_merged_values_are_named(load):
    result = run(load(SUM), SUM, made_by(SUM, [(1, {"d(0)": 0, "d(1)": 1, "d(2)": 1})]))
    assert (result.status, result.merged, result.label_next) == ("invalid", (("d(1)", "d(2)"),), ("d(2)",))
    assert (result.concept_accuracy, result.label_accuracy) == pytest.approx((2 / 3, 4 / 9))
    assert "merged values" in result.summary().headline and "5 of 9 training rows" in result.summary().headline
    assert "d(1), d(2) -> 1" in result.to_text()


def test_a_mapping_that_keeps_the_labels_is_not_blamed_for_them(load):
    spec = SUM | {"label": "min(a, 1)", "mappings": "bijective"}
    result = run(load(spec), spec, made_by(spec, [(1, {"d(0)": 0, "d(1)": 1, "d(2)": 1})]))
    assert result.status == "invalid" and "fits the training labels, but is not one-to-one" in result.summary().headline


def test_one_wrong_row_in_ten_thousand_is_a_shortcut_within_a_tolerance(tmp_path):
    (task := tmp_path / "task.json").write_text(json.dumps(SUM))
    (table := tmp_path / "rows.csv").write_text("a,b,count\n0,2,5000\n2,0,4999\n0,0,1\n")
    true = np.array(list(product(range(3), repeat=2)))
    strict = rs_sat.diagnose(task, (true, 2 - true), support=table)
    assert strict.status == "invalid" and "1 of 10,000 training rows" in strict.summary().headline
    assert "--tolerance 1 " in strict.to_text() and "stuck" not in strict.to_text()
    result = rs_sat.diagnose(task, (true, 2 - true), support=table, tolerance=1)
    assert (result.status, result.mislabelled_rows, result.mislabelled_unseen) == ("shortcut", 1, 5)
    assert result.label_next == rs_sat.find_repair(task, support=table, tolerance=1).added
