"""The keys `temporal` and `automaton` of a Task file."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence

from rs_sat import limits
from rs_sat.errors import InputError, suggestion
from rs_sat.formats.traces.ltlf import Formulas, Obligations, Parser, TooLarge, only
from rs_sat.formats.traces.minimal import minimal
from rs_sat.formats.yaml.document import Document
from rs_sat.formats.yaml.nodes import List, Map, Node, Row
from rs_sat.language.names import Names
from rs_sat.language.parse import parse_condition
from rs_sat.model import ops
from rs_sat.model.expr import Expr, Value, Variable
from rs_sat.model.problem import Text
from rs_sat.model.task import Task
from rs_sat.model.traces import Automaton, Output, Written

# A name that stands alone as a truth value: nothing but brackets and connectives is next to it.
_ALONE = re.compile(r"(^|\b(?:and|or|not)\b|[&|])([\s(]*(?:not\b[\s(]*)*)([^\W\d]\w*)(?=[\s)]*(?:$|and\b|or\b|[&|]))")


class _Atoms:
    """The conditions on one step that a rule reads."""

    def __init__(self, task: Task, names: Names) -> None:
        self._names, self.exprs = names, list[Expr]()
        self._own = [*[slot.name for slot in task.slots], *dict(task.defines)]
        self._holders: dict[str, list[Variable]] = {}
        for slot in task.slots:
            for value in slot.domain:
                if isinstance(value, str) and value not in self._own:
                    self._holders.setdefault(value, []).append(slot)

    def _number(self, expr: Expr) -> int:
        if expr not in self.exprs:
            self.exprs.append(expr)
        return self.exprs.index(expr)

    def named(self, name: str) -> int:
        holders = self._holders.get(name, [])
        if len(holders) == 1:
            return self._number(ops.eq(ops.var(holders[0]), ops.const(name)))
        if holders:
            raise LookupError(f"several slots can have it, so name a condition such as {holders[0].name} == {name}")
        if name not in self._own:
            raise LookupError(suggestion(name, [*self._own, *self._holders]))
        try:
            expr = parse_condition(name, self._names).expr
            if parse_condition(f"{name} in [0, 1]", self._names).expr is ops.TRUE:
                return self._number(expr)
        except InputError:
            pass
        raise LookupError("it is not true or false, so name a condition on it under `define`")

    def guard(self, guard: Text) -> int:
        def compared(found: re.Match[str]) -> str:
            holders = self._holders.get(found[3], [])
            return f"{found[1]}{found[2]}({holders[0].name} == {found[3]!r})" if len(holders) == 1 else found[0]

        return self._number(parse_condition(_ALONE.sub(compared, guard.text), self._names, guard.location).expr)


def read_rule(doc: Document, fields: Mapping[str, Node], task: Task, names: Names) -> tuple[Automaton, Written]:
    key = "temporal" if "temporal" in fields else "automaton"
    try:
        return (_temporal if key == "temporal" else _automaton)(doc, fields[key], task, _Atoms(task, names))
    except TooLarge:
        raise doc.error(
            f"the automaton of this rule is too large: the limits are {limits.AUTOMATON_STATES:,} states, "
            f"{limits.AUTOMATON_LETTERS:,} kinds of step and {limits.AUTOMATON_MOVES:,} moves; use a simpler rule",
            fields[key],
        ) from None


def _temporal(doc: Document, node: Node, task: Task, atoms: _Atoms) -> tuple[Automaton, Written]:
    if isinstance(node, Map):
        texts = {name: doc.text(value) for name, (_, value) in doc.entries(node, "a map of formulas").items()}
    elif isinstance(node, List | Row):
        texts = {f"label[{i}]": text for i, text in enumerate(doc.texts(node, "formulas"))}
    else:
        texts = {"label": doc.text(node)}
    if not texts:
        raise doc.error("there is no formula here; add one, such as F done", node)
    formulas = Formulas()
    start = tuple([only(Parser(formulas, atoms.named, *text).formula()) for text in texts.values()])

    def step(state: Sequence[Obligations], truths: Sequence[int]) -> tuple[tuple[Obligations, ...], Output]:
        rests, holds = zip(*[formulas.step(each, truths) for each in state], strict=True)
        return rests, tuple(map(int, holds))

    written = Written(tuple([(name, text.text) for name, text in texts.items()]))
    return minimal(task.slots, atoms.exprs, start, step, list(texts)), written


def _automaton(doc: Document, node: Node, task: Task, atoms: _Atoms) -> tuple[Automaton, Written]:
    keys = ("start", "edges", "outputs")
    fields = doc.fields(node, "an automaton", keys, required=keys)
    if not isinstance(fields["outputs"], Map):
        raise doc.mismatch(fields["outputs"], "a map from each state to its label")
    outputs: dict[Value, Value] = {}
    for key, value in fields["outputs"].pairs:
        if doc.value(key) in outputs:
            raise doc.error(f"the state {doc.value(key)!r} has two outputs; remove one", key)
        outputs[doc.value(key)] = doc.value(value)

    def state(name: Node) -> Value:
        if doc.value(name) not in outputs:
            raise doc.error(f"the state {doc.value(name)!r} has no output; add it under `outputs`", name)
        return doc.value(name)

    edges, leaving = [], {name: list[tuple[int, Value]]() for name in outputs}
    for edge in doc.items(fields["edges"], "edges"):
        parts = doc.items(edge, "a state, a guard and a state")
        if len(parts) != 3:
            raise doc.error("an edge is [from, guard, to]; put a guard that has a comma in quotes", edge)
        source, guard, target = state(parts[0]), doc.text(parts[1]), state(parts[2])
        edges.append((source, guard.text, target))
        leaving[source].append((atoms.guard(guard), target))

    def step(name: Value, truths: Sequence[int]) -> tuple[Value, Output]:
        target = next((target for atom, target in leaving[name] if truths[atom]), name)
        return target, (outputs[target],)

    written = Written((), state(fields["start"]), tuple(edges), tuple(outputs.items()))
    return minimal(task.slots, atoms.exprs, written.start, step, ["label"]), written
