"""An answer can be acted on by someone who has not read the papers, and nothing in it misleads."""

import json
from pathlib import Path

import pytest

import rs_sat
from rs_sat.analyses.count.result import Count
from rs_sat.engines.engine import Explanation
from rs_sat.render.words import hedged

SPARE = "outputs: [p, q]\nconcepts: 0..3\nconstraints: [p == 0, q == 1]\n"
LISTS = "types: {d: 0..2}\nslots:\n  x: d[1..3]\nlabel: '[v % 2 for v in x]'\n"
SHORT_LISTS = "types: {d: 0..2}\nslots:\n  x: d[1..3]\nlabel: sum(x) % 2\nsupport: [{x: [0]}, {x: [1, 2]}]\n"
UNSEEN = "types: {d: 0..2}\nslots: {a: d}\nlabel: a\nsupport: [[0], [1]]\n"


@pytest.fixture
def saved(tmp_path):
    def save(text):
        Path(path := tmp_path / "input.yaml").write_text(text)
        return str(path)

    return save


def blocks(result):
    """The lines under each heading, in the order shown."""
    found = {}
    for heading, text in result.summary().rows:
        found.setdefault(heading or list(found)[-1], []).append(text)
    return found


@pytest.mark.parametrize(
    ("analysis", "source", "order"),
    [
        (rs_sat.verify, "mnist-evenodd", ["harm", "changes", "what to do"]),
        (rs_sat.count_solutions, "mnist-xor", ["valid", "harm", "swaps", "what to do"]),
        (rs_sat.count_solutions, "parity-3", ["valid", "harm", "what to do", "formula"]),
        (rs_sat.analyse, "mnist-evenodd", ["disagreement", "fault", "what to do", "queries", "automorphisms"]),
        (rs_sat.risk, "skewed-difference", ["guarantee", "this mapping", "margin", "what to do", "assumed"]),
    ],
)
def test_the_harm_comes_first_then_the_cause_the_remedy_and_the_theory(analysis, source, order):
    assert [heading for heading in blocks(analysis(source)) if heading in order] == order


def test_a_pin_is_explained_and_its_advice_suits_any_name_of_a_type(saved):
    repair = rs_sat.find_repair(saved("types: {d: 0..2}\nslots: {a: d}\nlabel: a // 2\npins: [d(0)]\n"))
    assert blocks(repair)["advice"] == ["label some inputs whose true d is 1"]
    assert blocks(repair)["meaning"][0].startswith("a pin fixes one output")
    assert json.loads(json.dumps(repair.to_json()))["advice"] == ["label some inputs whose true d is 1"]


def test_a_shortcut_of_unseen_values_says_so(saved):
    for analysis in (rs_sat.verify, rs_sat.count_solutions):
        assert blocks(analysis(saved(UNSEEN)))["why"][0].startswith("training never shows")
    assert "why" not in blocks(rs_sat.verify("mnist-evenodd"))


def test_long_worlds_are_shown_by_name():
    assert blocks(rs_sat.describe("bdd-oia-21"))["examples"][3].startswith(
        "red_light, left_solid_line, right_lane (the other 18 are 0)  =>  forward = 0"
    )
    assert "are 0)}" in blocks(rs_sat.verify("bdd-oia-21"))["mislabels"][0]


@pytest.mark.parametrize("analysis", [rs_sat.verify, rs_sat.analyse, rs_sat.find_repair, rs_sat.plan_labels])
def test_the_outputs_of_a_joint_task_are_shown_by_name_and_keep_their_names_in_json(analysis):
    result = analysis("parity-3")
    assert "{bit = [" in result.to_text()
    assert "(0, " not in result.to_text() and "(1, " not in result.to_text()
    assert "bit = " not in json.dumps(result.to_json() | {"advice": None}) and "slots" not in result.to_json()


def test_a_plan_names_worlds_of_any_length(saved):
    repair = rs_sat.find_repair(saved(SHORT_LISTS), by="annotations", budget=2)
    assert sorted(blocks(repair)["plan"]) == ["1 label for {x = [0]}", "1 label for {x = [1, 2]}"]
    assert sorted(repair.added) == ["(0)", "(1, 2)"]


def test_worlds_are_listed_only_if_they_stand_for_the_support():
    def said(suffice):
        return Count(status="shortcuts", valid=2, explanation=Explanation(worlds=((0, 0),), worlds_suffice=suffice))

    assert "worlds" not in blocks(said(False))
    assert blocks(said(True))["worlds"][0] == "just 1 world would allow the same mappings as the whole support:"


def test_unused_concepts_are_not_blamed(saved):
    analysis = rs_sat.analyse(saved(SPARE))
    assert analysis.status == "shortcut-free" and analysis.discriminative is False
    (words,) = blocks(analysis)["discriminative"]
    assert "no sign of a shortcut" in words and "neither of 2 and 3" in words


@pytest.mark.parametrize(
    ("mappings", "pins", "words"), [("bijective", 1, "may settle several"), ("all", 2, "no other")]
)
def test_what_is_said_of_components_fits_the_repair(mappings, pins, words):
    assert rs_sat.find_repair("mnist-evenodd", mappings=mappings).cost == pins
    assert words in blocks(rs_sat.analyse("mnist-evenodd", mappings=mappings))["mechanism"][0]


def test_the_bounds_on_labels_are_a_range_that_holds_the_minimum():
    assert rs_sat.find_repair("parity-3").cost == 8
    assert "between 6 and 8 concept labels" in blocks(rs_sat.analyse("parity-3"))["queries"][0]


@pytest.mark.parametrize(("target", "mark"), [("dimacs", "c "), ("asp", "% "), ("smtlib", "; ")])
def test_an_export_says_when_a_few_worlds_stand_for_the_support(target, mark):
    lines = rs_sat.export("sudoku", to=target).splitlines()
    assert [line[:2] for line in lines if "constraints come from only" in line] == [mark]
    assert "come from only" not in rs_sat.export("mnist-evenodd", to=target)


def test_the_rule_of_a_list_label_says_for_which_lengths_it_holds(saved):
    description = rs_sat.describe(saved(LISTS))
    assert description.labels["label[2]"].endswith(" where len(x) is 3")
    assert "absent" not in description.to_text()


def test_a_joint_task_that_is_too_large_for_a_margin_says_so(saved):
    text = "types: {d: 0..9}\nslots:\n  x: d[8]\nlabel: x\nsupport: [[1, 2, 3, 4, 5, 6, 7, 8]]\n"
    result = rs_sat.verify(saved(text), architecture="joint", mappings="bijective")
    assert (result.status, result.margin, result.margin_unknown) == ("shortcut-free", None, False)
    assert blocks(result)["margin"][0].startswith("not sought, because this `joint` Task has too many worlds")


def test_columns_in_memory_are_not_told_about_separators():
    with pytest.raises(rs_sat.InputError, match=r"no column for the slot 'a' among 'x', 'y'; rename the columns"):
        rs_sat.verify("mnist-evenodd", support={"x": [0], "y": [6]})


def test_a_count_says_how_much_of_it_is_values_never_seen():
    task = rs_sat.make_task(types={"d": range(5)}, slots={"a": "d", "b": "d"}, label="a + b", support=[[0, 2]])
    counted = rs_sat.count_solutions(task)
    assert (counted.valid, counted.valid_on_seen) == (3 * 5**3, 3)
    assert "the count is 2 shortcuts" in counted.to_text()


def test_an_estimate_has_two_digits():
    assert hedged(162_419, "approximate", "mapping") == "about 160,000 mappings"
    assert hedged(162_419 * 10**50, "approximate", "mapping") == "about 1.6e55 mappings"
