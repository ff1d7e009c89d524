"""The report as a newcomer reads it: its order, its words, its repair, and what it says when time runs out."""

import json
import re
from dataclasses import replace
from functools import cache
from importlib import import_module

import pytest
from parsed_page import Page

import rs_sat
from rs_sat.analyses.labels import LabelPlan, Query
from rs_sat.cli.main import main
from rs_sat.service.answers import answer
from rs_sat.service.commands import accepted
from rs_sat.studies.report.figures import curve

REPORT = import_module("rs_sat.studies.report.report")
DIFFERENCE = {
    "types": {"d": "0..2"},
    "slots": {"a": "d", "b": "d"},
    "label": "a - b",
    "support": [{"a": 0, "b": 0, "count": 600}, {"a": 1, "b": 0, "count": 397}, {"a": 2, "b": 0, "count": 3}],
}


@cache
def even_odd(**options):
    return Page(rs_sat.report("mnist-evenodd", mappings="bijective", time_limit=300, **options).html)


def out_of_time(monkeypatch, **blanks):
    """Makes the named sections return what they do when their time is up before they know anything."""
    sections = REPORT._sections

    def stopped(blank):
        return lambda model, **options: replace(blank, scope=rs_sat.describe(model).scope, stopped="time")

    monkeypatch.setattr(
        REPORT,
        "_sections",
        lambda model: {s: stopped(blanks[s.name]) if s.name in blanks else f for s, f in sections(model).items()},
    )


def test_the_verdict_harm_cause_and_repair_lead_and_the_theory_is_folded():
    page = even_odd()
    assert page.texts("p", "verdict") == ["1 shortcut."]
    assert page.texts("h2")[:3] == ["What to do", "How much harm is possible", "Why"]
    remedy, harm, cause = page.texts("p", "lead")
    assert "counted on the training rows" in page.unfolded and "axis is logarithmic" in page.text
    assert "every concept wrong" in harm and cause.startswith("The data is the cause") and "1 pin" in remedy
    for theory in ("automorphisms", "Theorem 2", "A line joins two outputs", "SHA-256"):
        assert theory in page.text and theory not in page.unfolded


@pytest.mark.parametrize(("label_layer", "culprit"), [("given", "rules"), ("learnt", "labels")])
def test_a_learnt_label_layer_has_no_rules_to_blame(tmp_path, capfd, label_layer, culprit):
    task = tmp_path / "parity.json"
    task.write_text(json.dumps({"types": {"d": "0..3"}, "slots": {"a": "d", "b": "d"}, "label": "(a + b) % 2"}))
    model = rs_sat.load(task, label_layer=label_layer)
    cause = Page(rs_sat.report(model, time_limit=300).html).texts("p", "lead")[2]
    assert cause.startswith(f"The {culprit} are the cause")
    main(["analyse", str(task), "--label-layer", label_layer])
    assert re.search(f"fault +the {culprit}:", capfd.readouterr().out)


def test_words_and_arrows_are_explained_where_they_first_appear():
    text = even_odd().unfolded
    assert text.index("What to do") < re.search(r"\bpins?\b", text).start() < text.index("A pin holds")
    assert "“digit(0) -> 5” means that where the true value of digit is 0, the model predicts 5." in text
    assert "assumes that the model never merges two concepts" in text.partition("How much harm")[0]


def test_nothing_asks_for_more_labels_than_the_proved_repair():
    assert "labels of its own" not in even_odd().text and "settles no other" not in even_odd().text


def test_the_repair_is_the_one_asked_for_in_python_on_the_command_line_and_in_the_service(tmp_path, capsys):
    asked = {"by": "examples", "strategy": "greedy", "budget": 3}
    wanted, usual = (rs_sat.find_repair("mnist-evenodd", mappings="bijective", **each) for each in (asked, {}))
    flags = [f"--{name}={value}" for name, value in asked.items()]
    main(["report", "mnist-evenodd", "--mappings=bijective", *flags, "-o", str(tmp_path / "r.html")])
    assert capsys.readouterr().out.startswith("1 shortcut.")
    served = answer("report", "mnist-evenodd", accepted("report", asked | {"mappings": "bijective"}, 300, 4000))[0]
    for page in (even_odd(**asked), Page((tmp_path / "r.html").read_text()), Page(served["html"])):
        headline, rows = wanted.summary().headline, wanted.summary().facts
        assert page.texts("p", "lead")[0] == headline != usual.summary().headline
        assert {text for heading, text in rows if heading != "meaning"} <= set(page.texts("dd"))
        assert "An example is a new training row" in page.unfolded and "A pin" not in page.text


def test_a_repair_that_is_not_proved_is_never_called_the_least(monkeypatch):
    out_of_time(monkeypatch, repair=rs_sat.Repair(status="repaired", by="pins", added=("n0", "n1", "n2"), cost=3))
    text = Page(rs_sat.report("four-node").html).unfolded
    assert "A cheaper repair may exist" in text and "the least that" not in text and "minimum" not in text


def test_a_kind_of_repair_that_fails_is_named_and_only_the_labels_that_differ_are_shown(load):
    slots, label = {"a": "bool", "b": "bool"}, {"first": "a", "any": "a or b or 1"}
    task = load({"slots": slots, "label": label, "architecture": "rewired", "support": [[0, 0], [1, 1]]})
    page = Page(rs_sat.report(task, by="annotations").html)
    assert page.texts("p", "lead")[0].startswith("Annotations cannot remove every shortcut")
    assert "any = " not in page.unfolded


def test_a_long_count_may_break_only_after_a_comma(load):
    task = load({"outputs": list("pqrs"), "concepts": "0..9", "constraints": []})
    assert ">9,<wbr>999 shortcuts." in rs_sat.report(task).html


def test_a_repair_that_cannot_be_asked_for_is_an_error():
    with pytest.raises(rs_sat.InputError, match="only a Task has"):
        rs_sat.report("four-node", by="examples")
    with pytest.raises(rs_sat.InputError, match="strategy must be"):
        rs_sat.report("four-node", strategy="best")


@pytest.mark.parametrize("tolerance", [None, 1])
def test_a_warning_is_followed_through_to_its_harm_and_its_repair(tolerance, tmp_path):
    (path := tmp_path / "t.json").write_text(json.dumps(DIFFERENCE))
    result = rs_sat.report(path, tolerance=tolerance, time_limit=300)
    page = Page(result.html)
    assert result.status == ("near-shortcut" if tolerance is None else "shortcut-free")
    assert "3 of 1,000 labels wrong" in result.to_text().splitlines()[0]
    remedy, harm, _ = page.texts("p", "lead")
    assert "3 of 1,000 labels wrong" in harm
    assert remedy == "Add 2 pins to rule out every near-shortcut. That is the proved minimum."
    assert "within 10 extra label errors" in page.unfolded and "a = 2, b = 0 (3 rows)" in page.texts("dd")
    assert page.unfolded.partition("margin")[2].split()[:7] == ["3", "of", "1,000", "rows.", "The", "margin", "is"]


def test_a_warning_that_only_the_risk_finds_still_reaches_the_headline(load, monkeypatch):
    out_of_time(monkeypatch, count=rs_sat.Count(status="shortcut-free", valid=1, kind="exact", margin_unknown=True))
    sections = REPORT._sections
    late = {"verdict": lambda model, **options: rs_sat.Verification()}
    monkeypatch.setattr(REPORT, "_sections", lambda model: {s: late.get(s.name, f) for s, f in sections(model).items()})
    result = rs_sat.report(load(DIFFERENCE), time_limit=300)
    assert result.status == "near-shortcut" and "3 of 1,000 labels" in result.headline
    assert Page(result.html).texts("p", "lead")[0].endswith("--tolerance 10.")


def test_shortcuts_that_spare_the_training_rows_are_not_called_harmless(load):
    task = load({"types": {"d": "0..2"}, "slots": {"a": "d"}, "label": "a", "support": [{"a": 0}, {"a": 1}]})
    page = Page(rs_sat.report(task, time_limit=300).html)
    assert page.texts("p", "verdict") == ["2 shortcuts."]
    assert "go wrong only on other worlds" in page.texts("p", "lead")[1]


def test_a_world_is_shown_by_the_names_that_are_true(load):
    slots = dict.fromkeys(["red_light", "car", *"cdefgh"], "bool")
    support = [dict.fromkeys(slots, 0), dict.fromkeys(slots, 1)]
    task = load({"slots": slots, "label": "red_light", "architecture": "rewired", "support": support})
    page = Page(rs_sat.report(task, time_limit=300).html)
    assert not re.search(r"(\w+ = [01], ){5}|([01], ){5}", page.text)


@pytest.mark.parametrize("first", ["verdict", "count"])
def test_no_section_says_unknown_under_a_shortcut(first, monkeypatch):
    blanks = {"repair": rs_sat.Repair(), "risk": rs_sat.Risk(), "labels": LabelPlan(), "analysis": rs_sat.Analysis()}
    blanks[first] = {"verdict": rs_sat.Verification(), "count": rs_sat.Count()}[first]
    out_of_time(monkeypatch, **blanks)
    result = rs_sat.report("mnist-evenodd", mappings="bijective", time_limit=300)
    page = Page(result.html)
    assert (result.status, set(result.partial)) == ("shortcuts", set(blanks))
    assert page.texts("p", "verdict") == ["At least 1 shortcut." if first == "count" else "1 shortcut."]
    assert "Unknown" not in page.text
    (caveat,) = page.texts("p", "caveat")
    assert "Time ran out for" in caveat and "the repair, the search for the most harmful mapping" in caveat
    assert page.texts("p", "lead")[0] == "The search for a repair did not finish."


def test_no_repair_stands_under_an_unknown_verdict(monkeypatch):
    out_of_time(monkeypatch, verdict=rs_sat.Verification(), count=rs_sat.Count())
    assert rs_sat.report("four-node").headline == "At least 1 shortcut."  # found with the time that was left
    monkeypatch.setattr(REPORT, "verify", lambda model, **options: rs_sat.Verification(stopped="time"))
    result = rs_sat.report("four-node")
    assert (result.status, Page(result.html).texts("h2")) == ("unknown", ["Details"])


@pytest.mark.parametrize("valid", [2, 9, 10, 11, 10**7, 10**400 + 1])
def test_every_axis_of_the_curve_has_ticks_at_both_ends(valid):
    plot = curve(LabelPlan(valid=valid, kind="exact", queries=(Query("p", 0, 1),)))
    assert len(plot["xs"]) == 2 and 2 <= len(plot["ys"]) <= 7
    assert plot["ys"][0][0] >= plot["points"][0]["y"] >= plot["ys"][-1][0]
