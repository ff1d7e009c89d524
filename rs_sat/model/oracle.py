"""Functions that an expression can call although they are not written out as expressions."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

from rs_sat.model.expr import Expr, Value, Variable

NO_LABEL = "<no label>"
"""The value of a label on a world that has none. It equals no other, so predicting such a world is a mistake."""


class Oracle(ABC):
    """A function that is asked one question at a time. It is the data of a CALL node.

    Two oracles that mean the same must be equal and have the same hash, in every process.
    """

    named: ClassVar[bool] = False  # whether its answers are any values, and not just 0 and 1

    @abstractmethod
    def __call__(self, values: Sequence[Value]) -> Value: ...

    @property
    @abstractmethod
    def title(self) -> str:
        """What it is, in the user's words."""


class Opaque(Oracle):
    """A label of which nothing is known but its value on each world that it is asked about.

    Its arguments are `parameters`. Its `repr` has to say what it computes, since fingerprints use that.
    """

    named = True
    parameters: tuple[Variable, ...]

    @abstractmethod
    def written_out(self) -> Expr:
        """The label as an expression over the parameters. Raises Declined if they have too many worlds."""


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
