"""The status and the mappings that `diagnose` finds, against brute force."""

from collections import Counter
from itertools import permutations, product
from random import Random

import draw
import oracle
import pytest
from diagnosing import (
    SUM,
    cases,
    check,
    each_kind,
    inputs,
    made_by,
    repairs_in_this_process as repairs_in_this_process,  # a fixture that every test uses
    run,
)

import rs_sat
from rs_sat.analyses.diagnose import examine
from rs_sat.engines.valid import ValidMappings
from rs_sat.errors import GaveUp, InputError
from rs_sat.formats.predictions.reader import read_predictions
from rs_sat.formats.predictions.sources import portable
from rs_sat.runtime.job import Job


@each_kind
def test_one_mapping_with_and_without_noise(load, seeds, kind):
    statuses = set()
    for spec, valid, rng in cases(kind, seeds(6)):
        model, every = load(spec), oracle.all_mappings(spec)
        for mapping in (oracle.intended(spec), rng.choice(valid), rng.choice(every)):
            for noise in ([], [(1, rng.choice(every)), (1, rng.choice(every))]):
                rows = made_by(spec, [(98, mapping), *noise])
                check(spec, valid, rows, result := run(model, spec, rows))
                assert made_by(spec, [(1, result.mapping)]) == made_by(spec, [(1, mapping)])
                assert result.mixture == ()
                statuses.add(result.status)
    assert statuses == {"intended", "shortcut", "invalid"}


@each_kind
def test_few_and_erratic_predictions(load, seeds, lowering, kind):
    for spec, valid, rng in cases(kind, seeds(12)):
        model, every, rows = load(spec), oracle.all_mappings(spec), Counter()
        for _ in range(rng.randint(1, 8)):
            rows += made_by(spec, [(rng.choice([1, 1, 2, 10**6]), rng.choice(every))], [rng.choice(inputs(spec))])
        check(spec, valid, rows, run(model, spec, rows))


@each_kind
def test_a_few_rows_of_a_valid_mapping_are_never_invalid_and_never_reassure(load, seeds, kind):
    for spec, valid, rng in cases(kind, seeds(16)):
        mapping, meant = rng.choice(valid), oracle.intended(spec)
        rows = made_by(spec, [(1, mapping)], rng.choices(inputs(spec), k=2))
        check(spec, valid, rows, result := run(load(spec), spec, rows))
        assert result.unexplained == 0
        assert result.status != "invalid"
        if result.status in ("intended", "inconclusive"):
            assert all(mapping[name] == meant[name] for name in meant if name not in result.unseen)


def test_ties_and_unseen_values(load):
    spec = {"outputs": ["p", "q", "r"], "concepts": "0..2", "constraints": ["p != 2", "q == 1"]}
    result = run(load(spec), spec, Counter({("p", 0): 3, ("p", 1): 3, ("q", 1): 1}))
    assert (result.status, result.mapping) == ("shortcut", {"p": 1, "q": 1, "r": 2})
    assert (result.ties, result.unseen, result.label_next) == ({"p": (0, 1)}, ("r",), ("p", "r"))
    result = run(load(spec), spec, Counter({("p", 0): 3, ("p", 2): 3}))
    assert (result.status, result.ties, result.unseen) == ("inconclusive", {"p": (0, 2)}, ("q", "r"))


@pytest.mark.parametrize(("wrong", "status"), [(20, "intended"), (21, "inconclusive")])
def test_noisy_predictions_do_not_clear_a_model(load, wrong, status):
    rows = Counter({((0, 1), (0, 1)): 50, ((2, 2), (2, 2)): 50 - wrong, ((2, 2), (2, 0)): wrong})
    result = run(load(SUM), SUM, rows)
    assert result.status == status
    assert f"{wrong}% of its predictions differ" in result.summary().headline


@pytest.mark.parametrize(
    ("architecture", "untested"),
    [("shared", ("d(1)",)), ("per-slot", ("b(1)",)), ("rewired", ("d(1)",)), ("joint", ("(0, 1)",))],
)
def test_predictions_must_show_the_values_of_the_support_and_no_others(load, architecture, untested):
    spec = SUM | {"label": "a + 3 * b", "support": [[0, 0], [0, 1]], "architecture": architecture}
    result = run(load(spec), spec, Counter({((0, 0), (0, 0)): 9}))
    assert result.untested == untested
    if architecture != "rewired":  # where equal values tie the wirings
        assert result.status == "inconclusive" and "add predictions" in result.to_text()
    result = run(load(spec), spec, Counter({((0, 0), (0, 0)): 9, ((0, 1), (0, 1)): 9}))
    assert (result.status, result.untested) == ("intended", ())


@pytest.mark.parametrize(("swapped", "so_far", "final"), [(10, "unknown", "shortcut"), (1, "intended", "intended")])
def test_a_limit_before_the_search_for_a_mixture_clears_only_a_steady_model(load, monkeypatch, swapped, so_far, final):
    model, job, known = load(SUM | {"types": {"d": "0..1"}, "label": "a == b"}), Job(), []
    predictions = read_predictions(portable([[90, swapped], [swapped, 90]]), model)
    monkeypatch.setattr(job, "known", known.append)
    assert examine.examine(ValidMappings(model, job), job, predictions).status == final
    assert {result.status for result in known if result.mixture is None} == {so_far}


def test_a_search_for_a_mixture_that_gives_up_clears_no_model(load, monkeypatch):
    def give_up(*arguments):
        raise GaveUp

    monkeypatch.setattr(examine, "mixture", give_up)
    result = run(load(SUM), SUM, Counter({((0, 1), (0, 1)): 90, ((0, 1), (1, 0)): 10, ((2, 2), (2, 2)): 9}))
    assert result.status == "inconclusive" and "a mixture with shortcuts is not ruled out" in result.summary().headline


def test_a_renaming_needs_the_same_evidence():
    task = rs_sat.make_task(**SUM, label_layer="learnt")
    assert rs_sat.diagnose(task, ([0, 1, 2], [1, 0, 2])).status == "renaming"
    assert rs_sat.diagnose(task, ([0, 1], [1, 0])).status == "inconclusive"


def test_a_slot_that_copies_no_other_is_a_tie(load):
    spec = SUM | {"architecture": "rewired"}
    result = run(load(spec), spec, Counter({((0, 0), (1, 1)): 1}))
    assert (result.ties, result.unseen, result.unexplained) == ({"a": ("a", "b"), "b": ("a", "b")}, (), 1)


def test_joint_says_what_it_leaves_out(load):
    spec = SUM | {"types": {"d": "0..99"}, "architecture": "joint", "support": {"where": "a < 50"}}
    result = run(load(spec), spec, Counter({((1, 2), (0, 3)): 3, ((60, 0), (0, 0)): 1}))
    assert (result.status, result.changes["(1, 2)"]) == ("shortcut", ("(1, 2)", "(0, 3)"))
    assert "25% of the predictions are left out" in result.scope.notes[-2]
    assert "only the worlds that the predictions name" in result.scope.notes[-1]
    with pytest.raises(InputError, match="no prediction is for a world"):
        run(load(spec), spec, Counter({((60, 0), (0, 0)): 1}))


def test_a_joint_verdict_does_not_depend_on_the_window(load, seeds, monkeypatch):
    monkeypatch.setattr("rs_sat.limits.JOINT_PAIRS", 81)  # nine worlds are then too many to start with
    statuses = set()
    for rng in map(Random, seeds(40)):
        worlds = list(product(range(3), repeat=2))
        kept = {world: rng.randrange(2) for world in rng.sample(worlds, rng.randint(3, 9))}
        annotated = [{"world": list(world), "slots": ["ab"[slot]]} for world, slot in kept.items()]
        spec = SUM | {"label": "(a + b) % 2", "architecture": "joint", "mappings": "bijective", "annotated": annotated}
        even = worlds[::2]
        true, seen = rng.sample(even, 2)
        images = (dict(zip(even, order, strict=True)) for order in permutations(even))
        valid = any(
            image[true] == seen and all(image[w][slot] == w[slot] for w, slot in kept.items() if w in image)
            for image in images
        )
        statuses.add(status := run(load(spec), spec, Counter({(true, seen): 1})).status)
        assert status == ("shortcut" if valid else "invalid")
    assert statuses == {"shortcut", "invalid"}


def test_a_world_without_a_label_is_never_mislabelled(tmp_path):
    program = "nn(d,[X],Y,[0,1,2]) :: digit(X,Y).\ny(X,Y,A) :- digit(X,A), digit(Y,A), A < 2.\n"
    (path := tmp_path / "task.pl").write_text(program)
    result = rs_sat.diagnose(path, ([0, 1, 2], [1, 1, 1]), query="y(a,b,L)")
    assert (result.mislabelled_worlds, [tuple(w.world.values()) for w in result.mislabelled]) == (1, [(0, 0)])


def test_an_invalid_intended_mapping(load):
    spec = {"outputs": ["p"], "concepts": "0..1", "constraints": ["p == 1"]}
    assert run(load(spec), spec, Counter({("p", 1): 1})).status == "intended-invalid"


@pytest.mark.parametrize("scale", [1e-300, 1e99])
def test_counts_of_any_size_give_the_same_shares(load, scale):
    spec = {"outputs": ["p", "q"], "concepts": "0..1", "constraints": ["p != q"]}
    result = run(load(spec), spec, Counter({("p", 0): 3 * scale, ("p", 1): scale, ("q", 0): 4 * scale}))
    assert (result.status, result.nearest) == ("invalid", {"p": 1, "q": 0})
    assert result.unexplained == pytest.approx(1 / 8)


@pytest.mark.parametrize("architecture", draw.ARCHITECTURES)
def test_the_status_within_a_tolerance_is_that_of_brute_force(load, seeds, architecture):
    for seed in seeds(4):
        spec, rng = draw.tolerant_task(seed, architecture, "all"), Random(seed)
        if (meant := oracle.intended(spec)) in (valid := oracle.valid_mappings(spec)) and meant:
            for mapping in (rng.choice(valid), rng.choice(oracle.all_mappings(spec))):
                result = run(load(spec), spec, made_by(spec, [(1, mapping)]))
                assert (result.status == "invalid") == (result.mapping not in valid) and result.unexplained == 0
                assert result.nearest in valid and (mapping not in valid or result.status != "invalid")
