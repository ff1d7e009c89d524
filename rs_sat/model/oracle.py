"""Functions that an expression can call although they are not written out as expressions."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass

from rs_sat.model.expr import Expr, Value, Variable


class Oracle(ABC):
    """A condition that is asked one question at a time. It is the data of a CALL node.

    Two oracles that mean the same must be equal and have the same hash, in every process.
    """

    @abstractmethod
    def __call__(self, values: Sequence[Value]) -> Value: ...

    @property
    @abstractmethod
    def title(self) -> str:
        """What it is, in the user's words."""


@dataclass(frozen=True)
class Existential(Oracle):
    """Whether some values of the `hidden` variables satisfy `body`, when the `parameters` have the given values."""

    body: Expr
    parameters: tuple[Variable, ...]
    hidden: tuple[Variable, ...]

    @property
    def title(self) -> str:
        return "a label with hidden variables"

    def __hash__(self) -> int:
        return self.body.rank[1]
