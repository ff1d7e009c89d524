"""What `identify` finds, and how it is put into words."""

from __future__ import annotations

from dataclasses import dataclass, field
from math import floor
from typing import TYPE_CHECKING, Any, Literal

from rs_sat import definitions
from rs_sat.analyses.result import Result, Summary
from rs_sat.analyses.summary import Severity
from rs_sat.errors import InputError
from rs_sat.model.expr import Value
from rs_sat.model.items import Item
from rs_sat.model.lengths import ABSENT
from rs_sat.model.task import World
from rs_sat.render.escape import csv_text
from rs_sat.render.words import TextRow, amount, listed, percent, some, under

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

_MOST_GROUPS_SHOWN = 8
_FEW_WRONG = 0.1  # A check with a larger share of wrong items is a cause for concern, and so is one that proves little.
_WELL_PROVED = 0.7


@dataclass(frozen=True)
class Rival:
    """Another assignment that fits nearly as well. It differs in a `share` of the pairs of a row and a slot.

    `groups` has its value for each group in which it differs, the largest first.
    """

    fit: int
    share: float
    groups: dict[Item, Value]


@dataclass(frozen=True, kw_only=True, repr=False)
class Identification(Result):
    """`values` has each item's value, and `fits` whether all its rows fit or its value was given.

    `renaming` is None unless every group has the name of a value, as a model's predictions do. It then has the value
    of each group whose name is wrong. `mixed` has the different answers that were given for the items of one group.
    """

    status: Literal["ambiguous", "unchecked", "checked", "unknown"] = "unknown"
    rows: int | None = None
    fit: int | None = None
    optimal: bool = False
    ask: tuple[Item, ...] = ()
    rival: Rival | None = None
    rivals: int = 0  # how many were found
    rivals_ruled_out: bool = False  # whether every assignment was tried, and none is a rival
    accuracy_at_least: float | None = None
    values: dict[Item, Value] = field(default_factory=dict)
    fits: dict[Item, bool] = field(default_factory=dict)
    groups: dict[Item, Value] = field(default_factory=dict)
    unused: dict[str, tuple[Value, ...]] = field(default_factory=dict)
    mixed: dict[Item, tuple[Value, ...]] = field(default_factory=dict)
    renaming: dict[Item, Value] | None = None
    impossible_rows: int = 0  # those whose label is known to be that of no world
    known: dict[Item, Value] = field(default_factory=dict)
    checked: dict[Item, Value] = field(default_factory=dict)
    checked_right: int = 0
    types: dict[str, tuple[Value, ...]] = field(default_factory=dict)
    item_types: tuple[str, ...] = ()  # in the order of `values`
    is_grouped: bool = False
    fitting_worlds: dict[World, int] = field(default_factory=dict)

    describes_support = False
    _not_in_json = ("item_types", "is_grouped", "fitting_worlds")

    def targets(self, size: int | None = None) -> tuple[NDArray[np.int64], NDArray[np.bool_]]:
        """The class number of each item, and a mask of the items to train on.

        Items that are row numbers index the arrays, which have this `size` if one is given. A number that no example
        shows has the class -1. Other items come in the order of `values`.
        """
        import numpy as np

        numbers = [item for item in self.values if isinstance(item, int) and item >= 0]
        places = numbers if len(numbers) == len(self.values) else list(range(len(self.values)))
        least = max(places, default=-1) + 1
        if size is not None and size < least:
            raise InputError(f"size must be at least {least:,} for these items, not {size:,}")
        classes, mask = np.full(size or least, -1, np.int64), np.zeros(size or least, np.bool_)
        pairs = zip(self.item_types, self.values.values(), strict=True)
        classes[places] = [self.types[kind].index(value) for kind, value in pairs]
        mask[places] = list(self.fits.values())
        return classes, mask

    def worlds(self) -> dict[str, list[Value | None]]:
        """The inferred worlds of the rows that fit, as columns by slot with their counts. Any `support` takes this."""
        columns: dict[str, list[Value | None]] = {
            slot.name: [None if world[slot.index] == ABSENT else world[slot.index] for world in self.fitting_worlds]
            for slot in self.scope.slots
        }
        title = next(title for title in ("count", "counts", "n_rows", "num_rows") if title not in columns)
        return columns | {title: list(self.fitting_worlds.values())}

    def values_as_csv(self) -> str:
        rows = [(item, value, str(self.fits[item]).lower()) for item, value in self.values.items()]
        return csv_text([("item", "value", "fits"), *rows])

    def worlds_as_csv(self) -> str:
        columns = self.worlds()
        return csv_text([list(columns), *zip(*columns.values(), strict=True)])

    def own_json(self) -> dict[str, Any]:
        kinds = dict(zip(self.values, self.item_types, strict=True))
        return super().own_json() | {"ask_types": [kinds[item] for item in self.ask]}

    def attachments(self) -> dict[str, Any]:
        return {"values_csv": self.values_as_csv(), "worlds_csv": self.worlds_as_csv()} if self.values else {}

    @property
    def has_low_fit(self) -> bool:
        return (self.fit or 0) < definitions.LOW_FIT * (self.rows or 0)

    @property
    def merges_values(self) -> bool:
        """Whether there are signs that the groups merge values: some go unused, or answers within a group differ."""
        many_wrong = len(self.checked) - self.checked_right > _FEW_WRONG * len(self.checked)
        return self.is_grouped and (any(self.unused.values()) or (bool(self.mixed) and many_wrong))

    @property
    def severity(self) -> Severity:
        if self.status == "unknown":
            return "neutral"
        if self.has_low_fit or 2 * self.checked_right < len(self.checked):
            return "bad"
        is_proved = (self.accuracy_at_least or 0) >= _WELL_PROVED
        return "good" if is_proved and not self.merges_values and not self.renaming else "caution"

    def about(self) -> list[TextRow]:
        tables = under("rows read", [table.in_words() for table in self.scope.tables])
        return [("rules", self.scope.source), *tables, *under("notes", self.scope.notes)]

    def _summary(self) -> Summary:
        if self.fit is None or self.rows is None:
            return Summary("Unknown: the work stopped before any values were found.")
        proof = "no values fit more" if self.optimal else "the best that was found, and not proved to be the best"
        facts = [("fit", f"{self.fit:,} of {amount(self.rows, 'row')} get their label; {proof}")]
        if self.impossible_rows:
            facts.append(("", f"{amount(self.impossible_rows, 'row')} cannot fit, since no world has such a label"))
        trusted = f"{sum(self.fits.values()):,} of {amount(len(self.values), 'item')}"
        grouped = f", in {amount(len(self.groups), 'group')}" if self.is_grouped else ""
        facts.append(("items", f"all the rows fit for {trusted}{grouped}; {amount(len(self.known), 'answer')} used"))
        cause = [*self._rival_rows(), *self._audit_rows(), *self._merging_rows()]
        return Summary(self._verdict(), facts, self._warnings(), cause=cause, remedy=self._next_steps())

    def _verdict(self) -> str:
        if self.status == "unknown":
            return "Unknown: values were found, but the work stopped before the search for a rival ended."
        if self.rival:
            return f"Ambiguous: other values for {percent(self.rival.share)} of the concepts fit nearly as well."
        no_rival = "there is no rival" if self.rivals_ruled_out else "no rival was found"
        if self.accuracy_at_least is None:
            return f"Unchecked: {no_rival}, but nothing shows yet how many of the values are right."
        right = f"{self.checked_right:,} of {amount(len(self.checked), 'random item')}"
        least = percent(self.accuracy_at_least, floor)
        return f"Checked: {right} had the right value, so with 95% confidence at least {least} of all items do."

    def _warnings(self) -> list[str]:
        if self.has_low_fit:
            share = percent((self.fit or 0) / (self.rows or 1))
            cause = "the groups are mixed or the rules are wrong" if self.is_grouped else "the rules may be wrong"
            return [f"Warning: only {share} of the rows fit, so {cause}, and more answers will not mend that."]
        if self.merges_values and not self.rival:
            who = "the groups" if self.renaming is None else "the model, or whatever made the groups,"
            return [f"Warning: {who} may merge concepts."]
        return []

    def _rival_rows(self) -> list[TextRow]:
        if self.rival is None:
            return []
        changes = [f"{name}: {value} in place of {self.groups[name]}" for name, value in self.rival.groups.items()]
        return under("rival", [f"it fits {amount(self.rival.fit, 'row')}:", *some(changes, _MOST_GROUPS_SHOWN)])

    def _audit_rows(self) -> list[TextRow]:
        if self.renaming is None:
            return []
        if not self.renaming:
            doubt = ", but so does a rival, so that does not show them to be right" if self.rival else ""
            return [("model", f"taken as a model's predictions, the groups' own values fit best{doubt}")]
        changes = [f"where it predicts {name}, the value is {value}" for name, value in self.renaming.items()]
        lead = "taken as a model's predictions, the groups' own values are not the best; this renaming is:"
        return under("model", [lead, *some(changes, 3 * _MOST_GROUPS_SHOWN)])

    def _merging_rows(self) -> list[TextRow]:
        unused = [f"no group has the {kind} {listed(values)}" for kind, values in self.unused.items() if values]
        if unused and self.is_grouped:
            unused.append("if such items occur, the groups merge them with others")
        mixed = [f"the group {name} has items with the values {listed(values)}" for name, values in self.mixed.items()]
        return under("unused", unused) + under("mixed", some(mixed, _MOST_GROUPS_SHOWN))

    def _next_steps(self) -> list[TextRow]:
        if self.has_low_fit:
            return [("what to do", "check the rules, then group by a better embedding or with more --clusters")]
        if self.status == "ambiguous":
            steps = [f"find the value of {self.ask[0]}, and give it with --known"] if self.ask else []
            steps += [f"if it is as expected, go on with {listed(self.ask[1:])}"] if self.ask[1:] else []
            if not self.is_grouped:
                steps.append("with --groups or --features, one answer settles many items")
            return under("what to do", steps or ["no item is left to ask about, so add examples"])
        if self.ask:
            steps = [f"find the values of these {amount(len(self.ask), 'random item')}, and give them with --checked:"]
            return under("what to do", [*steps, listed(self.ask)])
        return []
