"""The engines for supports that are conditions and for long sums, the cheap first tries, and the bounds."""

from contextlib import suppress
from math import comb, factorial
from random import Random

import draw
import oracle
import pytest
from in_process import count_by, repair, shortcuts_of

import rs_sat
from rs_sat.engines import bounds, quantify
from rs_sat.engines.completion import complete
from rs_sat.engines.linear import linear_shortcut
from rs_sat.engines.neighbours import shortcut_among_neighbours
from rs_sat.engines.sampled_rows import complete_by_evaluation
from rs_sat.engines.valid import ValidMappings
from rs_sat.errors import Declined
from rs_sat.lowering.lower import lower
from rs_sat.lowering.task import TaskLowering
from rs_sat.runtime.job import Job

TABLES = ["shared", "per-slot"]


def tasks(seeds, architectures, listed):
    """Random Tasks whose intended mapping is valid, with their valid mappings by brute force."""
    for seed in seeds:
        rng = Random(seed)
        family = rng.choice([draw.task, draw.symmetric_task])
        spec = family(seed, rng.choice(architectures), rng.choice(draw.MAPPINGS), limit=600)
        if listed:
            spec["support"] = [list(world) for world in oracle.support(spec)]
        elif isinstance(spec.get("support"), list):
            spec["support"] = "all"
        if oracle.intended(spec) in (valid := oracle.valid_mappings(spec)):
            yield spec, valid


def as_rows(lowering, mappings):
    return sorted(tuple(mapping[name] for name in lowering.names) for mapping in mappings)


def test_quantifying_leaves_just_the_valid_mappings(load, seeds):
    for spec, valid in tasks(seeds(100), TABLES, listed=False):
        lowering = TaskLowering(load(spec), on_demand=True)
        diagram = quantify.valid_diagram(lowering, Job())
        assert sorted(diagram.assignments()) == as_rows(lowering, valid)
        assert diagram.count() == len(valid)


def test_quantifying_demands_a_label_only_where_it_is_supervised(load):
    labels = {"first": "a", "second": {"value": "b", "when": "b"}}
    spec = {"slots": {"a": "bool", "b": "bool"}, "label": labels, "architecture": "per-slot"}
    diagram = quantify.valid_diagram(TaskLowering(load(spec), on_demand=True), Job())
    assert diagram.count() == len(oracle.valid_mappings(spec)) == 2  # nothing says how to read a false b


@pytest.mark.parametrize("listed", [False, True])
def test_evaluating_some_worlds_completes_a_lowering_only_when_they_settle_it(load, seeds, monkeypatch, listed):
    monkeypatch.setattr("rs_sat.tuning.EVALUATED_LABEL_STEPS", 0)
    monkeypatch.setattr("rs_sat.tuning.EVALUATED_ROWS", 6)
    completed = 0
    for spec, valid in tasks(seeds(60), ["shared"], listed):
        complete_by_evaluation(lowering := TaskLowering(load(spec), on_demand=True))
        if lowering.complete:
            completed += 1
            assert sorted([lowering.intended, *shortcuts_of(lowering, Job())]) == as_rows(lowering, valid)
    assert completed > 3


def test_a_diagram_serves_as_the_constraints_of_its_lowering(load, seeds):
    for spec, valid in tasks(seeds(30), TABLES, listed=False):
        lowering = TaskLowering(load(spec), on_demand=True)
        lowering.learn_diagram(quantify.valid_diagram(lowering, Job()))
        assert count_by("structure", lowering, Job()).valid == len(valid)
        assert sorted([lowering.intended, *shortcuts_of(lowering, Job())]) == as_rows(lowering, valid)


@pytest.mark.parametrize("more", [{"architecture": "permuted"}, {"support": [[0, 1]]}, {"tolerance": 1}])
def test_quantifying_declines_what_it_does_not_handle(load, more):
    with pytest.raises(Declined):
        quantify.valid_diagram(lower(load({"slots": {"x": "bool[2]"}, "label": "xor(x)"} | more)), Job())


def clause(width):
    return {
        "slots": {"x": f"bool[{width}]"},
        "label": "any(x)",
        "support": {"where": "any(x)"},
        "architecture": "per-slot",
    }


def test_a_wide_clause_has_its_closed_form(load):
    """Some table is constantly true, or else every table is the intended one."""
    assert len(oracle.valid_mappings(clause(3))) == 4**3 - 3**3 + 1
    found = rs_sat.count_solutions(load(clause(30)))
    assert (found.valid, found.kind) == (4**30 - 3**30 + 1, "exact")


def test_a_wide_clause_has_marginals_and_a_repair(load):
    valid = ValidMappings(load(clause(16)), Job())
    # With the first table's entry for 0 true, that table is constantly true or some other one is.
    assert valid.marginals()[0][1] == 4**15 + (4**15 - 3**15)
    assert repair(load(clause(16)), Job()).cost == 16


def test_a_threshold_has_its_closed_form(load):
    spec = clause(20) | {"label": "sum(x) >= 3", "support": {"where": "sum(x) >= 3"}}
    wanted = sum(comb(20, k) * (3 ** (20 - k) if k >= 3 else 1) for k in range(21))
    assert rs_sat.count_solutions(load(spec)).valid == wanted


def test_cp_sat_finds_a_shortcut_just_when_there_is_one(load, seeds):
    for spec, valid in tasks(seeds(50), [*TABLES, "rewired", "permuted"], listed=True):
        lowering = TaskLowering(load(spec), on_demand=True)
        shortcuts = [row for row in as_rows(lowering, valid) if row != lowering.intended]
        assert linear_shortcut(lowering, Job()) in (shortcuts or [None])


def test_cp_sat_agrees_on_weighted_thresholds(load, seeds):
    for seed in seeds(40):
        rng = Random(seed)
        label = " + ".join(f"{rng.randint(-3, 4)} * x[{i}]" for i in range(4)) + f" {rng.choice(['>=', '==', '<'])} 2"
        rows = [[rng.randrange(2) for _ in range(4)] for _ in range(rng.randint(4, 30))]
        spec = clause(4) | {"label": label, "support": rows}
        lowering = lower(load(spec))
        assert linear_shortcut(lowering, Job()) in (as_rows(lowering, oracle.shortcuts(spec)) or [None])


def test_a_neighbour_is_found_whenever_one_change_makes_a_shortcut(load, seeds):
    found = 0
    for spec, valid in tasks(seeds(80), [*TABLES, "rewired", "permuted"], listed=True):
        lowering = TaskLowering(load(spec), on_demand=True)
        shortcuts = [row for row in as_rows(lowering, valid) if row != lowering.intended]
        neighbour = shortcut_among_neighbours(lowering)
        assert neighbour in [None, *shortcuts]
        assert neighbour or all(len(lowering.changes(row)) > 1 for row in shortcuts)
        found += neighbour is not None
    assert found > 10


def test_no_bound_is_above_the_count(load, seeds):
    above_one = 0
    for spec, valid in tasks(seeds(60), [*TABLES, "permuted"], listed=True):
        assert 1 <= bounds.from_independent_parts(TaskLowering(load(spec), on_demand=True), Job()).valid <= len(valid)
        complete(lowering := lower(load(spec)), Job())
        found = [bounds.from_independent_parts(lowering, Job())]
        with suppress(Declined):  # the group does not suit every Task
            found.append(bounds.from_all_worlds(lowering, Job()))
        assert all(bound.kind == "lower-bound" and 1 <= bound.valid <= len(valid) for bound in found)
        above_one += len(found) == 2 and all(bound.valid > 1 for bound in found)
    assert above_one > 10


@pytest.mark.parametrize("on_demand", [False, True])
def test_a_bound_is_the_product_of_what_is_known_of_the_parts(load, monkeypatch, on_demand):
    """Two tables have 23 shortcuts each, of which 5 are listed, and a value of a third is never shown."""
    monkeypatch.setattr("rs_sat.tuning.LISTED_OF_A_PART", 5)
    monkeypatch.setattr("rs_sat.tuning.PARTIAL_COUNT_UNITS", 0)
    spec = {"types": {"s": "0..3", "t": "0..3", "u": "0..1"}, "slots": {"a": "s[2]", "b": "t[2]", "c": "u"}}
    spec |= {"label": ["a[0] == a[1]", "b[0] == b[1]", "c"], "support": {"where": "c == 0"}}
    assert bounds.from_independent_parts(TaskLowering(load(spec), on_demand), Job()).valid == 6 * 6 * 2


def test_tables_that_one_label_reads_are_one_part(load):
    """Either bit may be misread, but not both. The two outputs for 0 are free."""
    spec = {"slots": {"a": "bool", "b": "bool"}, "label": "a or b", "support": [[1, 1]], "architecture": "per-slot"}
    assert bounds.from_independent_parts(TaskLowering(load(spec), on_demand=True), Job()).valid == 3 * 4


def test_the_count_on_all_worlds_bounds_any_sample_of_them(load):
    rng = Random(0)
    spec = {"types": {"v": "0..11"}, "slots": {"a": "v", "b": "v"}, "label": "a // 3 == b // 3"}
    task = load(spec | {"support": [[rng.randrange(12), rng.randrange(12)] for _ in range(60)]})
    assert bounds.from_all_worlds(lower(task), Job()).valid == factorial(4) * 3**12


@pytest.mark.parametrize("by", ["pins", "annotations"])
def test_a_repair_that_is_stopped_at_once_still_has_a_true_one(load, by):
    spec = {"types": {"v": "0..3"}, "slots": {"a": "v", "b": "v"}, "label": "(a + b) % 2"}
    heard = []
    job = Job()
    job.known = heard.append
    job.deadline = float("inf")
    repair(load(spec), job, by=by)
    first = next(result for result in heard if result.added)
    assert first.status == "repaired" and not first.optimal
    assert rs_sat.verify(first.repaired).status == "shortcut-free"
