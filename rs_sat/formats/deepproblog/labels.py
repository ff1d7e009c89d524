"""How the answers of a query are spelt as labels."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from fractions import Fraction
from itertools import pairwise

from problog.logic import Term

from rs_sat.formats.deepproblog.program import Query, value_of
from rs_sat.formats.deepproblog.slots import unused
from rs_sat.model.expr import Value
from rs_sat.model.task import world_name

_CLOSE = Fraction(1, 1000)  # numbers this near may be one label to a program's tolerance test
_FLOAT = re.compile(r"-?[0-9]{1,30}(\.[0-9]{1,30})?(e[-+][0-9]{1,3})?")


def label_of(answer: Sequence[Term]) -> Value:
    return value_of(answer[0]) if len(answer) == 1 else world_name(tuple(map(value_of, answer)))


def missing_label(labels: Collection[Value]) -> Value:
    """A value beside these labels, for the worlds that have none."""
    numbers = [value for value in labels if isinstance(value, int)]
    return min(numbers, default=0) - 1 if len(numbers) == len(labels) else unused("none", set(map(str, labels)))


def inner_sets(answer_sets: Iterable[Collection[Value]]) -> set[frozenset[Value]]:
    """The sets that are not empty and lie within another. To keep each answer of any other set is to keep the set."""
    distinct = {frozenset(found) for found in answer_sets if found}
    holders: dict[Value, set[frozenset[Value]]] = {}
    for found in distinct:
        for answer in found:
            holders.setdefault(answer, set()).add(found)
    return {found for found in distinct if len(set.intersection(*[holders[answer] for answer in found])) > 1}


def close_pairs(values: Collection[Value]) -> list[tuple[Value, Value]]:
    """Neighbours among the numbers that nearly agree, in ascending order."""
    numbers = sorted(((n, v) for v in values if (n := _number(v)) is not None), key=lambda pair: pair[0])
    return [(a, b) for (x, a), (y, b) in pairwise(numbers) if y < x + _CLOSE]


def needless_twins(proofs: Mapping[Value, object]) -> set[Value]:
    """Nearly equal numbers with the same proofs are one label, under the shortest spelling. These are the others."""
    kept: dict[Value, Value] = {}
    dropped = set()
    for a, b in close_pairs(proofs):
        if proofs[a] == proofs[b]:
            kept[b], longer = sorted([kept.get(a, a), b], key=lambda value: len(str(value)))
            dropped.add(longer)
    return dropped


def whole_floats(query: Query, labels: Collection[Value], notes: list[str]) -> dict[Value, int]:
    """The floats that are shown as integers. None is, if two labels would then look alike."""
    floats = {value: _number(value) for value in labels if isinstance(value, str) and value.endswith(".0")}
    whole: dict[Value, int] = {value: int(n) for value, n in floats.items() if n is not None}
    if twin := next((value for value, n in whole.items() if n in labels), None):
        notes.append(
            f"Warning: {query.text} has both {whole[twin]} and {twin} as labels, and in ProbLog they differ. "
            "If they should agree, compute every label with float(...)."
        )
        return {}
    if "0.0" in labels and "-0.0" in labels:
        notes.append(
            f"Warning: {query.text} has both 0.0 and -0.0 as labels, and in ProbLog they differ. "
            "If they should agree, add 0.0 to every label."
        )
        return {}
    return whole


def _number(value: Value) -> Fraction | None:
    """The number that a label spells, if any."""
    return Fraction(value) if isinstance(value, int) or _FLOAT.fullmatch(value) else None
