"""The stable models of a ground program, as expressions.

Some atoms are *guessed*: the inputs, the heads of choice rules, and enough others to break every cycle through
negation. Given those, the rest is stratified, so each atom is a plain definition or a least fixpoint. The guesses
form a stable model if they break no rule, and each true one has a derivation that does not rest on itself.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from rs_sat import limits
from rs_sat.errors import InputError
from rs_sat.formats.asp.grounding import Ground, Rule
from rs_sat.formats.asp.relations import any_of
from rs_sat.formats.logic.cycles import components
from rs_sat.model import ops
from rs_sat.model.expr import Expr, Variable


class StableModels:
    """`inputs` gives the truth of some atoms over the variables before `first_hidden`.

    The values of the variables and of `hidden` that meet `conditions` are the stable models, one for one, of the
    program without its written integrity constraints. Those are left to the caller, through `truth`.
    """

    def __init__(self, ground: Ground, inputs: Mapping[int, Expr], first_hidden: int, stem: str = "choice") -> None:
        self.hidden: list[Variable] = []
        self.guesses: set[int] = set()  # the atoms that those stand for
        self._ground, self._first_hidden, self._stem = ground, first_hidden, stem
        self._truth = dict(inputs)
        self._unrolled = 0
        self.rules: dict[int, list[Rule]] = defaultdict(list)
        for rule in ground.rules:
            for atom in rule.head:
                self.rules[atom].append(rule)
        loops = [part for part in components(self.rules, self._positive_atoms) if self._is_loop(part)]
        self._split_disjunctions(loops)
        for atom, rules in self.rules.items():
            if atom not in inputs and any(rule.choice for rule in rules):
                self._guess(atom)
        guessed = [*self._truth, *self._guess_negated_atoms()]
        for part in self._undefined_components():
            self._truth.update(self._least_fixpoint(part, {}))
        self.conditions = [
            ops.not_(self._some_body_holds([rule])) for rule in ground.rules if not rule.head and not rule.choice
        ]
        self.conditions += self._stability_conditions(guessed, loops)

    def truth(self, literal: int) -> Expr:
        if literal not in self._truth:
            if literal > 0:
                return ops.FALSE
            self._truth[literal] = ops.not_(self.truth(-literal))
        return self._truth[literal]

    def _body_literals(self, atom: int) -> set[int]:
        return {literal for rule in self.rules.get(atom, ()) for literal in rule.body}

    def _positive_atoms(self, atom: int) -> list[int]:
        return [literal for literal in self._body_literals(atom) if literal in self.rules]

    def _is_loop(self, part: Sequence[int]) -> bool:
        return len(part) > 1 or any(part[0] in rule.body for rule in self.rules[part[0]])

    def _undefined_components(self) -> list[list[int]]:
        atoms = dict.fromkeys(atom for atom in self.rules if atom not in self._truth)
        return components(atoms, lambda atom: [a for a in map(abs, self._body_literals(atom)) if a in atoms])

    def _split_disjunctions(self, loops: Sequence[Sequence[int]]) -> None:
        """`a; b :- body` is `a :- body, not b` and `b :- body, not a`, unless a and b share a positive loop."""
        loop_of = {atom: number for number, loop in enumerate(loops) for atom in loop}
        for atom, rules in self.rules.items():
            for i, rule in enumerate(rules):
                if rule.choice or len(rule.head) == 1:
                    continue
                others = [other for other in rule.head if other != atom]
                if rule.weights is not None or (atom in loop_of and loop_of[atom] in map(loop_of.get, others)):
                    cause = f"{self._name(loops[loop_of[atom]] if atom in loop_of else [atom])} is in a head cycle"
                    kinds = "a positive loop through a disjunctive head or a non-monotone aggregate"
                    raise InputError(f"{cause} ({kinds}); use a choice rule instead", self._ground.place)
                rules[i] = Rule(False, [atom], [*rule.body, *[-other for other in others]])

    def _guess(self, atom: int) -> None:
        index = self._first_hidden + len(self.hidden)
        if index >= limits.VARIABLES:
            cause = f"the program has over {limits.VARIABLES:,} outputs and choices of its own"
            raise InputError(f"{cause}; use fewer choice rules", self._ground.place)
        self.hidden.append(Variable(index, f"{self._stem}{len(self.hidden)}", (0, 1)))
        self._truth[atom] = ops.var(self.hidden[-1])
        self.guesses.add(atom)

    def _guess_negated_atoms(self) -> Iterator[int]:
        """Guesses enough atoms to break every cycle through negation, and yields them."""
        for part in self._undefined_components():
            unsettled = set(part)
            for atom in part:
                if atom in unsettled:  # a guessed atom's own rules close no cycle
                    for negated in sorted(-x for x in self._body_literals(atom) if -x in unsettled):
                        unsettled.remove(negated)
                        self._guess(negated)
                        yield negated

    def _some_body_holds(self, rules: Iterable[Rule], within: Mapping[int, Expr] | None = None) -> Expr:
        """`within` has the truth so far of the atoms of a loop, and is used where they occur without `not`."""
        truth = self.truth if not within else lambda literal: within.get(literal) or self.truth(literal)
        bodies = []
        for rule in rules:
            parts = list(map(truth, rule.body))
            if rule.weights is not None:
                parts = [_at_least(rule.bound, rule.weights, parts)]
            if ops.FALSE not in parts:
                bodies.append([part for part in parts if part is not ops.TRUE])
        return any_of(bodies)

    def _least_fixpoint(self, part: Sequence[int], guesses: Mapping[int, Expr]) -> dict[int, Expr]:
        """Which of these atoms have a derivation. One with a guess is derived only where that is true."""
        if not self._is_loop(part):
            return {part[0]: self._some_body_holds(self.rules[part[0]])}
        derived = dict.fromkeys(part, ops.FALSE)
        # A derivation repeats no atom along a branch, and needs a new round only where it uses an atom further on.
        position = {atom: i for i, atom in enumerate(part)}
        ahead = {
            used for atom in part for used in self._positive_atoms(atom) if position.get(used, -1) > position[atom]
        }
        work = sum(len(rule.body) for atom in part for rule in self.rules[atom])
        for _ in range(len(ahead) + 1):
            self._unrolled += work
            if self._unrolled > limits.UNROLLED_LITERALS:
                cause = f"the positive loop through {self._name(part)} ({len(part):,} atoms) is too large to unroll"
                remedy = "recurse through one atom of each body, as in `reach(Y) :- reach(X), edge(X,Y)`"
                raise InputError(f"{cause}; use a smaller instance, or {remedy}", self._ground.place)
            before = dict(derived)
            for atom in part:
                derived[atom] = ops.and_(guesses.get(atom, ops.TRUE), self._some_body_holds(self.rules[atom], derived))
            if derived == before:
                break
        return derived

    def _stability_conditions(self, guessed: Sequence[int], loops: Sequence[Sequence[int]]) -> Iterator[Expr]:
        guesses = {atom: self._truth[atom] for atom in guessed}
        founded: dict[int, Expr] = {}
        for loop in loops:
            if any(atom in guesses for atom in loop):
                founded.update(self._least_fixpoint(loop, guesses))
        for atom, guess in guesses.items():
            rules = self.rules.get(atom, [])
            yield ops.implies(self._some_body_holds(rule for rule in rules if not rule.choice), guess)
            yield ops.implies(guess, founded.get(atom) or self._some_body_holds(rules))

    def _name(self, atoms: Iterable[int]) -> str:
        wanted = set(atoms)
        return next((str(a.symbol) for a in self._ground.control.symbolic_atoms if a.literal in wanted), "an aggregate")


def _at_least(bound: int, weights: Sequence[int], parts: Sequence[Expr]) -> Expr:
    if 0 < bound <= min(weights, default=0):
        return ops.or_(*parts)
    return ops.not_(ops.le(ops.linear(zip(weights, parts, strict=True)), ops.const(bound - 1)))
