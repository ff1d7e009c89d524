"""What `analyse` and `labels` return, and the shares that a report shades its grid by."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

from rs_sat.model.expr import Value
from rs_sat.model.results import Count, Kind, Mapping, Mislabelled, Result, Status
from rs_sat.model.task import World

Mechanism = Literal["none", "components", "single-orbit", "other"]


@dataclass(frozen=True)
class Transposition:
    """A valid mapping that stays valid when two concepts change places: the witness that discrimination fails."""

    concepts: tuple[Value, Value]
    mapping: Mapping
    swapped: Mapping


@dataclass(frozen=True, kw_only=True, repr=False)
class Analysis(Result):
    """Takemura's measures. A field is None if a limit came first; those named in `bounds` are only lower bounds.

    A generator is a list of cycles of concepts. Of a Task's shortcuts, those in `from_rules` are valid on all worlds,
    and more training worlds would remove those in `from_data`.
    """

    status: Status
    valid: int | None = None
    kind: Kind | None = None
    components: tuple[tuple[str, ...], ...] | None = None
    edges: tuple[tuple[str, str], ...] | None = None  # None also if there are too many
    possible: dict[str, tuple[Value, ...]] | None = None
    disagreement: tuple[str, ...] | None = None
    ambiguity: int | None = None
    discriminative: bool | None = None
    transposition: Transposition | None = None
    automorphisms: int | None = None
    generators: tuple[tuple[tuple[str, ...], ...], ...] | None = None
    single_orbit: bool | None = None
    mechanism: Mechanism | None = None
    query_bounds: tuple[int, int] | None = None
    from_rules: int | None = None
    from_data: int | None = None
    bounds: tuple[str, ...] = ()
    violation: str | None = None


@dataclass(frozen=True)
class Query:
    """An output, the concept that it was labelled with, and how many valid mappings then remain."""

    output: str
    concept: Value
    remaining: int
    kind: Kind = "exact"


@dataclass(frozen=True)
class Question:
    """What an interactive `labels` asks. `complaint` says why the last answer to it could not be taken."""

    output: str
    possible: tuple[Value, ...]
    remaining: int
    kind: Kind = "exact"
    complaint: str | None = None


@dataclass(frozen=True, kw_only=True, repr=False)
class LabelPlan(Result):
    """`valid` counts the mappings before any query. `mapping` is the one that is left, once there is only one."""

    status: Status
    strategy: str
    valid: int | None = None
    kind: Kind | None = None
    query_bounds: tuple[int, int] | None = None
    queries: tuple[Query, ...] = ()
    mapping: Mapping | None = None
    violation: str | None = None


@dataclass(frozen=True, kw_only=True, repr=False)
class Shares(Result):
    """For each output, the concepts that it can take and, once known, how many of the `valid` mappings use each."""

    intended: Mapping | None = None
    concepts: dict[str, tuple[Value, ...]] | None = None
    possible: dict[str, tuple[Value, ...]] | None = None
    counts: dict[str, dict[Value, int]] | None = None
    valid: int | None = None


@dataclass(frozen=True)
class Predictions:
    """What a model predicted, and how often: for whole worlds, or else as the cells of a confusion matrix."""

    worlds: dict[tuple[World, World], float]  # by the true world and the predicted one
    cells: dict[tuple[str, Value], float]  # by output and concept


@dataclass(frozen=True, kw_only=True, repr=False)
class Diagnosis(Result):
    """`mapping` gives each output the concept that the model predicts most often. Shares lie between 0 and 1.

    `unexplained` is the share of predictions that `mapping` does not give. `mixture` holds weights and valid mappings
    if the predictions fit those together but no single one; it is empty if not, and None if that is not known yet.
    """

    status: Literal["intended", "shortcut", "invalid", "intended-invalid", "unknown"]
    mapping: Mapping | None = None
    changes: dict[str, tuple[Value, Value]] | None = None
    unexplained: float | None = None
    ties: dict[str, tuple[Value, ...]] | None = None
    unseen: tuple[str, ...] = ()
    nearest: Mapping | None = None
    nearest_changes: dict[str, tuple[Value, Value]] | None = None  # from the intended mapping
    nearest_unexplained: float | None = None
    mixture: tuple[tuple[float, Mapping], ...] | None = None
    mislabelled: tuple[Mislabelled, ...] | None = None
    mislabelled_worlds: int | None = None  # of all worlds; None if they could not be counted quickly
    label_next: tuple[str, ...] = ()
    advice: tuple[str, ...] = ()
    violation: str | None = None


@dataclass(frozen=True)
class Cell:
    """One count of a comparison. A Problem has no architecture."""

    architecture: str | None
    mitigation: str
    count: Count


@dataclass(frozen=True, kw_only=True, repr=False)
class Comparison(Result):
    cells: tuple[Cell, ...] = ()
    notes: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True, repr=False)
class Report(Result):
    """`html` is a whole page that needs no other file. `partial` names the sections that a limit cut short."""

    status: Status
    html: str = ""
    partial: tuple[str, ...] = ()
