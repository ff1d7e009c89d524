"""What `analyse`, `labels`, `diagnose`, `compare` and `report` found, as JSON."""

from __future__ import annotations

from dataclasses import asdict
from typing import Any

from rs_sat.model.findings import Analysis, Comparison, Diagnosis, LabelPlan, Report
from rs_sat.model.results import Result
from rs_sat.render.json import answer, changes, decimal


def _fields(result: Result, *counts: str) -> dict[str, Any]:
    """Every field of the result's own, with the named counts as decimal strings."""
    own = {name: value for name, value in asdict(result).items() if name not in ("scope", "stopped")}
    return own | {name: decimal(own[name]) for name in counts}


@answer.register
def _analysis(result: Analysis) -> dict[str, Any]:
    return _fields(result, "valid", "automorphisms", "from_rules", "from_data")


@answer.register
def _labels(result: LabelPlan) -> dict[str, Any]:
    queries = [asdict(query) | {"remaining": decimal(query.remaining)} for query in result.queries]
    return _fields(result, "valid") | {"queries": queries}


@answer.register
def _diagnosis(result: Diagnosis) -> dict[str, Any]:
    parts = None if result.mixture is None else [{"weight": w, "mapping": mapping} for w, mapping in result.mixture]
    return _fields(result, "mislabelled_worlds") | {
        "changes": changes(result.changes, "learnt"),
        "nearest_changes": changes(result.nearest_changes, "nearest"),
        "mixture": parts,
    }


@answer.register
def _comparison(result: Comparison) -> dict[str, Any]:
    cells = [
        {
            "architecture": cell.architecture,
            "mitigation": cell.mitigation,
            **answer(cell.count),
            "stopped": cell.count.stopped,
        }
        for cell in result.cells
    ]
    return {"cells": cells, "assumed": result.notes}


@answer.register
def _report(result: Report) -> dict[str, Any]:
    return {"status": result.status, "partial": result.partial}
