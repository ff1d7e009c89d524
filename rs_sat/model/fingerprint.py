"""A hash of what an input means, which says whether two answers are about the same thing."""

from __future__ import annotations

from dataclasses import fields
from hashlib import sha256

from rs_sat.errors import Location
from rs_sat.model.deployment import Deployment
from rs_sat.model.expr import Expr, Op, Variable, postorder
from rs_sat.model.oracle import Existential
from rs_sat.model.problem import Formula, Problem
from rs_sat.model.rows import RowCounts
from rs_sat.model.task import Task

_WORDING = ("source", "defines", "hidden_variables")


def fingerprint(model: Problem | Task) -> str:
    """Covers the rules, the data and every setting. File names, comments, layout and the order of rows play no part.

    A field that has its default is left out, so that adding one to the model changes no earlier fingerprint.
    """
    spelling = _Spelling()
    parts = [type(model).__name__]
    for field in fields(model):
        value = getattr(model, field.name)
        if field.name == "support" and isinstance(model, Task) and model.rows is not None:
            parts += [field.name, *sorted(map(repr, model.rows))]
        elif isinstance(value, RowCounts):
            parts += sorted(map(repr, [*value.counts.items(), *value.wrong.items()]))
        elif isinstance(value, Deployment):
            parts += [
                field.name,
                spelling.of(value.labels),
                *sorted(map(repr, [*(value.worlds or ()), *value.counts.items()])),
            ]
        elif field.name not in _WORDING and value != field.default:
            parts += [field.name, spelling.of(value)]
    return sha256("\n".join([*parts, *spelling.lines]).encode(errors="backslashreplace")).hexdigest()


class _Spelling:
    """Writes parts of a model as text. Each domain and each node is written once, in `lines`, and then numbered."""

    def __init__(self) -> None:
        self.lines: list[str] = []
        self._nodes: dict[Expr, int] = {}
        self._domains: dict[object, int] = {}

    def of(self, value: object) -> str:
        if isinstance(value, Formula):
            return self._expression(value.expr)
        if isinstance(value, Variable):
            if value.domain not in self._domains:
                self._domains[value.domain] = self._line(value.domain)
            return f"{value.name!r}:#{self._domains[value.domain]}"
        if isinstance(value, tuple):
            return "(" + ",".join([self.of(part) for part in value if not isinstance(part, Location)]) + ")"
        return repr(value)

    def _expression(self, root: Expr) -> str:
        for node in postorder([root], self._nodes):
            data = (node.data[0].index, node.data[1]) if node.op is Op.TABLE else node.data
            if isinstance(data, Existential):
                data = self._expression(data.body), self.of(data.parameters), self.of(data.hidden)
            self._nodes[node] = self._line((int(node.op), [self._nodes[arg] for arg in node.args], data))
        return f"#{self._nodes[root]}"

    def _line(self, value: object) -> int:
        self.lines.append(repr(value))
        return len(self.lines)
