"""Seeded samples of a support."""

from dataclasses import replace

import pytest

from rs_sat.errors import InputError
from rs_sat.formats import dimacs
from rs_sat.formats.files import File
from rs_sat.formats.options import Options
from rs_sat.lowering.subsample import sampled


def task(n, positive_only=False):
    return dimacs.read(File("f.cnf", f"p cnf {n} 2\n1 2 0\n-2 3 0\n"), Options(positive_only=positive_only))


def test_the_worlds_are_those_of_countrss():
    assert sampled(task(3), "50%", None, 1).rows == ((1, 1, 1), (0, 1, 0), (0, 0, 1), (1, 1, 0))


def test_a_condition_and_its_rows_give_one_sample():
    rows = ((1, 1, 1), (0, 1, 1), (1, 0, 1), (1, 0, 0))
    assert sampled(task(3, True), "3", None, 5).rows == sampled(replace(task(3), support=rows), "3", None, 5).rows


@pytest.mark.parametrize("n", [10, 70])
@pytest.mark.parametrize("positive_only", [False, True])
def test_samples_are_nested_distinct_and_uniform(n, positive_only):
    small, large = (sampled(task(n, positive_only), size, None, 3).rows for size in ("20", "400"))
    assert large[:20] == small and len(set(large)) == 400
    assert all((w[0] or w[1]) and (not w[1] or w[2]) for w in large) == positive_only
    assert sum(w[0] for w in large) / 400 == pytest.approx(0.75 if positive_only else 0.5, abs=0.08)


def test_annotations_outside_the_sample_are_dropped():
    result = sampled(sampled(task(3), None, "1.0", 0), "2", None, 1)
    assert {annotation.world for annotation in result.annotated} == set(result.rows)
    assert "dropped: 6 of 8" in result.source.notes[-1]


@pytest.mark.parametrize(("amount", "cause"), [("0.1", "none"), ("9", "fewer"), ("2.5", "share"), ("x", "share")])
def test_bad_amounts(amount, cause):
    with pytest.raises(InputError, match=cause):
        sampled(task(3), amount, None, 0)
