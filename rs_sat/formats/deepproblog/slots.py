"""One slot for each network and input, under a name that a user would choose."""

from __future__ import annotations

import re
from collections.abc import Container, Iterator, Mapping
from itertools import product
from math import prod
from typing import NamedTuple

from problog.logic import Constant, Term, term2list

from rs_sat import limits
from rs_sat.errors import InputError, Location
from rs_sat.formats.deepproblog.engine import Slot
from rs_sat.formats.deepproblog.probabilities import distribution, is_drawn, is_learnable
from rs_sat.formats.deepproblog.program import Program, spelling, subterms, value_of
from rs_sat.formats.logic.chance import LEARNABLE, Chances
from rs_sat.model.assumptions import Assumption
from rs_sat.model.expr import Variable
from rs_sat.model.names import first_few

_NAMED = 12  # The slots that a note explains, which fill about three lines.
_DRAWN_NOTE = (
    "t(_) starts at random, so it is held at an arbitrary value that has no special property. To choose the value, "
    "write it as in t(0.2)."
)


class Entry(NamedTuple):
    """What a network gives for some known symbols."""

    variable: Variable
    network: str
    inputs: tuple[str, ...]
    boolean: bool
    location: Location
    reached: bool  # whether some query calls it


class Calls(NamedTuple):
    """The variables of a grounding by kind: the slots proper, the entries of lookup tables and the random choices."""

    perceived: dict[str, Variable]
    types: tuple[str, ...]
    entries: dict[str, Entry]
    chances: Chances
    images: dict[str, tuple[str, ...]]  # what each slot reads, apart from known symbols
    notes: list[str]
    open: list[Assumption]


class Slots:
    """A variable for each call of a network or of a random choice that grounding meets."""

    def __init__(self, program: Program) -> None:
        self._program = program
        self._variables: dict[Slot, Variable] = {}
        self._inputs: dict[Slot, Term] = {}
        self._met_with: dict[Slot, int] = {}  # how many variables there were after the grounding that met it
        self._networks = {name: network for name, network in program.networks.items() if not network.chance}
        self._types: dict[str, str] = {}
        for name in self._networks:
            self._types[name] = unused(word(name), {"bool", *self._types.values()})
        self._values = {v for network in self._networks.values() if not network.boolean for v in network.values}
        self._asked = {spelling(part) for query in program.queries for part in subterms(query.goal) if not part.arity}

    def __getitem__(self, slot: Slot) -> Variable:
        return self._variables[slot]

    @property
    def variables(self) -> tuple[Variable, ...]:
        return tuple(self._variables.values())

    def add(self, called: Mapping[Slot, Term]) -> None:
        for slot, inputs in called.items():
            if slot not in self._variables:
                index, values = len(self._variables), self._program.networks[slot.network].values
                self._variables[slot], self._inputs[slot] = Variable(index, f"call {index}", values), inputs
        self._met_with = dict.fromkeys(called, len(self._variables)) | self._met_with
        if len(self._variables) > limits.VARIABLES:
            raise InputError(f"the queries read over {limits.VARIABLES:,} inputs; use fewer", self._program.place)

    def divided(self, intended: str | None) -> Calls:
        """A network learns a table if --intended names it, or else if it reads nothing but numbers and values."""
        leaves = {slot: self._leaves(inputs) for slot, inputs in self._inputs.items() if slot.network in self._networks}
        symbolic = {slot for slot, parts in leaves.items() if parts and all(map(self._is_symbol, parts))}
        tables = {slot.network for slot in symbolic if not self._may_name_an_image(slot)}
        named = {name for name, kind in self._types.items() if re.search(rf"\b{kind}\s*\(", intended or "")}
        if intended is not None and not (tables or named):
            tables = {slot.network for slot in symbolic}
        known = {
            s: parts for s, parts in leaves.items() if s.network in named or (s.network in tables and s in symbolic)
        }
        perceived = {slot: parts for slot, parts in leaves.items() if slot not in known}
        names = _names(perceived, self._met_with)
        marks = {slot: term2list(inputs.args[0], False) for slot, inputs in self._inputs.items() if slot not in leaves}
        chances = {
            self[slot]: distribution(written, slot.network, self._program.networks[slot.network].location)
            for slot, written in marks.items()
        }
        every_mark = [mark for written in marks.values() for mark in written]
        return Calls(
            perceived={name: self[slot] for slot, name in names.items()},
            types=tuple(self._types[slot.network] for slot in perceived),
            entries=self._entries(known),
            chances=chances,
            images={name: self._images(perceived[slot]) for slot, name in names.items()},
            notes=_slots_note(names) + [_DRAWN_NOTE] * any(map(is_drawn, every_mark)),
            open=[*self._assumptions(perceived), *[LEARNABLE] * any(map(is_learnable, every_mark))],
        )

    def _leaves(self, inputs: Term) -> list[Term]:
        """What a network reads in the end, behind any lists and encoders."""
        leaves, stack = [], [inputs]
        while stack:
            part = stack.pop()
            if part.arity and (part.functor == "." or str(part.functor).strip("'") in self._program.encoders):
                stack += reversed(part.args)
            elif part.functor != "[]":
                leaves.append(part)
        return leaves

    def _is_symbol(self, term: Term) -> bool:
        return _is_number(term) or value_of(term) in self._values

    def _images(self, leaves: list[Term]) -> tuple[str, ...]:
        """Where a slot reads nothing but numbers and values, those name its input."""
        return tuple(map(spelling, [leaf for leaf in leaves if not self._is_symbol(leaf)] or leaves))

    def _may_name_an_image(self, slot: Slot) -> bool:
        """Whether the input is a single constant of a query, as in addition(1,2,L)."""
        leaves = self._leaves(self._inputs[slot])
        return len(leaves) == 1 and spelling(leaves[0]) in self._asked and "one_hot(" not in slot.inputs

    def _entries(self, known: Mapping[Slot, list[Term]]) -> dict[str, Entry]:
        """The entries in the order of their networks and inputs, which is the order of a plain list in --intended."""
        order = list(self._networks)
        rows: list[tuple[str, list[Term], Variable | None]] = [(s.network, known[s], self[s]) for s in known]
        rows += [(name, parts, None) for name, parts in self._unreached(known)]
        rows.sort(key=lambda row: (order.index(row[0]), [(isinstance(v, str), v) for v in map(value_of, row[1])]))
        entries: dict[str, Entry] = {}
        for index, (called, parts, variable) in enumerate(rows, len(self._variables)):
            kind, network = self._types[called], self._networks[called]
            name = unused(f"{kind}({','.join(str(value_of(part)) for part in parts)})", entries)
            inputs, reached = tuple(map(str, parts)), variable is not None
            variable = variable or Variable(index, name, network.values)
            entries[name] = Entry(variable, kind, inputs, network.boolean, network.location, reached)
        return entries

    def _unreached(self, known: Mapping[Slot, list[Term]]) -> Iterator[tuple[str, list[Term]]]:
        """A table has an entry for each combination of the symbols that its network reads in each place."""
        tables: dict[tuple[str, int], list[list[Term]]] = {}
        for slot, parts in known.items():
            tables.setdefault((slot.network, len(parts)), []).append(parts)
        for (name, _), rows in tables.items():
            columns = [{value_of(part): part for part in column} for column in zip(*rows, strict=True)]
            total = prod(map(len, columns))
            if total > limits.VARIABLES:
                cause = f"the queries reach only {len(rows):,} of the {total:,} entries of the table of {name}"
                remedy = "it can get all the others wrong, so to count its shortcuts, ask about fewer symbols"
                raise InputError(f"{cause}; {remedy}", self._networks[name].location)
            reached = {tuple(map(value_of, parts)) for parts in rows}
            for values in product(*columns):
                if values not in reached:
                    yield name, [column[value] for column, value in zip(columns, values, strict=True)]

    def _assumptions(self, perceived: Mapping[Slot, list[Term]]) -> Iterator[Assumption]:
        if idle := [name for name in self._networks if all(slot.network != name for slot in self._variables)]:
            yield Assumption(
                assumed=f"the concepts of {first_few(idle)}, which no query calls, do not matter",
                otherwise="they do, and then nothing keeps them right",
                settle="call every network in some --query, or remove the unused ones from the program",
            )
        on_symbols = [slot.network for slot, parts in perceived.items() if parts and all(map(self._is_symbol, parts))]
        for name in dict.fromkeys(on_symbols):
            yield Assumption(
                assumed=f"the numbers or values that {name} reads are the names of images",
                otherwise="they are known symbols, on which it learns a lookup table",
                settle="write an image as img(1), or name the table with --intended",
            )


def _slots_note(names: Mapping[Slot, str]) -> list[str]:
    found = [f"{name} is {slot.network} on {slot.inputs}" for slot, name in names.items()]
    more = f"; and {len(found) - _NAMED} more" if len(found) > _NAMED else ""
    return [f"Slots: {'; '.join(found[:_NAMED])}{more}."] if found else []


def _names(perceived: Mapping[Slot, list[Term]], met_with: Mapping[Slot, int]) -> dict[Slot, str]:
    """A slot is called after its input, and after its network too where several networks read that input.

    A further query never changes the names of the slots before it.
    """
    stems = {
        slot: word(re.sub(r"\btensor\(", "", " ".join(map(spelling, parts))), "") for slot, parts in perceived.items()
    }
    readers: dict[str, list[Slot]] = {}
    for slot, stem in stems.items():
        readers.setdefault(stem, []).append(slot)
    names, taken = {}, {"label"}
    for slot, stem in stems.items():
        networks = {other.network for other in readers[stem] if met_with[other] <= met_with[slot]}
        plain = len(networks) == 1 and stem[:1].isalpha()
        names[slot] = unused(stem if plain else word(f"{slot.network} {stem}"), taken)
        taken.add(names[slot])
    return names


def _is_number(term: Term) -> bool:
    return isinstance(term, Constant) and not term.is_string()


def word(text: str, default: str = "net") -> str:
    return "_".join(re.findall(r"[^\W_]+", text))[:60] or default


def unused(name: str, taken: Container[str]) -> str:
    candidate, number = name, 1
    while candidate in taken:
        number += 1
        candidate = f"{name}_{number}"
    return candidate
