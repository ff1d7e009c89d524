"""A count, with how far it can be trusted."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import log10
from typing import Any, Self

from rs_sat.analyses.earned import Judgement
from rs_sat.analyses.result import TO_REPAIR, Status, Summary
from rs_sat.analyses.status import status_of_count
from rs_sat.engines.engine import CountSettings, EngineCount, Explanation, Kind
from rs_sat.errors import Exit
from rs_sat.model.digits import READABLE_BELOW, readable, scientific
from rs_sat.model.lengths import by_name
from rs_sat.model.task import world_name
from rs_sat.render.json import decimal
from rs_sat.render.words import TextRow, amount, hedged, rounded, sentence, some, under, world

ENGINE_NAMES = {
    "enumerate": "enumeration",
    "group": "the group of symmetries",
    "ganak": "Ganak (its cache is hashed, so there is a tiny chance of error)",
    "approxmc": "ApproxMC",
    "quantify": "a decision diagram with the worlds quantified away",
    "order": "a sweep over the values in their order",
    "montecarlo": "random draws",
    "linear": "CP-SAT",
    "partitions": "the ways to merge values",
    "classes": "the changes that the class table allows",
    "bounded": "a bounded search",
}
_LONGEST_FORMULA = 400  # characters that are still worth showing in a terminal
_WORLDS_SHOWN = 5


@dataclass(frozen=True, kw_only=True, repr=False)
class Count(Judgement):
    """`valid` includes the intended mapping. Past a million digits it is None, and `formula` holds the count.

    With a learnt label layer, `renamings` of the valid mappings lose nothing, and only the others are shortcuts.
    With a test, exactly `harmless` of them get every test label right, if that is known.
    """

    status: Status = "unknown"
    valid: int | None = None
    kind: Kind = "lower-bound"
    method: str = "auto"
    epsilon: float | None = None
    delta: float | None = None
    formula: str | None = None
    log10: float | None = None
    explanation: Explanation | None = None
    renamings: int | None = None
    harmless: int | None = None
    exact_method: str | None = None  # for an estimate, a method that is sure to give the exact count in the end
    valid_on_seen: int | None = None  # the count if only the values that training shows are told apart

    with_learnt_layer = with_test = True
    _counts = ("valid", "renamings", "harmless", "valid_on_seen")

    def __post_init__(self) -> None:
        if self.valid:
            object.__setattr__(self, "log10", log10(self.valid))

    @classmethod
    def of(cls, found: EngineCount, settings: CountSettings) -> Self:
        count = cls(status=status_of_count(found), **found._asdict())
        return replace(count, epsilon=settings.epsilon, delta=settings.delta) if found.kind == "approximate" else count

    @property
    def shortcuts(self) -> int | None:
        return (
            None
            if self.valid is None or self.status == "intended-invalid"
            else max(self.valid - (self.renamings or 1), 0)
        )

    @property
    def harmful(self) -> int | None:
        return None if self.harmless is None or self.valid is None else self.valid - self.harmless

    @property
    def certain(self) -> int:
        """How many valid mappings there surely are. An estimate proves no more than its verdict."""
        return min(self.valid or 1, (self.renamings or 1) + 1) if self.kind == "approximate" else self.valid or 1

    def with_violation(self, cause: str) -> Self:
        return replace(super().with_violation(cause), kind="exact")

    def own_json(self) -> dict[str, Any]:
        return super().own_json() | {"shortcuts": decimal(self.shortcuts), "harmful": decimal(self.harmful)}

    def _settled(self) -> Exit | None:
        return Exit.ANSWERED if self.kind == "exact" else None

    @property
    def _at_cap(self) -> str:  # type: ignore[override]
        if self.method == "classes":
            return "this class table has too many valid mappings to count; `risk` says how wrong they can be"
        return super()._at_cap

    def _summary(self) -> Summary:
        summary, why = self.status_in_words(), self.explanation or Explanation()
        if (self.status in ("shortcuts", "harmless") or self.only_intended) and (
            self.valid is not None or self.formula
        ):
            summary = replace(summary, facts=self._count_in_words(summary.facts))
        summary = summary.plus(cause=under("swaps", some(why.swaps)) + under("merges", some(why.merges)))
        if self.status == "shortcuts":
            if self.log10 is not None:
                summary = replace(summary, verdict=sentence(self._amount(self.shortcuts, "shortcut") + self._harmful()))
            more = ("", "`verify` shows one shortcut, and `analyse` every output that can go wrong")
            summary = summary.plus(harm=[self.harm_in_words()], remedy=[TO_REPAIR, more])
            if self.scope.free_outputs:
                unseen = "training never shows some values, so nothing settles the free outputs below"
                summary = summary.plus(cause=[("why", unseen)])
            if self.valid_on_seen is not None:
                seen = f"on the values that training shows the count is {amount(self.valid_on_seen - 1, 'shortcut')}"
                summary = summary.plus(facts=[("seen values", f"{seen}; the rest comes from values never seen")])
        if self.kind == "approximate" and self.exact_method:
            flags = f"--method {self.exact_method}" + (" --cap 0" if self.exact_method == "enumerate" else "")
            summary = summary.plus(facts=[("exact count", f"{flags} is sure to give it, with no time limit")])
        if self.formula:
            formula = self.formula if len(self.formula) <= _LONGEST_FORMULA else "long; --json has it"
            summary = summary.plus(notes=[("formula", formula)])
        return self.with_row_facts(summary.plus(notes=self._deciding_worlds(why)))

    def _harmful(self) -> str:
        if self.harmful is not None:
            return f", of which {rounded(self.harmful)} {'is' if self.harmful == 1 else 'are'} harmful"
        return ", of which an unknown number are harmful" if self.scope.test else ""

    def _count_in_words(self, of_status: Sequence[TextRow]) -> list[TextRow]:
        valid = f"{self._amount(self.valid, 'mapping')}, the intended one included"
        if self.valid is not None and self.valid >= READABLE_BELOW:
            valid += "; --json has every digit"
        if not self.renamings:
            return [("valid", valid), ("count", self._precision()), *of_status]
        renamings = ("renamings", f"exactly {readable(self.renamings)} of those rename, and lose nothing")
        said_already = self.status == "shortcut-free"  # that there are renamings
        return [("valid", valid), renamings, ("count", self._precision()), *([] if said_already else of_status)]

    def _deciding_worlds(self, why: Explanation) -> list[TextRow]:
        """Worlds that an engine merely came across tell the reader nothing, and are left to the JSON."""
        if not why.worlds or not why.worlds_suffice:
            return []
        slots, left = self.scope.slots, len(why.worlds) - _WORLDS_SHOWN
        lines = [world(by_name(slots, each)) if slots else world_name(each) for each in why.worlds[:_WORLDS_SHOWN]]
        title = f"just {amount(len(why.worlds), 'world')} would allow the same mappings as the whole support:"
        return under("worlds", [title, *lines, *[f"... and {left:,} more"] * (left > 0)])

    def _amount(self, number: int | None, noun: str) -> str:
        return f"about {scientific(self.log10 or 0)} {noun}s" if number is None else hedged(number, self.kind, noun)

    def _precision(self) -> str:
        engine = ENGINE_NAMES.get(self.method, self.method)
        if self.kind == "approximate" and self.epsilon is not None and self.delta is not None:
            return (
                f"approximate, by {engine}: within a factor of {1 + self.epsilon:g} with probability at least "
                f"{1 - self.delta:.12g} (epsilon {self.epsilon:g}, delta {self.delta:g})"
            )
        return f"{'a lower bound' if self.kind == 'lower-bound' else self.kind}, by {engine}"
