"""A program whose networks read known symbols, as a Problem with an output for each entry of their tables.

Such a network learns a lookup table, which no map between values describes. Nor does the program say which table is
intended, so that comes from --intended or, if every query is known to be true, from the queries.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import product

from rs_sat import limits
from rs_sat.errors import InputError
from rs_sat.formats.deepproblog.intended import intended_table
from rs_sat.formats.deepproblog.program import Program
from rs_sat.formats.deepproblog.shape import Answers
from rs_sat.formats.deepproblog.slots import Calls
from rs_sat.formats.deepproblog.training import negatives_shown
from rs_sat.formats.logic.tables import count_worlds, size
from rs_sat.formats.options import Options
from rs_sat.lowering.worlds import find_world
from rs_sat.model import ops
from rs_sat.model.expr import Expr, Value, Variable, variables_of
from rs_sat.model.names import first_few
from rs_sat.model.problem import Formula, Problem, Source
from rs_sat.model.rewrite import substitute


def lookup_problem(program: Program, calls: Calls, answers: Sequence[Answers], options: Options) -> Problem:
    """The entries come first among the outputs. A network on images adds one for each of its values, as in a Task."""
    entries = {name: entry.variable for name, entry in calls.entries.items()}
    networks = ", ".join(dict.fromkeys(entry.network for entry in calls.entries.values()))
    outputs = [Variable(index, name, entry.domain) for index, (name, entry) in enumerate(entries.items())]
    learnt = {entry.index: ops.var(output) for entry, output in zip(entries.values(), outputs, strict=True)}
    notes = [f"The lookup table of {networks} has an entry for each combination of the symbols that it reads."]
    if free := [name for name, entry in calls.entries.items() if not entry.reached]:
        share = f"{len(free):,} of the {len(entries):,} entries"
        notes.append(f"No query reaches {share}, so they are free: {first_few(free)}.")
    if options.intended is None:
        constraints = _all_true(program, calls, answers, options.positive_only, learnt)
        table = find_world(outputs, [constraint.expr for constraint in constraints])
        if table is None:
            raise InputError("no table makes all the queries true; correct the queries or the rules", program.place)
        notes.append(
            "One table that makes every query true stands in for the intended one. The verdict and the count do not "
            "depend on that choice, but examples and repairs do, so name the table with --intended before using them."
        )
        return Problem(tuple(outputs), table, constraints, source=Source(notes=tuple(notes)))

    intended = intended_table(options.intended, calls.entries, program.place)
    truth = {entry.index: value for entry, value in zip(entries.values(), intended, strict=True)}
    maps: dict[str, dict[Value, Expr]] = {}
    for kind, slot in dict(zip(calls.types, calls.perceived.values(), strict=True)).items():
        new = [Variable(index, f"{kind}({v})", slot.domain) for index, v in enumerate(slot.domain, len(outputs))]
        maps[kind] = dict(zip(slot.domain, map(ops.var, new), strict=True))
        outputs += new
        intended += slot.domain
    map_of = {slot: maps[kind] for slot, kind in zip(calls.perceived.values(), calls.types, strict=True)}
    kept, negative = [], []
    for each in answers:
        constraint, has_negatives = _keeps_label(each, truth, learnt, map_of, options, program)
        kept.append(constraint)
        if has_negatives and not options.with_negatives:
            negative.append(each.query)
    source = Source(notes=tuple(notes), open=(negatives_shown(negative, "unknown"),) if negative else ())
    return Problem(tuple(outputs), tuple(intended), tuple(kept), source=source)


def _all_true(
    program: Program, calls: Calls, answers: Sequence[Answers], positive: bool, learnt: Mapping[int, Expr]
) -> tuple[Formula, ...]:
    """The constraints of queries that hold their own labels. Any other query needs the intended table."""
    name, entry = next(iter(calls.entries.items()))
    name_it = f"name the table with --intended, by rules or as in '{name}={entry.variable.domain[0]},...'"
    if calls.perceived or any(each.denominator > 1 for each in answers):
        remedy = f"the labels depend on that table, so {name_it}"
    elif asked := next((each.query for each in answers if each.query.head.args), None):
        remedy = f"write the right label into {asked.text} and add --positive-only, or {name_it}"
    elif not positive:
        remedy = f"add --positive-only if every query is true, or {name_it}"
    else:
        holds = substitute([each.numerators.get(1, ops.FALSE) for each in answers], learnt)
        return tuple(Formula(ops.truth(condition), location=program.place) for condition in holds)
    cause = (
        f"the network {entry.network} reads known symbols, so it learns a lookup table, but none is named as intended"
    )
    raise InputError(f"{cause}; {remedy}. If the numbers name images, write them as img(1)", entry.location)


def _keeps_label(
    answers: Answers,
    truth: Mapping[int, Value],
    learnt: Mapping[int, Expr],
    map_of: Mapping[Variable, Mapping[Value, Expr]],
    options: Options,
    program: Program,
) -> tuple[Formula, bool]:
    """The constraint that a query keeps the answers of the intended table, in each world where it has any.

    With it comes whether that relies on examples in which a ground query is false.
    """
    query, numerators = answers.query, list(answers.numerators.values())
    intended = substitute(numerators, {index: ops.const(value) for index, value in truth.items()})
    seen = [slot for slot in variables_of(numerators) if slot in map_of]
    if count_worlds(seen) * size(numerators) > limits.TABLE_PROGRAM_NODES:
        cause = f"{query.text} reads both images and a lookup table, and has too many worlds to list"
        raise InputError(f"{cause}; ask about fewer images, or write the table as facts", program.place)
    only_true = bool(query.head.args) and answers.denominator == 1 and not options.with_negatives
    kept, has_negatives = [], False
    for world in product(*[slot.domain for slot in seen]):
        values = dict(zip(seen, world, strict=True))
        label = substitute(intended, {slot.index: ops.const(value) for slot, value in values.items()})
        if any(part.data for part in label) or not (options.positive_only or query.head.args):
            predicted = {**learnt, **{slot.index: map_of[slot][value] for slot, value in values.items()}}
            pairs = zip(substitute(numerators, predicted), label, strict=True)
            kept.append(ops.and_(*[ops.eq(found, part) for found, part in pairs if part.data or not only_true]))
            has_negatives |= not query.head.args and sum(part.data for part in label) < answers.denominator
    if not kept:
        raise InputError(f"{query.text} has no answer under --intended; correct one of the two", program.place)
    return Formula(ops.and_(*kept), location=program.place), has_negatives
