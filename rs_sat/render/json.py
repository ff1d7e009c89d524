"""Results as JSON. Counts are decimal strings, since JavaScript rounds integers above 2^53."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import asdict
from functools import singledispatch
from itertools import chain
from math import log10
from typing import Any

from rs_sat import __version__
from rs_sat.model.digits import in_full
from rs_sat.model.expr import Value
from rs_sat.model.results import Count, Description, Result, Verification

FORMAT = 1


def document(result: Result) -> dict[str, Any]:
    """The answer's own keys, then what it is about."""
    about = asdict(result.scope)
    return {"format": FORMAT, **_answer(result), "stopped": result.stopped, **about, "version": __version__}


def lines(names: Sequence[str], rows: Sequence[Sequence[Value]]) -> str:
    """JSON Lines, one object a row. One `%` for the whole batch is several times faster than `dumps` for each row."""
    template = "{" + ", ".join(json.dumps(name).replace("%", "%%") + ": %s" for name in names) + "}\n"
    return template * len(rows) % tuple(map(_Encoded().__getitem__, chain.from_iterable(rows)))


class _Encoded(dict[Value, str]):
    def __missing__(self, value: Value) -> str:
        text = self[value] = json.dumps(value)
        return text


def _decimal(number: int | None) -> str | None:
    return None if number is None else in_full(number)


@singledispatch
def _answer(result: Result) -> dict[str, Any]:
    raise NotImplementedError(f"{type(result).__name__} has no JSON form")


@_answer.register(Verification)
def _verification(result: Verification) -> dict[str, Any]:
    changes = {name: {"intended": was, "witness": now} for name, (was, now) in (result.changes or {}).items()}
    return {
        "status": result.status,
        "witness": result.witness,
        "changes": changes or None,
        "unseen": result.unseen,
        "mislabelled": result.mislabelled and asdict(result.mislabelled),
        "violation": result.violation,
    }


@_answer.register(Count)
def _count(result: Count) -> dict[str, Any]:
    return {
        "status": result.status,
        "valid": _decimal(result.valid),
        "shortcuts": _decimal(result.shortcuts),
        "kind": result.kind,
        "method": result.method,
        "epsilon": result.epsilon,
        "delta": result.delta,
        "formula": result.formula,
        "log10": log10(result.valid) if result.valid else result.log10,
        "explanation": result.explanation and asdict(result.explanation),
        "violation": result.violation,
    }


@_answer.register(Description)
def _description(result: Description) -> dict[str, Any]:
    return {
        **({"status": "unknown"} if result.stopped else {}),
        "outputs": _decimal(result.outputs),
        "sharing": result.sharing,
        "types": result.types,
        "slots": result.slots,
        "labels": result.labels,
        "constraints": result.constraints,
        "intended": result.intended,
        "worlds": _decimal(result.worlds),
        "support_size": _decimal(result.support_size),
        "support_size_kind": result.support_size_kind,
        "annotated": result.annotated,
        "examples": [{"world": world, "labels": labels} for world, labels in result.examples],
        "warnings": result.warnings,
    }
