"""The statuses that take the place of `shortcut-free`, which every command has to give alike."""

import csv
import json
from itertools import product
from random import Random

import in_process
import pytest

import rs_sat
from rs_sat.analyses.result import Scope
from rs_sat.model.assumptions import Assumption
from rs_sat.runtime.job import Job

SIGNALS = {
    "slots": {"red": "bool", "walker": "bool", "green": "bool", "clear": "bool"},
    "label": {"stop": "red or walker", "go": "green == clear"},
}
RARE = {
    "types": {"digit": "0..2"},
    "slots": {"a": "digit", "b": "digit"},
    "label": "a + b",
    "support": [{"world": [0, 2], "count": 500}, {"world": [1, 1], "count": 500}, {"world": [0, 1], "count": 1}],
}


def written(tmp_path, spec):
    path = tmp_path / "task.json"
    path.write_text(json.dumps(spec))
    return path


def statuses(path, tmp_path, **options):
    listing = rs_sat.enumerate_shortcuts(path, **options)
    assert list(listing) == []
    commands = (rs_sat.verify, rs_sat.count_solutions, rs_sat.analyse, rs_sat.plan_labels, rs_sat.report)
    results = [listing.result, rs_sat.count_solutions(path, workers=1, **options)]
    results += [command(path, **options) for command in commands]
    rs_sat.sweep(path, tmp_path / "sweep.csv", **options)
    (row,) = csv.DictReader((tmp_path / "sweep.csv").open())
    return {row["status"], *[result.status for result in results]}, [result.to_text() for result in results]


@pytest.mark.parametrize(
    ("spec", "options", "status", "words"),
    [
        (SIGNALS, {}, "depends", "--architecture shared"),
        (SIGNALS, {"architecture": "shared"}, "shortcut-free", "real data can only do worse"),
        (RARE, {}, "near-shortcut", "gets 1 of 1,001 labels wrong"),
        (RARE, {"tolerance": 0}, "shortcut-free", "gets 1 of 1,001 labels wrong"),
    ],
)
def test_every_command_gives_the_same_status_and_says_why_in_its_headline(tmp_path, spec, options, status, words):
    path = written(tmp_path, spec)
    found, texts = statuses(path, tmp_path, **options)
    assert found == {status}
    assert all(words in text.splitlines()[0] for text in texts)
    assert rs_sat.verify(path, **options).exit_code() == (status != "shortcut-free")
    assert rs_sat.count_solutions(path, **options).valid == 1


def test_a_comparison_shows_a_near_shortcut_in_the_place_of_zero(tmp_path):
    table = rs_sat.compare(written(tmp_path, RARE), architecture="shared").grid()
    assert ["none", "near-shortcut"] in table


def test_an_export_keeps_what_was_open_and_a_flag_still_settles_it(tmp_path):
    exported = tmp_path / "exported.yaml"
    exported.write_text(rs_sat.export(written(tmp_path, SIGNALS)))
    (doubt,) = rs_sat.verify(exported).to_json()["open"]
    assert list(doubt) == ["assumed", "otherwise", "settle"]
    assert rs_sat.verify(exported, architecture="shared").status == "shortcut-free"


def test_a_task_that_is_built_or_loaded_keeps_what_was_open(tmp_path):
    assert rs_sat.verify(rs_sat.make_task(**SIGNALS)).status == "depends"
    loaded = rs_sat.load(written(tmp_path, SIGNALS))
    assert rs_sat.verify(loaded).status == "depends"
    assert rs_sat.verify(loaded, architecture="shared").status == "shortcut-free"


def test_an_answer_that_a_limit_stopped_before_the_other_readings_depends_on_them():
    scope = Scope(assumptions=(Assumption("it is so", "it is not", "say which", "per-slot"),), has_rows=True)
    stopped = rs_sat.Verification(status="shortcut-free", stopped="time").within(scope)
    assert (stopped.status, stopped.margin_unknown, stopped.exit_code()) == ("depends", True, 1)


@pytest.mark.parametrize("entry", [{"reading": "sample"}, {"reading": "labels-alone"}, {"label_groups": [["gone"]]}])
def test_an_incomplete_entry_of_open_is_refused(load, entry):
    with pytest.raises(rs_sat.InputError, match=r"sample_size|label_groups"):
        load(SIGNALS | {"open": [{"assumed": "a", "otherwise": "b"} | entry]})


def has_shortcut(true_worlds, per_slot, positives):
    tables = list(product((0, 1), repeat=2))
    shown = true_worlds if positives else list(product((0, 1), repeat=3))
    mappings = product(tables, repeat=3) if per_slot else [(table,) * 3 for table in tables]
    return any(
        all((tuple(t[v] for t, v in zip(mapping, w, strict=True)) in true_worlds) == (w in true_worlds) for w in shown)
        for mapping in mappings
        if mapping != ((0, 1),) * 3
    )


def test_the_status_is_that_of_trying_every_mapping_under_every_reading(load, seeds):
    seen = set()
    for seed in seeds(40):
        random = Random(seed)
        true_worlds = random.sample(list(product((0, 1), repeat=3)), random.randint(1, 6))
        label = " or ".join(f"(a == {a} and b == {b} and c == {c})" for a, b, c in true_worlds)
        spec = {"slots": dict.fromkeys("abc", "bool"), "label": label}
        if positives := seed % 2:
            spec["open"] = [{"assumed": "both are shown", "otherwise": "not", "reading": "positives"}]
        expected = "depends" if has_shortcut(true_worlds, True, positives) else "shortcut-free"
        expected = "shortcuts" if has_shortcut(true_worlds, False, False) else expected
        assert in_process.verify(load(spec), Job()).status == expected
        seen.add(expected)
    assert seen == {"shortcuts", "depends", "shortcut-free"}
