"""Building a diagram from the top down, merging the partial assignments that leave the same residual conditions."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import accumulate

from rs_sat import tuning
from rs_sat.diagrams.budget import Budget
from rs_sat.diagrams.diagram import Diagram, Edges, reduced
from rs_sat.diagrams.order import variable_order
from rs_sat.errors import GaveUp
from rs_sat.model import ops
from rs_sat.model.expr import Expr, Op, Variable, indices, postorder
from rs_sat.model.presolve import System, mask_of
from rs_sat.model.rewrite import REBUILD, conjuncts, substitute

Residual = tuple[frozenset[Expr], tuple[Expr, ...]]
"""The conditions that are begun and still read several variables, and what is left of the observed expressions."""
Effect = tuple[int, frozenset[Expr]] | None
"""What a value leaves of conditions: the later values that it forbids, and the rest. None if it breaks them."""


def compile_diagram(
    system: System, scope: Iterable[int], conditions: Sequence[Expr], budget: Budget, observed: Sequence[Expr] = ()
) -> Diagram:
    """The solutions of `conditions` over the variables in `scope`, within the system's domains; groups play no part.

    Conditions left on a single variable are kept as bits of one integer, so forward checking is a few operations.
    """
    order = sorted(variable_order([*observed, *conditions], scope), key=lambda index: index >= system.counted)
    variables = [system.variables[index] for index in order]
    fields = _Fields(variables, system.allowed)
    starting: list[list[Expr]] = [[] for _ in order]
    depth_of = {index: depth for depth, index in enumerate(order)}
    for condition in conditions:
        budget.spend(condition.scope.bit_count() // 4)
        starting[min(depth_of[index] for index in indices(condition.scope))].append(condition)

    residuals: list[Residual] = [(frozenset(), tuple(observed))]
    states = [(0, fields.initial)]
    layers: list[list[Edges]] = []
    room = tuning.DIAGRAM_EDGES
    for depth, variable in enumerate(variables):
        step = _Step(variable, indices(system.allowed[variable.index]), fields, depth, starting[depth], budget)
        moves = [step.moves(residual) for residual in residuals]
        width, ones, guards = fields.shifted(depth)
        cost = 1 + guards.bit_length() // 2000
        following: dict[tuple[int, int], int] = {}
        layer = []
        for residual_id, forbidden in states:
            edges, later = [], forbidden >> width
            for next_id, forbids, mask in moves[residual_id]:
                if mask := mask & ~forbidden:
                    now = later | forbids
                    if not (now + ones) & guards:
                        edges.append((following.setdefault((next_id, now), len(following)), mask))
            layer.append(tuple(edges))
            budget.spend(2 + cost * len(edges))
            room -= cost * len(edges)
            if room < 0:
                raise GaveUp
        layers.append(layer)
        states = list(following)
        used = {next_id for next_id, _ in states}
        residuals = [residual if i in used else (frozenset(), ()) for i, residual in enumerate(step.residuals)]
    leaves = [tuple(expr.data for expr in residuals[residual_id][1]) for residual_id, _ in states]
    return reduced(variables, layers, leaves, sum(index < system.counted for index in order))


def whole_diagram(system: System, budget: Budget, observed: Sequence[Expr] = ()) -> Diagram:
    """One diagram over all the variables of a system, with its groups as conditions."""
    if system.contradictory:
        return Diagram(system.variables, [[] for _ in system.variables], [])
    settled = {i: ops.const(system.values(i)[0]) for i, mask in enumerate(system.allowed) if mask.bit_count() == 1}
    observed = substitute(observed, settled)
    conditions = [*system.conditions, *apart(system, system.groups)]
    return compile_diagram(system, range(len(system.variables)), conditions, budget, observed)


def apart(system: System, groups: Iterable[Sequence[int]]) -> list[Expr]:
    """Writes one-to-one groups as ordinary conditions."""
    return [ops.distinct(*[ops.var(system.variables[member]) for member in group]) for group in groups]


class _Fields:
    """One bit for each value of each variable, in the diagram's order, with a guard bit above each variable.

    Adding 1 to a field carries into its guard just when all its values are forbidden.
    """

    def __init__(self, variables: Sequence[Variable], allowed: Sequence[int]) -> None:
        self.starts = [0, *accumulate(len(variable.domain) + 1 for variable in variables)]
        self.start_of = {variable.index: start for variable, start in zip(variables, self.starts, strict=False)}
        self._ones = sum(1 << start for start in self.starts[:-1])
        self._guards = sum(1 << (end - 1) for end in self.starts[1:])
        everything = (1 << self.starts[-1]) - 1 - self._guards
        self.initial = everything - sum(allowed[index] << start for index, start in self.start_of.items())

    def shifted(self, depth: int) -> tuple[int, int, int]:
        """The width of the field at `depth`, and the low bits and guards of the fields after it."""
        end = self.starts[depth + 1]
        return end - self.starts[depth], self._ones >> end, self._guards >> end


class _Step:
    """Gives one variable each of its values, in every residual of a layer."""

    def __init__(
        self, variable: Variable, places: list[int], fields: _Fields, depth: int, starting: list[Expr], budget: Budget
    ) -> None:
        self._bit, self._places, self._budget = 1 << variable.index, places, budget
        self._start_of, self._base = fields.start_of, fields.starts[depth + 1]
        self._restricted: dict[Expr, list[Expr]] = {}
        self._effects: dict[Expr, list[Effect]] = {}
        self._effect_of: dict[Expr, Effect] = {ops.FALSE: None}
        self.residuals: dict[Residual, int] = {}
        self._started: list[Effect] = [(0, frozenset())] * len(places)
        self._started = self._joint_effects(starting)

    def moves(self, residual: Residual) -> list[tuple[int, int, int]]:
        """For each outcome: the next residual, the later values that it forbids, and the values that lead to it."""
        conditions, observed = residual
        touched = [condition for condition in conditions if condition.scope & self._bit]
        untouched = conditions.difference(touched)
        columns = [self._restrict(expr) for expr in observed]
        masks: dict[tuple[int, int], int] = {}
        for i, effect in enumerate(self._joint_effects(touched)):
            if effect is not None:
                following = (untouched | effect[1], tuple([column[i] for column in columns]))
                key = (self.residuals.setdefault(following, len(self.residuals)), effect[0])
                masks[key] = masks.get(key, 0) | 1 << self._places[i]
                self._budget.spend(2 + len(following[0]) / 4)
        return [(*key, mask) for key, mask in masks.items()]

    def _joint_effects(self, conditions: Sequence[Expr]) -> list[Effect]:
        for condition in conditions:
            if condition not in self._effects:
                self._effects[condition] = [self._effect(rest) for rest in self._restrict(condition)]
        self._budget.spend(len(conditions) * len(self._places) / 8)
        joint: list[Effect] = []
        for effects in zip(self._started, *[self._effects[condition] for condition in conditions], strict=True):
            forbids = 0
            rest: set[Expr] = set()
            for effect in effects:
                if effect is None:
                    joint.append(None)
                    break
                forbids |= effect[0]
                rest |= effect[1]
            else:
                joint.append((forbids, frozenset(rest)))
        return joint

    def _effect(self, condition: Expr) -> Effect:
        if condition not in self._effect_of:
            forbids, rest = 0, []
            for part in conjuncts([condition]):
                if part.op is Op.TABLE:
                    variable, truths = part.data
                    failing = mask_of(truths) ^ (1 << len(truths)) - 1
                    forbids |= failing << (self._start_of[variable.index] - self._base)
                else:
                    rest.append(part)
            self._budget.spend(3 + len(rest))
            self._effect_of[condition] = forbids, frozenset(rest)
        return self._effect_of[condition]

    def _restrict(self, root: Expr) -> list[Expr]:
        """What is left of `root` under each value. Values that agree on a node's arguments share its rebuilding."""
        done = self._restricted
        for node in postorder([root], done, self._bit):
            if node.op is Op.TABLE:
                done[node] = [ops.const(node.data[1][place]) for place in self._places]
                continue
            args = list(node.args)
            changing = [i for i, arg in enumerate(args) if arg.scope & self._bit]
            rows = list(zip(*[done[args[i]] for i in changing], strict=True))
            built = {}
            for row in set(rows):
                for i, arg in zip(changing, row, strict=True):
                    args[i] = arg
                built[row] = REBUILD[node.op](args, node.data)
            tables = sum(len(new.data[1]) for new in built.values() if new.op is Op.TABLE)
            self._budget.spend(len(built) * (10 + len(args)) + tables / 4)
            done[node] = [built[row] for row in rows]
        return done.get(root) or [root] * len(self._places)
