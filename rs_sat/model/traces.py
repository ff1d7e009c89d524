"""Examples that are traces of worlds, and the automaton that labels them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import Literal, NamedTuple

from rs_sat.model.expr import Value
from rs_sat.model.problem import Formula
from rs_sat.model.rows import World

Supervised = Literal["last", "every"]
SUPERVISED: tuple[Supervised, ...] = ("last", "every")
Output = tuple[Value, ...]
"""One value for each label."""
Pair = tuple[int, int]
"""A true letter, and the letter that is read in its place."""


class Automaton(NamedTuple):
    """Minimal and deterministic, and starting in state 0. A letter is a class of worlds that no state tells apart."""

    letter: Formula  # the number of a world's letter
    examples: tuple[World, ...]  # a world of each letter
    moves: tuple[tuple[int, ...], ...]  # by state and letter
    outputs: tuple[Output, ...]
    names: tuple[str, ...]  # of the labels

    def run(self, letters: Iterable[int]) -> Iterator[Output]:
        """The output after each letter."""
        state = 0
        for letter in letters:
            state = self.moves[state][letter]
            yield self.outputs[state]

    def parting(self, pairs: Sequence[Pair]) -> list[Pair] | None:
        """A shortest run of these pairs after which the true and the read letters have different outputs, if any."""
        runs: dict[tuple[int, int], list[Pair]] = {(0, 0): []}
        waiting = [(0, 0)]
        for true, read in waiting:
            for pair in pairs:
                states = self.moves[true][pair[0]], self.moves[read][pair[1]]
                if states not in runs:
                    runs[states] = [*runs[true, read], pair]
                    if self.outputs[states[0]] != self.outputs[states[1]]:
                        return runs[states]
                    waiting.append(states)
        return None


class Trace(NamedTuple):
    """`wrong` has a step, the index of a label and its value in the table, wherever that is not the automaton's."""

    steps: tuple[World, ...]
    rows: int = 1
    wrong: tuple[tuple[int, int, Value], ...] = ()


class Written(NamedTuple):
    """The rule as the user gave it: named formulas, or else the parts of an automaton."""

    formulas: tuple[tuple[str, str], ...] = ()
    start: Value = 0
    edges: tuple[tuple[Value, str, Value], ...] = ()
    outputs: tuple[tuple[Value, Value], ...] = ()


class Traces(NamedTuple):
    """`listed` is None for all traces. The support of a Task with listed traces is the worlds of their steps."""

    automaton: Automaton
    written: Written
    supervised: Supervised = "last"
    listed: tuple[Trace, ...] | None = None

    def labelled_steps(self, length: int) -> range:
        return range(0 if self.supervised == "every" else length - 1, length)

    def demand(self, trace: Trace, letters: Sequence[int]) -> dict[int, Output]:
        """The labels that the table gives each labelled step of a trace with these letters."""
        outputs = list(map(list, self.automaton.run(letters)))
        for step, label, value in trace.wrong:
            outputs[step][label] = value
        return {step: tuple(outputs[step]) for step in self.labelled_steps(len(letters))}
