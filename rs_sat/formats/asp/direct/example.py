"""The labels of one kind of example, from rules that are not grounded."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence

import clingo

from rs_sat import tuning
from rs_sat.errors import GaveUp
from rs_sat.formats.asp.direct.check import agrees_with_clingo
from rs_sat.formats.asp.direct.derive import Atoms, Derivation
from rs_sat.formats.asp.direct.syntax import Predicate
from rs_sat.formats.asp.direct.terms import Known, is_fixed, known, symbol_of
from rs_sat.formats.asp.grounding import Ground, values_of
from rs_sat.formats.asp.labels import ANY, Example, Goal, Observed, Supervision, fresh, identifier
from rs_sat.lowering.worlds import find_world
from rs_sat.model import ops
from rs_sat.model.expr import Expr, Value, Variable


class DirectExample(Example):
    """Gives up unless some rule that the labels or the constraints need would ground to many instances.

    It also gives up if clingo finds other atoms on a sample of worlds.
    """

    def __init__(
        self,
        ground: Ground,
        slots: Sequence[Variable],
        networks: Mapping[Predicate, Atoms],
        facts: str,
        flags: Sequence[str],
    ) -> None:
        super().__init__(ground, slots, facts)
        self._derivation = derivation = Derivation(ground, networks)
        if derivation.instances_bound < tuning.GROUNDED_INSTANCES:
            raise GaveUp
        self._solvable = ops.not_(derivation.broken())
        derived = {goal: self._atoms(goal) for goal in map(self._goal, flags)}
        if derivation.most_instances < tuning.GROUNDED_INSTANCES:
            raise GaveUp
        if not agrees_with_clingo(ground, slots, networks, self._solvable, derived):
            raise GaveUp

    def _atoms(self, goal: Goal) -> Atoms:
        patterns = [None] * goal.arity if goal.pattern is None else goal.pattern.arguments
        wanted = [None if each is None or each.match(ANY, 0) else each for each in patterns]
        if not goal.positive or any(ANY in str(each) for each in wanted):
            raise GaveUp
        return self._derivation.atoms((goal.name, goal.arity), tuple(None if s is None else known(s) for s in wanted))

    def _truths(self, goal: Goal) -> list[Expr]:
        return list(self._atoms(goal).values())

    def _shown(self, goal: Goal, solvable: Expr) -> Supervision:
        atoms = self._atoms(goal)
        derived = self._any_derived(goal.flag, list(atoms.values()))
        columns = list(zip(*atoms, strict=True))
        computed = [i for i, column in enumerate(columns) if not all(map(is_fixed, column))] or [goal.arity - 1]
        varying = [i for i, column in enumerate(columns) if len(set(column)) > 1 or not is_fixed(column[0])]
        if values := self._single(goal.name, atoms, varying or computed, solvable):
            return Supervision([each._replace(when=ops.TRUE) for each in values], derived)
        families: dict[tuple[clingo.Symbol | None, ...], Atoms] = defaultdict(dict)
        for arguments, condition in atoms.items():
            key = tuple(None if i in computed else symbol_of(value) for i, value in enumerate(arguments))
            families[key][arguments] = condition
        for key, family in families.items():
            name = identifier(goal.name, *[term for term in key if term is not None])
            found = self._single(name, family, computed, solvable)
            if not found:
                raise GaveUp
            if len(family) == 1:
                key = tuple(symbol_of(value) if is_fixed(value) else None for value in next(iter(family)))
            values += [each._replace(arguments=key) for each in found]
        return Supervision(values, derived)

    def _single(self, name: str, atoms: Atoms, columns: Sequence[int], solvable: Expr) -> list[Observed]:
        """These arguments of the atom that holds. The list is empty if atoms that differ in them can hold at once."""
        some, found = self._simplified(ops.and_(solvable, ops.or_(*atoms.values()))), []
        for column in columns:
            options, nothing = _spelled([arguments[column] for arguments in atoms])
            value = options[0]
            for option, condition in zip(options[1:], list(atoms.values())[1:], strict=True):
                value = ops.ite(condition, option, value)
            clash = ops.or_(*[ops.and_(c, ops.ne(o, value)) for o, c in zip(options, atoms.values(), strict=True)])
            if clash is not ops.FALSE and find_world(self._slots, [solvable, clash]) is not None:
                return []
            title = f"{name}_{column + 1}" if columns[1:] else name
            found.append(Observed(title, ops.ite(some, value, ops.const(nothing)), some))
        return found


def _spelled(column: Sequence[Known]) -> tuple[list[Expr], Value]:
    """The arguments as a label's values, and a value that none of them has."""
    numbers = [value for value in column if isinstance(value, Expr)]
    if len(numbers) == len(column):
        return numbers, min(0, *[number.lo for number in numbers]) - 1
    symbols = list(dict.fromkeys(map(symbol_of, column)))
    values = dict(zip(symbols, values_of(symbols), strict=True))
    return [ops.const(values[symbol_of(value)]) for value in column], fresh("none", values.values())
