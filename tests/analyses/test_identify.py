"""`identify` against trying every assignment, and from the user's tables to the answer."""

import json
import subprocess
import sys
from itertools import product
from random import Random

import numpy as np
import pandas as pd
import pytest

import rs_sat
from rs_sat import tuning
from rs_sat.analyses.identify.accuracy import accuracy_at_least

RULES = {
    "a + b": lambda a, b: a + b,
    "(a + b) % 3": lambda a, b: (a + b) % 3,
    "max(a, b)": max,
    "abs(a - b)": lambda a, b: abs(a - b),
}
SUM = "types: {digit: 0..4}\nslots: {a: digit, b: digit}\nlabel: a + b\n"


def task(label="a + b", values=5):
    return rs_sat.make_task(types={"digit": range(values)}, slots={"a": "digit", "b": "digit"}, label=label)


def pairs(rule, rows=200, values=5, seed=0):
    """The true value of each item, and rows of two item numbers and their label."""
    truth = np.random.default_rng(seed).integers(values, size=2 * rows)
    return truth, [(2 * i, 2 * i + 1, int(rule(truth[2 * i], truth[2 * i + 1]))) for i in range(rows)]


@pytest.mark.parametrize("way", ["every assignment", "search", "search without a table"])
def test_the_best_fit_and_the_rivals_are_those_of_brute_force(way, seeds, monkeypatch):
    if way != "every assignment":
        monkeypatch.setattr(tuning, "IDENTIFY_ALL_CELLS", 1)
    if way == "search without a table":
        monkeypatch.setattr(tuning, "IDENTIFY_TABULATED_WORLDS", 0)
    statuses = set()
    for seed in seeds(12):
        random = Random(seed)
        text, rule = random.choice(list(RULES.items()))
        truth, groups = [random.randrange(3) for _ in range(5)], [random.randrange(5) for _ in range(30)]
        rows = [(random.randrange(30), random.randrange(30)) for _ in range(25)]
        rows = [(a, b, rule(truth[groups[a]], truth[groups[b]]) + (random.random() < 0.1)) for a, b in rows]
        known = {rows[0][0]: truth[groups[rows[0][0]]]} if seed % 2 else {}
        result = rs_sat.identify(task(text, 3), rows, groups=[f"g{g}" for g in groups], known=known or None)

        allowed = [each for each in product(range(3), repeat=5) if all(each[groups[i]] == v for i, v in known.items())]
        fits = {each: sum(rule(each[groups[a]], each[groups[b]]) == y for a, b, y in rows) for each in allowed}
        best = tuple(result.groups.get(f"g{group}", 0) for group in range(5))
        assert result.fit == fits[best] == max(fits.values())
        apart = {each: sum(each[groups[i]] != best[groups[i]] for row in rows for i in row[:2]) for each in allowed}
        rivals = [each for each in allowed if 10 * apart[each] >= 50 and 8 * (result.fit - fits[each]) <= apart[each]]
        assert (result.status == "ambiguous") == bool(rivals)
        if rivals:
            named = tuple(result.rival.groups.get(f"g{group}", best[group]) for group in range(5))
            assert named in rivals and (result.rival.fit, result.rival.share) == (fits[named], apart[named] / 50)
        assert result.rivals_ruled_out == (way == "every assignment" and not rivals)
        statuses.add(result.status)
    assert statuses == {"ambiguous", "unchecked"}


def test_answers_remove_the_rivals_and_random_items_then_measure_the_accuracy():
    truth, rows = pairs(lambda a, b: abs(a - b))
    asked = []
    groups = [f"{value}{item % 2}x" for item, value in enumerate(truth)]
    result = rs_sat.identify(task("abs(a - b)"), rows, groups=groups, answer=lambda i: asked.append(i) or truth[i])
    assert (result.status, len(result.checked), result.checked_right) == ("checked", 20, 20)
    assert 1 <= len(result.known) <= 3 and asked == [*result.known, *result.checked]
    assert result.accuracy_at_least == pytest.approx(0.05 ** (1 / 20))
    classes, mask = result.targets(size=402)
    assert (classes[:400] == truth).all() and mask[:400].all() and classes[400] == -1 and not mask[400]
    assert rs_sat.count_solutions(task("abs(a - b)"), support=result.worlds()).shortcuts == 1


def test_the_bound_is_that_of_clopper_and_pearson():
    from scipy.stats import beta

    assert accuracy_at_least(0, 20) == 0
    for right, checked in [(1, 1), (18, 20), (4, 20), (950, 1000)]:
        assert accuracy_at_least(right, checked) == pytest.approx(beta.ppf(0.05, right, checked - right + 1))


def test_features_are_clustered_and_every_container_gives_the_same_values():
    truth, rows = pairs(lambda a, b: a + b)
    features = np.eye(5)[truth] + np.random.default_rng(0).normal(0, 0.05, (400, 5))
    array, frame = np.array(rows), pd.DataFrame(rows, columns=["A", "b", "target"])
    result = rs_sat.identify(task(), array, features=features, clusters=8)
    assert (result.status, result.optimal, result.accuracy_at_least, len(result.ask)) == ("unchecked", True, None, 20)
    assert (result.targets()[0] == truth).all() and "no rival was found" in result.to_text()
    groups = [f"g{value}" for value in truth]
    for examples, given in [(frame, dict(enumerate(groups))), ((array[:, :2], array[:, 2]), pd.Series(groups))]:
        assert rs_sat.identify(task(), examples, groups=given).values == result.values


def test_a_model_s_predictions_are_audited():
    truth, rows = pairs(lambda a, b: abs(a - b))
    known = {int(np.argmin(truth)): 0}
    assert rs_sat.identify(task("abs(a - b)"), rows, groups=truth, known=known).renaming == {}
    flipped = rs_sat.identify(task("abs(a - b)"), rows, groups=np.eye(5)[4 - truth], known=known)
    assert flipped.renaming == {0: 4, 1: 3, 3: 1, 4: 0} and "where it predicts 0, the value is 4" in flipped.to_text()
    truth, rows = pairs(lambda a, b: (a + b) % 2)
    known = {int(np.argmax(truth == value)): value for value in (0, 1)}
    merging = rs_sat.identify(task("(a + b) % 2"), rows, groups=truth % 2, known=known)
    assert merging.unused == {"digit": (2, 3, 4)} and "may merge concepts" in merging.summary().headline


def test_several_types_several_labels_and_mixed_lengths():
    rules = rs_sat.make_task(
        types={"digit": range(4), "colour": ["red", "blue"]},
        slots={"c": "colour", "x": "digit[1..3]"},
        label={"total": "sum(x)", "warm": "c == red"},
    )
    random, rows = Random(0), []
    for _ in range(80):
        digits, colour = [random.randrange(4) for _ in range(random.randint(1, 3))], random.choice(["red", "blue"])
        items = [f"{digit}-{random.randrange(3)}.png" for digit in digits]
        rows.append({"c": f"{colour}.png", "x": items, "total": sum(digits), "warm": colour == "red"})
    result = rs_sat.identify(rules, rows)
    assert result.fit == 80 and all(name.startswith(str(value)) for name, value in result.values.items())
    assert rs_sat.verify(rules, support=result.worlds(), tolerance=0).status == "shortcut-free"


def test_mixed_groups_get_a_warning_and_a_label_of_no_world_is_only_unfit():
    _, rows = pairs(lambda a, b: a + b)
    result = rs_sat.identify(task(), [*rows, (0, 1, 99)], groups=[f"g{item % 7}" for item in range(400)])
    assert (result.rows, result.impossible_rows, result.severity) == (201, 1, "bad")
    assert "more answers will not mend" in result.summary().headline


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ({"groups": {"p": 1}}, "the item 'q' has no group"),
        ({"known": {"p": 7}}, "7 is not a value of the type digit"),
        ({"known": {"r": 1}}, "no usable example shows the item 'r'"),
        ({"features": {"p": [1, 2], "q": [1]}}, "has 1 features, and others of its type have 2"),
        ({"features": {"p": [1, 2], "q": [1, float("nan")]}}, "NaN"),
        ({"features": {"p": [1]}, "groups": {"p": 1}}, "cannot be given too"),
        ({"answer": lambda item: "seven"}, "is not a value"),
        ({"tolerance": 1}, "does not apply"),
    ],
)
def test_bad_input_is_refused_with_its_cause(given, words):
    with pytest.raises(rs_sat.InputError, match=words):
        rs_sat.identify(task(), [("p", "q", 3)], **given)


def test_one_item_cannot_have_two_types():
    rules = rs_sat.make_task(types={"d": range(3)}, slots={"a": "d", "b": "bool"}, label="a + b")
    with pytest.raises(rs_sat.InputError, match="the item 'p' is in a slot of the type bool here, and of d"):
        rs_sat.identify(rules, [("p", "p", 1)])


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    truth, rows = pairs(lambda a, b: abs(a - b), rows=60)
    (tmp_path / "rules.yaml").write_text(SUM.replace("a + b", "abs(a - b)") + "support: rows.csv\n")
    (tmp_path / "rows.csv").write_text("a;b;label\n" + "".join(f"=i{a};=i{b};{y}\n" for a, b, y in rows))
    (tmp_path / "groups.csv").write_text("item,group\n" + "".join(f"=i{i},g{v}\n" for i, v in enumerate(truth)))
    return tmp_path


def run(*words, typed=""):
    command = [sys.executable, "-m", "rs_sat", *words]
    return subprocess.run(command, input=typed, capture_output=True, text=True)


def test_the_terminal_saves_each_answer_and_the_next_run_goes_on(folder):
    words = ["identify", "rules.yaml", "rows.csv", "--groups", "groups.csv", "--json"]
    first = json.loads(run(*words).stdout)
    item = first["ask"][0]
    stopped = run(*words, "--interactive", typed=f"nine\n{first['values'][item]}\n")
    assert stopped.returncode == 3 and f"What is the digit of {item}?" in stopped.stderr
    assert "'nine' is not a value" in stopped.stderr
    assert (folder / "rows-known.csv").read_text() == f"item,value\n'{item},{first['values'][item]}\n"
    again = run(*words, "--interactive", "-o", "values.csv", "--worlds", "worlds.csv")
    assert json.loads(again.stdout)["known"] == {item: first["values"][item]}
    assert (folder / "values.csv").read_text().startswith("item,value,fits\n'=i0,")
    assert run("count", "rules.yaml", "--support", "worlds.csv").stdout.startswith("1 shortcut.")
    assert "would overwrite" in run(*words, "-o", "values.csv", "--worlds", "groups.csv").stderr


def test_other_commands_point_here(folder):
    (folder / "sum.yaml").write_text(SUM)
    (folder / "labels.csv").write_text("image,label\np.png,3\n")
    (folder / "predicted.csv").write_text("pred_a,pred_b\n1,2\n0,4\n")
    for call in (
        lambda: rs_sat.verify("rules.yaml"),
        lambda: rs_sat.verify("sum.yaml", support="labels.csv"),
        lambda: rs_sat.diagnose("sum.yaml", "predicted.csv"),
        lambda: rs_sat.diagnose("sum.yaml", "groups.csv"),
    ):
        with pytest.raises(rs_sat.InputError, match="identify"):
            call()


def test_a_file_of_features_may_end_each_line_with_a_separator(tmp_path):
    (tmp_path / "sum.yaml").write_text(SUM)
    (tmp_path / "features.csv").write_text("item,f,g,\np,0,1,\nq,5,5,\n")
    found = rs_sat.identify(tmp_path / "sum.yaml", [["p", "p", 0], ["q", "q", 8]], features=tmp_path / "features.csv")
    assert found.values == {"p": 0, "q": 4}
