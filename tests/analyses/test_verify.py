"""Verdicts, witnesses and listings, against brute force."""

import draw
import oracle
import pytest
from in_process import enumerate_shortcuts, verify

from rs_sat.runtime.job import Job

KINDS = ("problem", *draw.ARCHITECTURES)


def drawn(seed, kind, mappings):
    return draw.problem(seed, mappings, limit=300) if kind == "problem" else draw.task(seed, kind, mappings, limit=1100)


def listed(model, cap=0):
    job = Job()
    listing = enumerate_shortcuts(model, job, cap=cap)
    return listing, [dict(zip(names, row, strict=True)) for names, rows in job.emitted for row in rows]


def in_order(mappings):
    return sorted(sorted(mapping.items()) for mapping in mappings)


def check_verification(result, spec, valid):
    assert result.status == oracle.status(spec, valid)
    if result.status != "shortcuts":
        assert result.witness is None
        assert bool(result.violation) == (result.status == "intended-invalid")
        return
    intended, witness = oracle.intended(spec), result.witness
    assert witness in valid
    assert witness != intended
    assert result.changes == {o: (intended[o], witness[o]) for o in intended if intended[o] != witness[o]}
    if oracle.is_task(spec):
        check_mislabelled(result, spec)


def check_mislabelled(result, spec):
    wrong, shown = oracle.mislabelled(spec, result.witness), result.mislabelled
    assert (shown is not None) == bool(result.unseen) == bool(wrong)
    if shown:
        world, predicted = (tuple(w[slot] for slot in oracle.slots(spec)) for w in (shown.world, shown.predicted))
        assert world in wrong
        assert world not in oracle.support(spec)
        assert predicted == oracle.apply(spec, result.witness, world)
        assert tuple(shown.label.values()) == oracle.label(spec, world)
        assert tuple(shown.predicted_label.values()) == oracle.label(spec, predicted)


@pytest.mark.parametrize("mappings", draw.MAPPINGS)
@pytest.mark.parametrize("kind", KINDS)
def test_verdicts_witnesses_and_listings(load, seeds, lowering, kind, mappings):
    for seed in seeds(15):
        spec = drawn(seed, kind, mappings)
        model, valid, intended = load(spec), oracle.valid_mappings(spec), oracle.intended(spec)
        check_verification(verify(model, Job()), spec, valid)
        listing, found = listed(model)
        assert (listing.status, listing.listed, listing.stopped) == (oracle.status(spec, valid), len(found), None)
        if intended in valid:
            assert in_order(found) == in_order(mapping for mapping in valid if mapping != intended)


@pytest.mark.parametrize(("mappings", "changes"), [("all", 1), ("bijective", 2)])
def test_a_witness_changes_few_outputs(load, mappings, changes):
    spec = {"outputs": [f"o{i}" for i in range(12)], "concepts": "0..11", "mappings": mappings}
    assert len(verify(load(spec), Job()).changes) == changes


@pytest.mark.parametrize(("cap", "stopped"), [(1, "cap"), (7, "cap"), (9, None)])
def test_a_listing_says_whether_its_cap_cut_it_short(load, cap, stopped):
    spec = {"outputs": ["a", "b"], "concepts": "0..2"}
    listing, found = listed(load(spec), cap)
    assert (listing.status, listing.stopped, listing.listed) == ("shortcuts", stopped, min(cap, 8))
    assert len({tuple(mapping.values()) for mapping in found}) == min(cap, 8)
    assert all(mapping in oracle.shortcuts(spec) for mapping in found)
