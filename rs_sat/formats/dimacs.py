"""DIMACS as a Task: each variable is a binary slot, and the label says whether all clauses hold."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping

from rs_sat import limits
from rs_sat.errors import InputError, Location
from rs_sat.formats.dimacs_syntax import parity_clauses, parse
from rs_sat.formats.files import File
from rs_sat.formats.options import Options
from rs_sat.lowering.worlds import find_world
from rs_sat.model import ops
from rs_sat.model.assumptions import Assumption
from rs_sat.model.expr import Expr, Variable
from rs_sat.model.problem import Formula, Label, Source
from rs_sat.model.task import Task

Clause = frozenset[int]
_WITH_NEGATIVES = Assumption(
    "training shows both the worlds that satisfy the clauses and those that do not",
    "training shows only the worlds that satisfy the clauses, as with a semantic loss",
    "give --with-negatives or --positive-only",
    "positives",
)


def read(file: File, options: Options) -> Task:
    formula, place = parse(file), Location(file.name)
    if options.positive_only and options.with_negatives:
        raise InputError("--positive-only and --with-negatives contradict each other; give one of them", place)
    shown = range(1, formula.variables + 1) if formula.projection is None else formula.projection
    if not 0 < len(shown) <= limits.DIMACS_SLOTS:
        remedy = f"declare or show 1 to {limits.DIMACS_SLOTS:,}"
        raise InputError(f"the formula has {len(shown):,} concepts; {remedy}", place)
    slots = {number: Variable(index, f"x{number}", (0, 1)) for index, number in enumerate(shown)}
    written, parities = list(formula.clauses), []
    for line in formula.parities:
        if all(abs(literal) in slots for literal in line):
            parities.append(ops.xor(*[_truth(literal, slots) for literal in line]))
        else:  # Only clauses can lose their auxiliary variables.
            written += parity_clauses(line, place)
    clauses = {clause for clause in map(frozenset, written) if not _always_true(clause)}
    notes = []
    if auxiliary := {abs(literal) for clause in clauses for literal in clause} - slots.keys():
        clauses = _eliminated(clauses, auxiliary, place)
        notes.append("Only projected variables are concepts: false means that no values of the rest fit the clauses.")
    holds = Formula(ops.and_(*_conditions(clauses, slots), *parities), location=place)
    variables = tuple(slots.values())
    if options.positive_only and find_world(variables, [holds.expr]) is None:
        raise InputError("no world satisfies the clauses, so --positive-only leaves no data; correct them", place)
    left_open = () if options.positive_only or options.with_negatives else (_WITH_NEGATIVES,)
    return Task(
        variables,
        ("bit",) * len(slots),
        (Label("holds", holds),),
        architecture="per-slot",
        source=Source(notes=tuple(notes), open=left_open),
        labelled=holds if options.positive_only else None,
    ).widened()


def _truth(literal: int, slots: Mapping[int, Variable]) -> Expr:
    return ops.table(slots[abs(literal)], (0, 1) if literal > 0 else (1, 0))


def _always_true(clause: Clause) -> bool:
    return any(-literal in clause for literal in clause)


def _eliminated(clauses: set[Clause], auxiliary: set[int], place: Location) -> set[Clause]:
    """Removes the auxiliary variables by resolution. The result holds where some values of them satisfy `clauses`."""
    containing: dict[int, set[Clause]] = defaultdict(set)
    for clause in clauses:
        for literal in clause:
            containing[literal].add(clause)
    steps = 0
    while auxiliary:
        variable = min(auxiliary, key=lambda v: (len(containing[v]) * len(containing[-v]), v))
        auxiliary.remove(variable)
        positive, negative = list(containing[variable]), list(containing[-variable])
        steps += len(auxiliary) // 10 + 10 * len(positive) * len(negative)
        if steps > limits.DIMACS_RESOLUTION_STEPS:
            cause = "the variables outside the projection (`c p show` or `c ind`) are too many to eliminate"
            raise InputError(f"{cause}; write the rule without them, for example as a Task file", place)
        for clause in positive + negative:
            clauses.remove(clause)
            for literal in clause:
                containing[literal].remove(clause)
        resolvents = {(a | b) - {variable, -variable} for a in positive for b in negative}
        for clause in sorted(resolvents, key=len):
            rarest = min((containing[literal] for literal in clause), key=len, default=set())
            if not _always_true(clause) and not any(other <= clause for other in rarest):
                clauses.add(clause)
                for literal in clause:
                    containing[literal].add(clause)
    return clauses


def _conditions(clauses: set[Clause], slots: Mapping[int, Variable]) -> Iterator[Expr]:
    """Yields a condition for each clause. Clauses that together state a parity become one XOR, to show its symmetry."""
    alike: dict[tuple[tuple[int, ...], int], list[Clause]] = defaultdict(list)
    for clause in sorted(clauses, key=sorted):
        alike[tuple(sorted(map(abs, clause))), sum(literal < 0 for literal in clause) % 2].append(clause)
    for (numbers, odd), group in alike.items():
        if len(numbers) > 1 and len(group) == 1 << (len(numbers) - 1):
            parity = ops.xor(*[ops.var(slots[number]) for number in numbers])
            yield ops.not_(parity) if odd else parity
        else:
            for clause in group:
                yield ops.or_(*[_truth(literal, slots) for literal in clause])
