"""A report, as the API returns it."""

from __future__ import annotations

from dataclasses import dataclass
from html import escape
from typing import Any

from rs_sat.analyses.other_readings import Doubt
from rs_sat.analyses.result import Status, Summary, Verdict
from rs_sat.errors import Exit


@dataclass(frozen=True, kw_only=True, repr=False)
class Report(Verdict):
    """`html` is a whole page that needs no other file. `partial` names the sections that a limit cut short.

    `headline` is the first line of the page: the verdict with its number, and any warning. `harm` and `fix` are the
    two sentences that follow it.
    """

    status: Status = "unknown"
    html: str = ""
    headline: str = ""
    harm: str = ""
    fix: str = ""
    partial: tuple[str, ...] = ()
    open: tuple[Doubt, ...] = ()
    warned: tuple[str, ...] = ()  # the warnings in the headline

    _not_in_json = ("html", "headline", "violation", "warned")

    def summary(self) -> Summary:
        """The headline has the warnings already."""
        of_status = self._summary()
        rows = [(heading, text) for heading, text in (("harm", self.harm), ("what to do", self.fix)) if text]
        rows += [row for doubt in self.open for row in doubt.rows()] or ([] if rows else of_status.rows)
        rows += [("cut short", ", ".join(self.partial))] if self.partial else []
        return Summary(self.headline or of_status.verdict, rows)

    @property
    def warnings(self) -> list[str]:
        return list(self.warned)

    def attachments(self) -> dict[str, Any]:
        return {"html": self.html}

    def _settled(self) -> Exit | None:
        return Exit.ANSWERED if self.html and self.status != "unknown" else None

    def _repr_html_(self) -> str:
        if not self.html:
            return super()._repr_html_()
        return f'<iframe sandbox srcdoc="{escape(self.html)}" style="width:100%;height:48em;border:0"></iframe>'
