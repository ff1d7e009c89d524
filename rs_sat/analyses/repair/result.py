"""A repair, and how it is put into words."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any, Literal, Self

from rs_sat.analyses.export import export
from rs_sat.analyses.result import Mapping, Summary, Verdict
from rs_sat.errors import Exit
from rs_sat.lowering.lowering import Changes
from rs_sat.model.digits import in_full
from rs_sat.model.expr import Value
from rs_sat.model.problem import Problem
from rs_sat.model.task import Task
from rs_sat.render.json import changes_as_json
from rs_sat.render.words import amount, assignment, moves, rounded, some, under

_CANDIDATES = {"pins": "pin", "library": "candidate", "annotations": "annotation", "examples": "example"}
_OTHER_CANDIDATES = {
    "library": "add a candidate that rules it out, or use --by pins",
    "annotations": "it predicts every training world rightly; widen the support, or use --by pins",
    "examples": "more labelled data cannot rule it out; use --by annotations or --by pins",
}
_MOST_ADVICE = 200  # lines; --json has them all
_LONGEST_NUMBER = 10**4300  # where Python's own reader of JSON gives up


@dataclass(frozen=True)
class RepairStep:
    """One iteration of `greedy` or `random`: where the shortcut found differed, and what was added against it."""

    shortcut: Mapping
    added: str


@dataclass(frozen=True, kw_only=True, repr=False)
class Repair(Verdict):
    """`added` names the candidates chosen, and `advice` says of each what to do. No repair costs under `lower_bound`.

    If `status` is "repaired", `repaired` is the input with them added, and was verified to be shortcut-free. Only a
    repair of more worlds than can be listed has none. If it is "impossible", `survivor` passes every candidate.
    """

    status: Literal["repaired", "impossible", "timeout", "intended-invalid"] = "timeout"
    strategy: str = "minimum"
    by: str | None = None
    added: tuple[str, ...] = ()
    advice: tuple[str, ...] = ()
    worlds: tuple[tuple[Value, ...], ...] = ()  # the same as `added`, for annotations and examples
    copies: tuple[int, ...] = ()  # under a tolerance, how many rows of each example it takes
    cost: int | float | None = None
    optimal: bool = False
    lower_bound: int | float | None = None
    survivor: Mapping | None = None
    survivor_changes: Changes | None = None
    trace: tuple[RepairStep, ...] = ()
    repaired: Problem | Task | None = None

    _not_in_json = ("repaired",)
    _at_cap = "--max-iterations was reached"

    def with_violation(self, cause: str) -> Self:
        return replace(super().with_violation(cause), lower_bound=None)

    def own_json(self) -> dict[str, Any]:
        costs = {"cost": _cost_as_json(self.cost), "lower_bound": _cost_as_json(self.lower_bound)}
        return super().own_json() | costs | {"survivor_changes": changes_as_json(self.survivor_changes, "survivor")}

    def attachments(self) -> dict[str, Any]:
        return {"repaired": self.repaired and export(self.repaired)}

    def _settled(self) -> Exit | None:
        return Exit.NO_REPAIR if self.status == "impossible" else None

    def summary(self) -> Summary:
        if self.status == "intended-invalid":
            return super().summary()
        noun = _CANDIDATES.get(self.by or "", "candidate")
        steps = [f"{i}. add {s.added}, against {assignment(s.shortcut, ' -> ')}" for i, s in enumerate(self.trace, 1)]
        trace = under(self.strategy, some(steps))
        if self.status == "impossible":
            rows = under("survivor", some(moves(self.survivor_changes)))
            rows += [("remedy", _OTHER_CANDIDATES[self.by])] if self.by in _OTHER_CANDIDATES else []
            return f"No repair exists: a shortcut survives every {noun}.", rows
        bound = [("lower bound", f"no repair costs less than {_cost(self.lower_bound)}")] if self.lower_bound else []
        if self.status == "timeout":
            return "Unknown: no repair was found before the work stopped.", bound + trace
        among = " among one-to-one mappings" if self.scope.mappings == "bijective" else ""
        if not self.added and not self.cost:
            return f"Nothing to repair: the input is already shortcut-free{among}.", []
        rows = under("advice", some(self.advice, _MOST_ADVICE))
        rows.append(("verified" if self.repaired else "result", f"no shortcut is left{among}"))
        size = f" with {amount(len(self.added), noun)}" if self.added else ""
        verdict = f"Repaired{size} at a cost of {_cost(self.cost)}"
        if self.optimal:
            return f"{verdict}, the proved minimum.", rows + trace
        return f"{verdict}; a cheaper repair may exist.", rows + bound + trace


def _cost(cost: int | float | None) -> str:
    return rounded(cost) if isinstance(cost, int) else str(cost)


def _cost_as_json(cost: int | float | None) -> int | float | str | None:
    """A number, unless it is so long that JSON readers refuse it."""
    return in_full(cost) if isinstance(cost, int) and cost >= _LONGEST_NUMBER else cost
