"""`describe` gives the sizes, examples and warnings that brute force does."""

import draw
import oracle
import pytest
from in_process import describe

from rs_sat.runtime.job import Job

DIGITS = {"types": {"digit": "0..3"}, "slots": {"a": "digit", "b": "digit"}, "label": "a + b"}


@pytest.mark.parametrize("architecture", draw.ARCHITECTURES)
def test_against_brute_force(load, seeds, architecture):
    for seed in seeds(12):
        spec = (draw.task if seed % 2 else draw.symmetric_task)(seed, architecture, "all")
        shown, support = describe(load(spec), Job()), oracle.support(spec)
        assert (shown.worlds, shown.outputs) == (len(oracle.worlds(spec)), len(oracle.outputs(spec)))
        assert (shown.support_size, shown.support_size_kind) == (len(support), "exact")
        assert shown.slots == oracle.slots(spec)
        assert shown.annotated == len({world for world, _ in oracle.annotations(spec)})
        examples = {tuple(world.values()): tuple(labels.values()) for world, labels in shown.examples}
        assert len(examples) == min(5, len(support))
        assert examples.items() <= {world: oracle.label(spec, world) for world in support}.items()
        columns = zip(*[oracle.label(spec, world) for world in support], strict=True)
        assert sum("is constant" in w for w in shown.warnings) == sum(len(set(column)) == 1 for column in columns)


@pytest.mark.parametrize(
    ("change", "warnings"),
    [
        ({}, []),
        ({"support": []}, ["the support is empty"]),
        ({"support": {"where": "a + b > 6"}}, ["the support is empty"]),
        ({"support": {"where": "a + b == 3"}}, ["is constant: it is 3"]),
        ({"support": [[0, 1], [1, 1]]}, ["values of digit that are never seen in the support: 2, 3"]),
        ({"support": {"where": "a < b"}}, []),
        ({"support": {"where": "a < b"}, "architecture": "per-slot"}, ["of a that", "of b that"]),
        ({"label": "a"}, ["no label depends on b"]),
        ({"constraints": ["digit(0) == 1"]}, ["the intended mapping is invalid"]),
        ({"constraints": ["`(0, 1)` == '(1, 0)'"], "architecture": "joint"}, ["the intended mapping is invalid"]),
    ],
)
def test_warnings(load, change, warnings):
    found = describe(load(DIGITS | change), Job()).warnings
    assert len(found) == len(warnings)
    assert all(part in warning for part, warning in zip(warnings, found, strict=True))


def test_a_huge_support_is_counted_and_a_rare_label_is_not_constant(load):
    shown = describe(load({"slots": {"x": "bool[64]"}, "label": "all(x)", "support": {"where": "not xor(x)"}}), Job())
    assert (shown.worlds, shown.support_size, shown.support_size_kind) == (2**64, 2**63, "exact")
    assert [sum(world.values()) % 2 for world, _ in shown.examples] == [0] * 5
    assert shown.warnings == ()


def test_a_problem(load):
    shown = describe(load({"outputs": ["a", "b"], "concepts": "0..2", "constraints": ["a < 2"]}), Job())
    assert (shown.outputs, shown.intended, shown.constraints) == (2, {"a": 0, "b": 1}, ("a < 2",))
    assert shown.warnings == ("no constraint restricts b",)
