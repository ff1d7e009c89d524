"""What `verify`, `count`, `enumerate` and `show` return: plain values that say how much is known."""

from __future__ import annotations

from dataclasses import dataclass, fields
from math import log10
from typing import Literal

from rs_sat.model.digits import READABLE_BELOW, readable
from rs_sat.model.expr import Value
from rs_sat.model.problem import Problem
from rs_sat.model.task import Task

Status = Literal["shortcut-free", "shortcuts", "intended-invalid", "unknown"]
Kind = Literal["exact", "approximate", "lower-bound"]
Stop = Literal["time", "memory", "interrupt", "cap"]
Mapping = dict[str, Value]
"""Output to concept."""

MAX_EXPANDED_DIGITS = 1_000_000


@dataclass(frozen=True)
class Scope:
    """What an answer is about."""

    source: str
    input_hash: str
    mappings: str
    architecture: str | None = None  # None for a Problem, as is the support
    support: str | None = None  # in words: "8 listed worlds", "all 100 worlds", "the worlds where a < b"
    free_outputs: tuple[str, ...] = ()  # table entries of values that the support never shows
    notes: tuple[str, ...] = ()
    seed: int = 0
    data: str | None = None  # the file that the support was read from
    fingerprint: str | None = None  # a hash of the input as it was understood, with its data and the overriding flags


@dataclass(frozen=True, kw_only=True, repr=False)
class Result:
    """`stopped` names the limit that cut the work short; the rest is then what was known by that time."""

    scope: Scope
    stopped: Stop | None = None

    def __repr__(self) -> str:
        """One line, whatever the size of the counts and tables."""
        parts = [repr(self.scope.source)]
        for field in fields(self):
            value = getattr(self, field.name)
            if isinstance(value, int) and value >= READABLE_BELOW:
                parts.append(f"{field.name}=~{readable(value)}")
            elif isinstance(value, int | float | str) and value != field.default:
                text = repr(value)
                parts.append(f"{field.name}={text if len(text) <= 60 else text[:57] + '...'}")
        return f"{type(self).__name__}({', '.join(parts)})"


@dataclass(frozen=True)
class Mislabelled:
    """A world, what a mapping makes of it, and the labels of both."""

    world: dict[str, Value]
    predicted: dict[str, Value]
    label: dict[str, Value]
    predicted_label: dict[str, Value]


@dataclass(frozen=True, kw_only=True, repr=False)
class Verification(Result):
    """`changes` holds the intended and the witness's concept for each output where they differ.

    Under `joint` with a large support, `witness` names only the worlds that move.
    `unseen` tells whether the witness mislabels a world outside the support; None means not known, or not a Task.
    """

    status: Status
    witness: Mapping | None = None
    changes: dict[str, tuple[Value, Value]] | None = None
    unseen: bool | None = None
    mislabelled: Mislabelled | None = None
    violation: str | None = None  # why the intended mapping is invalid


@dataclass(frozen=True)
class Explanation:
    """Why a Task has the valid mappings that it has."""

    swaps: tuple[str, ...] = ()  # sentences: which values or slots can be exchanged
    merges: tuple[str, ...] = ()  # sentences: which values the label never tells apart
    worlds: tuple[tuple[Value, ...], ...] = ()  # the worlds of the support that did the work
    worlds_suffice: bool = False  # whether those worlds alone allow the same mappings as the whole support


@dataclass(frozen=True, kw_only=True, repr=False)
class Count(Result):
    """`valid` includes the intended mapping if that is valid. It is None past a million digits: see `formula`."""

    status: Status
    valid: int | None
    kind: Kind
    method: str
    epsilon: float | None = None
    delta: float | None = None
    formula: str | None = None
    log10: float | None = None
    explanation: Explanation | None = None
    violation: str | None = None

    def __post_init__(self) -> None:
        if self.valid:
            object.__setattr__(self, "log10", log10(self.valid))

    @property
    def shortcuts(self) -> int | None:
        return None if self.valid is None or self.status == "intended-invalid" else max(self.valid - 1, 0)


@dataclass(frozen=True, kw_only=True, repr=False)
class Listing(Result):
    """How a stream of shortcuts ended. It is complete if `stopped` is None."""

    status: Status
    listed: int
    violation: str | None = None


@dataclass(frozen=True, kw_only=True, repr=False)
class Description(Result):
    """How an input was understood. A Problem has constraints and no slots; a Task has the reverse."""

    outputs: int | None  # None under `joint`, when the size of the support is not known
    sharing: str = ""  # in words: which tables there are, and which slots use them
    types: dict[str, tuple[Value, ...]]  # for a Problem: "concepts", and each hidden variable
    slots: dict[str, str]  # slot to type
    labels: dict[str, str]  # name to rule
    defines: tuple[tuple[str, str], ...] = ()  # name and rule
    constraints: tuple[str, ...] = ()
    intended: Mapping | None = None
    worlds: int | None = None
    support_size: int | None = None
    support_size_kind: Kind = "exact"
    annotated: int = 0
    examples: tuple[tuple[dict[str, Value], dict[str, Value]], ...] = ()  # a world and its labels
    warnings: tuple[str, ...] = ()


@dataclass(frozen=True)
class RepairStep:
    """One iteration of `greedy` or `random`: where the shortcut found differed, and what was added against it."""

    shortcut: Mapping
    added: str


@dataclass(frozen=True, kw_only=True, repr=False)
class Repair(Result):
    """`added` names the candidates chosen, and `advice` says of each what to do. No repair costs under `lower_bound`.

    If `status` is "repaired", `repaired` is the input with them added, and was verified to be shortcut-free. Only a
    repair of more worlds than can be listed has none. If it is "impossible", `survivor` passes every candidate.
    """

    status: Literal["repaired", "impossible", "timeout", "intended-invalid"]
    strategy: str
    by: str | None = None
    added: tuple[str, ...] = ()
    advice: tuple[str, ...] = ()
    worlds: tuple[tuple[Value, ...], ...] = ()  # the same as `added`, for annotations and examples
    cost: int | float | None = None
    optimal: bool = False
    lower_bound: int | float | None = None
    survivor: Mapping | None = None
    survivor_changes: dict[str, tuple[Value, Value]] | None = None
    trace: tuple[RepairStep, ...] = ()
    repaired: Problem | Task | None = None
    violation: str | None = None
