"""Results as JSON. Counts are decimal strings, since JavaScript rounds integers above 2^53."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import asdict
from functools import singledispatch
from importlib import import_module
from itertools import chain
from typing import Any

from rs_sat import __version__
from rs_sat.model.digits import in_full
from rs_sat.model.expr import Value
from rs_sat.model.results import Count, Description, Repair, Result, Verification

FORMAT = 1
_LONGEST_NUMBER = 10**4300  # where Python's own reader gives up


def document(result: Result) -> dict[str, Any]:
    """The answer's own keys, then what it is about."""
    about = asdict(result.scope)
    return {"format": FORMAT, **answer(result), "stopped": result.stopped, **about, "version": __version__}


def lines(names: Sequence[str], rows: Sequence[Sequence[Value]]) -> str:
    """JSON Lines, one object a row. One `%` for the whole batch is several times faster than `dumps` for each row."""
    template = "{" + ", ".join(json.dumps(name).replace("%", "%%") + ": %s" for name in names) + "}\n"
    return template * len(rows) % tuple(map(_Encoded().__getitem__, chain.from_iterable(rows)))


class _Encoded(dict[Value, str]):
    def __missing__(self, value: Value) -> str:
        text = self[value] = json.dumps(value)
        return text


def decimal(number: int | None) -> str | None:
    return None if number is None else in_full(number)


def changes(pairs: dict[str, tuple[Value, Value]] | None, role: str) -> dict[str, dict[str, Value]] | None:
    return {name: {"intended": was, role: now} for name, (was, now) in (pairs or {}).items()} or None


def _cost(cost: int | float | None) -> int | float | str | None:
    """A number, unless it is so long that JSON readers refuse it."""
    return in_full(cost) if isinstance(cost, int) and cost >= _LONGEST_NUMBER else cost


@singledispatch
def answer(result: Result) -> dict[str, Any]:
    """A result's own keys."""
    for module in ("findings_json", "sweeps"):  # they register the rest, which a plain count need not load
        import_module(f"rs_sat.render.{module}")
    if answer.dispatch(type(result)) is answer.dispatch(object):
        raise NotImplementedError(f"{type(result).__name__} has no JSON form")
    return answer(result)


@answer.register(Verification)
def _verification(result: Verification) -> dict[str, Any]:
    return {
        "status": result.status,
        "witness": result.witness,
        "changes": changes(result.changes, "witness"),
        "unseen": result.unseen,
        "mislabelled": result.mislabelled and asdict(result.mislabelled),
        "violation": result.violation,
    }


@answer.register(Count)
def _count(result: Count) -> dict[str, Any]:
    return {
        "status": result.status,
        "valid": decimal(result.valid),
        "shortcuts": decimal(result.shortcuts),
        "kind": result.kind,
        "method": result.method,
        "epsilon": result.epsilon,
        "delta": result.delta,
        "formula": result.formula,
        "log10": result.log10,
        "explanation": result.explanation and asdict(result.explanation),
        "violation": result.violation,
    }


@answer.register(Repair)
def _repair(result: Repair) -> dict[str, Any]:
    return {
        "status": result.status,
        "strategy": result.strategy,
        "by": result.by,
        "added": result.added,
        "advice": result.advice,
        "worlds": result.worlds,
        "cost": _cost(result.cost),
        "optimal": result.optimal,
        "lower_bound": _cost(result.lower_bound),
        "survivor": result.survivor,
        "survivor_changes": changes(result.survivor_changes, "survivor"),
        "trace": [asdict(step) for step in result.trace],
        "violation": result.violation,
    }


@answer.register(Description)
def _description(result: Description) -> dict[str, Any]:
    return {
        **({"status": "unknown"} if result.stopped else {}),
        "outputs": decimal(result.outputs),
        "sharing": result.sharing,
        "types": result.types,
        "slots": result.slots,
        "defines": dict(result.defines),
        "labels": result.labels,
        "constraints": result.constraints,
        "intended": result.intended,
        "worlds": decimal(result.worlds),
        "support_size": decimal(result.support_size),
        "support_size_kind": result.support_size_kind,
        "annotated": result.annotated,
        "examples": [{"world": world, "labels": labels} for world, labels in result.examples],
        "warnings": result.warnings,
    }
