"""DeepProbLog as a Task: a type for each network, a slot for each of its inputs, and a label for each query."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from math import inf

from rs_sat import tuning
from rs_sat.errors import GaveUp, InputError, Location
from rs_sat.formats.deepproblog.grounding import Grounder
from rs_sat.formats.deepproblog.labels import missing_label, whole_floats
from rs_sat.formats.deepproblog.lookup import lookup_problem
from rs_sat.formats.deepproblog.on_demand import read_on_demand
from rs_sat.formats.deepproblog.program import Program, Query, spelling
from rs_sat.formats.deepproblog.shape import Answers, Shape, as_diagram, shape_of
from rs_sat.formats.deepproblog.slots import Calls, unused, word
from rs_sat.formats.deepproblog.symbolic.answers import Computed
from rs_sat.formats.deepproblog.training import is_tensor, negatives_shown, refuse_examples, shared_inputs
from rs_sat.formats.files import File
from rs_sat.formats.logic.chance import chance_note, positive_only_error, sum_out
from rs_sat.formats.options import Options
from rs_sat.lowering.worlds import find_world
from rs_sat.model import ops
from rs_sat.model.expr import Expr, Value, Variable
from rs_sat.model.problem import Formula, Label, Problem, Source
from rs_sat.model.rewrite import substitute
from rs_sat.model.task import Task

_Found = Computed | dict[Value, Expr]
_NO_ANSWER = Shape({}, ops.FALSE, False)


def read(file: File, options: Options) -> Task | Problem:
    if options.positive_only and options.with_negatives:
        raise InputError("--positive-only and --with-negatives contradict each other; give one", Location(file.name))
    program = Program(file, options.query)
    refuse_examples(program, is_tensor)  # This is known before grounding, which is slow on a whole data file.
    listed = options.support not in (None, "all") and not options.grounded
    if listed and len(program.queries) == 1 and options.label_values is None and options.intended is None:
        with suppress(GaveUp):
            return _read_whole(program, options, tuning.GROUNDING_STEPS)
        with suppress(GaveUp):
            return read_on_demand(file, options)
    return _read_whole(program, options, inf)


def _read_whole(program: Program, options: Options, most_steps: float) -> Task | Problem:
    if options.label_values is not None and not any(query.head.args for query in program.queries):
        raise InputError("--label-values needs a query with a variable; add one, or leave it out", program.place)
    given = None if options.label_values is None else program.label_values(options.label_values)
    grounder = Grounder(program, most_steps, on_symbols=not options.grounded)
    found = [(given is None and grounder.computed(query)) or grounder.cases(query, given) for query in program.queries]
    calls = grounder.slots.divided(options.intended)
    images = {image for read in calls.images.values() for image in read}
    refuse_examples(program, lambda term: spelling(term) in images)
    notes: list[str] = []
    pairs = list(zip(program.queries, found, strict=True))
    model: Task | Problem
    if calls.entries:
        cases = [(query, grounder.cases(query, given) if isinstance(each, Computed) else each) for query, each in pairs]
        answers = [_answers(*pair, calls, options, program.place, notes) for pair in cases]
        model = lookup_problem(program, calls, answers, options)
    elif options.intended is not None:
        cause = "--intended names a lookup table, and no network here reads only known symbols"
        raise InputError(f"{cause}; leave it out, since each value is intended to stand for itself", program.place)
    else:
        model = _task(calls, pairs, options, program.place, notes)
    notes = [*calls.notes, *grounder.notes, *notes, *model.source.notes]
    left_open = [*model.source.open, *shared_inputs(calls.images, isinstance(model, Task)), *calls.open, *grounder.open]
    source = model.source._replace(notes=tuple(dict.fromkeys(notes)), open=tuple(dict.fromkeys(left_open)))
    return replace(model, source=source)


def _answers(
    query: Query, cases: dict[Value, Expr], calls: Calls, options: Options, place: Location, notes: list[str]
) -> Answers:
    numerators, denominator = sum_out(list(cases.values()), calls.chances, place)
    if denominator > 1:
        if options.positive_only:
            raise positive_only_error(query.text, place)
        notes.append(chance_note(str(query.goal.functor)))
    possible = {value: share for value, share in zip(cases, numerators, strict=True) if share is not ops.FALSE}
    whole = whole_floats(query, possible, notes)
    return Answers(query, {whole.get(value, value): share for value, share in possible.items()}, denominator)


def _task(
    calls: Calls, found: Sequence[tuple[Query, _Found]], options: Options, place: Location, notes: list[str]
) -> Task:
    slots = tuple(Variable(index, name, call.domain) for index, (name, call) in enumerate(calls.perceived.items()))
    named = {call.index: ops.var(slot) for call, slot in zip(calls.perceived.values(), slots, strict=True)}
    labels: dict[str, Label] = {}
    stems: set[str] = set()
    chance, supervised = False, list[Expr]()
    ground: dict[str, Query] = {}  # by the name of the label
    for query, each in found:
        if isinstance(each, Computed):
            shape, missing, certain = _computed_shape(each, slots, named), each.missing, True
        else:
            answers = _answers(query, each, calls, options, place, notes)
            cases = dict(zip(answers.numerators, substitute(list(answers.numerators.values()), named), strict=True))
            missing, certain = missing_label(cases) if query.head.args else 0, answers.denominator == 1
            shape = shape_of(slots, answers._replace(numerators=cases), missing) if cases else _NO_ANSWER
        chance |= not certain
        when = _supervision(query, shape, missing, certain, slots, options, place, notes)
        stem = unused(word(str(query.goal.functor), "query"), {*stems, *labels})
        stems.add(stem)
        supervised.append(when)
        for answer, value, shown in _supervised_parts(shape, when, options):
            name = stem if answer is None else unused(word(f"{stem} {answer}".replace("-", " m")), {*stems, *labels})
            labels[name] = Label(name, Formula(value, location=place), None if shown is ops.TRUE else Formula(shown))
            if not (query.head.args or options.positive_only or options.with_negatives):
                ground[name] = query
    if not slots:
        raise InputError("no query calls a network; ask for a predicate that does", place)
    support = ops.or_(*supervised)
    total = support is ops.TRUE or find_world(slots, [ops.not_(support)]) is None
    if len(found) > 1 and any(label.when for label in labels.values()):
        notes.append("Each query is a kind of example of its own, supervised wherever it has an answer.")
    negatives = negatives_shown(list(ground.values()), "unknown" if chance else "positives", list(ground))
    source = Source(open=(negatives,) if ground else (), chance=chance)
    labelled = None if total else Formula(support)
    return Task(slots, calls.types, tuple(labels.values()), source=source, labelled=labelled).widened()


def _supervised_parts(shape: Shape, when: Expr, options: Options) -> list[tuple[Value | None, Expr, Expr]]:
    """Each label of a query: the answer that it is named after, its value, and where training shows it."""
    if options.with_negatives or not shape.nested:
        return [(answer, value, when) for answer, value in shape.parts.items()]
    whole = [] if shape.outer is ops.FALSE else [(None, shape.parts[None], shape.outer)]
    return [*whole, *[(answer, holds, holds) for answer, holds in shape.nested.items()]]


def _computed_shape(label: Computed, slots: Sequence[Variable], named: dict[int, Expr]) -> Shape:
    values, derived, _, several, nested, outer = label.rewritten(lambda roots: substitute(roots, named))
    if len(values) > 1:
        return Shape(dict(enumerate(values, 1)), derived, several)
    return as_diagram(slots, Shape({None: values[0]}, derived, several, nested, outer))


def _supervision(
    query: Query,
    shape: Shape,
    missing: Value | None,
    certain: bool,
    slots: Sequence[Variable],
    options: Options,
    place: Location,
    notes: list[str],
) -> Expr:
    """The condition under which the label is supervised. It is `certain` if no chance is involved."""
    derived, positive = shape.derived, options.positive_only
    if derived is ops.FALSE or find_world(slots, [derived]) is None:
        hint = " (note that 1 and 1.0 differ in ProbLog)" if any("1.0" in note for note in notes) else ""
        remedy = "check its arguments against the rules" + (", or give --label-values" if query.head.args else "")
        raise InputError(f"{query.text} has no answer in any world, so it gives no label{hint}; {remedy}", place)
    if not query.head.args:
        reading = (
            "only where it is true, and must stay true" if positive else "both where it is true and where it is false"
        )
        notes.append(f"{query.text} is supervised {reading}.")
        return derived if positive else ops.TRUE
    if shape.several and certain:
        kept = "their set" if options.with_negatives else "each of them, and may add others"
        notes.append(f"{query.text} has several answers in some worlds. A valid mapping keeps {kept}.")
    elif derived is ops.TRUE and certain:
        notes.append(f"{query.text} has one label in each world.")
    if derived is not ops.TRUE:
        shown = "" if missing is None else f" (shown as {missing})"
        notes.append(
            f"{query.text} has no label in some worlds{shown}. They do not supervise it, and predicting one is invalid."
        )
    return derived
