"""When `diagnose` takes predictions for a mixture of valid mappings."""

from collections import Counter
from itertools import product

import numpy as np
import oracle
import pytest
from diagnosing import (
    PARITY,
    SUM,
    cases,
    check,
    each_kind,
    made_by,
    repairs_in_this_process as repairs_in_this_process,  # a fixture that every test uses
    run,
    unexplained,
)


@each_kind
def test_mixtures_of_whole_rows(load, seeds, kind):
    found = 0
    for spec, valid, rng in cases(kind, seeds(20)):
        parts = list(zip((6000, 4000), rng.sample(valid * 2, 2), strict=True))
        rows = made_by(spec, parts)
        if unexplained(spec, parts[0][1], rows) > 0.06:
            check(spec, valid, rows, result := run(load(spec), spec, rows))
            assert made_by(spec, [(w * 10000, part) for w, part in result.mixture]) == pytest.approx(rows, abs=100)
            found += 1
    assert found


@pytest.mark.parametrize("kind", ["problem", "shared", "per-slot", "joint"])
def test_a_blend_with_a_concept_that_no_valid_mapping_uses_is_no_mixture(load, seeds, kind):
    found = 0
    for spec, valid, rng in cases(kind, seeds(20)):
        used = {cell for mapping in valid for cell in mapping.items()}
        if strays := [mapping for mapping in oracle.all_mappings(spec) if not used >= set(mapping.items())]:
            rows = made_by(spec, [(4000, rng.choice(valid)), (3000, rng.choice(valid)), (3000, rng.choice(strays))])
            check(spec, valid, rows, result := run(load(spec), spec, rows))
            assert result.mixture == ()
            found += 1
    assert found


def independently(spec, parts):
    """Each slot of a row comes from its own draw of a mapping."""
    rows = Counter()
    for true in oracle.worlds(spec):
        for drawn in product(parts, repeat=len(true)):
            seen = tuple(oracle.apply(spec, mapping, true)[slot] for slot, (_, mapping) in enumerate(drawn))
            rows[true, seen] += int(np.prod([weight for weight, _ in drawn]))
    return rows


@pytest.mark.parametrize("architecture", ["shared", "per-slot"])
def test_independent_slots_are_a_mixture_only_if_the_labels_survive(load, architecture):
    spec = SUM | {"label": "min(a, 1) + min(b, 1)", "architecture": architecture}
    meant = oracle.intended(spec)
    merged = {name: min(concept, 1) for name, concept in meant.items()}
    rows = independently(spec, [(60, meant), (40, merged)])
    check(spec, oracle.valid_mappings(spec), rows, result := run(load(spec), spec, rows))
    assert (result.status, result.changes) == ("shortcut", {})
    for name in (name for name in meant if meant[name] == 2):
        assert sum(weight for weight, part in result.mixture if part[name] == 1) == pytest.approx(0.4)
        assert name in result.label_next

    spec = PARITY | {"architecture": architecture}
    meant = oracle.intended(spec)
    parts = [(6, meant), (4, {name: 1 - concept for name, concept in meant.items()})]
    assert run(load(spec), spec, independently(spec, parts)).mixture == ()
    whole = run(load(spec), spec, made_by(spec, [(100 * weight, part) for weight, part in parts])).mixture
    assert list(whole) == [(pytest.approx(weight / 10), part) for weight, part in parts]


@pytest.mark.parametrize("architecture", ["rewired", "permuted"])
def test_a_blend_of_wirings_that_loses_labels_is_no_mixture(load, architecture):
    spec = SUM | {"label": "a - b", "architecture": architecture}
    meant = oracle.intended(spec)
    assert run(load(spec), spec, made_by(spec, [(60, meant), (40, meant | {"a": "b", "b": "a"})])).mixture == ()


def test_every_cell_can_be_valid_and_the_blend_no_mixture(load):
    spec = {"outputs": ["p", "q"], "concepts": "0..1", "constraints": ["p != q"]}
    assert run(load(spec), spec, Counter({("p", 0): 0.8, ("p", 1): 0.2, ("q", 0): 0.6, ("q", 1): 0.4})).mixture == ()


def test_a_split_in_one_output_of_many_is_not_noise(load):
    names = [f"o{i}" for i in range(30)]
    spec = {"outputs": names, "concepts": "0..1", "intended": [0] * 30}
    rows = Counter({(name, 0): 1000 for name in names[1:]} | {("o0", 0): 700, ("o0", 1): 300})
    result = run(load(spec), spec, rows)
    assert [(round(weight, 6), part["o0"]) for weight, part in result.mixture] == [(0.7, 0), (0.3, 1)]
    assert (result.status, result.label_next) == ("shortcut", tuple(names))


def test_a_mixture_past_the_limit_is_unknown(load, monkeypatch):
    monkeypatch.setattr("rs_sat.analyses.diagnose.mixture._MOST_COMPONENTS", 1)
    spec = {"outputs": ["p"], "concepts": "0..2"}
    result = run(load(spec), spec, Counter({("p", 0): 400, ("p", 1): 300, ("p", 2): 300}))
    assert result.mixture is None
    assert "unknown" in result.scope.notes[-1]
