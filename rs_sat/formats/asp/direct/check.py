"""A check of the derived atoms against clingo, which solves the program on a sample of worlds, one at a time."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from random import Random

import clingo
from clingo import ast

from rs_sat import limits
from rs_sat.errors import GaveUp
from rs_sat.formats.asp.direct.derive import Atoms
from rs_sat.formats.asp.direct.syntax import Predicate
from rs_sat.formats.asp.grounding import Ground, descendants, is_false
from rs_sat.formats.asp.labels import ANY, Goal, matches
from rs_sat.lowering.worlds import find_world
from rs_sat.model import ops
from rs_sat.model.evaluate import Evaluator
from rs_sat.model.expr import Expr, Value, Variable

_WORLDS = 24
_ENOUGH_RULES = 100_000  # No further world is taken after this many ground rules.

_Constants = tuple[tuple[int, str], ...]  # the arguments of an atom that are constants, by their place


class _Work:
    """A clingo observer that counts the ground rules."""

    def __init__(self) -> None:
        self.rules = 0

    def rule(self, *_: object) -> None:
        self.rules += 1
        if self.rules > limits.GROUND_RULES:
            raise GaveUp


class _Holding:
    """Finds the atoms of a predicate that hold in a world."""

    def __init__(self, name: str, atoms: Atoms) -> None:
        parts = [part for arguments, condition in atoms.items() for part in (*arguments, condition)]
        self._name, self._atoms = name, atoms
        self._exprs = list({part: None for part in parts if isinstance(part, Expr)})
        self._evaluate = Evaluator(self._exprs)

    def __call__(self, world: Sequence[Value]) -> set[clingo.Symbol]:
        numbers = dict(zip(self._exprs, map(int, self._evaluate(world)), strict=True))
        return {
            clingo.Function(self._name, [clingo.Number(numbers[a]) if isinstance(a, Expr) else a for a in arguments])
            for arguments, condition in self._atoms.items()
            if numbers[condition]
        }


def agrees_with_clingo(
    ground: Ground,
    slots: Sequence[Variable],
    networks: Mapping[Predicate, Atoms],
    solvable: Expr,
    derived: Mapping[Goal, Atoms],
) -> bool:
    """Whether each world of the sample has a stable model just where `solvable` says, with just the derived atoms."""
    program, work = _needed_rules(ground, list(derived)), _Work()
    inputs = [_Holding(name, atoms) for (name, _), atoms in networks.items()]
    labels = {goal: _Holding(goal.name, atoms) for goal, atoms in derived.items()}
    is_solvable = Evaluator([solvable])
    cases = [ops.and_(solvable, ops.or_(*atoms.values())) for atoms in derived.values()] or [solvable]
    for world in _sample(slots, cases):
        control = clingo.Control(["--opt-mode=ignore", "--warn=none"])
        control.register_observer(work)  # type: ignore[arg-type]
        control.add(program + "".join(f"{atom}." for holding in inputs for atom in holding(world)))
        control.ground([("base", [])])
        has_model = bool(control.solve().satisfiable)
        if has_model != bool(is_solvable(world)[0]):
            return False
        if has_model and any(holding(world) != _facts(control, goal) for goal, holding in labels.items()):
            return False
        if work.rules > _ENOUGH_RULES:
            break
    return True


def _facts(control: clingo.Control, goal: Goal) -> set[clingo.Symbol]:
    """The program is stratified, so grounding has made a fact of each atom of its one stable model."""
    found = [atom.symbol for atom in control.symbolic_atoms.by_signature(goal.name, goal.arity) if atom.is_fact]
    return {symbol for symbol in found if goal.pattern is None or matches(symbol, goal.pattern)}


def _sample(slots: Sequence[Variable], cases: Sequence[Expr]) -> Iterator[Sequence[Value]]:
    """Random worlds, and then one on each side of every case that those leave on one side, as they do a Sudoku."""
    random, unseen = Random(0), dict.fromkeys([*cases, *map(ops.not_, cases)])
    sides, evaluate = list(unseen), Evaluator(list(unseen))
    for number in range(_WORLDS):
        # Every other world keeps to two values, since equal values are otherwise rare.
        values = {slot.domain: slot.domain for slot in slots}
        if number % 2:
            values = {domain: tuple(random.sample(domain, 2)) for domain in values}
        yield (world := [random.choice(values[slot.domain]) for slot in slots])
        for side, holds in zip(sides, evaluate(world), strict=True):
            if holds:
                unseen.pop(side, None)
    for side in unseen:
        found = None if side is ops.FALSE else find_world(slots, [side])
        if found is not None:
            yield found


def _needed_rules(ground: Ground, goals: Sequence[Goal]) -> str:
    """The program without the atoms that nothing asks for. A rule over any eight images has 8^8 of them."""
    lines, rules = [], list[ast.AST]()
    for statement in ground.statements:
        if statement.ast_type is ast.ASTType.Rule and statement.body:
            rules += statement.unpool()
        elif statement.ast_type in (ast.ASTType.Rule, ast.ASTType.Definition):
            lines.append(str(statement))
    asked: dict[Predicate, set[_Constants]] = defaultdict(set)
    for goal in goals:
        terms = [] if goal.pattern is None else list(map(str, goal.pattern.arguments))
        asked[goal.name, goal.arity].add(tuple((i, term) for i, term in enumerate(terms) if ANY not in term))
    for node in descendants([literal for rule in rules for literal in rule.body]):
        if node.ast_type is ast.ASTType.SymbolicAtom:
            written = node.symbol.arguments
            constants = [(i, str(term)) for i, term in enumerate(written) if term.ast_type is ast.ASTType.SymbolicTerm]
            asked[node.symbol.name, len(written)].add(tuple(constants))
    return "\n".join([*lines, *[line for rule in rules for line in _narrowed(rule, asked)]])


def _narrowed(rule: ast.AST, asked: Mapping[Predicate, set[_Constants]]) -> Iterator[str]:
    """The rule once for each way in which its head is asked for, with those constants in place of variables."""
    if is_false(rule.head):
        yield str(rule)
        return
    head, body = rule.head.atom.symbol, list(map(str, rule.body))
    variables = {i: term.name for i, term in enumerate(head.arguments) if term.ast_type is ast.ASTType.Variable}
    ways = {
        tuple(f"{variables[i]} = {constant}" for i, constant in constants if i in variables)
        for constants in asked.get((head.name, len(head.arguments)), ())
    }
    for equalities in [()] if () in ways else sorted(ways):
        yield f"{head} :- {'; '.join([*equalities, *body])}."
