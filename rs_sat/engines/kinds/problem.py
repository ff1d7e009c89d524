"""A Problem, which is its own lowering."""

from __future__ import annotations

from rs_sat.engines.valid import ValidMappings
from rs_sat.errors import InputError, Location


class ProblemMappings(ValidMappings):
    """It has nothing but constraints, so the general methods are all that there is."""

    def _refusal(self, question: str) -> InputError:
        cause = f"{question} chooses worlds, which only a Task has"
        return InputError(f"{cause}; use --by pins or --by library", Location(self.model.source.name))


KIND = ProblemMappings
