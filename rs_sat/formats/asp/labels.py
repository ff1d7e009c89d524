"""The labels of one kind of NeurASP example, as functions of the slots alone."""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Container, Mapping, Sequence
from typing import NamedTuple

import clingo

from rs_sat.errors import InputError, Location, suggestion
from rs_sat.formats.asp.choices import Choices
from rs_sat.formats.asp.grounding import Ground, values_of
from rs_sat.formats.asp.quantities import Quantities
from rs_sat.formats.asp.recover import tidied, tidied_truth
from rs_sat.formats.asp.stable import StableModels
from rs_sat.formats.logic.tables import compact
from rs_sat.lowering.worlds import find_world
from rs_sat.model import ops
from rs_sat.model.expr import Expr, Value, Variable
from rs_sat.model.names import first_few

_FLAG = Location("--label")
_VARIABLE = re.compile(r"""("(?:\\.|[^"\\])*")|(?<![\w'])(_*[A-Z][\w']*|_(?![\w']))""")
ANY = "__any"


class Observed(NamedTuple):
    """One value that an example shows. It is shown only `when` that holds, since training sees only true answers.

    If it is one of several answers, `arguments` has those of its atom, with None where the value stands.
    """

    name: str
    value: Expr
    when: Expr = ops.TRUE
    arguments: tuple[clingo.Symbol | None, ...] = ()


class Supervision(NamedTuple):
    """The values that an example shows, the worlds that give such an example, and the --label that asks for them."""

    values: Sequence[Observed]
    when: Expr
    notes: tuple[str, ...] = ()
    goal: Goal | None = None
    by_chance: bool = False


class Goal(NamedTuple):
    """What a --label stands for: a predicate, and perhaps a pattern that has ANY in place of each variable."""

    flag: str
    name: str
    arity: int
    positive: bool
    pattern: clingo.Symbol | None

    @property
    def is_ground(self) -> bool:
        return not self.arity if self.pattern is None else ANY not in str(self.pattern)


class Example(ABC):
    """One kind of example: the program with one set of side inputs."""

    _solvable: Expr  # the condition on the slots for there to be a stable model

    def __init__(self, ground: Ground, slots: Sequence[Variable], facts: str) -> None:
        self._ground, self._slots, self._facts = ground, slots, facts

    def stable(self, with_negatives: bool) -> Supervision:
        """The label "has a stable model"."""
        holds = self._simplified(self._solvable)
        if holds is ops.FALSE:
            raise self._never_error("the program has no stable model")
        return Supervision([Observed("stable", holds)], ops.TRUE if with_negatives else holds)

    def label(self, flag: str, positive_only: bool, with_negatives: bool) -> Supervision:
        goal, solvable = self._goal(flag), self._simplified(self._solvable)
        if goal.is_ground:
            holds = self._any_derived(flag, self._truths(goal))
            if positive_only:
                return Supervision([Observed(goal.name, holds)], holds, goal=goal)
            return Supervision([Observed(goal.name, ops.ite(solvable, holds, ops.const(-1)))], solvable, goal=goal)
        shown = self._shown(goal, solvable)
        notes = [f"--positive-only changes nothing for {flag}, whose label is a value."] if positive_only else []
        if with_negatives:
            shown = shown._replace(values=[each._replace(when=ops.TRUE) for each in shown.values])
        elif any(each.when not in (ops.TRUE, shown.when) for each in shown.values):
            notes.append(
                f"Several atoms of {flag} can hold at once. Training shows only the true ones, so a valid mapping "
                "may add others; --with-negatives keeps the whole set."
            )
        return shown._replace(notes=tuple(notes), goal=goal)

    @abstractmethod
    def _truths(self, goal: Goal) -> list[Expr]:
        """Whether each atom of the goal holds, on the worlds that have a stable model."""

    @abstractmethod
    def _shown(self, goal: Goal, solvable: Expr) -> Supervision:
        """The label of a goal that has variables."""

    def _any_derived(self, flag: str, truths: Sequence[Expr]) -> Expr:
        derived = self._simplified(ops.and_(self._solvable, ops.or_(*truths)))
        if derived is ops.FALSE:
            raise self._never_error(f"the program derives no {flag}")
        return derived

    def _goal(self, flag: str) -> Goal:
        signatures = self._ground.control.symbolic_atoms.signatures
        known = {_signature(n, arity, sign): (n, arity, sign) for n, arity, sign in signatures if n[0] != "$"}
        wanted, pattern = "".join(flag.split()), None
        if "(" in flag:
            try:
                text = _VARIABLE.sub(lambda found: found[1] or ANY, flag.strip().removesuffix("."))
                pattern = clingo.parse_term(text.encode("ascii").decode(), lambda *_: None)
                wanted = _signature(pattern.name, len(pattern.arguments), pattern.positive)
            except (RuntimeError, UnicodeError):
                raise InputError(f"cannot read {flag!r}; write a label as sum/1 or as sum(a,b,L)", _FLAG) from None
            names = [name for _, name in _VARIABLE.findall(flag) if name not in ("", "_")]
            if len(set(names)) < len(names):
                raise InputError(f"{flag} repeats a variable; give each its own name", _FLAG)
        elif len(same := [key for key in known if key.partition("/")[0] == wanted]) == 1:
            wanted = same[0]
        if wanted not in known:
            raise InputError(f"the program has no predicate {wanted}; {suggestion(wanted, known)}", _FLAG)
        return Goal(flag, *known[wanted], pattern)

    def _never_error(self, cause: str) -> InputError:
        cause += f" in any world with the facts `{self._facts}`" if self._facts else " in any world"
        undefined = self._ground.undefined
        if not undefined:
            return InputError(f"{cause}; correct the rules, --label or --facts", self._ground.place)
        cause += f", and nothing defines {first_few(list(undefined))}"
        return InputError(f"{cause}; give side inputs with --facts", next(iter(undefined.values())))

    def _simplified(self, condition: Expr) -> Expr:
        """A compact form of the condition, which is TRUE if it always holds and FALSE if it never does."""
        condition = compact(tidied_truth(condition))
        if not condition.args:
            return condition
        if find_world(self._slots, [ops.not_(condition)]) is None:
            return ops.TRUE
        return ops.FALSE if find_world(self._slots, [condition]) is None else condition


class GroundExample(Example):
    """An example whose rules clingo has grounded. `inputs` has the truth of the atoms that the slots decide."""

    def __init__(
        self, ground: Ground, slots: Sequence[Variable], inputs: Mapping[int, Expr], facts: str, hidden: list[Variable]
    ) -> None:
        """`hidden` has the hidden variables of the whole Task, and gets any that this example needs."""
        super().__init__(ground, slots, facts)
        self._models = models = StableModels(ground, inputs, len(slots))
        conditions = tidied([*models.conditions, *[ops.not_(models.truth(c.atom)) for c in ground.constraints()]])
        on_choices = [condition for condition in conditions if condition.scope >> len(slots)]
        self._choices = Choices(ground, models, slots, on_choices, hidden)
        self._on_slots = ops.and_(*[condition for condition in conditions if not condition.scope >> len(slots)])
        self._quantities = Quantities(ground, models, len(slots))
        self._solvable = self._in_some_model(ops.TRUE)

    def answers(self, goal: Goal | None) -> list[Observed]:
        """Each observation that training may see. Its value is the condition for a stable model to meet it."""
        if goal is None:
            return [Observed("stable", self._solvable)]
        found = []
        for symbol, truth in zip(self._atoms(goal), self._truths(goal), strict=True):
            name, holds = identifier(symbol), ops.and_(self._solvable, truth)
            found.append(Observed(name, holds, arguments=tuple(symbol.arguments)))
            if goal.is_ground:
                fails = ops.and_(self._solvable, ops.not_(truth))
                found.append(found[-1]._replace(name=f"not_{name}", value=fails))
        return found

    def _atoms(self, goal: Goal) -> dict[clingo.Symbol, int]:
        atoms = sorted(self._ground.atoms(goal.name, goal.arity, goal.positive).items())
        return {symbol: atom for symbol, atom in atoms if goal.pattern is None or matches(symbol, goal.pattern)}

    def _truths(self, goal: Goal) -> list[Expr]:
        return [self._truth_from_slots(*pair) for pair in self._atoms(goal).items()]

    def _shown(self, goal: Goal, solvable: Expr) -> Supervision:
        flag, name, atoms = goal.flag, goal.name, self._atoms(goal)
        if not atoms:
            raise self._never_error(f"the program derives no {flag}")
        if which := self._single_value(atoms, solvable):
            return Supervision([Observed(name, which[0])], self._any_derived(flag, [which[1]]))
        families: dict[tuple[clingo.Symbol, ...], dict[clingo.Symbol, int]] = defaultdict(dict)
        for symbol, atom in atoms.items():
            families[tuple(symbol.arguments[:-1])][symbol] = atom
        # An input in the last place says what an answer is about, so it cannot serve as the answer's value.
        inputs = {term for fact in self._ground.facts("nn", 2) for term in fact.arguments[0].arguments[1:]}
        ends = {symbol.arguments[-1] for symbol in atoms}
        ends_in_input = all(end in inputs and end.type is not clingo.SymbolType.Number for end in ends)
        values = []
        for key, family in families.items():
            if len(families) > 1 and not ends_in_input and (which := self._single_value(family, solvable)):
                last = next(iter(family)).arguments[-1] if len(family) == 1 else None
                values.append(Observed(identifier(name, *key), *which, (*key, last)))
            else:
                for symbol, atom in family.items():
                    holds = ops.and_(solvable, self._truth_from_slots(symbol, atom))
                    values.append(Observed(identifier(symbol), holds, holds, tuple(symbol.arguments)))
        return Supervision(values, self._any_derived(flag, [each.when for each in values]))

    def _single_value(self, atoms: Mapping[clingo.Symbol, int], solvable: Expr) -> tuple[Expr, Expr] | None:
        """The value of the atom that holds, and the condition that one does. None if several can hold at once."""
        values, nothing = _values(list(atoms))
        if found := self._quantities.function(dict(zip(atoms.values(), values, strict=True)), nothing):
            value = found.expr
            some = self._simplified(ops.ne(value, ops.const(nothing))) if nothing in found.values else ops.TRUE
        else:
            truths = [self._truth_from_slots(*pair) for pair in atoms.items()]
            several = ops.lt(ops.TRUE, compact(ops.add(*truths)))
            if several is not ops.FALSE and find_world(self._slots, [solvable, several]) is not None:
                return None
            some = self._simplified(ops.or_(*truths))
            value = compact(ops.ite(some, _pick(list(zip(values, truths, strict=True))), ops.const(nothing)))
        return ops.ite(solvable, value, ops.const(nothing)), ops.and_(solvable, some)

    def _truth_from_slots(self, symbol: clingo.Symbol, atom: int) -> Expr:
        """Whether the atom holds, on the worlds that have a stable model."""
        truth = self._models.truth(atom)
        if not truth.scope >> len(self._slots):
            return tidied_truth(truth)
        holds = self._in_some_model(truth)
        world = find_world(self._slots, [holds, self._in_some_model(ops.not_(truth))])
        if world is not None:
            where = first_few([f"{slot.name}={value}" for slot, value in zip(self._slots, world, strict=True)])
            cause = f"the slots do not determine the label: for {where}, only some stable models hold {symbol}"
            raise InputError(f"{cause}; remove that choice, or state the observation in --facts", self._ground.place)
        return holds

    def _in_some_model(self, goal: Expr) -> Expr:
        """The condition on the slots under which some stable model meets the goal."""
        return ops.and_(self._on_slots, self._choices.allowing(goal))


def identifier(*parts: object) -> str:
    """A name that our expression language can spell."""
    return "_".join(re.findall(r"[A-Za-z0-9]+", " ".join(map(str, parts)).replace("-", " m"))) or "x"


def _signature(name: str, arity: int, positive: bool) -> str:
    return f"{name}/{arity}" if positive else f"-{name}/{arity}"


def matches(symbol: clingo.Symbol, pattern: clingo.Symbol) -> bool:
    if pattern.type is not clingo.SymbolType.Function:
        return symbol == pattern
    if pattern.name == ANY:
        return True
    alike = symbol.match(pattern.name, len(pattern.arguments), pattern.positive)
    return alike and all(map(matches, symbol.arguments, pattern.arguments))


def _values(atoms: Sequence[clingo.Symbol]) -> tuple[Sequence[Value], Value]:
    """The arguments that tell the atoms apart, and a value that none of them has."""
    rows = [symbol.arguments for symbol in atoms]
    varying = [i for i, column in enumerate(zip(*rows, strict=True)) if len(set(column)) > 1] or [-1]
    values = values_of([clingo.Tuple_([row[i] for i in varying]) if varying[1:] else row[varying[0]] for row in rows])
    numbers = [value for value in values if isinstance(value, int)]
    return values, min(0, *numbers) - 1 if len(numbers) == len(values) else fresh("none", values)


def fresh(name: str, taken: Container[Value]) -> str:
    while name in taken:
        name += "_"
    return name


def _pick(options: Sequence[tuple[Value, Expr]]) -> Expr:
    """The value whose condition holds, given that exactly one does."""
    if len(options) == 1:
        return ops.const(options[0][0])
    left, right = options[: len(options) // 2], options[len(options) // 2 :]
    return ops.ite(ops.or_(*[truth for _, truth in left]), _pick(left), _pick(right))
