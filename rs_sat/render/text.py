"""Results for people: a verdict, then the details, then what exactly was asked."""

from __future__ import annotations

from functools import singledispatch
from importlib import import_module
from itertools import groupby
from typing import TYPE_CHECKING

from rs_sat.model.digits import READABLE_BELOW, readable, scientific
from rs_sat.model.expr import Value
from rs_sat.model.results import Count, Description, Explanation, Listing, Repair, Result, Scope, Verification
from rs_sat.model.task import world_name
from rs_sat.render.escape import printable
from rs_sat.render.words import Row, amount, assignment, domain, listed, some, table, under

if TYPE_CHECKING:
    from rs_sat.model.findings import Analysis, LabelPlan, Report

_ARCHITECTURES = {
    "shared": "one table for each type",
    "per-slot": "one table for each slot",
    "rewired": "each slot reads a slot of its type",
    "permuted": "slots are permuted, and each has a table",
    "joint": "any function from the support to worlds",
}
_MAPPINGS = {"all": "all (any function counts)", "bijective": "bijective (only one-to-one mappings count)"}
ENGINES = {
    "enumerate": "enumeration",
    "ganak": "Ganak (its cache is hashed, so there is a tiny chance of error)",
    "approxmc": "ApproxMC",
}
_STOPS = {
    "time": "the time limit was reached",
    "memory": "the memory limit was reached",
    "interrupt": "the work was interrupted",
    "cap": "the cap was reached (--cap 0 lifts it)",
}
_ITERATIONS = "--max-iterations was reached"
_CANDIDATES = {"pins": "pin", "library": "candidate", "annotations": "annotation", "examples": "example"}
_OTHER_CANDIDATES = {
    "library": "add a candidate that rules it out, or use --by pins",
    "annotations": "it predicts every training world rightly; widen the support, or use --by pins",
    "examples": "more labelled data cannot rule it out; use --by annotations or --by pins",
}
_MOST_ADVICE = 200


def text(result: Result) -> str:
    verdict, rows = in_words(result)
    return "".join(printable(line).rstrip() + "\n" for line in [verdict, *table(rows)])


def in_words(result: Result) -> tuple[str, list[Row]]:
    verdict, rows = summary(result)
    if result.stopped:
        iterations = isinstance(result, Repair) and result.stopped == "cap"
        rows.append(("stopped", _ITERATIONS if iterations else _STOPS[result.stopped]))
    return verdict, [*rows, *about(result.scope)]


def about(scope: Scope) -> list[Row]:
    rows = [("input", scope.source)]
    if scope.architecture:
        rows.append(("architecture", f"{scope.architecture} ({_ARCHITECTURES[scope.architecture]})"))
    if scope.mappings in _MAPPINGS:
        rows.append(("mappings", _MAPPINGS[scope.mappings]))
    if scope.support:
        rows.append(("support", f"{scope.support}, from {scope.data}" if scope.data else scope.support))
    if scope.free_outputs:
        rows.append(("free outputs", f"{listed(scope.free_outputs)} (the support never shows these values)"))
    return rows + under("notes", scope.notes)


def without_shortcuts(
    result: Verification | Count | Listing | Repair | Analysis | LabelPlan | Report,
) -> tuple[str, list[Row]]:
    """The verdict for every status but "shortcuts"."""
    if result.status == "intended-invalid":
        return "The intended mapping is invalid.", under("cause", filter(None, [getattr(result, "violation", None)]))
    if result.status == "unknown":
        return "Unknown: there may or may not be shortcuts.", []
    if result.scope.mappings == "bijective":
        assumed = "the network learns a one-to-one mapping; --mappings all also looks for ones that merge concepts"
        return "Shortcut-free among one-to-one mappings: only the intended one is valid.", [("assumed", assumed)]
    return "Shortcut-free: only the intended mapping is valid.", []


def moves(changes: dict[str, tuple[Value, Value]] | None) -> list[str]:
    return [f"{name} -> {now} (intended: {was})" for name, (was, now) in (changes or {}).items()]


@singledispatch
def summary(result: Result) -> tuple[str, list[Row]]:
    """A verdict and its details."""
    for module in ("findings", "sweeps"):  # they register the rest, which a plain count need not load
        import_module(f"rs_sat.render.{module}")
    if summary.dispatch(type(result)) is summary.dispatch(object):
        raise NotImplementedError(f"{type(result).__name__} has no text form")
    return summary(result)


@summary.register(Verification)
def _verification(result: Verification) -> tuple[str, list[Row]]:
    if result.status != "shortcuts":
        return without_shortcuts(result)
    changes = moves(result.changes)
    rows = under("changes", some(changes))
    if wrong := result.mislabelled:
        rows.append(("mislabels", f"the unseen world {assignment(wrong.world)}, where {assignment(wrong.label)}"))
        rows.append(("", f"it predicts {assignment(wrong.predicted)}, where {assignment(wrong.predicted_label)}"))
    elif result.unseen is False:
        rows.append(("mislabels", "no world at all, so more labelled data cannot rule this shortcut out"))
    where = f": this valid mapping differs from the intended one at {amount(len(changes), 'output')}" if changes else ""
    return f"There is a shortcut{where}.", rows


@summary.register(Count)
def _count(result: Count) -> tuple[str, list[Row]]:
    verdict, rows = (_shortcuts(result), []) if result.status == "shortcuts" else without_shortcuts(result)
    if result.status in ("shortcuts", "shortcut-free") and (result.valid is not None or result.formula):
        rows[:0] = [("valid", _valid(result)), ("count", _precision(result))]
        if result.formula:
            rows.append(("formula", result.formula if len(result.formula) <= 400 else "long; --json has it"))
    return verdict, rows + (_explanation(result.explanation) if result.explanation else [])


def _hedged(result: Count, number: int | None, noun: str) -> str:
    words = f"about {scientific(result.log10 or 0)} {noun}s" if number is None else amount(number, noun)
    if result.kind == "approximate":
        return "about " + words.removeprefix("about ")
    return "at least " * (result.kind == "lower-bound") + words


def _shortcuts(result: Count) -> str:
    if not result.shortcuts and result.log10 is None:
        return "There are shortcuts."
    words = _hedged(result, result.shortcuts, "shortcut")
    return f"{words[0].upper()}{words[1:]}."


def _valid(result: Count) -> str:
    rounded = result.valid is not None and result.valid >= READABLE_BELOW
    return (
        f"{_hedged(result, result.valid, 'mapping')}, the intended one included" + "; --json has every digit" * rounded
    )


def _precision(result: Count) -> str:
    engine = ENGINES.get(result.method, result.method)
    if result.kind == "approximate" and result.epsilon is not None and result.delta is not None:
        return (
            f"approximate, by {engine}: within a factor of {1 + result.epsilon:g} with probability at least "
            f"{1 - result.delta:.12g} (epsilon {result.epsilon:g}, delta {result.delta:g})"
        )
    return f"{'a lower bound' if result.kind == 'lower-bound' else result.kind}, by {engine}"


def _explanation(why: Explanation) -> list[Row]:
    rows = under("swaps", some(why.swaps)) + under("merges", some(why.merges))
    if why.worlds:
        role = "allow the same mappings as the whole support" if why.worlds_suffice else "did the work"
        rows += under("worlds", [f"these {role}:", *some([world_name(world) for world in why.worlds], 12)])
    return rows


@summary.register(Listing)
def _listing(result: Listing) -> tuple[str, list[Row]]:
    if result.status != "shortcuts":
        return without_shortcuts(result)
    return (
        f"Listed {amount(result.listed, 'shortcut')}; {'there may be more' if result.stopped else 'that is all'}.",
        [],
    )


@summary.register(Repair)
def _repair(result: Repair) -> tuple[str, list[Row]]:
    if result.status == "intended-invalid":
        return without_shortcuts(result)
    noun = _CANDIDATES.get(result.by or "", "candidate")
    steps = [f"{i}. add {s.added}, against {assignment(s.shortcut, ' -> ')}" for i, s in enumerate(result.trace, 1)]
    trace = under(result.strategy, some(steps))
    if result.status == "impossible":
        rows = under("survivor", some(moves(result.survivor_changes)))
        rows += [("remedy", _OTHER_CANDIDATES[result.by])] if result.by in _OTHER_CANDIDATES else []
        return f"No repair exists: a shortcut survives every {noun}.", rows
    bound = [("lower bound", f"no repair costs less than {_cost(result.lower_bound)}")] if result.lower_bound else []
    if result.status == "timeout":
        return "Unknown: no repair was found before the work stopped.", bound + trace
    among = " among one-to-one mappings" * (result.scope.mappings == "bijective")
    if not result.added and not result.cost:
        return f"Nothing to repair: the input is already shortcut-free{among}.", []
    rows = under("advice", some(result.advice, _MOST_ADVICE))
    rows.append(("verified" if result.repaired else "result", f"no shortcut is left{among}"))
    size = f" with {amount(len(result.added), noun)}" if result.added else ""
    verdict = f"Repaired{size} at a cost of {_cost(result.cost)}"
    if result.optimal:
        return f"{verdict}, the proved minimum.", rows + trace
    return f"{verdict}; a cheaper repair may exist.", rows + bound + trace


def _cost(cost: int | float | None) -> str:
    return "about " * (cost >= READABLE_BELOW) + readable(cost) if isinstance(cost, int) else str(cost)


@summary.register(Description)
def _description(result: Description) -> tuple[str, list[Row]]:
    if result.stopped and not result.types:
        return "Unknown: the input was not fully examined.", []
    rows = under("types", some([f"{name}: {domain(values)}" for name, values in result.types.items()]))
    runs = groupby(result.slots, result.slots.__getitem__)
    rows += under("slots", some([f"{listed(list(names))}: {kind}" for kind, names in runs]))
    rows += under("defines", some([f"{name}: {rule}" for name, rule in result.defines]))
    rows += under("labels", some([f"{name}: {rule}" for name, rule in result.labels.items()]))
    if result.sharing:
        rows.append(("sharing", result.sharing))
    if result.intended:
        rows.append(("intended", assignment(result.intended, " -> ")))
    rows += under("constraints", some(result.constraints))
    if result.worlds is not None:
        rows.append(("worlds", f"{readable(result.worlds)}, {_support_size(result)}"))
    if result.annotated:
        rows.append(("annotated", amount(result.annotated, "world")))
    rows += under("examples", [f"{assignment(world)}  =>  {assignment(labels)}" for world, labels in result.examples])
    rows += under("warnings", result.warnings)
    sizes = [amount(len(result.slots), "slot")] if result.scope.architecture else []
    sizes += [] if result.outputs is None else [amount(result.outputs, "output")]
    return f"A {'Task' if result.scope.architecture else 'Problem'} with {' and '.join(sizes)}.", rows


def _support_size(result: Description) -> str:
    if result.support_size is None:
        return "of which an unknown number are in the support"
    hedge = {"exact": "", "approximate": "about ", "lower-bound": "at least "}[result.support_size_kind]
    return f"with {hedge}{readable(result.support_size)} in the support"
