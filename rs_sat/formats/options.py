"""The flags that a reader is given."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple, get_args

from rs_sat.model.problem import Mappings
from rs_sat.model.task import Architecture

if TYPE_CHECKING:
    from rs_sat.formats.python.rows import Rows

MAPPINGS: tuple[Mappings, ...] = get_args(Mappings)
ARCHITECTURES: tuple[Architecture, ...] = get_args(Architecture)


class SupportNote(str):
    """A note about the support, which is dropped when the support is replaced."""


class ArchitectureNote(str):
    """A note about the architecture, which is dropped when the architecture is replaced."""


class Options(NamedTuple):
    """The registry applies the first five after reading. A reader may skip what they replace, but nothing else that it
    gives may depend on them, since they can also be applied to a model that is already loaded.
    """

    mappings: Mappings | None = None
    architecture: Architecture | None = None
    support: str | Rows | None = None
    subsample: str | None = None
    annotate: str | None = None
    seed: int = 0
    query: tuple[str, ...] = ()
    label: tuple[str, ...] = ()
    label_values: str | None = None
    facts: tuple[str, ...] = ()
    variable: tuple[str, ...] = ()
    positive_only: bool = False
    with_negatives: bool = False
    intended: str | None = None
    concepts: str | None = None
