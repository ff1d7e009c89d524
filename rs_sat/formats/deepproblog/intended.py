"""The intended lookup table, from the values or the rules that --intended gives."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress

from rs_sat.errors import InputError, Location
from rs_sat.formats.deepproblog.grounding import Grounder
from rs_sat.formats.deepproblog.program import Program
from rs_sat.formats.deepproblog.slots import Entry
from rs_sat.formats.files import File
from rs_sat.formats.intended import intended_words
from rs_sat.model import ops
from rs_sat.model.expr import Value
from rs_sat.model.names import first_few

_FLAG = Location("--intended")


def intended_table(text: str, entries: Mapping[str, Entry], place: Location) -> list[Value]:
    """The value of each entry. Those that no query reaches may be left out, and their first value then stands in."""
    reached = {name: entry for name, entry in entries.items() if entry.reached}
    if len(reached) < len(entries):
        with suppress(InputError):
            return _values(text, entries, place)
    given = dict(zip(reached, _values(text, reached, place), strict=True))
    return [given.get(name, entry.variable.domain[0]) for name, entry in entries.items()]


def _values(text: str, entries: Mapping[str, Entry], place: Location) -> list[Value]:
    if ":-" in text or text.rstrip().endswith("."):
        words = _from_rules(text.rstrip().removesuffix(".") + " .", entries)
    else:
        words = [word.strip("'") for word in intended_words(text, list(entries), place)]
    table = []
    for word, (name, entry) in zip(words, entries.items(), strict=True):
        known = {str(value): value for value in entry.variable.domain}
        if word not in known:
            raise InputError(f"--intended gives {word!r} for {name}; use one of {first_few(list(known))}", place)
        table.append(known[word])
    return table


def _from_rules(rules: str, entries: Mapping[str, Entry]) -> list[str]:
    """The rules define a predicate with each network's name and inputs and, unless it is Boolean, its value."""
    goals = [f"{e.network}({','.join([*e.inputs] if e.boolean else [*e.inputs, 'V'])})" for e in entries.values()]
    program = Program(File(_FLAG.file or "", rules), goals, neural=False)
    grounder, words = Grounder(program), []
    for query, entry in zip(program.queries, entries.values(), strict=True):
        cases = {value: holds for value, holds in grounder.cases(query, None).items() if holds is not ops.FALSE}
        if any(holds is not ops.TRUE for holds in cases.values()):
            raise InputError(f"{query.text} is left to chance or to a network; write plain rules", _FLAG)
        if len(cases) != 1 and not entry.boolean:
            raise InputError(f"{query.text} has {len(cases)} answers; give each entry exactly one value", _FLAG)
        words.append(str(next(iter(cases), 0)))
    return words
