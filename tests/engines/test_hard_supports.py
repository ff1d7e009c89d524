"""The methods for comparisons, rare solutions, symmetric labels and long listings agree with brute force."""

import random
from itertools import combinations, product
from math import comb, exp, factorial, lgamma, log

import draw
import numpy as np
import oracle
import pytest
from in_process import count, count_by

from rs_sat import tuning
from rs_sat.diagrams.ideals import Comparison, count_by_ideals
from rs_sat.engines.interchangeable import without_wiring
from rs_sat.engines.montecarlo import hits_needed
from rs_sat.engines.relaxation import Relaxation
from rs_sat.errors import GaveUp
from rs_sat.lowering.lower import lower
from rs_sat.model.presolve import system_of
from rs_sat.runtime.job import Job


@pytest.fixture
def no_quick_count(monkeypatch):
    monkeypatch.setattr(tuning, "QUICK_UNITS", 0)


def on_rows(seed, label, slots, values, rows, architecture):
    rng = random.Random(seed)
    support = [[rng.choice(values) for _ in range(slots)] for _ in range(rows)]
    keys = {"types": {"d": values}, "slots": {"x": f"d[{slots}]"}, "label": label}
    return keys | {"support": support, "architecture": architecture}


def equations(seed, concepts):
    """Two long equations and a short condition on six outputs."""
    rng, names = random.Random(seed), list("abcdef")
    intended = dict(zip(names, rng.choices(concepts, k=6), strict=True))
    terms = [[f"{rng.choice([1, 1, -1, 2])} * {n}" for n in part] for part in (names[:5], names[1:])]
    sides = [" + ".join(terms[0]), " + ".join([*terms[1], rng.choice(["0", "abs(a)", "a * b"])]), "a == f"]
    constraints = [f"({side}) == {int(oracle.evaluate(side, intended))}" for side in sides]
    return {"outputs": names, "concepts": concepts, "intended": intended, "constraints": constraints}


def test_the_sweep_counts_any_mix_of_strict_and_weak_comparisons(seeds):
    for seed in seeds(60):
        rng = random.Random(seed)
        values = {i: rng.sample(range(-2, 4), rng.randint(2, 5)) for i in range(5)}
        pairs = rng.choices(list(combinations(rng.sample(range(5), 5), 2)), k=rng.randint(1, 7))
        comparisons = [Comparison(a, b, rng.random() < 0.4) for a, b in pairs]
        worlds = product(*values.values())
        wanted = sum(all(w[a] < w[b] if strict else w[a] <= w[b] for a, b, strict in comparisons) for w in worlds)
        assert count_by_ideals(values, comparisons) == wanted, seed


@pytest.mark.parametrize("strict", [False, True])
def test_the_sweep_is_exact_past_64_elements_and_64_bits(strict):
    chain = [Comparison(i, i + 1, strict) for i in range(69)]
    assert count_by_ideals(dict.fromkeys(range(70), range(150)), chain) == comb(150 if strict else 219, 70)


@pytest.mark.parametrize("label", ["x[0] < x[1]", "x[0] >= x[1]", "x[0] + 1 < x[1]", "x[0] + x[1] < 4"])
def test_comparisons_are_read_by_their_meaning(load, seeds, label):
    for seed in seeds(4):
        spec = on_rows(seed, label, 2, [3, 0, 1, 7], 5, "shared")
        assert count(load(spec), Job(), method="order").valid == len(oracle.valid_mappings(spec))


@pytest.mark.parametrize("concepts", [[3, 0, -1, 7], [-1, 0, 3]])
def test_the_sweep_keeps_every_restriction_beside_the_comparisons(load, seeds, concepts):
    others = [[], ["a != 0"], ["b != c"], ["a + b + e > -1"], ["a <= e", "e <= a"]]
    for seed in seeds(15):
        rng = random.Random(seed)
        intended = {"a": 3, "b": 0, "c": -1, "d": rng.choice(concepts), "e": 3}
        rules = [f"{x} {sign} {y}" for x, y in combinations("abcde", 2) for sign in ("<", "<=", ">", ">=")]
        true = [rule for rule in rules if oracle.evaluate(rule, intended)]
        constraints = rng.sample(true, 4) + others[seed % len(others)]
        spec = {"outputs": list("abcde"), "concepts": concepts, "intended": intended, "constraints": constraints}
        assert count_by("order", lower(load(spec)), Job())[:2] == (len(oracle.valid_mappings(spec)), "exact"), seed


def test_the_sweep_counts_sorted_lists_by_itself(load, no_quick_count):
    rule = "x[0] <= x[1] <= x[2]"
    spec = on_rows(0, rule, 3, [0, 1, 2], 0, "per-slot") | {"support": {"where": rule}}
    assert count(load(spec), Job(), method="order").valid == len(oracle.valid_mappings(spec))


@pytest.mark.parametrize(("concepts", "most"), [([-1, 0, 1, 2, 3], 5**5), ([2, -1, 0, 1, 4], 5**6)])
def test_a_relaxation_draws_every_solution_and_no_other_at_its_rate(load, seeds, concepts, most):
    for seed in seeds(4):
        spec = equations(seed, concepts)
        system, valid = system_of(lower(load(spec)).problem), oracle.valid_mappings(spec)
        relaxation = Relaxation(system, range(6), system.conditions)
        found, places = relaxation.solutions_among(200_000, np.random.default_rng(seed))
        drawn = zip(*[np.array(spec["concepts"])[places[i]].tolist() for i in range(6)], strict=True)
        assert set(drawn) == {tuple(mapping.values()) for mapping in valid}
        assert relaxation.size <= most
        assert relaxation.size * len(found) / 200_000 == pytest.approx(len(valid), rel=0.2)


@pytest.mark.parametrize(("epsilon", "delta"), [(0.8, 0.2), (0.1, 0.01), (5, 0.5)])
def test_the_number_of_hits_keeps_the_guarantee(epsilon, delta):
    k = hits_needed(epsilon, delta)

    def beyond(time):
        return sum(exp(i * log(time) - time - lgamma(i + 1)) for i in range(k))

    assert beyond(k * (1 + epsilon)) + 1 - beyond(k / (1 + epsilon)) <= delta


@pytest.mark.parametrize("more", [{}, {"mappings": "bijective"}])
def test_estimates_keep_their_guarantee(load, seeds, no_quick_count, more):
    rules = ["a + b + c + d + e == 10", "a != 4 or b < c"]
    spec = {"outputs": list("abcde"), "concepts": "0..4", "constraints": rules} | more
    lowering, wanted = lower(load(spec)), len(oracle.valid_mappings(spec))
    for seed in seeds(5):
        found = count_by("montecarlo", lowering, Job(seed), epsilon=0.15, delta=1e-6)
        assert found.kind == "approximate" and wanted / 1.15 <= found.valid <= wanted * 1.15


@pytest.mark.parametrize("cells", [400, 20_000], ids=["many batches", "one batch"])
def test_estimates_miss_no_more_often_than_promised_and_lean_to_no_side(load, no_quick_count, monkeypatch, cells):
    monkeypatch.setattr(tuning, "DRAWN_CELLS", cells)
    rules = ["a + 2 * b - c == d", "a * b != c", "a + d < 9"]
    spec = {"outputs": list("abcd"), "concepts": "0..7", "intended": [1, 0, 1, 0], "constraints": rules}
    lowering, wanted = lower(load(spec)), len(oracle.valid_mappings(spec))
    estimates = [count_by("montecarlo", lowering, Job(seed), epsilon=0.8, delta=0.2).valid for seed in range(200)]
    ratios = wanted / np.array(estimates)
    assert np.mean((ratios > 1.8) | (ratios < 1 / 1.8)) <= 0.2
    # The proof says that a ratio is Gamma(k) / k, whose mean is 1 and whose variance is 1 / k.
    assert ratios.mean() == pytest.approx(1, abs=0.06)
    assert ratios.var() * hits_needed(0.8, 0.2) == pytest.approx(1, abs=0.4)


@pytest.mark.parametrize(
    "more", [{"constraints": ["a + b == 1", "a - b == -1"]}, {"hidden": {"h": "0..9"}, "constraints": ["a + b == h"]}]
)
def test_draws_give_no_verdict_and_count_no_hidden_variable(load, no_quick_count, more):
    with pytest.raises(GaveUp):
        count_by("montecarlo", lower(load({"outputs": ["a", "b"], "concepts": "0..9"} | more)), Job())


@pytest.mark.parametrize(
    ("label", "more", "symmetric"),
    [
        ("sum(x) > 1", {}, True),
        (["xor(x)", "any(x)"], {"mappings": "bijective"}, True),
        ("x[0] + x[1] > x[2]", {}, False),
        (["sum(x) > 1", "x[0]"], {}, False),
        ("sum(x) > 1", {"pins": ["x[0]"]}, False),
    ],
)
def test_the_wiring_is_a_factor_only_under_a_symmetric_label(load, no_quick_count, label, more, symmetric):
    spec = on_rows(1, label, 3, [0, 1], 4, "permuted") | more
    plain = without_wiring(load(spec))
    assert (plain and plain[1]) == (factorial(3) if symmetric else None)
    assert count(load(spec), Job()).valid == len(oracle.valid_mappings(spec))


def test_backtracking_takes_over_a_count_and_keeps_the_cap(load, seeds, monkeypatch):
    monkeypatch.setattr(tuning, "BLOCKED_MAPPINGS", 1)
    for seed in seeds(40):
        spec = draw.problem(seed, limit=300)
        valid = oracle.valid_mappings(spec)
        if oracle.status(spec, valid) == "shortcuts":
            model, n = load(spec), len(valid)
            for cap in (0, n - 1):
                assert count_by("enumerate", lower(model), Job(), cap=cap)[:2] == (n, "exact")
            if n > 2:
                assert count_by("enumerate", lower(model), Job(), cap=n - 2)[:2] == (n - 1, "lower-bound")
