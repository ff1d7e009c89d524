"""`sample` and the marginals of `analyse`, as a user calls them."""

import json
import subprocess
import sys
from collections import Counter
from itertools import product

import draw
import numpy as np
import oracle
import pytest
from in_process import analyse

import rs_sat
from rs_sat import limits, tuning
from rs_sat.diagrams import marginals
from rs_sat.engines import sampling
from rs_sat.engines.valid import ValidMappings
from rs_sat.errors import Exit, GaveUp
from rs_sat.runtime.job import Job

LAMPS = {"outputs": ["a", "b"], "concepts": ["red", "amber", "green"], "constraints": ["a == red or b == amber"]}
TWO_TYPES = {"types": {"d": "1..3", "c": ["red", "blue"]}, "slots": {"x": "d", "y": "c"}, "label": "x >= 2"}


def give_up(*_):
    raise GaveUp


def test_a_seed_fixes_the_samples_and_more_of_them_begin_alike():
    def drawn(samples, seed):
        return list(rs_sat.sample("bdd-oia-21", samples=samples, seed=seed))

    first = drawn(20, 1)
    assert len(first) == 20 and drawn(5, 1) == first[:5] and drawn(5, 2) != first[:5]


def test_the_command_prints_json_lines_with_the_intended_mapping_among_them():
    line = [sys.executable, "-m", "rs_sat", "sample", "mnist-half", "--samples", "60", "--seed", "4"]
    done = subprocess.run(line, capture_output=True, text=True, check=True)
    printed = list(map(json.loads, done.stdout.splitlines()))
    assert printed == list(rs_sat.sample("mnist-half", samples=60, seed=4))
    assert {tuple(each.values()) for each in printed} == {(0, 1, 2, 3, 4), (0, 1, 3, 2, 3), (0, 1, 4, 1, 2)}
    assert "Drew 60 valid mappings" in done.stderr


def test_the_array_holds_the_places_of_the_concepts(load):
    model = load(LAMPS)
    expected = [[LAMPS["concepts"].index(concept) for concept in each.values()] for each in rs_sat.sample(model)]
    assert rs_sat.sample(model).to_array().tolist() == expected


def test_bad_requests(load):
    with pytest.raises(rs_sat.InputError, match="samples must be"):
        rs_sat.sample("mnist-half", samples=0)
    invalid = load(LAMPS | {"constraints": ["a == green"]})
    assert list(stream := rs_sat.sample(invalid)) == [] and stream.result.exit_code() == Exit.INTENDED_INVALID
    with pytest.raises(rs_sat.RsSatError, match="intended mapping is invalid"):
        rs_sat.sample(invalid).to_array()


def test_an_estimate_gives_no_samples(load, monkeypatch):
    monkeypatch.setattr(sampling, "from_system", give_up)
    monkeypatch.setattr(ValidMappings, "size", (5, "approximate"))
    assert list(stream := rs_sat.sample(load(LAMPS))) == []
    assert stream.result.exit_code() == Exit.STOPPED and "only an estimate" in stream.result.to_text()


def test_joint_samples_among_too_many_worlds_to_list(load):
    spec = {"slots": {"x": "bool[40]"}, "label": "sum(x)", "architecture": "joint", "mappings": "bijective"}
    rows = [[1] * 40, [1] * 3 + [0] * 37, [0] * 37 + [1] * 3]
    for mapping in rs_sat.sample(load(spec | {"support": rows})):
        assert [world.count("1") for world in mapping.values()] == [40, 3, 3] and len(set(mapping.values())) == 3
    with pytest.raises(rs_sat.InputError, match="--subsample"):
        next(rs_sat.sample(load(spec)))


def check_marginals(spec, found):
    valid = oracle.valid_mappings(spec)
    assert found == {output: Counter(mapping[output] for mapping in valid) for output in oracle.outputs(spec)}


@pytest.mark.parametrize(("architecture", "mappings"), list(product(draw.ARCHITECTURES, draw.MAPPINGS)))
def test_the_marginals_of_tasks_are_those_of_brute_force(architecture, mappings, load, seeds):
    for seed in seeds(1):
        for spec in (draw.task(seed, architecture, mappings, 300), draw.tolerant_task(seed, architecture, mappings)):
            if (result := analyse(load(spec), Job())).status != "intended-invalid":
                printed = result.to_json()
                rows = {name: map(int, row) for name, row in printed["marginals"].items()}
                check_marginals(spec, {n: dict(zip(c, rows[n], strict=True)) for n, c in printed["possible"].items()})
                assert printed["marginals_kind"] == "exact"


def test_one_to_one_marginals_by_states_are_those_of_brute_force(load, seeds, monkeypatch):
    monkeypatch.setattr(tuning, "GROUP_MARGINAL_UNITS", -1)
    specs = [draw.problem(seed, "bijective") for seed in seeds(40)]
    for spec in [spec for spec in specs if oracle.valid_mappings(spec)]:
        valid = ValidMappings(load(spec), Job())
        check_marginals(spec, dict(zip(valid.lowering.names, [+row for row in valid.marginals()], strict=True)))


def test_shares_are_targets_by_true_value_and_class(load):
    result = rs_sat.analyse(load(TWO_TYPES))
    assert result.shares("d").tolist() == [[1, 0, 0], [0, 0.5, 0.5], [0, 0.5, 0.5]]
    assert result.shares("c").tolist() == [[0.5, 0.5]] * 2
    assert result.shares().shape == (5, 3) and np.allclose(result.shares().sum(axis=1), 1)
    with pytest.raises(rs_sat.InputError, match="no table 'e'"):
        result.shares("e")


def test_estimated_marginals_say_so(load, monkeypatch):
    monkeypatch.setattr(marginals, "marginals", give_up)
    monkeypatch.setattr(tuning, "MARGINALS_BY_LISTING", 0)
    monkeypatch.setattr(ValidMappings, "size", (5, "approximate"))
    result = analyse(load(LAMPS), Job())
    assert result.marginals_kind == "approximate" and "estimated counts" in result.to_text()
    assert result.shares(exact=False).shape == (2, 3)
    with pytest.raises(rs_sat.RsSatError, match="not exact"):
        result.shares()


def test_marginals_too_large_to_print_are_left_out(load, monkeypatch):
    monkeypatch.setattr(limits, "MARGINAL_DIGITS", 1)
    result = analyse(load(LAMPS), Job())
    assert (result.valid, result.to_json()["marginals"]) == (
        5,
        None,
    ) and "not known       marginals" in result.to_text()
