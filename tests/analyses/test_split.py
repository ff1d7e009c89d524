"""One count in disjoint parts, against brute force."""

import threading
from dataclasses import replace

import clusters
import draw
import oracle
import pytest

import rs_sat
from rs_sat.analyses.count import split as splitting
from rs_sat.analyses.count.split import _split
from rs_sat.engines.engine import CountSettings
from rs_sat.engines.valid import ValidMappings
from rs_sat.errors import InputError
from rs_sat.runtime.job import Job

SPEC = {"outputs": list("abcde"), "concepts": "0..4", "constraints": ["(a * b + c) % 3 == 2", "d != e"]}
VALID = len(oracle.valid_mappings(SPEC))


def check(spec, count):
    valid = oracle.valid_mappings(spec)
    assert count.status == oracle.status(spec, valid)
    if count.status != "intended-invalid":
        assert (count.valid, count.kind, count.stopped) == (len(valid), "exact", None)


def test_problems_equal_brute_force(load, seeds):
    for seed in seeds(16):
        spec = draw.problem(seed)
        method = ("auto", "enumerate", "ganak", "structure")[seed % 4]
        check(spec, rs_sat.count_solutions(load(spec), workers=2, parts=1 + seed % 5, method=method))


@pytest.mark.parametrize("architecture", draw.ARCHITECTURES)
def test_tasks_equal_brute_force(load, seeds, lowering, architecture):
    for seed in seeds(2):
        spec = draw.task(seed + 10 * (lowering == "whole"), architecture, limit=1000)
        method = "enumerate" if seed % 2 else "auto"
        check(spec, rs_sat.count_solutions(load(spec), workers=2, parts=3, method=method))


def test_each_valid_mapping_is_in_exactly_one_part(load, seeds):
    for seed in seeds(40):
        spec = draw.problem(seed)
        valid = oracle.valid_mappings(spec)
        if oracle.intended(spec) in valid:
            found = _split(ValidMappings(load(spec), Job()), Job(), 7, CountSettings())
            if len(valid) == 1:
                assert (found.status, found.valid, found.kind) == ("shortcut-free", 1, "exact")
                continue
            keys = [tuple(witness[index] for index in found.outputs) for witness in found.witnesses]
            assert sorted(keys) == sorted({tuple(each[f"o{index}"] for index in found.outputs) for each in valid})
            assert len(keys) >= min(7, len(valid))


def test_a_large_joint_task_keeps_its_closed_form():
    task = rs_sat.make_task(types={"d": "0..9"}, slots={"x": "d[4]"}, label="sum(x)", architecture="joint")
    count = rs_sat.count_solutions(task, workers=2)
    assert (count.kind, count.valid) == ("exact", rs_sat.count_solutions(task).valid)


def test_capped_parts_give_a_lower_bound(load):
    count = rs_sat.count_solutions(load(SPEC), parts=2, method="enumerate", cap=5)
    assert (count.status, count.kind, count.stopped) == ("shortcuts", "lower-bound", "cap")
    assert 6 < count.valid < VALID


@pytest.mark.parametrize(
    "spoilt",
    [
        {"kind": "approximate", "valid": 10**9},
        {"kind": "lower-bound", "valid": 3, "stopped": "time"},
        {"kind": "lower-bound", "valid": None, "stopped": "memory"},
    ],
)
def test_one_inexact_part_makes_the_sum_a_bound(load, monkeypatch, spoilt):
    count_part = splitting._count_part

    def spoiling(shared, witness, cancel):
        count = count_part(shared, witness, cancel)
        return replace(count, **spoilt) if witness == shared[0].witnesses[0] else count

    monkeypatch.setattr(splitting, "_count_part", spoiling)
    count = rs_sat.count_solutions(load(SPEC), parts=2)
    assert (count.kind, count.stopped) == ("lower-bound", spoilt.get("stopped", "time"))
    assert 1 < count.valid < VALID


def test_a_single_unfinished_part_is_not_shortcut_free(load, monkeypatch):
    monkeypatch.setattr(splitting, "_count_part", lambda shared, *_: rs_sat.Count(stopped="time"))
    assert rs_sat.count_solutions(load(SPEC), parts=1).status == "shortcuts"


def test_cancelling_gives_a_bound(load):
    cancel = threading.Event()
    count = rs_sat.count_solutions(
        load(SPEC), workers=1, cancel=cancel, progress=lambda text: "parts counted" in text and cancel.set()
    )
    assert (count.kind, count.stopped) == ("lower-bound", "interrupt")
    assert 1 < count.valid < VALID


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"workers": 2, "scheduler": "tcp://127.0.0.1:0"}, "not both"),
        ({"parts": 0}, "parts must be"),
        ({"workers": 2, "time_limit": "soon"}, "time_limit must be"),
        ({"workers": 2, "method": "approxmc"}, "cannot count in parts"),
        ({"scheduler": "nonsense://127.0.0.1:0"}, "cannot reach"),
    ],
)
def test_bad_options(load, options, cause):
    with pytest.raises(InputError, match=cause):
        rs_sat.count_solutions(load(SPEC), **options)


def test_a_killed_dask_worker_loses_no_part(load):
    killed = []
    with clusters.cluster(2) as cluster:

        def progress(text):
            if text.startswith("2 of"):
                killed.append(clusters.kill_a_busy_worker(cluster))

        count = rs_sat.count_solutions(load(SPEC), scheduler=cluster.scheduler_address, parts=30, progress=progress)
    assert killed
    assert (count.valid, count.kind) == (VALID, "exact")


def test_the_time_limit_holds_on_a_cluster_with_no_workers(load):
    with clusters.cluster(0) as cluster:
        count = rs_sat.count_solutions(load(SPEC), scheduler=cluster.scheduler_address, parts=2, time_limit=1)
    assert (count.kind, count.stopped) == ("lower-bound", "time")
