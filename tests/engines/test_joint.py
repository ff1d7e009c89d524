"""Closed forms and windows of `joint` against brute force."""

import re
from math import factorial, log10, perm

import draw
import oracle
import pytest
from in_process import count

import rs_sat
from rs_sat.engines.joint.count import count_joint
from rs_sat.engines.joint.product import Product
from rs_sat.errors import GaveUp
from rs_sat.runtime.job import Job

each_kind = pytest.mark.parametrize("mappings", draw.MAPPINGS)


def refuse(*args):
    raise GaveUp


def value_of(formula):
    return eval(
        re.sub(r"(\d+)!", r"factorial(\1)", formula).replace("^", "**").replace("/", "//"), {"factorial": factorial}
    )


@each_kind
@pytest.mark.parametrize("diagrams", [True, False])
def test_closed_forms(load, seeds, monkeypatch, mappings, diagrams):
    if not diagrams:
        monkeypatch.setattr("rs_sat.engines.joint.count._by_diagram", refuse)
    for seed in seeds(25):
        spec = draw.symmetric_task(seed, "joint", mappings, limit=7000) | {"constraints": []}
        product, valid = count_joint(load(spec)), len(oracle.valid_mappings(spec))
        assert product.expanded() == value_of(str(product)) == valid
        assert product.log10 == pytest.approx(log10(valid), abs=1e-9)


@each_kind
def test_crossing_annotations(load, mappings):
    worlds = [[0, 0, 0], [0, 1, 1], [1, 0, 1], [1, 1, 0]]
    annotated = [{"world": world, "slots": [f"x[{i}]"]} for i, world in enumerate(worlds[:3])]
    spec = {"slots": {"x": "bool[3]"}, "label": {"y": {"value": "xor(x)", "when": "x[0]"}}, "support": worlds}
    spec |= {"annotated": annotated, "architecture": "joint", "mappings": mappings}
    assert count_joint(load(spec)).expanded() == len(oracle.valid_mappings(spec))


@each_kind
def test_windows(load, seeds, lowering, mappings):
    for seed in seeds(8):
        spec = draw.symmetric_task(seed, "joint", mappings, limit=700)
        task, shortcuts = load(spec), oracle.shortcuts(spec)
        assert rs_sat.verify(task).witness in (shortcuts or [None])
        listed = rs_sat.enumerate_shortcuts(task, cap=0)
        assert sorted(sorted(m.items()) for m in listed) == sorted(sorted(m.items()) for m in shortcuts)
        assert count(task, Job()).shortcuts == len(shortcuts)


def test_windows_that_grow_list_each_shortcut_once(load, lowering):
    spec = {"types": {"d": "0..39"}, "slots": {"a": "d"}, "architecture": "joint"}
    spec |= {"label": "a // 20", "support": [[0], [39]]}
    listed = [tuple(sorted(m.items())) for m in rs_sat.enumerate_shortcuts(load(spec), cap=0)]
    assert sorted(listed) == sorted(tuple(sorted(m.items())) for m in oracle.shortcuts(spec))


def test_a_huge_count_has_a_formula_and_a_logarithm(load):
    result = count(load({"slots": {"x": "bool[64]"}, "label": "xor(x)", "architecture": "joint"}), Job())
    assert (result.status, result.kind, result.valid) == ("shortcuts", "exact", None)
    assert result.formula == f"{2**63}^{2**64}"
    assert result.log10 == pytest.approx(2**64 * 63 * log10(2))


@pytest.mark.parametrize(("n", "k"), [(9, 9), (10**6 + 5, 10), (2 * 10**6, 3000), (10**12, 500), (10**30, 40)])
def test_logarithms_of_falling_factorials(n, k):
    product = Product()
    product.times_falling(n, k)
    assert product.log10 == pytest.approx(log10(perm(n, k)))
