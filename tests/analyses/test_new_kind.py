"""A kind of input that overrides nothing still gets repairs by pins, and refuses the rest by name."""

import pytest
from in_process import repair

from rs_sat.engines.kinds import plain
from rs_sat.engines.valid import ValidMappings
from rs_sat.errors import InputError
from rs_sat.runtime.job import Job

XOR = {"slots": {"a": "bool", "b": "bool"}, "label": "a != b"}


class BareMappings(ValidMappings):
    pass


@pytest.fixture(autouse=True)
def bare(monkeypatch):
    monkeypatch.setattr(plain, "KIND", BareMappings)


def test_pins_need_nothing_from_the_kind(load):
    found = repair(load(XOR), Job(), by="pins")
    assert (found.status, found.cost) == ("repaired", 1)


@pytest.mark.parametrize("by", ["annotations", "examples"])
def test_worlds_are_refused_by_name(load, by):
    with pytest.raises(InputError, match=f"--by {by} does not apply to an input of the kind `plain`"):
        repair(load(XOR), Job(), by=by)
