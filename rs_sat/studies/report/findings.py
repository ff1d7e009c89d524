"""What the sections of a report found, and what follows from them together."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from math import floor
from typing import Any

from rs_sat import definitions
from rs_sat.analyses.count.result import Count
from rs_sat.analyses.earned import Judgement
from rs_sat.analyses.result import Result
from rs_sat.render.world_names import with_slot_names


@dataclass
class Findings:
    """By the name of each section: its result, or the reason why it `refused` the input."""

    results: dict[str, Any] = field(default_factory=dict)
    refused: dict[str, str] = field(default_factory=dict)

    def get(self, name: str) -> Any:
        return self.results.get(name)

    def readable(self) -> Findings:
        """The same findings as people read them, with the names of slots in each world."""
        results = {name: part.readable() if isinstance(part, Result) else part for name, part in self.results.items()}
        if "examples" in results and self.verdict.names_worlds:
            results["examples"] = with_slot_names(results["examples"], self.verdict.scope.slots)
        return Findings(results, self.refused)

    @property
    def verdict(self) -> Judgement:
        """The count, or else the plain verdict, with the margin from whichever section proved it."""
        count, plain = self.get("count"), self.get("verdict") or Judgement()
        best: Judgement = count if count and count.status != "unknown" else plain
        for other in (plain, self.get("risk")):
            if best.margin is None and other and other.margin is not None:
                near = (other.near_shortcut if best.margin_unknown else None) or best.near_shortcut
                best = replace(best, rows=other.rows, noise=other.noise, near_shortcut=near)
                best = replace(best, margin=other.margin, margin_unknown=False, margin_above=None)
        return best.judged(best.open) if best.only_intended else best

    @property
    def count(self) -> Count | None:
        """The count, if it got as far as a verdict."""
        best = self.verdict
        return best if isinstance(best, Count) else None

    @property
    def reach(self) -> int | None:
        """If the verdict warns of a near-shortcut, a tolerance that takes in every mapping worth such a warning."""
        best = self.verdict
        if not best.fragile:
            return None
        return max(floor(definitions.FRAGILE_SHARE * (best.rows or 0)), best.scope.tolerance or 0)

    @property
    def stopped(self) -> dict[str, Result]:
        """The results that a limit cut short."""
        return {name: part for name, part in self.results.items() if isinstance(part, Result) and part.stopped}
