"""A Problem, which is its own lowering."""

from __future__ import annotations

from rs_sat.engines.valid import ValidMappings


class ProblemMappings(ValidMappings):
    """It has nothing but constraints, so the general methods are all that there is."""


KIND = ProblemMappings
