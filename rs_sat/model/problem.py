"""A Problem: outputs, concepts and constraints on the mapping between them (Takemura, Definition 1)."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal, NamedTuple

from rs_sat.errors import Location
from rs_sat.model.assumptions import Assumption
from rs_sat.model.expr import Expr, Value, Variable

Mappings = Literal["all", "bijective"]
Assignment = tuple[Value, ...]
"""A mapping as the engines see it: one concept for each output, in order."""


class Text(NamedTuple):
    """Words of the user's, such as an output's name, that are resolved only once the architecture is known."""

    text: str
    location: Location | None = None


class Formula(NamedTuple):
    """An expression and, if the user wrote it in our language, its text and the variables named there."""

    expr: Expr
    text: str | None = None
    location: Location | None = None
    mentions: tuple[int, ...] = ()


class Label(NamedTuple):
    """One label of a Task. With `when`, it is supervised only on the worlds where that holds.

    With `decimals`, its numbers were rounded to that many decimal places, and so are those that a table gives for it.
    """

    name: str
    value: Formula
    when: Formula | None = None
    decimals: int | None = None


class Candidate(NamedTuple):
    """One entry of a library of repairs. Choosing it adds all its parts.

    A Problem's `constraint` is a Formula. A Task's is Text, because its outputs depend on the architecture.
    """

    name: str
    cost: int | float = 1
    pins: tuple[Text, ...] = ()
    constraint: Formula | Text | None = None
    labels: tuple[Label, ...] = ()
    location: Location | None = None


class SupportNote(str):
    """A note about the support, which is dropped when the support is replaced."""


class GivenLayerNote(str):
    """A note on how labels follow from predictions, which does not hold if the label layer is learnt."""


class ArchitectureNote(str):
    """A note about the architecture, which is dropped when the architecture is replaced."""


class Source(NamedTuple):
    """Where an input came from, and how it was read.

    `notes` are shown with every answer, and hold nothing that could change a verdict. What could is listed in `open`.
    """

    name: str = "<input>"
    sha256: str = ""
    notes: tuple[str, ...] = ()
    data: str | None = None  # the file that a Task's support was read from
    open: tuple[Assumption, ...] = ()
    chance: bool = False  # whether some label stands for the probabilities of answers, which no single row shows
    description: str = ""

    def settled(self, *options: str) -> Source:
        """The same source, less the assumptions that these options settle."""
        return self._replace(open=tuple([each for each in self.open if set(each.settled_by).isdisjoint(options)]))


@dataclass(frozen=True, repr=False)
class Problem:
    """Output i has index i, and the hidden variables follow. Every constraint's value is 0 or 1."""

    outputs: tuple[Variable, ...]
    intended: Assignment
    constraints: tuple[Formula, ...] = ()
    hidden: tuple[Variable, ...] = ()
    mappings: Mappings = "all"
    candidates: tuple[Candidate, ...] = ()
    defines: tuple[tuple[str, str], ...] = ()  # name and text, kept so that the file can be written again
    source: Source = Source()
    groups: tuple[tuple[int, ...], ...] | None = None  # a Task's lowering has several tables, not one

    @property
    def variables(self) -> tuple[Variable, ...]:
        return self.outputs + self.hidden

    @property
    def one_to_one(self) -> tuple[tuple[int, ...], ...]:
        """Disjoint sets of outputs. Within each, no two take the same concept."""
        if self.groups is not None:
            return self.groups
        return (tuple(range(len(self.outputs))),) if self.mappings == "bijective" else ()

    def __repr__(self) -> str:
        return f"Problem({self.source.name!r}, {len(self.outputs)} outputs, {len(self.constraints)} constraints)"
