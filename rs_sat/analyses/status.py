"""The one place where what the engines found becomes a status. `earned` may then still withhold "shortcut-free"."""

from __future__ import annotations

from rs_sat.analyses.result import Status
from rs_sat.engines.engine import EngineCount
from rs_sat.engines.valid import ValidMappings


def status_of_search(found_shortcut: bool) -> Status:
    """For a search that has ended, so that finding none proves that there is none."""
    return "shortcuts" if found_shortcut else "shortcut-free"


def status_without_harm(valid: ValidMappings) -> Status:
    """For an input of which `find_shortcut` has found none. With a test, it may still have harmless ones."""
    has_shortcuts = valid.untested is not valid and valid.untested.find_shortcut() is not None
    return "harmless" if has_shortcuts else "shortcut-free"


def status_of_count(count: EngineCount) -> Status:
    """There is a shortcut if more mappings are valid than acceptable. A lower bound cannot show that there is none."""
    acceptable = count.renamings or 1
    if count.valid == acceptable and count.kind == "lower-bound":
        return "unknown"
    if count.harmless is not None and count.harmless == count.valid != acceptable:
        return "harmless"
    return status_of_search(count.valid != acceptable)
