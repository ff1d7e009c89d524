"""DeepProbLog as a Task, through ProbLog's ground graph."""

from __future__ import annotations

from functools import cache
from typing import Any

from problog.engine import DefaultEngine
from problog.errors import ProbLogError
from problog.formula import LogicDAG
from problog.logic import AnnotatedDisjunction, Clause, Constant, Term, term2list
from problog.program import PrologString, SimpleProgram

from rs_sat.errors import InputError, Location
from rs_sat.formats.files import File
from rs_sat.formats.options import Options
from rs_sat.model import ops
from rs_sat.model.expr import Expr, Variable
from rs_sat.model.problem import Formula, Label, Source
from rs_sat.model.task import Task
from rs_sat.task.worlds import find_world

# None of these makes a new name, so a program that names no other built-in can call no other.
_PURE = set(
    [
        r"true",
        r"fail",
        r"false",
        r"=",
        r"\=",
        r"==",
        r"\==",
        r"is",
        r"<",
        r">",
        r"=<",
        r">=",
        r"=:=",
        r"=\=",
        r"between",
        r"length",
        r"sort",
        r"findall",
        r"integer",
        r"number",
    ]
)
_LISTS = "use_module(library(lists))"


def read(file: File, options: Options) -> Task:
    place = Location(file.name)
    if not options.query or options.label_values:
        raise InputError("give a query such as --query 'sum(x,y,L)'; --label-values is not supported", place)
    try:
        return _task(file.text, options, place)
    except ProbLogError as error:
        raise InputError(f"ProbLog rejects this: {error}; correct the program or the query", place) from None


def _check(term: Any, banned: set[str], place: Location) -> None:
    if isinstance(term, list | tuple):
        for part in term:
            _check(part, banned, place)
    elif isinstance(term, Term):
        if str(term.functor).strip("'\"") in banned:
            raise InputError(f"the built-in {term.functor} is not allowed; remove or rename it", place)
        _check([*term.args, term.probability], banned, place)


def _task(text: str, options: Options, place: Location) -> Task:
    engine, rules, domains = DefaultEngine(), SimpleProgram(), dict[str, tuple[Any, ...]]()
    banned = {name.rpartition("/")[0] for name in engine.get_builtins()} - _PURE - {"."} | {"_directive"}
    for item in PrologString(f":- {_LISTS}. {text}"):
        head, body = (item.head, item.body) if type(item) is Clause else (item, Term("true"))
        if (str(head), str(body)) != ("_directive", _LISTS):
            _check(item, banned, place)
        mark = getattr(head, "probability", None)
        if isinstance(mark, Term) and mark.signature in ("nn/2", "nn/4"):
            tags, values = [head.with_probability(Term("$slot", *mark.args[:2], Constant(1)))], (0, 1)
            if mark.arity == 4:
                terms = term2list(mark.args[3], False)
                values = tuple(v.functor if isinstance(v.functor, int) else str(v) for v in terms)
                tags = [
                    head.with_probability(Term("$slot", *mark.args[:2], Constant(k))).apply_term({mark.args[2]: v})
                    for k, v in enumerate(terms)
                ]
            if domains.setdefault(str(mark.args[0]), values) != values or len(set(values)) < len(values):
                raise InputError(f"give the network {mark.args[0]} one list of distinct values", place)
            item = AnnotatedDisjunction(tags, body)
        rules.add_clause(item)
    database, slots, types = engine.prepare(rules), dict[tuple[str, str], Variable](), list[str]()

    def ground(goal: Term) -> dict[str, Expr]:
        dag = LogicDAG.create_from(engine.ground(database, goal, label="query"))

        @cache
        def holds(key: int | None) -> Expr:
            if not key:
                return ops.const(key == 0)
            if key < 0:
                return ops.not_(holds(-key))
            node = dag.get_node(key)
            if (kind := type(node).__name__) != "atom":
                return (ops.and_ if kind == "conj" else ops.or_)(*map(holds, node.children))
            if getattr(node.probability, "functor", None) != "$slot":
                raise InputError(f"{node.probability} is not an nn/2 or nn/4 choice; remove it", place)
            net, inputs, k = map(str, node.probability.args)
            if (net, inputs) not in slots:
                slots[net, inputs] = Variable(len(slots), f"{net}_{len(slots)}", domains[net])
                types.append(net)
            return ops.table(slots[net, inputs], [int(i == int(k)) for i in range(len(domains[net]))])

        return {str(answer): holds(key) for answer, key in dag.queries() if key is not None}

    labels, needed = [], []
    for number, query in enumerate(options.query, 1):
        goal = Term.from_string(query)
        _check(goal, banned, place)
        answers = list(ground(goal).values())
        value = derived = ops.or_(*answers)
        if find_world(list(slots.values()), [derived]) is None:
            raise InputError(f"{query} has no answer in any world; correct the query", place)
        if not goal.is_ground():
            if find_world(list(slots.values()), [ops.le(ops.const(2), ops.add(*answers))]) is not None:
                raise InputError(f"{query} has several labels in one world; make the rules exclusive", place)
            value = ops.linear(enumerate(answers, 1))
        if options.positive_only or not goal.is_ground():
            needed.append(derived)
        labels.append(Label(f"query{number}", Formula(value, location=place)))
    if not slots:
        raise InputError("the queries call no network; correct them", place)
    variables, support = tuple(slots.values()), ops.and_(*needed)
    if find_world(variables, [support]) is None:
        raise InputError("no world answers all the queries; drop one", place)
    total = find_world(variables, [ops.not_(support)]) is None
    note = "Slots: " + ", ".join(f"{slot.name} is {net}{inputs}" for (net, inputs), slot in slots.items())
    notes = (note + ".", "Labels are numbered from 1, and 0 means that none is derived.")
    return Task(variables, tuple(types), tuple(labels), None if total else Formula(support), source=Source(notes=notes))
