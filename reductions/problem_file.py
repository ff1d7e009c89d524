"""What the constructions share: each writes the text of an ordinary Problem file."""

from __future__ import annotations

from math import isqrt

from rs_sat import limits
from rs_sat.errors import InputError
from rs_sat.formats.files import File
from rs_sat.formats.options import Options
from rs_sat.formats.yaml import reader
from rs_sat.model.problem import Problem


def load(text: str) -> Problem:
    """The Problem that the commands would read from this text."""
    problem = reader.read(File("<reduction>", text), Options())
    assert isinstance(problem, Problem)
    return problem


def check_size(outputs: int, hidden: int = 0) -> None:
    """Refuses a Problem, with a concept for each output, that no command would read."""
    if outputs + hidden > limits.VARIABLES or outputs * outputs + 2 * hidden > limits.VARIABLE_VALUES:
        raise InputError(
            f"this needs {outputs:,} outputs and {outputs + hidden:,} variables in all, and the limits are "
            f"{isqrt(limits.VARIABLE_VALUES):,} and {limits.VARIABLES:,}; give a smaller instance"
        )
