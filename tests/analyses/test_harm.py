"""The guarantee and tests, against brute force over small tables of labels."""

from itertools import combinations, permutations, product
from random import Random

import numpy as np
import pytest

import rs_sat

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


@pytest.mark.parametrize("architecture", MAPPINGS)
@pytest.mark.parametrize("seed", range(5))
def test_no_mixture_or_confusion_lies_below_the_guarantee(seed, architecture):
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


@pytest.mark.parametrize("architecture", MAPPINGS)
@pytest.mark.parametrize("seed", range(6))
def test_harmful_mappings_are_counted_and_repaired(seed, architecture):
    task, label, support = drawn(seed, architecture=architecture)
    valid = [mapping for mapping in MAPPINGS[architecture] if accuracies(mapping, label, support)[0] == 1]
    harmful = [mapping for mapping in valid if accuracies(mapping, label, WORLDS)[0] < 1]
    answer = rs_sat.count_solutions(task, test="all").to_json()
    assert (int(answer["valid"]), int(answer["harmful"])) == (len(valid), len(harmful))
    assert (rs_sat.verify(task, test="all").status == "shortcuts") == bool(harmful)

    pins = list(product(range(1 if architecture == "shared" else 2), VALUES))
    fewest = next(
        size
        for size in range(len(pins) + 1)
        for chosen in combinations(pins, size)
        if all(any(mapping[value, value][slot] != value for slot, value in chosen) for mapping in harmful)
    )
    assert rs_sat.find_repair(task, test="all", tolerance=0).cost == fewest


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
