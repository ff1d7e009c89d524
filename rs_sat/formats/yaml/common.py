"""The parts that Problem files and Task files share: domains, defines and the outline of a candidate."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from math import inf

from rs_sat import limits
from rs_sat.errors import suggestion
from rs_sat.formats.yaml.document import Document
from rs_sat.formats.yaml.nodes import List, Node, Row, Scalar
from rs_sat.language.names import Hiding, Names
from rs_sat.language.parse import read_defines
from rs_sat.model.expr import Value, Variable
from rs_sat.model.lengths import ABSENT
from rs_sat.model.problem import Candidate

COMMON_KEYS = ("mappings", "define", "constraints", "candidates", "description", "format")
BOOL: tuple[Value, ...] = (0, 1)
_RANGE = re.compile(r"([-+]?[0-9]+) *\.\. *([-+]?[0-9]+)")


def domain(doc: Document, node: Node) -> tuple[Value, ...]:
    """A range, a list of values, or `bool`."""
    too_many = f"this has over {limits.DOMAIN_VALUES:,} values; use fewer, or split it into digits"
    if isinstance(node, Scalar) and node.text == "bool":
        return BOOL
    if isinstance(node, Scalar) and (ends := _RANGE.fullmatch(node.text)):
        low, high = (doc.integer(end, node) for end in ends.groups())
        if low > high:
            raise doc.error(f"the range {node.text} is empty; put the lower end first", node)
        if high - low >= limits.DOMAIN_VALUES:
            raise doc.error(too_many, node)
        return tuple(range(low, high + 1))
    items = node.items if isinstance(node, List | Row) else []
    if not items:
        raise doc.mismatch(node, "a range such as 0..9, or a list of at least one value")
    if len(items) > limits.DOMAIN_VALUES:
        raise doc.error(too_many, node)
    values: dict[str, Value] = {}  # by spelling, since 3 and "3" would give outputs of one name
    for item in items:
        if isinstance(item, Scalar) and item.plain and _RANGE.fullmatch(item.text):
            raise doc.error(f"a range cannot stand inside a list; write {item.text} without the brackets", item)
        value = doc.value(item)
        if value == ABSENT:
            raise doc.error(f"the name {ABSENT} is reserved; use another", item)
        if str(value) in values:
            raise doc.error(f"the value {value!r} is listed twice; remove one", item)
        values[str(value)] = value
    return tuple(values.values())


class Declarations:
    """The variables of a file, in order and within the limits."""

    def __init__(self, doc: Document) -> None:
        self._doc = doc
        self._values = 0
        self.variables: dict[str, Variable] = {}

    def reserve(self, total: int, values: tuple[Value, ...], node: Node) -> None:
        """Check that `total` more variables fit, before anything is made for them."""
        if len(self.variables) + total > limits.VARIABLES:
            raise self._doc.error(f"this makes over {limits.VARIABLES:,} variables; declare fewer", node)
        if self._values + total * len(values) > limits.VARIABLE_VALUES:
            message = f"the variables have over {limits.VARIABLE_VALUES:,} values in all; declare fewer of either"
            raise self._doc.error(message, node)

    def add(self, name: str, values: tuple[Value, ...], node: Node, as_long_as: str | None = None) -> Variable:
        if name in self.variables:
            raise self._doc.error(f"the name {name!r} is declared twice; rename or remove one", node)
        self.reserve(1, values, node)
        self._values += len(values)
        self.variables[name] = Variable(len(self.variables), name, values, as_long_as)
        return self.variables[name]


def value_of(doc: Document, node: Node, known: Mapping[Value, Value], what: str) -> Value:
    """A value that must be among the `known`. `what` completes "is not ..."."""
    value = doc.value(node)
    if value in known:
        return known[value]
    spellings = [str(other) for other in known]
    if str(value) in spellings:
        remedy = "write it without quotes" if isinstance(value, str) else "write it in quotes"
    else:
        remedy = suggestion(str(value), spellings)
    raise doc.error(f"{value!r} is not {what}; {remedy}", node)


def scope(
    doc: Document, node: Node | None, variables: Sequence[Variable], hiding: Hiding | None = None
) -> tuple[Names, tuple[tuple[str, str], ...]]:
    """The names that expressions may use, and the defines among them."""
    texts = {name: doc.text(value) for name, (_, value) in doc.entries(node, "a map of defines").items()}
    locations = {name: text.location for name, text in texts.items() if text.location}
    names = Names(variables, [(name, text.text) for name, text in texts.items()], locations, hiding)
    read_defines(names)
    return names, tuple((name, str(text.text)) for name, text in texts.items())


def candidates(doc: Document, node: Node | None, parts: Sequence[str]) -> Iterator[tuple[Candidate, dict[str, Node]]]:
    """Each candidate with its name, cost and unresolved pins, and its fields, from which the caller adds the rest."""
    seen = set()
    for item in doc.items(node, "candidates"):
        fields = doc.fields(item, "a candidate", ("name", "cost", *parts), required=["name"])
        name = str(doc.text(fields["name"], "a name").text)
        if name in seen:
            raise doc.error(f"two candidates are called {name!r}; rename one", fields["name"])
        seen.add(name)
        if fields.keys().isdisjoint(parts):
            raise doc.error(f"the candidate {name!r} adds nothing; give it one of {', '.join(parts)}", item)
        cost = _cost(doc, fields["cost"]) if "cost" in fields else 1
        yield Candidate(name, cost, doc.texts(fields.get("pins"), "outputs"), location=doc.location(item)), fields


def _cost(doc: Document, node: Node) -> int | float:
    cost = doc.resolved(node, "a cost")
    if isinstance(cost, bool | str) or not 0 <= cost < inf:
        raise doc.mismatch(node, "a cost", "write a finite number that is 0 or more")
    if cost > limits.COST:
        raise doc.error(f"a cost cannot be over {limits.COST:,}; scale the costs down", node)
    return cost
