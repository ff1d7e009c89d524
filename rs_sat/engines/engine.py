"""What a counting engine is, what it is asked and what it returns."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, NamedTuple

from rs_sat.lowering.lowering import Lowering
from rs_sat.model.features import decline_unlisted
from rs_sat.model.task import World
from rs_sat.runtime.job import Job

Kind = Literal["exact", "approximate", "lower-bound"]


class CountSettings(NamedTuple):
    """Enumeration stops at `cap`. An estimate is within a factor of 1 + `epsilon`, except with probability `delta`."""

    method: str = "auto"
    cap: int = 10_000
    epsilon: float = 0.8
    delta: float = 0.2


@dataclass(frozen=True)
class Explanation:
    """Why a Task has the valid mappings that it has."""

    swaps: tuple[str, ...] = ()  # sentences that say which values or slots can be exchanged
    merges: tuple[str, ...] = ()  # sentences that say which values the label never tells apart
    worlds: tuple[World, ...] = ()  # the worlds of the support that ruled mappings out
    worlds_suffice: bool = False  # whether those worlds alone allow the same mappings as the whole support


class EngineCount(NamedTuple):
    """`valid` includes the intended mapping.

    A closed form also gives its `formula` and `log10`. If it is too large to multiply out, `valid` is None.
    """

    valid: int | None
    kind: Kind
    method: str
    explanation: Explanation | None = None
    formula: str | None = None
    log10: float | None = None
    renamings: int | None = None  # with a learnt label layer, how many of the valid mappings are no shortcuts
    harmless: int | None = None  # with a test, exactly how many of them get every test label right
    exact_method: str | None = None  # for an estimate, an engine that is sure to finish if it is given the time


@dataclass(frozen=True)
class Engine:
    """`features` are those of an input that the engine handles. It declines an input that has any other.

    An engine that `needs_complete` reads only the constraints of a lowering, so they must stand for the whole support.
    """

    name: str
    features: frozenset[str]
    needs_complete: bool
    run: Callable[[Lowering, CountSettings, Job], EngineCount]

    def count(self, lowering: Lowering, settings: CountSettings, job: Job) -> EngineCount:
        """Raises GaveUp if the engine declines the input or runs out of its budget."""
        decline_unlisted(lowering.model, self.features)
        return self.run(lowering, settings, job)


def exact_count(valid: int, method: str, lowering: Lowering) -> EngineCount:
    """A count, explained by the worlds that were found on demand if there are any."""
    worlds = lowering.worlds_on_demand()
    return EngineCount(valid, "exact", method, Explanation(worlds=worlds, worlds_suffice=True) if worlds else None)
