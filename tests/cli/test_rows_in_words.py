"""What a user reads about a table with frequencies and wrong labels, from the file to the text and the report."""

import re
import subprocess
import sys
from dataclasses import replace
from itertools import product
from pathlib import Path

import pytest

import rs_sat
from rs_sat.analyses.result import Scope
from rs_sat.analyses.risk import Risk, RiskPoint, _risk
from rs_sat.cli.main import main
from rs_sat.engines.risk.by_search import FrontierSearch
from rs_sat.engines.valid import ValidMappings
from rs_sat.errors import GaveUp
from rs_sat.runtime.job import Job
from rs_sat.studies.report.figures import staircase

ROOT = Path(__file__).parents[2]
EVEN_ODD = [(0, 6), (2, 8), (4, 6), (4, 8), (1, 5), (3, 7), (1, 9), (3, 9)]
FOUR_DIGITS = list(product(range(4), repeat=2))
SWAP = {1: 2, 2: 1}
TABLES = {
    "rare": [(a, b, a + b, 1250) for a, b in EVEN_ODD] + [(0, 1, 1, 1)],
    "common": [(a, b, a + b, 1250) for a, b in [*EVEN_ODD, (0, 1)]],
    # 1,000 rows, of which 10 show the digit 3 once and 7 have a wrong label
    "tail": [(0, 0, 0, 383), (0, 1, 1, 300), (1, 2, 3, 300), (0, 3, 3, 10), (0, 1, 0, 2), (0, 0, 1, 5)],
    # 6 of the 16 worlds keep their sum when the concept columns swap 1 and 2
    "swapped": [(SWAP.get(a, a), SWAP.get(b, b), a + b, 10) for a, b in FOUR_DIGITS],
}
RARE, COMMON = "mnist-evenodd --support rare.csv", "mnist-evenodd --support common.csv"
TAIL, SWAPPED = "sum.yaml --support tail.csv", "sum.yaml --support swapped.csv"
ONE_ROW = "mapping that gets 1 of 10,001 labels wrong gets every concept wrong."


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("sum.yaml").write_text("types: {digit: 0..3}\nslots: {a: digit, b: digit}\nlabel: a + b\n")
    for name, rows in TABLES.items():
        Path(f"{name}.csv").write_text("a,b,label,count\n" + "".join(",".join(map(str, row)) + "\n" for row in rows))


@pytest.fixture
def read(capfd):
    """The headline of a command, and the lines under each heading."""

    def read(line):
        main(line.split())
        headline, *lines = capfd.readouterr().out.splitlines()
        blocks, heading = {}, None
        for text in lines:
            own, words = re.fullmatch(r"  (\S.*?)?  +(\S.*)", text).groups()
            blocks.setdefault(heading := own or heading, []).append(words)
        return headline, blocks

    return read


def test_risk_leads_with_the_guarantee_and_says_what_it_assumes(read):
    headline, blocks = read(f"risk {TAIL}")
    assert headline == "With 94.3% of the labels right, at least 86.9% of the concepts are right."
    assert re.fullmatch(r"digit\(3\) -> \d \(intended: 3\)", *blocks["worst mapping"])
    assert "misreads each input independently" in blocks["assumed"][0]
    assert blocks["frontier"][-1].endswith("gets 0.6% of the concepts wrong")
    headline, blocks = read(f"risk {TAIL} --tolerance 9 --mappings bijective")
    assert headline.startswith("With 98.4% of the labels right, at least 9")  # a misreading is not one-to-one


def test_risk_leads_with_a_harmful_mapping_and_what_holds_short_of_it(read):
    headline, blocks = read(f"risk {RARE}")
    assert headline == f"With 99.99% of the labels right, nothing is promised of the concepts. A {ONE_ROW}"
    assert blocks["guarantee"][:1] == ["with 100% of the labels right, all of the concepts are right"]
    assert len(blocks["this mapping"]) == 10


@pytest.mark.parametrize("command", ["verify", "count"])
def test_a_verdict_that_rests_on_one_row_warns_and_names_it(read, command):
    headline, blocks = read(f"{command} {RARE}")
    assert headline == f"Near-shortcut: a {ONE_ROW}"
    assert blocks["rests on"][1:] == ["a = 0, b = 1 (1 row)"]
    assert blocks["margin"][0].startswith("1 of 10,001 rows")
    headline, _ = read(f"{command} {RARE} --tolerance 0")
    assert headline == f"Shortcut-free: only the intended mapping is valid. Warning: a {ONE_ROW}"


@pytest.mark.parametrize("command", ["analyse", "enumerate", "labels"])
@pytest.mark.parametrize("mappings", ["all", "bijective"])
def test_every_command_reports_the_near_shortcut_of_a_table(capfd, command, mappings):
    for support in ("rare.csv", "all"):
        main([command, "mnist-evenodd", "--support", support, "--mappings", mappings])
        text = "".join(capfd.readouterr())  # `enumerate` keeps standard output for the mappings
        assert ("shortcut-free" in text.lower()) == (support == "all")
        assert ("Near-shortcut: a mapping that gets 1 of 10,001" in text) == (support == "rare.csv")


def test_a_report_that_warns_of_a_near_shortcut_does_not_call_it_unchecked(capfd, tmp_path):
    page = tmp_path / "report.html"
    main(["report", "mnist-evenodd", "--support", "rare.csv", "-o", str(page)])
    text = capfd.readouterr().out
    assert ONE_ROW in text
    assert "not checked" not in text + page.read_text(encoding="utf-8")


@pytest.mark.parametrize(("line", "margin"), [(COMMON, "1,250 of 11,250"), (f"{TAIL} --tolerance 0", "10 of 1,000")])
def test_a_wide_margin_or_a_harmless_mapping_is_no_cause_for_a_warning(read, line, margin):
    headline, blocks = read(f"verify {line}")
    assert headline == "Shortcut-free: only the intended mapping is valid."
    assert blocks["margin"][0].startswith(margin)


def test_a_margin_that_is_not_found_within_the_steps_is_not_passed_over(read, monkeypatch):
    monkeypatch.setattr("rs_sat.tuning.NEAR_SHORTCUT_UNITS", 0)
    headline, blocks = read(f"verify {RARE}")
    assert headline == "Shortcut-free: only the intended mapping is valid. Near-shortcuts were not ruled out."
    assert "a warning may be missing" in blocks["margin"][0]


def test_a_margin_that_is_only_proved_to_be_wide_says_that_no_warning_is_due(read, monkeypatch):
    explore = FrontierSearch.explore

    def only_within_the_tolerance(search, extra_errors, *rest):
        if extra_errors > 112:
            raise GaveUp
        explore(search, extra_errors, *rest)

    monkeypatch.setattr(FrontierSearch, "explore", only_within_the_tolerance)
    _, blocks = read(f"verify {COMMON}")
    assert blocks["margin"][0].startswith("more than 112 of 11,250 rows, so no warning is due")


def test_wrong_labels_need_a_tolerance_and_are_then_listed(read, capfd):
    assert main(f"count {TAIL}".split()) == 2
    assert re.search("there are 7 such rows.*--tolerance", capfd.readouterr().err)
    assert read(f"count {TAIL} --tolerance 0")[1]["suspect rows"] == [
        "7 of 1,000 rows contradict the knowledge (positions count from 0):",
        "a = 0, b = 0 has label = 1, not 0 (5 rows, first at position 5)",
        "a = 0, b = 1 has label = 0, not 1 (2 rows, first at position 4)",
    ]


@pytest.mark.parametrize("command", ["verify", "count", "risk"])
def test_a_mapping_that_fits_better_is_in_the_headline(read, command):
    headline, blocks = read(f"{command} {SWAPPED} --tolerance 0")
    assert headline.endswith("mapping fits the table better than the intended one, with 100 fewer labels wrong.")
    assert "the rules or the concept columns are likely wrong" in blocks["check"][0]
    assert blocks["check"][1:] == ["digit(1) -> 2 (intended: 1)", "digit(2) -> 1 (intended: 2)"]


def test_an_unfinished_frontier_gives_no_guarantee():
    found = Risk(rows=100, noise=0, concepts=200, frontier=(RiskPoint(3, 2, 0.97, 0.99, {}),), scope=Scope(tolerance=5))
    assert found.to_text().startswith("Unknown: no guarantee") and "worse ones may exist" in found.to_text()
    assert "% of the concepts wrong" in found.to_text() and "99%" not in found.to_text()
    assert not staircase(replace(found, most_concept_errors=100))["line"]


def test_risk_claims_no_point_before_it_has_found_or_proved_one():
    class Watching(Job):
        def known(self, result):
            so_far.append(result)

    so_far = []
    _risk(ValidMappings(rs_sat.load("mnist-evenodd", tolerance="5%"), job := Watching()), job)
    assert so_far[0].to_json()["frontier"] == [] and staircase(so_far[0]) is None
    assert so_far[0].to_text().startswith("Unknown: no guarantee")
    assert all(point.concept_errors for result in so_far for point in result.frontier)  # it has shortcuts


def test_the_report_of_a_noisy_table_plots_the_frontier():
    page = rs_sat.report("sum.yaml", support="tail.csv", tolerance="5%", time_limit=300).html
    plot = re.search(r"<svg[^>]*worst concept accuracy.*?</figure>", page, re.DOTALL)[0]
    assert re.findall("<title>(.*?)</title>", plot) == ["labels 99.3%, concepts 100%", "labels 98.3%, concepts 99.5%"]
    assert "is the guarantee" in plot and page.count("7 of 1,000 rows contradict") == 1
    assert "tolerance: 50 extra label errors" in page.partition("<blockquote>")[2]


def test_the_points_of_the_plot_stand_at_their_place_on_the_axes():
    plot = staircase(rs_sat.risk("mnist-evenodd", support="common.csv", tolerance=2250))
    across, up = ({text: place for place, text in plot[axis]} for axis in ("xs", "ys"))
    first, last = plot["points"]
    assert (first["x"], first["y"], last["y"]) == (across["100%"], up["100%"], up["0%"])
    assert last["x"] == pytest.approx(across["100%"] - (across["100%"] - across["90%"]) * 10 / 9, abs=0.2)


def test_the_shipped_table_is_what_its_script_draws():
    drawn = subprocess.run([sys.executable, ROOT / "scripts/skewed_difference.py"], capture_output=True, text=True)
    assert drawn.stdout == (ROOT / "instances/skewed-difference.yaml").read_text()
