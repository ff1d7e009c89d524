"""DeepProbLog as a Task: a type for each network, a slot for each of its inputs, and a label for each query."""

from __future__ import annotations

from collections.abc import Sequence

from rs_sat.errors import InputError, Location
from rs_sat.formats.deepproblog.grounding import Grounder, number
from rs_sat.formats.deepproblog.lookup import lookup_problem
from rs_sat.formats.deepproblog.program import Program, Query
from rs_sat.formats.deepproblog.shape import Answers, Shape, shape_of
from rs_sat.formats.deepproblog.slots import Calls, unused, word
from rs_sat.formats.files import File
from rs_sat.formats.logic.chance import chance_note, sum_out
from rs_sat.formats.options import Options
from rs_sat.lowering.worlds import find_world
from rs_sat.model import ops
from rs_sat.model.expr import Expr, Value, Variable
from rs_sat.model.problem import Formula, Label, Problem, Source
from rs_sat.model.rewrite import substitute
from rs_sat.model.task import Task


def read(file: File, options: Options) -> Task | Problem:
    program = Program(file, options.query)
    if options.label_values is not None and not any(query.head.args for query in program.queries):
        raise InputError("--label-values needs a query with a variable; add one, or leave it out", program.place)
    given = None if options.label_values is None else program.label_values(options.label_values)
    grounder = Grounder(program)
    found = [grounder.cases(query, given) for query in program.queries]
    calls = grounder.slots.divided(table_intended=options.intended is not None)
    notes = [*calls.notes, *grounder.notes]
    answers = [_answers(*pair, calls, program.place, notes) for pair in zip(program.queries, found, strict=True)]
    if calls.entries:
        return lookup_problem(program, calls, answers, options, notes)
    if options.intended is not None:
        cause = "--intended names a lookup table, and no network here reads only known symbols"
        raise InputError(f"{cause}; leave it out, since each value is intended to stand for itself", program.place)
    return _task(calls, answers, options.positive_only, program.place, notes)


def _answers(query: Query, cases: dict[Value, Expr], calls: Calls, place: Location, notes: list[str]) -> Answers:
    numerators, denominator = sum_out(list(cases.values()), calls.chances, place)
    if denominator > 1:
        notes.append(chance_note(str(query.goal.functor), calls.learnable))
    possible = {value: share for value, share in zip(cases, numerators, strict=True) if share is not ops.FALSE}
    return Answers(query, _whole_floats_as_integers(query, possible, notes), denominator)


def _task(calls: Calls, answers: Sequence[Answers], positive: bool, place: Location, notes: list[str]) -> Task:
    slots = tuple(Variable(index, name, call.domain) for index, (name, call) in enumerate(calls.perceived.items()))
    named = {call.index: ops.var(slot) for call, slot in zip(calls.perceived.values(), slots, strict=True)}
    labels: dict[str, Label] = {}
    stems: set[str] = set()
    for each in answers:
        numerators = dict(zip(each.numerators, substitute(list(each.numerators.values()), named), strict=True))
        shape, when = _label(each._replace(numerators=numerators), slots, positive, place, notes)
        stems.add(stem := unused(word(str(each.query.goal.functor), "query"), {*stems, *labels}))
        for answer, value in shape.parts.items():
            name = stem if answer is None else unused(word(f"{stem} {answer}"), {*stems, *labels})
            labels[name] = Label(name, Formula(value, location=place), None if when is ops.TRUE else Formula(when))
    if not slots:
        raise InputError("no query calls a network; ask for a predicate that does", place)
    support = ops.or_(*[label.when.expr if label.when else ops.TRUE for label in labels.values()])
    total = support is ops.TRUE or find_world(slots, [ops.not_(support)]) is None
    if len(answers) > 1 and any(label.when for label in labels.values()):
        notes.append("Each query is a kind of example of its own, supervised wherever it has an answer.")
    source = Source(notes=tuple(dict.fromkeys(notes)))
    labelled = None if total else Formula(support)
    return Task(slots, calls.types, tuple(labels.values()), source=source, labelled=labelled).widened()


def _label(
    answers: Answers, slots: Sequence[Variable], positive: bool, place: Location, notes: list[str]
) -> tuple[Shape, Expr]:
    """The label, and the condition under which it is supervised."""
    query, cases = answers.query, answers.numerators
    numbers = [value for value in cases if isinstance(value, int)]
    missing: Value = min(numbers, default=0) - 1 if len(numbers) == len(cases) else unused("none", set(map(str, cases)))
    shape = shape_of(slots, answers, missing if query.head.args else 0) if cases else Shape({}, ops.FALSE, False)
    derived = shape.derived
    if derived is ops.FALSE or find_world(slots, [derived]) is None:
        hint = " (note that 1 and 1.0 differ in ProbLog)" if any("1.0" in note for note in notes) else ""
        remedy = "check its arguments against the rules" + (", or give --label-values" if query.head.args else "")
        raise InputError(f"{query.text} has no answer in any world, so it gives no label{hint}; {remedy}", place)
    if not query.head.args:
        reading = (
            "only where it is true, and must stay true" if positive else "both where it is true and where it is false"
        )
        notes.append(f"{query.text} is supervised {reading}.")
        return shape, derived if positive else ops.TRUE
    if shape.several and answers.denominator == 1:
        notes.append(
            f"{query.text} has several answers in some worlds, and its label is their set. That assumes that training "
            "also shows which answers are false. If it shows only true ones, there may be more shortcuts."
        )
    elif derived is ops.TRUE and answers.denominator == 1:
        notes.append(f"{query.text} has one label in each world.")
    if derived is not ops.TRUE:
        notes.append(
            f"{query.text} has no label in some worlds (shown as {missing}). They do not supervise it, and "
            "predicting one is invalid."
        )
    return shape, derived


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
