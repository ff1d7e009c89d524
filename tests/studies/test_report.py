"""The report, and results in notebooks."""

import json
import subprocess
import sys
from dataclasses import replace

import draw
import oracle
import pytest
from parsed_page import Page
from processes import INPUTS

import rs_sat
from rs_sat.analyses.count.result import Count
from rs_sat.analyses.labels import LabelPlan, Query
from rs_sat.analyses.result import Scope
from rs_sat.studies.report.figures import curve
from rs_sat.studies.report.page import methods

NAMES = ["<b>", "=1+1", "a_b%"]
NAMED = {"types": {"t": NAMES}, "slots": {"x": "t[2]"}, "label": {"<b>": "x[0] == x[1]"}}
SECTIONS = ["What to do", "How much harm is possible", "Why", "True against predicted", "Details"]


def run(tmp_path, source, *flags):
    if isinstance(source, dict):
        (tmp_path / "input.json").write_text(json.dumps(source))
        source = "input.json"
    command = [sys.executable, "-m", "rs_sat", "report", source, "--json", *flags]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert "Traceback" not in done.stderr
    path = tmp_path / "report.html"
    return done.returncode, json.loads(done.stdout), Page(path.read_text()) if path.exists() else None


@pytest.fixture(scope="module")
def four_node():
    return rs_sat.report("four-node")


def test_a_problem_has_every_part(four_node):
    page = Page(four_node.html)
    assert (page.texts("h2"), four_node.partial) == (SECTIONS, ())
    assert page.texts("p", "verdict") == ["15 shortcuts."]
    assert "n0 + n3 == 3" in page.texts("dd")
    assert page.texts("td") == ["25"] * 16
    assert len(page.texts("path")) == 2  # the edges of the graph
    assert len({text for text in page.texts("dd") if text.count("->") == 4 and "n0 -> 0" not in text}) >= 3
    assert page.texts("p", "lead")[0] == "Add 2 pins to remove every shortcut. That is the proved minimum."
    assert [title.split(": ")[1] for title in page.texts("title")[1:]] == ["16 mappings", "4 mappings", "1 mapping"]
    (sentence,) = page.texts("blockquote")
    assert len(four_node.scope.input_hash) == 64
    for part in (four_node.scope.input_hash, rs_sat.__version__, "exactly 15 reasoning shortcuts", "engine: "):
        assert part in sentence


def test_the_page_is_offline(four_node):
    for tag, attributes, _ in Page(four_node.html).elements:
        assert tag not in ("script", "link", "img", "iframe", "object")
        assert not {"src", "href"} & attributes.keys()
    assert not any(mark in four_node.html for mark in ("://", "url(", "@import"))


def test_the_grid_has_the_shares_of_brute_force(load, seeds):
    for seed in seeds(3):
        spec = draw.symmetric_task(seed, "shared", "all")
        valid, page = oracle.valid_mappings(spec), Page(rs_sat.report(load(spec)).html)
        cells = [(o, c, meant[o]) for meant, concepts, _ in oracle.tables(spec) for o in meant for c in concepts]
        squares = [(attributes, words) for tag, attributes, words in page.elements if tag == "td"]
        for (output, concept, meant), (attributes, words) in zip(cells if valid[1:] else [], squares, strict=True):
            share = sum(mapping[output] == concept for mapping in valid) / len(valid)
            assert ("intended" in attributes["class"], "style" in attributes) == (concept == meant, share > 0)
            assert abs(int(words.strip("<>") or 0) - 100 * share) <= 1


def test_the_grid_is_the_same_from_the_worlds_that_suffice(load, monkeypatch):
    spec = {"types": {"d": "0..3"}, "slots": {"x": "d[3]"}, "label": "sum(x) % 2", "support": {"where": "x[0] < x[1]"}}
    task, valid = load(spec), oracle.valid_mappings(spec)
    monkeypatch.setattr("rs_sat.tuning.SMALL_SUPPORT_STEPS", -1)
    monkeypatch.setattr("rs_sat.tuning.WHOLE_SUPPORT_STEPS", -1)
    monkeypatch.setattr(
        rs_sat.count_solutions, "__kwdefaults__", rs_sat.count_solutions.__kwdefaults__ | {"method": "structure"}
    )
    page = Page(rs_sat.report(task).html)
    assert "would allow the same mappings" in page.text
    uses = [sum(mapping[output] == concept for mapping in valid) for output in valid[0] for concept in range(4)]
    assert page.texts("td") == [str(round(100 * n / len(valid))) if n else "" for n in uses]


def test_a_shortcut_free_input(tmp_path):
    code, answer, page = run(tmp_path, "parity-3", "--architecture", "shared")
    assert (code, answer["status"], answer["partial"]) == (0, "shortcut-free", [])
    assert page.texts("p", "verdict")[0].startswith("Shortcut-free: only the intended mapping is valid. This holds if")
    assert page.texts("h2") == ["What to do", "How much harm is possible", "Details"]
    assert page.texts("p", "lead")[0] == "Nothing needs repair."


def test_an_invalid_intended_mapping(tmp_path):
    code, answer, page = run(tmp_path, {"outputs": ["p", "q"], "concepts": "0..1", "constraints": ["p > q"]})
    assert (code, answer["status"]) == (4, "intended-invalid")
    assert page.texts("p", "verdict") == ["The intended mapping is invalid."]
    assert "cause" in page.texts("dt")
    assert page.texts("h2") == ["Details"]
    assert "p > q" in page.texts("dd")


def test_a_large_joint_task(load):
    spec = {"slots": {"x": "bool[40]"}, "label": "xor(x)", "architecture": "joint"}
    result = rs_sat.report(load(spec), time_limit=300)
    page = Page(result.html)
    assert (result.status, page.texts("h2")) == ("shortcuts", [*SECTIONS[:3], "Details"])
    assert "The page leaves out" in page.unfolded
    assert len(result.html) < 100_000


@pytest.mark.parametrize("seconds", ["0.001", "1"])
def test_a_short_limit_is_never_hidden(seconds, tmp_path):
    (endless := tmp_path / "endless.json").write_text(json.dumps(INPUTS["problem"]))  # its count runs until stopped
    code, answer, page = run(tmp_path, str(endless), "--time-limit", seconds)
    assert (code, answer["status"]) in [(0, "shortcuts"), (3, "unknown")]
    assert answer["stopped"] == "time"
    assert page is None or "Time ran out for" in page.unfolded


def test_the_curve_and_the_methods_mark_what_is_not_exact():
    scope = Scope("t", "", "all")
    queries = (Query("p", 0, 9, "approximate"), Query("q", 1, 1))
    plan = LabelPlan(scope=scope, status="shortcuts", strategy="greedy", valid=50, kind="lower-bound", queries=queries)
    points = [(point["title"].split(": ")[1], point["exact"]) for point in curve(plan)["points"]]
    assert points == [("at least 50 mappings", False), ("about 9 mappings", False), ("1 mapping", True)]
    count = Count(scope=scope, status="shortcuts", valid=50, kind="lower-bound", method="enumerate")
    assert "at least 49 reasoning" in methods(count)
    assert "about 49 reasoning" in methods(replace(count, kind="approximate"))
    assert "no count" in methods(replace(count, status="unknown", valid=1))
    long = replace(count, kind="exact", valid=None, log10=2e6, formula="2 * " * 99 + "3")
    assert "about 1.000e2000000 valid" in methods(long)


def test_names_stay_text_in_the_report(tmp_path):
    (path := tmp_path / "<b>.json").write_text(json.dumps(NAMED))
    result = rs_sat.report(path)
    page = Page(result.html)
    assert page.texts("b") == []
    assert page.texts("span") == NAMES
    assert {f"t({name})" for name in NAMES} <= set(page.texts("th")) & set(page.texts("text"))
    ((tag, attributes, _),) = Page(result._repr_html_()).elements
    assert (tag, attributes["srcdoc"], "sandbox" in attributes) == ("iframe", result.html, True)


def test_names_stay_text_in_every_result(tmp_path):
    (path := tmp_path / "<b>.json").write_text(json.dumps(NAMED | {"candidates": [{"name": "<b>", "label": "x[0]"}]}))
    (predictions := tmp_path / "p.csv").write_text(
        "true_x[0],true_x[1],pred_x[0],pred_x[1]\n<b>,=1+1,=1+1,a_b%\na_b%,a_b%,<b>,<b>\n"
    )
    task = rs_sat.load(path)
    analyses = (rs_sat.describe, rs_sat.verify, rs_sat.count_solutions, rs_sat.find_repair, rs_sat.analyse)
    results = [analysis(task) for analysis in (*analyses, rs_sat.plan_labels)]
    results += [rs_sat.diagnose(task, predictions), rs_sat.compare(task, architecture="shared")]
    for result in results:
        page = Page(result._repr_html_())
        assert {tag for tag, _, _ in page.elements} <= {"p", "strong", "table", "tr", "th", "td"}
        assert "<b>" in json.dumps(result.to_json())
        assert [page.text.count(name) for name in NAMES] == [result.to_text().count(name) for name in NAMES]
