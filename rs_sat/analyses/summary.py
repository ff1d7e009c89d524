"""An answer in words, in parts. The terminal shows them all in one order, and the report takes them one by one."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from rs_sat.render.words import TextRow

Severity = Literal["good", "caution", "bad", "neutral"]

SEVERITIES: dict[str, Severity] = {
    **dict.fromkeys(("shortcut-free", "harmless", "repaired", "intended", "renaming"), "good"),
    **dict.fromkeys(("near-shortcut", "depends", "inconclusive"), "caution"),
    **dict.fromkeys(("shortcuts", "shortcut", "impossible", "invalid", "intended-invalid"), "bad"),
}
"""By status. Any other status is neutral, and a warning turns good into caution."""


@dataclass(frozen=True)
class Summary:
    """The `verdict` and the `warnings` are whole sentences. The other parts are rows of a heading and its text."""

    verdict: str
    facts: Sequence[TextRow] = ()  # the answer itself, such as a count or a repair
    warnings: Sequence[str] = ()
    alarms: Sequence[TextRow] = ()  # what the warnings rest on
    harm: Sequence[TextRow] = ()
    cause: Sequence[TextRow] = ()
    table: Sequence[TextRow] = ()  # what the rows of a table show: the margin, and rows that deserve a look
    remedy: Sequence[TextRow] = ()
    notes: Sequence[TextRow] = ()  # definitions, assumptions and theory

    @property
    def headline(self) -> str:
        return " ".join([self.verdict, *self.warnings])

    @property
    def rows(self) -> list[TextRow]:
        return [*self.alarms, *self.facts, *self.harm, *self.cause, *self.table, *self.remedy, *self.notes]

    def plus(self, **more: Sequence[object]) -> Summary:
        """The same, with these added at the end of their parts."""
        return replace(self, **{part: [*getattr(self, part), *added] for part, added in more.items()})  # type: ignore[arg-type]
