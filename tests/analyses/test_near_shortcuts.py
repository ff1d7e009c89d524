"""The search for near-shortcuts, and the repairs that rule them out, against a brute force over small tables."""

from dataclasses import replace
from itertools import combinations, permutations, product
from random import Random

import pytest

import rs_sat
from rs_sat.analyses.repair.worlds import with_copies
from rs_sat.engines.risk.quick import find_near_shortcut
from rs_sat.runtime.job import Job

DIGITS = range(4)
WORLDS = list(product(DIGITS, repeat=2))
RULES = {"a + b": lambda a, b: a + b, "max(a, b)": max, "a * b": lambda a, b: a * b}
RARE_ROW = {(0, 1): 2500, (0, 3): 2500, (2, 1): 2500, (2, 3): 2500, (0, 0): 1}


def load(folder, rule, counts, more="", **options):
    (folder / "task.yaml").write_text(f"types: {{digit: 0..3}}\nslots: {{a: digit, b: digit}}\nlabel: {rule}\n{more}")
    (folder / "rows.csv").write_text("a,b,count\n" + "".join(f"{a},{b},{n}\n" for (a, b), n in counts.items()))
    return rs_sat.load(folder / "task.yaml", support=folder / "rows.csv", **options)


def drawn(seed):
    random = Random(seed)
    counts = {world: random.choice([1, 2, 5, 300, 900]) for world in random.sample(WORLDS, random.randint(4, 9))}
    return random.choice(list(RULES)), counts, random.choice(["all", "all", "bijective"])


def scores(rule, counts, mappings):
    """Each table but the intended one, with its label errors and its concept errors."""
    label = RULES[rule]
    for table in permutations(DIGITS) if mappings == "bijective" else product(DIGITS, repeat=4):
        if table != tuple(DIGITS):
            errors = sum(n for (a, b), n in counts.items() if label(table[a], table[b]) != label(a, b))
            yield table, errors, sum(n * ((table[a] != a) + (table[b] != b)) for (a, b), n in counts.items())


def near_shortcuts(rule, counts, mappings):
    rows = sum(counts.values())
    return [t for t, errors, wrong in scores(rule, counts, mappings) if 100 * errors <= rows and 10 * wrong >= rows]


def objections(rule, counts, mappings):
    exact = [table for table, errors, _ in scores(rule, counts, mappings) if not errors]
    return exact + near_shortcuts(rule, counts, mappings)


@pytest.mark.parametrize("tables", [True, False])
def test_the_decision_and_the_margin_are_those_of_brute_force(tmp_path, monkeypatch, tables):
    if not tables:
        monkeypatch.setattr("rs_sat.tuning.TABULATED_CELLS", 0)
    outcomes = set()
    for seed in range(40):
        rule, counts, mappings = drawn(seed)
        quick = find_near_shortcut(load(tmp_path, rule, counts, mappings=mappings), Job())
        near = near_shortcuts(rule, counts, mappings)
        assert quick.decided and bool(quick.near_shortcut) == bool(near)
        assert not near or quick.smallest_near_shortcut() in near
        quick.find_margin()
        margin = min(errors for _, errors, wrong in scores(rule, counts, mappings) if wrong)
        assert quick.frontier.margin_proved and quick.frontier.points[0].extra_errors == margin
        outcomes.add(bool(near))
    assert outcomes == {True, False}


def test_the_moves_of_a_class_table_decide_as_brute_force_does(tmp_path):
    outcomes = set()
    for seed in range(25):
        random = Random(seed)
        classes = random.sample(list(product((0, 1), repeat=5)), 4)
        counts = [random.choice([1, 3, 60, 400]) for _ in classes]
        lines = [f"k{k}," + ",".join(map(str, row)) for k, row in enumerate(classes)]
        (tmp_path / "classes.csv").write_text("\n".join(["class,a,b,c,d,e", *lines]))
        task = rs_sat.load(tmp_path / "classes.csv", format="classes", match="nearest")
        task = with_copies(task, {world: count - 1 for world, count in zip(task.rows, counts, strict=True)})
        quick, expected = find_near_shortcut(task, Job()), False
        for tables in product(product((0, 1), repeat=2), repeat=5):
            errors = wrong = 0
            for row, count in zip(classes, counts, strict=True):
                distance = {k: sum(t[v] != w for t, v, w in zip(tables, row, k, strict=True)) for k in classes}
                errors += count * any(distance[k] <= distance[row] for k in classes if k != row)
                wrong += count * distance[row]
            expected |= 100 * errors <= sum(counts) and 4 * wrong >= sum(counts)
        assert quick.lowering.moves and quick.decided and bool(quick.near_shortcut) == expected
        outcomes.add(expected)
    assert outcomes == {True, False}


def test_small_changes_are_tried_when_the_steps_run_out(tmp_path, monkeypatch):
    monkeypatch.setattr("rs_sat.tuning.NEAR_SHORTCUT_UNITS", 10)
    counts = {(1, 3): 500, (2, 2): 500, (3, 3): 500, (1, 1): 1, (0, 0): 500}
    quick = find_near_shortcut(load(tmp_path, "max(a, b)", counts), Job())
    assert quick.near_shortcut.mapping in near_shortcuts("max(a, b)", counts, "all")
    quick = find_near_shortcut(load(tmp_path, "a + b", dict.fromkeys(WORLDS, 50)), Job())
    assert not quick.decided


@pytest.mark.parametrize("seed", range(6))
def test_the_fewest_pins_rule_out_shortcuts_and_near_shortcuts(tmp_path, seed):
    rule, counts, mappings = drawn(seed)
    bad = objections(rule, counts, mappings)
    choices = (pins for size in range(5) for pins in combinations(DIGITS, size))
    fewest = next(pins for pins in choices if all(any(table[pin] != pin for pin in pins) for table in bad))
    repair = rs_sat.find_repair(load(tmp_path, rule, counts, mappings=mappings))
    assert (repair.cost, repair.optimal, repair.margin_unknown) == (len(fewest), True, False)
    assert rs_sat.verify(repair.repaired).status == "shortcut-free"


@pytest.mark.parametrize("seed", range(6))
def test_examples_come_with_enough_copies(tmp_path, seed):
    rule, counts, mappings = drawn(seed)
    strategy = ("minimum", "greedy", "random")[seed % 3]
    repair = rs_sat.find_repair(load(tmp_path, rule, counts, mappings=mappings), by="examples", strategy=strategy)
    for world, copies in zip(repair.worlds, repair.copies or [1] * len(repair.worlds), strict=True):
        counts[world] = counts.get(world, 0) + copies
    assert repair.status == "repaired" and not objections(rule, counts, mappings)
    assert rs_sat.verify(repair.repaired).status == "shortcut-free"


@pytest.mark.parametrize("by", ["pins", "annotations", "examples"])
def test_a_tolerance_of_0_asks_for_the_narrower_repair(tmp_path, by):
    task = load(tmp_path, "a + b", RARE_ROW)
    assert rs_sat.find_repair(task, by=by, tolerance=0).cost == 0
    repair = rs_sat.find_repair(task, by=by)
    assert (repair.cost, repair.optimal) == (1, True)
    assert sum(repair.copies) in ((101, 102) if by == "examples" else (0,))
    assert rs_sat.verify(repair.repaired).status == "shortcut-free"


def test_an_auxiliary_label_has_to_cost_a_near_shortcut_enough_rows(tmp_path):
    weak = "candidates:\n- {name: weak, label: 'a == 0 and b == 0', cost: 1}\n"
    strong = "- {name: strong, label: a, cost: 5}\n"
    repair = rs_sat.find_repair(load(tmp_path, "a + b", RARE_ROW, weak + strong))
    assert (repair.added, repair.optimal) == (("strong",), True)
    repair = rs_sat.find_repair(load(tmp_path, "a + b", RARE_ROW, "candidates:\n- {name: weak, label: a + b}\n"))
    assert repair.status == "impossible" and "a near-shortcut survives" in repair.to_text()


@pytest.mark.parametrize("mappings", ["all", "bijective"])
def test_the_search_of_a_joint_task_ends_with_its_steps(tmp_path, monkeypatch, mappings):
    task = load(tmp_path, "4 * a + b", dict.fromkeys(WORLDS, 20) | {(0, 0): 1, (0, 1): 1}, mappings=mappings)
    task = replace(task, architecture="joint")
    quick = find_near_shortcut(task, Job())
    assert quick.decided and not quick.near_shortcut
    assert quick.frontier.points[0].extra_errors == (2 if mappings == "bijective" else 1)
    monkeypatch.setattr("rs_sat.tuning.NEAR_SHORTCUT_SOLVER_SECONDS", 0)
    monkeypatch.setattr("rs_sat.tuning.NEAR_SHORTCUT_UNITS", 100 if mappings == "all" else 10**6)
    assert not find_near_shortcut(task, Job()).frontier.margin_proved
