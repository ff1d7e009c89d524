"""Worlds that are found on demand allow the mappings that the whole support does."""

from random import Random

import draw
import oracle
import pytest
from in_process import shortcuts_of

from rs_sat.engines.verdict import find_shortcut
from rs_sat.lowering.rows import Rows
from rs_sat.lowering.saturate import saturate
from rs_sat.lowering.search import Search
from rs_sat.lowering.task import TaskLowering
from rs_sat.runtime.job import Job

pytestmark = [
    pytest.mark.parametrize("mappings", draw.MAPPINGS),
    pytest.mark.parametrize("architecture", ["shared", "per-slot", "rewired", "permuted"]),
]


@pytest.fixture
def specs(seeds, architecture, mappings):
    draws = (draw.symmetric_task, draw.task)
    return [each(seed, architecture, mappings, limit=600) for seed in seeds(6) for each in draws]


def rows_of(space, mappings):
    return sorted(tuple(mapping[output.name] for output in space.outputs) for mapping in mappings)


def test_saturation(load, specs):
    for spec in specs:
        space, valid = TaskLowering(load(spec), on_demand=True), oracle.valid_mappings(spec)
        saturate(space, Job())
        assert set(space.worlds) <= set(oracle.support(spec))
        assert sorted(Search(space).mappings(checked=False)) == rows_of(space, valid)
        worlds = [*space.worlds, *[world for world, _ in oracle.annotations(spec)]]
        assert oracle.valid_mappings(spec | {"support": worlds}) == valid


def test_verdicts_and_listings(load, specs):
    for spec in specs:
        task = load(spec)
        space = TaskLowering(task, on_demand=True)
        shortcuts = rows_of(space, oracle.shortcuts(spec))
        assert sorted(shortcuts_of(space, Job())) == shortcuts
        assert find_shortcut(Search(TaskLowering(task, on_demand=True)), Job()) in (shortcuts or [None])


def test_checkers(load, specs, monkeypatch):
    monkeypatch.setattr("rs_sat.tuning.FIRST_BLOCK_ROWS", 1)
    for spec in specs:
        space, support, every = (
            TaskLowering(load(spec), on_demand=True),
            set(oracle.support(spec)),
            oracle.all_mappings(spec),
        )
        checkers = [space.checker] + ([Rows(space.knowledge, space.layout)] if space.task.rows else [])
        for mapping in Random(0).choices(every, k=8):
            wrong = support.intersection(oracle.mislabelled(spec, mapping))
            for checker in checkers:
                assert checker.mislabelled(*rows_of(space, [mapping])) in (wrong or [None])
