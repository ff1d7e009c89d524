"""A repair, and how it is put into words."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, Literal, Self

from rs_sat.analyses.export import export
from rs_sat.analyses.other_readings import Doubt, unexamined
from rs_sat.analyses.repair.targets import Pin, Targets
from rs_sat.analyses.result import Mapping, Scope, Summary, Verdict
from rs_sat.errors import Exit, InputError
from rs_sat.lowering.architectures import ARCHITECTURES
from rs_sat.lowering.lowering import Changes
from rs_sat.model.digits import in_full
from rs_sat.model.expr import Value
from rs_sat.model.problem import Problem
from rs_sat.model.task import Task, World
from rs_sat.options import whole
from rs_sat.render.json import changes_as_json
from rs_sat.render.words import TextRow, amount, assignment, listed, moves, rounded, some, under

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

_CANDIDATES = {"pins": "pin", "library": "candidate", "annotations": "annotation", "examples": "example"}
_MEANINGS = {
    "pins": "a pin fixes one output to its intended concept, as concept labels for that output do in training",
    "annotations": "an annotation is one training example whose concepts are labelled too",
    "examples": "an example is one more training row, with its label and no concept labels",
}
_OTHER_CANDIDATES = {
    "library": "add a candidate that rules it out, or label outputs with --by pins",
    "annotations": "it predicts every training world rightly; widen the support, or label outputs with --by pins",
    "examples": "more labelled data cannot rule it out; label concepts, with --by annotations or --by pins",
}
_MOST_ADVICE = 200  # lines; --json has them all
_LONGEST_NUMBER = 10**4300  # where Python's own reader of JSON gives up


@dataclass(frozen=True)
class RepairStep:
    """One iteration of `greedy` or `random`: where the shortcut found differed, and what was added against it."""

    shortcut: Mapping
    added: str


@dataclass(frozen=True)
class PlanStep:
    """A candidate, and how many of the budget's labels go to it."""

    name: str
    times: int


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
    worlds: tuple[tuple[Value | None, ...], ...] = ()  # the same as `added`, for annotations and examples
    copies: tuple[int, ...] = ()  # how many rows of each example it takes, if one need not be enough
    cost: int | float | None = None
    optimal: bool = False
    lower_bound: int | float | None = None
    survivor: Mapping | None = None
    survivor_changes: Changes | None = None
    survivor_is_near: bool = False  # whether it is a near-shortcut, which gets a few labels wrong
    margin_unknown: bool = False  # whether the search for near-shortcuts of the repaired input ran out of steps
    depends_on: tuple[Doubt, ...] | None = None  # the assumptions without which the repair may leave a shortcut
    trace: tuple[RepairStep, ...] = ()
    repaired: Problem | Task | None = None
    pins: tuple[Pin, ...] = ()  # those of the plan if there is one, and else those of the repair
    rows: tuple[int, ...] | None = None  # likewise for annotations of a table: positions among its data rows, from 0
    alternatives: tuple[tuple[str, ...], ...] | None = None
    budget: int | None = None
    plan: tuple[PlanStep, ...] | None = None
    open: tuple[str, ...] | None = None  # the outputs that a budget below the minimum leaves unsettled
    targets: Targets = field(default_factory=Targets)

    with_learnt_layer = with_test = True
    _names = ("added", "survivor_changes", "trace", "plan", "open", "alternatives")
    _not_in_json = ("repaired", "targets")
    _at_cap = "--max-iterations was reached"

    def mask(self, concepts: Any, seed: int = 0) -> NDArray[np.bool_]:
        """Which entries of an array, tensor or frame of training concepts to supervise, as Booleans of its shape.

        `concepts` has a row for each example, and its slots in order or by name. A plan marks as many entries or
        annotated rows as it has labels, drawn with `seed`. A plain repair marks every entry of a pinned value, or one
        row of each world. An entry that is missing or -1 is never marked.
        """
        from rs_sat.analyses.repair.mask import supervision_mask

        if self.by == "examples":
            raise InputError("a repair by examples adds rows and labels no concepts; use by='pins' for a mask")
        if self.plan is None and self.repaired is None:
            raise InputError("there is no listed repair to make a mask of; see the result's `status`")
        option = whole("")
        if not option.accepts(seed):
            raise InputError(f"seed must be {option.wanted}, not {seed!r}")
        times = {step.name: step.times for step in self.plan or ()}
        return supervision_mask(concepts, self.targets, times, self.added, seed, self.status == "repaired")

    def with_targets(self, model: Problem | Task, pins: dict[str, list[Pin]], worlds: dict[str, World]) -> Self:
        """Adds the forms of the chosen candidates that code can use."""
        if isinstance(model, Task):
            rewires = ARCHITECTURES[model.architecture].rewires
            targets = Targets(pins, worlds, model.slots, rewiring=model if rewires else None)
        else:
            targets = Targets(pins, outputs=model.outputs, intended=tuple(model.intended))
        positions = model.table.positions if isinstance(model, Task) and self.by == "annotations" else {}
        rows = (
            tuple([positions[world] for world in worlds.values()])
            if positions and positions.keys() >= {*worlds.values()}
            else None
        )
        flat = tuple(dict.fromkeys(pin for each in pins.values() for pin in each))
        return replace(self, pins=flat, rows=rows, targets=targets)

    def within(self, scope: Scope) -> Self:
        """The repaired input states how it was read, so what was left open is only noted there."""
        result = super().within(scope)
        if result.depends_on is None:  # the other readings were not tried
            result = replace(result, depends_on=unexamined(scope.assumptions) if self.status == "repaired" else ())
        if self.repaired is None or not self.repaired.source.open:
            return result
        source = self.repaired.source
        notes = (*source.notes, *[f"This assumes that {each.assumed}." for each in source.open])
        return replace(result, repaired=replace(self.repaired, source=source._replace(notes=notes, open=())))

    def with_violation(self, cause: str) -> Self:
        return replace(super().with_violation(cause), lower_bound=None)

    def own_json(self) -> dict[str, Any]:
        costs = {"cost": _cost_as_json(self.cost), "lower_bound": _cost_as_json(self.lower_bound)}
        return super().own_json() | costs | {"survivor_changes": changes_as_json(self.survivor_changes, "survivor")}

    def attachments(self) -> dict[str, Any]:
        return {"repaired": self.repaired and export(self.repaired)}

    def _settled(self) -> Exit | None:
        return {"impossible": Exit.NO_REPAIR, "timeout": Exit.STOPPED}.get(self.status)

    @property
    def names_worlds(self) -> bool:
        return super().names_worlds or self.by in ("annotations", "examples")

    @property
    def warnings(self) -> list[str]:
        if self.status != "repaired" or not self.depends_on:
            return super().warnings
        assumed = ", and if ".join(doubt.assumed for doubt in self.depends_on)
        settle = "; also ".join(doubt.settle for doubt in self.depends_on)
        return [f"That holds only if {assumed}. To settle that, {settle}.", *super().warnings]

    def _summary(self) -> Summary:
        if self.status == "intended-invalid":
            return super()._summary()
        headline, rows = self._repair_in_words() if self.plan is None else self._plan_in_words(self.plan)
        notes = []
        if self.plan is None and self.rows:
            rows.append(("rows", f"{listed(self.rows)} (positions among the table's data rows, from 0)"))
        if self.plan is None and self.status == "repaired" and self.added:
            advice = "this is enough in theory, but training often needs more labels; --budget N plans N labels"
            rows.append(("in training", advice))
            notes = [("meaning", _MEANINGS[self.by])] if self.by in _MEANINGS else []
        if self.status == "repaired":
            if self.margin_unknown:
                rows.append(("not proved", "no near-shortcut was found to be left, but the search ran out of steps"))
            rows += [("otherwise", f"it may be that {doubt.otherwise}") for doubt in self.depends_on or ()]
        others = [", ".join(names) for names in (self.alternatives or ())[1:]]
        rows += under("alternatives", some(others) or ["none was found"] if self.alternatives else [])
        return Summary(headline, rows, notes=notes)

    def _plan_in_words(self, plan: tuple[PlanStep, ...]) -> tuple[str, list[TextRow]]:
        unit = "example" if self.by == "examples" else "label"
        rows = under("plan", some([f"{amount(step.times, unit)} for {step.name}" for step in plan], _MOST_ADVICE))
        least = "the proved minimum" if self.optimal else "the cheapest repair found"
        names = [f"{times:,} of {name}" for name, times in zip(self.added, self.copies, strict=False)] or self.added
        needed = f"{listed(names)} ({least})" if self.added else "nothing: the input is already shortcut-free"
        budget = amount(self.budget or 0, "label")
        if self.status == "repaired":
            why = "the rest go where wrong concepts would cost a model the fewest labels, and then evenly"
            rows += [("needed", needed), ("beyond that", why)]
            unspent = (self.budget or 0) - sum(step.times for step in plan)
            if self.by == "examples" and unspent:
                cause = "more rows allow a mapping more wrong labels, and each larger plan that was tried lets one in"
                rows.append(("not spent", f"{amount(unspent, 'label')}: {cause}"))
            return f"A plan for {budget}, which leaves no {self._shortcut}.", rows
        rows += [
            ("needed", needed),
            *under("stays open", [f"{listed(self.open)} can still go wrong"] if self.open else []),
        ]
        rows += self._survivor_in_words()
        lead = f"A plan for {budget}, which leaves {self._survivor_kind}s"
        if absent := [name for name in self.added if name in self.scope.free_outputs]:
            rows.append(("remedy", "add training examples that show each such value, or remove it from its type"))
            return f"{lead}: no label can settle a value that never occurs in training, here {listed(absent)}.", rows
        unknown = " It is not known whether the budget could be enough." if self.status == "timeout" else ""
        return f"{lead}: {least} takes {_cost(self.cost)}.{unknown}", rows

    @property
    def _survivor_kind(self) -> str:
        return "near-shortcut" if self.survivor_is_near else self._shortcut

    @property
    def _shortcut(self) -> str:
        return "harmful shortcut" if self.scope.test else "shortcut"

    def _survivor_in_words(self) -> list[TextRow]:
        changes = some(moves(self.survivor_changes))
        return under("survivor", [f"this {self._survivor_kind} is left:", *changes] if changes else [])

    def _repair_in_words(self) -> tuple[str, list[TextRow]]:
        noun = _CANDIDATES.get(self.by or "", "candidate")
        steps = [f"{i}. add {s.added}, against {assignment(s.shortcut, ' -> ')}" for i, s in enumerate(self.trace, 1)]
        trace = under(self.strategy, some(steps))
        if self.status == "impossible":
            rows = self._survivor_in_words()
            rows += [("remedy", _OTHER_CANDIDATES[self.by])] if self.by in _OTHER_CANDIDATES else []
            if self.survivor_is_near:
                rows.append(("narrower", "--tolerance 0 asks only for the shortcuts that get every label right"))
            return f"No repair exists: a {self._survivor_kind} survives every {noun}.", rows
        bound = [("lower bound", f"no repair costs less than {_cost(self.lower_bound)}")] if self.lower_bound else []
        if self.status == "timeout":
            return "Unknown: no repair was found before the work stopped.", bound + trace
        among = " among one-to-one mappings" if self.scope.mappings == "bijective" else ""
        if not self.added and not self.cost:
            state = "has no shortcut as it was read" if self.depends_on else "is already shortcut-free"
            state = "has no harmful shortcut" if self.scope.test else state
            return f"Nothing to repair: the input {state}{among}.", []
        rows = under("advice", some(self.advice, _MOST_ADVICE))
        as_read = ", as the input was read" if self.depends_on else ""
        rows.append(("verified" if self.repaired else "result", f"no {self._shortcut} is left{among}{as_read}"))
        size = f" with {amount(len(self.added), noun)}" if self.added else ""
        verdict = f"Repaired{size} at a cost of {_cost(self.cost)}"
        if self.copies and sum(self.copies) != self.cost:
            cause = "the cost counts different examples, and with --budget N it counts rows"
            rows.append(("copies", f"{amount(sum(self.copies), 'new row')} in all; {cause}"))
        if self.optimal:
            return f"{verdict}, the proved minimum.", rows + trace
        return f"{verdict}; a cheaper repair may exist.", rows + bound + trace


def _cost(cost: int | float | None) -> str:
    return rounded(cost) if isinstance(cost, int) else str(cost)


def _cost_as_json(cost: int | float | None) -> int | float | str | None:
    """A number, unless it is so long that JSON readers refuse it."""
    return in_full(cost) if isinstance(cost, int) and cost >= _LONGEST_NUMBER else cost
