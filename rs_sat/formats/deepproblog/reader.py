"""DeepProbLog as a Task: a type for each network, a slot for each of its inputs, and a label for each query."""

from __future__ import annotations

from collections.abc import Sequence

from rs_sat.errors import InputError, Location
from rs_sat.formats.deepproblog.grounding import Grounder, number
from rs_sat.formats.deepproblog.program import Program, Query
from rs_sat.formats.deepproblog.shape import Overlap, label_and_guard
from rs_sat.formats.deepproblog.slots import unused, word
from rs_sat.formats.files import File
from rs_sat.formats.options import Options
from rs_sat.lowering.worlds import find_world
from rs_sat.model import ops
from rs_sat.model.evaluate import Evaluator
from rs_sat.model.expr import Expr, Value, Variable
from rs_sat.model.names import first_few
from rs_sat.model.problem import Formula, Label, Source
from rs_sat.model.task import Task


def read(file: File, options: Options) -> Task:
    program = Program(file, options.query)
    if options.label_values is not None and not any(query.head.args for query in program.queries):
        raise InputError("--label-values needs a query with a variable; add one, or leave it out", program.place)
    given = None if options.label_values is None else program.label_values(options.label_values)
    grounder = Grounder(program)
    found = [grounder.cases(query, given) for query in program.queries]
    slots, notes = grounder.slots.variables, [*grounder.slots.notes(), *grounder.notes]
    labels: dict[str, Label] = {}
    for query, cases in zip(program.queries, found, strict=True):
        value, when = _label(query, cases, slots, options.positive_only, program.place, notes)
        name = unused(word(str(query.goal.functor), "query"), labels)
        labels[name] = Label(name, Formula(value, location=program.place), None if when is ops.TRUE else Formula(when))
    if not slots:
        raise InputError("no query calls a network; ask for a predicate that does", program.place)
    support = ops.or_(*[label.when.expr if label.when else ops.TRUE for label in labels.values()])
    total = support is ops.TRUE or find_world(slots, [ops.not_(support)]) is None
    if len(labels) > 1 and any(label.when for label in labels.values()):
        notes.append("Each query is a kind of example of its own, supervised wherever it has an answer.")
    source = Source(notes=tuple(dict.fromkeys(notes)))
    labelled = None if total else Formula(support)
    return Task(slots, grounder.slots.types, tuple(labels.values()), source=source, labelled=labelled).widened()


def _label(
    query: Query, cases: dict[Value, Expr], slots: Sequence[Variable], positive: bool, place: Location, notes: list[str]
) -> tuple[Expr, Expr]:
    """The label's value, and the condition under which it is supervised."""
    cases = _whole_floats_as_integers(
        query, {value: holds for value, holds in cases.items() if holds is not ops.FALSE}, notes
    )
    numbers = [value for value in cases if isinstance(value, int)]
    missing: Value = min(numbers, default=0) - 1 if len(numbers) == len(cases) else unused("none", set(map(str, cases)))
    try:
        value, derived = (
            label_and_guard(slots, cases, missing if query.head.args else 0) if cases else (ops.FALSE, ops.FALSE)
        )
    except Overlap as overlap:
        both = [str(v) for v, on in zip(cases, Evaluator(list(cases.values()))(overlap.world), strict=True) if on]
        world = first_few([f"{slot.name} = {v}" for slot, v in zip(slots, overlap.world, strict=True)])
        cause = f"{query.text} has several labels ({first_few(both)}) in one world ({world})"
        raise InputError(f"{cause}; make the rules exclusive, or give a ground query for each label", place) from None
    if derived is ops.FALSE or find_world(slots, [derived]) is None:
        hint = " (note that 1 and 1.0 differ in ProbLog)" if any("1.0" in note for note in notes) else ""
        remedy = "check its arguments against the rules" + (", or give --label-values" if query.head.args else "")
        raise InputError(f"{query.text} has no answer in any world, so it gives no label{hint}; {remedy}", place)
    if not query.head.args:
        reading = (
            "only where it is true, and must stay true" if positive else "both where it is true and where it is false"
        )
        notes.append(f"{query.text} is supervised {reading}.")
        return value, derived if positive else ops.TRUE
    if derived is ops.TRUE:
        notes.append(f"{query.text} has one label in each world.")
    else:
        notes.append(
            f"{query.text} has no label in some worlds (shown as {missing}). They do not supervise it, and "
            "predicting one is invalid."
        )
    return value, derived


def _whole_floats_as_integers(query: Query, cases: dict[Value, Expr], notes: list[str]) -> dict[Value, Expr]:
    """A whole float is shown as an integer, unless two labels would then look alike."""
    floats = {value: number(value) for value in cases if isinstance(value, str) and value.endswith(".0")}
    whole: dict[Value, int] = {value: int(n) for value, n in floats.items() if n is not None}
    if twin := next((value for value, n in whole.items() if n in cases), None):
        notes.append(
            f"Warning: {query.text} has both {whole[twin]} and {twin} as labels, and in ProbLog they differ. "
            "If they should agree, compute every label with float(...)."
        )
        return cases
    if "0.0" in cases and "-0.0" in cases:
        notes.append(
            f"Warning: {query.text} has both 0.0 and -0.0 as labels, and in ProbLog they differ. "
            "If they should agree, add 0.0 to every label."
        )
        return cases
    return {whole.get(value, value): holds for value, holds in cases.items()}
