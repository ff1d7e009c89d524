"""Pins and constraints, which speak of outputs and so are read only once the architecture is known."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cached_property

from rs_sat.errors import InputError, suggestion
from rs_sat.language.names import Names
from rs_sat.language.parse import parse_condition
from rs_sat.model import ops
from rs_sat.model.expr import Expr, Value, Variable
from rs_sat.model.problem import Formula, Text

_DECORATION = str.maketrans("", "", " '\"`")


def takes(output: Variable, concept: Value) -> Expr:
    return ops.table(output, [int(value == concept) for value in output.domain])


def loosely(name: str) -> str:
    """A name without the spaces and quotes that people may or may not type."""
    return name.translate(_DECORATION)


class Outputs:
    """Resolves the user's words about these outputs."""

    def __init__(self, outputs: Sequence[Variable], intended: Sequence[Value]) -> None:
        self._outputs, self._intended = outputs, intended

    @cached_property
    def _by_name(self) -> dict[str, int]:
        return {spell(output.name): output.index for spell in (loosely, str) for output in self._outputs}

    @cached_property
    def _names(self) -> Names:
        return Names(self._outputs)

    def index(self, name: Text) -> int:
        index = self._by_name.get(name.text, self._by_name.get(loosely(name.text)))
        if index is None:
            remedy = suggestion(name.text, [output.name for output in self._outputs])
            raise InputError(f"there is no output {name.text!r} to pin; {remedy}", name.location)
        return index

    def pins(self, names: Iterable[Text]) -> list[Formula]:
        found = [(self.index(name), name) for name in names]
        return [Formula(takes(self._outputs[i], self._intended[i]), None, name.location, (i,)) for i, name in found]

    def constraint(self, constraint: Text | Formula) -> Formula:
        if isinstance(constraint, Formula):
            return constraint
        return parse_condition(constraint.text, self._names, constraint.location)
