"""One slot for each network and input, under a name that a user would choose."""

from __future__ import annotations

import re
from collections.abc import Container, Mapping

from problog.logic import Constant, Term, term2list

from rs_sat import limits
from rs_sat.errors import InputError
from rs_sat.formats.deepproblog.engine import Slot
from rs_sat.formats.deepproblog.program import Program, spelling, subterms, value_of
from rs_sat.model.expr import Variable

_NAMED = 12  # The slots that a note explains, which fill about three lines.


class Slots:
    """A slot is called after its input, and after its network too where several networks read that input."""

    def __init__(self, program: Program) -> None:
        self._program = program
        self._variables: dict[Slot, Variable] = {}
        self._types: dict[str, str] = {}
        for network in program.networks:
            self._types[network] = unused(word(network), {"bool", *self._types.values()})
        self._values = {v for network in program.networks.values() if not network.boolean for v in network.values}
        self._asked = {spelling(part) for query in program.queries for part in subterms(query.goal) if not part.arity}
        self._with_symbols: dict[str, None] = {}

    def __getitem__(self, slot: Slot) -> Variable:
        return self._variables[slot]

    @property
    def variables(self) -> tuple[Variable, ...]:
        return tuple(self._variables.values())

    @property
    def types(self) -> tuple[str, ...]:
        return tuple(self._types[slot.network] for slot in self._variables)

    def add(self, called: Mapping[Slot, Term]) -> None:
        readers: dict[str, set[str]] = {}
        for slot in (*self._variables, *called):
            readers.setdefault(slot.inputs, set()).add(slot.network)
        taken = {variable.name for variable in self._variables.values()} | {"label"}
        for slot, inputs in called.items():
            if slot not in self._variables:
                self._refuse_lookup_table(slot, inputs)
                stem = word(re.sub(r"\btensor\(", "", slot.inputs), "")
                if len(readers[slot.inputs]) > 1 or not stem[:1].isalpha():
                    stem = word(f"{slot.network} {stem}")
                name, values = unused(stem, taken), self._program.networks[slot.network].values
                taken.add(name)
                self._variables[slot] = Variable(len(self._variables), name, values)
        if len(self._variables) > limits.VARIABLES:
            raise InputError(f"the queries read over {limits.VARIABLES:,} inputs; use fewer", self._program.place)

    def notes(self) -> list[str]:
        found = [f"{variable.name} is {slot.network} on {slot.inputs}" for slot, variable in self._variables.items()]
        more = f"; and {len(found) - _NAMED} more" if len(found) > _NAMED else ""
        notes = [f"Slots: {'; '.join(found[:_NAMED])}{more}."]
        if idle := [name for name in self._program.networks if all(slot.network != name for slot in self._variables)]:
            notes.append(f"No query calls {', '.join(idle)}: nothing constrains it, and the answer leaves it out.")
        for name in self._with_symbols:
            notes.append(
                f"{name} is given a number or a value. That was read as naming an input, with a slot of its own."
            )
        return notes

    def _refuse_lookup_table(self, slot: Slot, inputs: Term) -> None:
        """A network that reads only known symbols learns a lookup table, which no map between values describes."""
        try:
            parts = term2list(inputs, False)
        except ValueError:
            parts = [inputs]
        symbols = [part for part in parts if _is_number(part) or value_of(part) in self._values]
        if not symbols:
            return
        if len(symbols) == len(parts) and (len(parts) > 1 or spelling(parts[0]) not in self._asked):
            cause = f"the network {slot.network} reads the known symbols {slot.inputs}, so it learns a lookup table"
            remedy = (
                "write a Problem file with an output for each entry, or, if these name images, write them as img(1)"
            )
            raise InputError(f"{cause}; {remedy}", self._program.networks[slot.network].location)
        self._with_symbols[slot.network] = None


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
