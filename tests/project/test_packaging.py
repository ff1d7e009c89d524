"""The optional counters are asked for only where they have a wheel, since pip would otherwise install nothing."""

import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement

PROJECT = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text())["project"]


@pytest.mark.parametrize(
    ("system", "machine", "python", "expected"),
    [
        ("linux", "x86_64", "3.11", {"pyganak", "pyapproxmc"}),
        ("linux", "x86_64", "3.13", {"pyganak"}),
        ("linux", "x86_64", "3.14", set()),
        ("linux", "aarch64", "3.12", {"pyganak"}),
        ("linux", "ppc64le", "3.12", set()),
        ("darwin", "arm64", "3.12", {"pyganak"}),
        ("darwin", "x86_64", "3.12", {"pyapproxmc"}),
        ("win32", "AMD64", "3.12", {"pyapproxmc"}),
    ],
)
def test_the_counters_that_the_extra_ganak_brings(system, machine, python, expected):
    platform = {"sys_platform": system, "platform_machine": machine, "python_version": python}
    wanted = map(Requirement, PROJECT["dependencies"] + PROJECT["optional-dependencies"]["ganak"])
    names = {each.name for each in wanted if each.marker is None or each.marker.evaluate(platform)}
    assert names & {"pyganak", "pyapproxmc"} == expected
