"""The guarantee and tests, against brute force over small tables of labels."""

from collections import Counter
from itertools import combinations, permutations, product
from random import Random

import draw
import numpy as np
import oracle
import pytest
from in_process import count, verify

import rs_sat
from rs_sat.runtime.job import Job

VALUES = range(3)
WORLDS = list(product(VALUES, repeat=2))
TABLES = list(product(VALUES, repeat=3))
MAPPINGS = {
    "shared": [{(a, b): (t[a], t[b]) for a, b in WORLDS} for t in TABLES],
    "per-slot": [{(a, b): (s[a], t[b]) for a, b in WORLDS} for s in TABLES for t in TABLES],
}


def drawn(seed, **more):
    random = Random(seed)
    label = {world: random.randrange(3) for world in WORLDS}
    support = [*zip(VALUES, random.choice(list(permutations(VALUES))), strict=True), *random.sample(WORLDS, 2)]
    support = sorted(set(support))
    rule = f"{dict(enumerate(label.values()))}[3 * a + b]"
    task = rs_sat.make_task(types={"v": VALUES}, slots={"a": "v", "b": "v"}, label=rule, support=support, **more)
    return task, label, support


def accuracies(mapping, label, worlds):
    labels = np.mean([label[mapping[world]] == label[world] for world in worlds])
    return labels, np.mean([np.equal(mapping[world], world) for world in worlds])


@pytest.mark.parametrize(("architecture", "copies"), [("shared", True), ("shared", False), ("per-slot", False)])
@pytest.mark.parametrize("seed", range(6))
def test_no_mixture_or_confusion_lies_below_the_guarantee(seed, architecture, copies, monkeypatch):
    if not copies:
        monkeypatch.setattr("rs_sat.tuning.COPIED_GUARANTEE_UNITS", 0)
    task, label, support = drawn(seed, architecture=architecture)
    corners = [(c.label_accuracy, c.concept_accuracy) for c in rs_sat.risk(task, tolerance="100%").guarantee]
    points = np.array([accuracies(mapping, label, support) for mapping in MAPPINGS[architecture]])
    random = np.random.default_rng(seed)
    models = [*points, *(random.dirichlet([0.01] * len(points), 100) @ points)]
    for _ in range(100):
        first, second = random.dirichlet([0.2] * 3, (2, 3))
        second = first if architecture == "shared" else second
        right = [sum(first[a, c] * second[b, d] for c, d in WORLDS if label[c, d] == label[a, b]) for a, b in support]
        models.append((np.mean(right), np.mean([(first[a, a], second[b, b]) for a, b in support])))
    labels, concepts = np.array(models).T
    assert (concepts >= np.interp(labels, *np.array(corners[::-1]).T) - 1e-9).all()
    if architecture == "per-slot":  # the last corner may only carry the curve on, level
        assert all(np.isclose(points, corner).all(axis=1).any() for corner in corners[:-1] or corners)


def deployed(seed, architecture, tolerant):
    """A drawn Task with shortcuts, a few test worlds with counts, and a label of its own for them."""
    make = draw.tolerant_task if tolerant else draw.task
    specs = (make(500 * seed + number, architecture, "all", limit=300) for number in range(500))
    spec = next(s for s in specs if oracle.table(s) and oracle.status(s, oracle.valid_mappings(s)) == "shortcuts")
    random, worlds = Random(seed), oracle.support(spec) if architecture == "joint" else oracle.worlds(spec)
    rows = Counter(random.choices(worlds, k=4))
    slot = random.choice(list(oracle.slots(spec)))
    rule = f"{slot} == {random.choice(oracle.values(spec, oracle.slots(spec)[slot]))!r}"
    return spec, rows, rule


@pytest.mark.parametrize("tolerant", [False, True])
@pytest.mark.parametrize("architecture", draw.ARCHITECTURES)
def test_harmful_counts_worst_accuracies_and_minimum_repairs(architecture, tolerant, seeds, load):
    for seed in seeds(3):
        spec, rows, rule = deployed(seed, architecture, tolerant)
        task = load(spec | {"test": [{"world": w, "count": n} for w, n in rows.items()], "test_label": rule})

        def accuracy(mapping, spec=spec | {"label": rule}, rows=rows):
            right = [w for w in rows if oracle.label(spec, w) == oracle.label(spec, oracle.apply(spec, mapping, w))]
            return sum(rows[world] for world in right) / rows.total()

        valid = oracle.valid_mappings(spec)
        harmful = [mapping for mapping in valid if accuracy(mapping) < 1]
        counted, verified = count(task, Job()).to_json(), verify(task, Job()).to_json()
        assert (int(counted["valid"]), int(counted["harmful"])) == (len(valid), len(harmful))
        assert verified["status"] == ("shortcuts" if harmful else "harmless")
        assert verified["test_accuracy"] == pytest.approx(min(map(accuracy, valid)))
        assert verified["witness"] in harmful or not harmful

        meant = oracle.intended(spec)
        fewest = next(
            size
            for size in range(len(meant) + 1)
            for pins in combinations(meant, size)
            if all(any(mapping[pin] != meant[pin] for pin in pins) for mapping in harmful)
        )
        assert rs_sat.find_repair(task, **{} if tolerant else {"tolerance": 0}).cost == fewest


@pytest.mark.parametrize("architecture", ["rewired", "permuted"])
def test_the_harmful_mappings_are_those_that_all_worlds_rule_out(architecture):
    task, _, _ = drawn(1, architecture=architecture)
    answer = rs_sat.count_solutions(task, test="all").to_json()
    assert int(answer["harmless"]) == rs_sat.count_solutions(task, support="all").valid
    assert len(list(rs_sat.enumerate_shortcuts(task, test="all"))) == int(answer["harmful"])


def test_joint_refuses_a_test_world_that_it_never_saw():
    with pytest.raises(rs_sat.InputError, match="outside the support"):
        rs_sat.verify(drawn(0, architecture="joint")[0], test="all")


def test_addition_promises_less_than_all_concepts():
    task = rs_sat.make_task(types={"digit": range(10)}, slots={"a": "digit", "b": "digit"}, label="a + b")
    assert "95% of the labels right, at least 88% of the concepts" in rs_sat.risk(task).to_text()


def test_numbers_of_two_digits_have_a_guarantee_too():
    task = rs_sat.make_task(types={"d": range(10)}, slots={"x": "d[4]"}, label="10 * (x[0] + x[2]) + x[1] + x[3]")
    assert 0.85 < rs_sat.risk(task).curve.concept_accuracy(500) < 0.95
