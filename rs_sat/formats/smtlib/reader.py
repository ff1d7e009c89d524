"""An SMT-LIB script as a Problem. Each declared constant is an output, and each variable of an `exists` is hidden."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from typing import Any

from rs_sat import limits
from rs_sat.errors import InputError, Location, suggestion
from rs_sat.formats.files import File
from rs_sat.formats.intended import intended_words
from rs_sat.formats.options import Options
from rs_sat.formats.smtlib.bounds import allowed
from rs_sat.formats.smtlib.legend import Entry
from rs_sat.formats.smtlib.operators import BOOL, INT
from rs_sat.formats.smtlib.script import Entries, Script
from rs_sat.formats.smtlib.syntax import integer
from rs_sat.formats.smtlib.terms import translate
from rs_sat.model import ops
from rs_sat.model.expr import Value, Variable
from rs_sat.model.problem import Assignment, Formula, Problem, Source


def read(file: File, options: Options) -> Problem:
    script, whole = Script(file), Location(file.name)
    outputs = [symbol for symbol, _ in script.constants]
    conjuncts, hidden = _conjuncts_and_hidden(script)
    notes: list[str] = []
    entries = _entries(script, outputs, hidden, allowed(term for term, _ in conjuncts), options.concepts, notes, whole)
    variables = _variables(entries, whole)
    leaves = {
        symbol: ops.table(variable, entry.codes)
        for symbol, variable, entry in zip([*outputs, *hidden], variables, entries, strict=True)
    }
    exprs = translate(conjuncts, leaves.__getitem__, script.scope.places)
    return Problem(
        outputs=variables[: len(outputs)],
        intended=_intended(entries[: len(outputs)], options.intended, notes, whole),
        constraints=tuple(
            Formula(expr, location=at) for expr, (_, at) in zip(exprs, conjuncts, strict=True) if expr is not ops.TRUE
        ),
        hidden=variables[len(outputs) :],
        source=Source(notes=tuple(notes)),
    )


def _conjuncts_and_hidden(script: Script) -> tuple[Entries, list[Any]]:
    """The parts that must all hold, and the variables of each `exists` among them."""
    scope, stack = script.scope, script.assertions[::-1]
    conjuncts: Entries = []
    hidden: dict[Any, None] = {}
    seen: set[Any] = set()
    while stack:
        term, at = stack.pop()
        if term in seen:
            continue
        seen.add(term)
        if term.is_and():
            stack += [(arg, at) for arg in term.args()[::-1]]
        elif term.is_exists():
            # Each call of a function that holds an `exists` has witnesses of its own.
            again = {old: scope.fresh(scope.unknowns[old]).node for old in term.quantifier_vars() if old in hidden}
            hidden.update(dict.fromkeys(again.get(old, old) for old in term.quantifier_vars()))
            stack.append((scope.env.substituter.substitute(term.arg(0), again) if again else term.arg(0), at))
        else:
            conjuncts.append((term, at))
    return conjuncts, list(hidden)


def _entries(
    script: Script,
    outputs: list[Any],
    hidden: list[Any],
    bounds: dict[Any, Sequence[int]],
    flag: str | None,
    notes: list[str],
    whole: Location,
) -> list[Entry]:
    unknowns, legend = script.scope.unknowns, script.legend
    integers = {unknowns[symbol].name for symbol in [*outputs, *hidden] if unknowns[symbol].sort == INT}
    for name, entry in legend.items():
        if name not in integers:
            raise InputError(f"this comment describes {name!r}, which is no Int constant; remove it", entry.at)

    def bounded(symbol: Any, remedy: str) -> Sequence[int]:
        name, _, at = unknowns[symbol]
        if symbol not in bounds:
            raise InputError(f"the range of the integer {name!r} is not stated; {remedy}", at)
        if bounds[symbol][limits.DOMAIN_VALUES :]:
            raise InputError(f"{name!r} has over {limits.DOMAIN_VALUES:,} values; {remedy}", at)
        return bounds[symbol]

    concepts: tuple[int, ...] = ()
    if flag is not None:
        concepts = _concepts(flag, whole)
        if not any(unknowns[symbol].sort == INT for symbol in outputs):
            notes.append("--concepts applies to Int constants, and this file has none")
    elif plain := [s for s in outputs if unknowns[s].sort == INT and unknowns[s].name not in legend]:
        ranges = [bounded(symbol, "give --concepts, as in --concepts 0..9") for symbol in plain]
        concepts = tuple(sorted(set().union(*ranges)))
        notes.append("the concepts are the integers within the asserted bounds; --concepts gives others")

    entries, declared = [], {unknowns[symbol].name for symbol in outputs}
    for i, symbol in enumerate([*outputs, *hidden]):
        name, sort, at = unknowns[symbol]
        if sort != INT:
            values = (0, 1) if sort == BOOL else script.scope.enumerations[sort]
            entry = Entry(name, values, tuple(range(len(values))))
        elif name not in legend or (i >= len(outputs) and name in declared):
            numbers = (
                concepts if i < len(outputs) else tuple(bounded(symbol, "bound it inside `exists`, as in (<= 0 h 9)"))
            )
            entry = Entry(name, numbers, numbers)
        else:
            entry = legend[name]
            if flag is not None and i < len(outputs):
                if entry.codes != entry.values:
                    raise InputError(f"the file names the concepts of {name!r}; leave out --concepts", entry.at)
                entry = entry._replace(values=concepts, codes=concepts)
        entries.append(entry._replace(at=at))
    return entries


def _variables(entries: list[Entry], whole: Location) -> tuple[Variable, ...]:
    if len(entries) > limits.VARIABLES:
        raise InputError(f"this makes over {limits.VARIABLES:,} variables; declare fewer", entries[limits.VARIABLES].at)
    if sum(len(entry.values) for entry in entries) > limits.VARIABLE_VALUES:
        raise InputError(f"the variables have over {limits.VARIABLE_VALUES:,} values in all; use fewer", whole)
    variables: dict[str, Variable] = {}
    for entry in entries:
        name = entry.name
        if name in variables:  # a quantified variable may shadow another
            name = f"{name}#{len(variables)}"
        while name in variables:
            name += "'"
        variables[name] = Variable(len(variables), name, entry.values)
    return tuple(variables.values())


def _words(text: str, flag: str, whole: Location) -> list[str]:
    """The items of a flag's list, with its ranges written out."""
    words: list[str] = []
    tidy = re.sub(r"\s*(\.\.|=)\s*", r"\1", text.strip().strip("[]{}"))
    for word in re.findall(r"(?:\|[^|]*\||[^\s,;])+", tidy):
        ends = [integer(end, whole) for end in word.split("..")]
        if len(ends) != 2 or ends[0] is None or ends[1] is None:
            words.append(word)
        elif 0 <= ends[1] - ends[0] < limits.DOMAIN_VALUES - len(words):
            words += map(str, range(ends[0], ends[1] + 1))
        else:
            remedy = f"put the lower end first, and use at most {limits.DOMAIN_VALUES:,} values"
            raise InputError(f"{flag} has the range {word}; {remedy}", whole)
    return words


def _concepts(text: str, whole: Location) -> tuple[int, ...]:
    numbers = [integer(word, whole) for word in _words(text, "--concepts", whole)]
    concepts = tuple(dict.fromkeys(number for number in numbers if number is not None))
    if not numbers or len(concepts) < len(numbers):
        raise InputError(f"--concepts is {text[:60]!r}; give different integers, as in 0..9 or 1,2,4", whole)
    return concepts


def _intended(outputs: list[Entry], text: str | None, notes: list[str], whole: Location) -> Assignment:
    if text is not None:
        words = intended_words(text, [output.name for output in outputs], whole)
        return tuple(_concept(word, output, whole) for word, output in zip(words, outputs, strict=True))
    intended: list[Value] = []
    used: Counter[tuple[Value, ...]] = Counter()
    for name, values, _, stated, at in outputs:
        if stated is not None:
            intended.append(_concept(str(stated), Entry(name, values, ()), whole) if stated not in values else stated)
        elif used[values] < len(values):
            intended.append(values[used[values]])
            used[values] += 1
        else:
            cause = f"{len(values)} concepts are too few to give {name!r} its own by default"
            raise InputError(f"{cause}; give --intended, with a concept for each constant in order", at)
    if used:
        notes.append(
            "the intended mapping is taken to give the i-th constant the i-th concept; --intended gives another"
        )
    return tuple(intended)


def _concept(word: str, output: Entry, whole: Location) -> Value:
    for value in (integer(word, whole), word.strip("|"), {"false": 0, "true": 1}.get(word.lower())):
        if value is not None and value in output.values:
            return value
    remedy = suggestion(word, map(str, output.values))
    raise InputError(f"the intended value {word[:60]!r} is not a concept of {output.name!r}; {remedy}", whole)
