"""Building the minimal automaton of anything that steps through letters."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Sequence
from itertools import islice
from typing import Any

from rs_sat import limits
from rs_sat.formats.traces.ltlf import TooLarge
from rs_sat.model import ops
from rs_sat.model.evaluate import Evaluator
from rs_sat.model.expr import Expr, Variable
from rs_sat.model.problem import Formula
from rs_sat.model.traces import Automaton, Output
from rs_sat.sat.combinations import combinations

Step = Callable[[Any, Any], tuple[Hashable, Output]]
"""From a state and the truth values of the atoms, the next state and its output."""


def minimal(slots: Sequence[Variable], atoms: list[Expr], start: Hashable, step: Step, names: list[str]) -> Automaton:
    """Raises TooLarge past the limits."""
    worlds = dict(islice(combinations(slots, atoms), limits.AUTOMATON_LETTERS + 1))
    if len(worlds) > limits.AUTOMATON_LETTERS:
        raise TooLarge
    truths = sorted(worlds, reverse=True)
    moves, outputs = _minimised(*_explored(start, step, truths))
    columns = list(zip(*moves, strict=True))
    letters = _numbered(columns)
    firsts = [letters.index(letter) for letter in range(max(letters) + 1)]
    return Automaton(
        Formula(_letter(slots, atoms, dict(zip(truths, letters, strict=True)))),
        tuple([worlds[truths[first]] for first in firsts]),
        tuple([tuple([row[first] for first in firsts]) for row in moves]),
        tuple(outputs),
        tuple(names),
    )


def _explored(start: Hashable, step: Step, truths: Sequence[Output]) -> tuple[list[list[int]], list[Output]]:
    states: list[tuple[Hashable, Output]] = [(start, ())]  # no trace is empty, so the start needs no output
    numbers, moves = {states[0]: 0}, list[list[int]]()
    for state, _ in states:
        moves.append([])
        for each in truths:
            after = step(state, each)
            if numbers.setdefault(after, len(states)) == len(states):
                states.append(after)
            moves[-1].append(numbers[after])
        if len(states) > limits.AUTOMATON_STATES or len(states) * len(truths) > limits.AUTOMATON_MOVES:
            raise TooLarge
    return moves, [output for _, output in states]


def _minimised(moves: list[list[int]], outputs: list[Output]) -> tuple[list[list[int]], list[Output]]:
    """By Moore's refinement. The start becomes one with any state that moves as it does."""
    blocks = _numbered(outputs)
    while True:
        rows = [tuple([blocks[target] for target in row]) for row in moves]
        finer = _numbered(zip(blocks, rows, strict=True))
        if finer == blocks:
            break
        blocks = finer
    if rows[0] in rows[1:]:
        twin = rows.index(rows[0], 1)
        blocks, outputs = _numbered([blocks[twin], *blocks[1:]]), [outputs[twin], *outputs[1:]]
    firsts = [blocks.index(block) for block in range(max(blocks) + 1)]
    return [[blocks[target] for target in moves[first]] for first in firsts], [outputs[first] for first in firsts]


def _numbered(items: Iterable[Hashable]) -> list[int]:
    numbers: dict[Hashable, int] = {}
    return [numbers.setdefault(item, len(numbers)) for item in items]


def _letter(slots: Sequence[Variable], atoms: list[Expr], letters: dict[Output, int]) -> Expr:
    read = [slot for slot in slots if any(atom.scope >> slot.index & 1 for atom in atoms)]
    if len(read) == 1:
        truths = Evaluator(atoms)
        return ops.table(read[0], [letters[truths({read[0].index: value})] for value in read[0].domain])

    def decided(cases: list[Output]) -> Expr:
        if len({letters[case] for case in cases}) == 1:
            return ops.const(letters[cases[0]])
        atom = next(i for i in range(len(atoms)) if len({case[i] for case in cases}) > 1)
        return ops.ite(atoms[atom], *[decided([case for case in cases if case[atom] == truth]) for truth in (1, 0)])

    return decided(list(letters))
