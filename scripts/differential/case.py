"""An input with the answers of brute force, and the ways in which a check ends."""

from __future__ import annotations

import json
from functools import cached_property
from pathlib import Path
from typing import Any

import oracle

from rs_sat.engines.completion import complete
from rs_sat.formats import registry
from rs_sat.lowering.lower import lower
from rs_sat.lowering.lowering import Lowering
from rs_sat.model.problem import Problem
from rs_sat.model.task import Task
from rs_sat.runtime.job import Job

Spec = dict[str, Any]


class Disagreement(Exception):
    """An answer is not that of brute force."""


class NotApplicable(Exception):
    """The check is not for this kind of input."""


class Case:
    """An input and what brute force says of it."""

    def __init__(self, spec: Spec, folder: Path) -> None:
        self.spec, self.folder, self._path = spec, folder, folder / "input.json"
        self.valid, self.intended = oracle.valid_mappings(spec), oracle.intended(spec)
        self.shortcuts = [mapping for mapping in self.valid if mapping != self.intended]
        self.status = oracle.status(spec, self.valid)

    @cached_property
    def model(self) -> Problem | Task:
        self._path.write_text(json.dumps(self.spec))
        return registry.load(str(self._path))

    def lowering(self, whole: bool) -> Lowering:
        """A new one each time, so that no engine profits from the worlds that another has found."""
        if self.status == "intended-invalid":
            raise NotApplicable("nothing is counted when the intended mapping is invalid")
        lowering = lower(self.model)
        expect("the intended mapping's violation", lowering.violation(), None)
        if whole:
            complete(lowering, Job())
        return lowering


def expect(what: str, found: object, wanted: object) -> None:
    if found != wanted:
        raise Disagreement(f"{what} is {found}, and brute force says {wanted}")
