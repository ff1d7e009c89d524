import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

import rs_sat

ROOT = Path(__file__).parents[2]
sys.path.insert(0, str(ROOT))  # the scripts are not installed

from scripts.papers import marconato, takemura  # noqa: E402
from scripts.papers.__main__ import main  # noqa: E402
from scripts.papers.page import store  # noqa: E402

XOR, HALF, EVENODD, MATH = takemura.DOMAINS[:4]


def column(table, title):
    return [row[table[0].index(title)] for row in table[1:]]


def confusion(*mappings):
    """An even mixture of mappings, each of which lists the position of every world's prediction."""
    return [[sum(each[true] == seen for each in mappings) / len(mappings) for seen in range(8)] for true in range(8)]


def test_only_the_named_table_is_rewritten(tmp_path):
    page = tmp_path / "results.md"
    page.write_text("before\n<!-- a -->\nstale\n<!-- /a -->\nafter\n")
    store(page, "b", [["y"], ["2"]])
    store(page, "a", [["x"], [r"\1"]])
    assert page.read_text() == (
        "before\n<!-- a -->\n| x |\n| --- |\n| \\1 |\n<!-- /a -->\nafter\n"
        "\n<!-- b -->\n| y |\n| --- |\n| 2 |\n<!-- /b -->\n"
    )


def test_counts_are_compared_only_where_the_paper_gives_the_instance():
    table = takemura.counts([XOR, HALF, EVENODD, MATH, HALF._replace(shortcuts=(3, 0))], 60)
    assert column(table, "Agree") == ["yes", "yes", "yes", "not comparable", "no"]
    page = (ROOT / "docs" / "results.md").read_text("utf-8")
    assert all(f"| {' | '.join(row)} |" in page for row in table[:5])


def test_repairs_and_labels_of_evenodd():
    assert takemura.repairs([EVENODD], range(2), 60)[1][1:] == ["2"] * 5
    table = takemura.labels([EVENODD], "all", range(2), 60)
    # 36 valid mappings, 10 concepts, and all 10 outputs in dispute; 35 log2 35 is 179.5.
    expected = {"Lower bound": "2", "Upper bound": "10", "Minimum": "2", "Greedy": "2", "F.1 estimate": "179.5"}
    assert {title: column(table, title)[0] for title in expected} == expected


def test_a_run_that_was_cut_short_shows_as_a_bound():
    plan, repair = rs_sat.plan_labels("mnist-evenodd"), rs_sat.find_repair("mnist-evenodd")
    assert takemura.queries([replace(plan, mapping=None, queries=plan.queries[:1])]) == "≥ 1"
    assert takemura.minimum(replace(repair, optimal=False, lower_bound=1)) == "≥ 1, ≤ 2"


def test_the_conditions_have_marconatos_counts():
    found = [(each.reconstruction, len(each.annotated), each.shortcuts) for each in marconato.conditions()]
    assert found == [
        (False, 0, f"{4**4 * 4**4 - 1:,}"),
        (True, 0, f"{24 * 24 - 1}"),
        (False, 8, "0"),
        (True, 6, "0"),
        (False, 6, f"{4 * 4 - 1}"),
    ]


def test_models_are_diagnosed_tabulated_and_plotted(tmp_path):
    intended, merged, flipped = range(8), [0, 1, 1, 0, 1, 0, 0, 1], range(7, -1, -1)
    matrices = [confusion(intended), confusion(merged), confusion(intended, intended, merged), confusion(flipped)]
    runs = list(map(marconato.diagnosed, matrices))
    assert [run.verdict for run in runs] == ["intended", "shortcut", "mixture", "invalid"]
    assert [run.label_probability for run in runs] == pytest.approx([1, 1, 1, 0])
    models = {marconato.Condition(False, (), ""): runs}
    assert marconato.outcomes(models)[1] == ["Likelihood", "1", "1", "1", "1", "3", "3.5 (0 to 8)", "0.000"]
    marconato.plot(models, tmp_path / "plot.png")
    assert (tmp_path / "plot.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(("arguments", "message"), [(["other"], "unknown paper"), (["--seeds", "0"], "above 0")])
def test_bad_arguments_are_refused(arguments, message, tmp_path, capsys):
    with pytest.raises(SystemExit):
        main([*arguments, "--output", str(tmp_path)])
    assert message in capsys.readouterr().err


def test_without_pytorch_the_script_names_the_extra(tmp_path):
    code = "import sys; sys.modules['torch'] = None; from scripts.papers.__main__ import main; main()"
    done = subprocess.run([sys.executable, "-c", code, "--output", tmp_path], cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 2
    assert "[dev,train]" in done.stderr
