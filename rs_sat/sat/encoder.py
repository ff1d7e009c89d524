"""Expressions as circuits over one-hot variables. Small quantities are unary and wide ones binary."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import reduce
from math import gcd, prod
from operator import floordiv, mod, mul

from rs_sat import limits, tuning
from rs_sat.errors import Declined, InputError
from rs_sat.model import ops
from rs_sat.model.evaluate import Evaluator
from rs_sat.model.expr import Expr, Op, Value, Variable, indices
from rs_sat.model.oracle import Oracle
from rs_sat.model.rewrite import by_cases, cases_of, conjuncts, written_out
from rs_sat.sat import binary, unary
from rs_sat.sat.binary import Binary
from rs_sat.sat.cnf import FALSE, TRUE, Cnf
from rs_sat.sat.unary import Unary

Number = Unary | Binary


@dataclass(eq=False)
class Call:
    """A literal that says that an oracle gives `answer` for these arguments, which read the variables of `scope`."""

    literal: int
    oracle: Oracle
    args: list[Unary]
    scope: int
    answer: Value
    witness: list[Unary] | None = None  # values of the oracle's hidden variables, once clauses demand them


class Encoder:
    """Adds to `cnf` as expressions are asked for. Each node is encoded once."""

    def __init__(self, cnf: Cnf | None = None) -> None:
        self.cnf = cnf or Cnf()
        self.variables: dict[int, Variable] = {}
        self.one_hot: dict[int, Unary] = {}
        self._literals: dict[Expr, int] = {}
        self._numbers: dict[Expr, Number] = {}

    def declare(self, variable: Variable, values: Iterable[Value] | None = None) -> Unary:
        """The variable's one-hot literals. Given `values` before its first use, it takes only those."""
        if variable.index not in self.one_hot:
            self.variables[variable.index] = variable
            self.one_hot[variable.index] = unary.fresh(self.cnf, variable.domain if values is None else values)
        return self.one_hot[variable.index]

    def apart(self, variables: Sequence[Variable], values: Sequence[Unary]) -> Encoder:
        """An encoder that adds to the same clauses, and whose variables stand for these quantities."""
        other = Encoder(self.cnf)
        for variable, value in zip(variables, values, strict=True):
            other.variables[variable.index], other.one_hot[variable.index] = variable, value
        return other

    def require(self, conditions: Iterable[Expr], guard: int = TRUE) -> None:
        """Makes the conditions hold whenever the literal `guard` does."""
        for part in conjuncts(conditions):
            if part.op is Op.OR:
                self.cnf.add(-guard, *[self.literal(arg) for arg in part.args])
            elif part.op is Op.NOT and part.args[0].op is Op.AND:
                self.cnf.add(-guard, *[-self.literal(arg) for arg in part.args[0].args])
            elif part.op is Op.DISTINCT and guard == TRUE and (args := self._all_unary(part.args)):
                unary.require_distinct(self.cnf, args)
            else:
                self.cnf.add(-guard, self.literal(part))

    def literal(self, condition: Expr) -> int:
        """A literal equivalent to an expression whose value is 0 or 1."""
        if condition not in self._literals:
            self._literals[condition] = self._encode_condition(condition)
        return self._literals[condition]

    def number(self, expr: Expr) -> Number:
        if expr not in self._numbers:
            self._numbers[expr] = self._encode_number(expr)
        return self._numbers[expr]

    def _encode_condition(self, expr: Expr) -> int:
        cnf, op, args = self.cnf, expr.op, expr.args
        if op is Op.NOT:
            return -self.literal(args[0])
        if op in (Op.AND, Op.OR, Op.XOR):
            lits = [self.literal(arg) for arg in args]
            return cnf.and_(lits) if op is Op.AND else cnf.or_(lits) if op is Op.OR else reduce(cnf.xor, lits)
        if op is Op.CALL:
            return self._call(expr, expr, 1)
        if op is Op.EQ and args[0].op is Op.CALL and args[1].op is Op.CONST:
            return self._call(expr, args[0], args[1].data)
        if op is Op.DISTINCT:
            if numbers := self._all_unary(args):
                return unary.distinct(cnf, numbers)
            return cnf.and_([self.literal(ops.ne(a, b)) for i, a in enumerate(args) for b in args[:i]])
        if op in (Op.EQ, Op.LE) and args[0].args and (related := self._relation(expr)):
            return related
        if op is Op.EQ:
            return self._equals(*args)
        if op is Op.LE:
            number, bound = self.number(args[0]), args[1].data
            return -(number.exceeds(bound) if isinstance(number, Unary) else binary.exceeds(cnf, number, bound))
        return self._has(self.number(expr), 1)

    def _call(self, condition: Expr, call: Expr, answer: Value) -> int:
        """The condition that a call gives this answer: as clauses where it can be, and else left to the solver."""
        if cases_of(condition) <= tuning.ENCODED_CALL_CASES:
            return self.literal(by_cases(condition))
        if call.named:
            with suppress(Declined):
                return self.literal(written_out(condition))
        args = [Unary(self.cnf, self._unary(arg).equal) for arg in call.args]
        self.cnf.calls.append(found := Call(self.cnf.fresh(), call.data, args, call.scope, answer))
        return found.literal

    def _relation(self, expr: Expr) -> int | None:
        """Encodes a condition on two small variables as a table, which is smaller than arithmetic and propagates."""
        pair = indices(expr.scope)
        if len(pair) != 2 or not all(i in self.variables for i in pair):
            return None
        if prod(len(self.variables[i].domain) for i in pair) > tuning.RELATION_PAIRS:
            return None
        first, second = (self.one_hot[i] for i in pair)
        holds = Evaluator([expr])
        fits = {(x, y) for x in first.values for y in second.values if holds({pair[0]: x, pair[1]: y})[0]}
        gate = self.cnf.fresh()
        for wanted, unless in ((True, -gate), (False, gate)):
            for x, is_x in first.equal.items():
                self.cnf.add(unless, -is_x, *[lit for y, lit in second.equal.items() if ((x, y) in fits) == wanted])
            for y, is_y in second.equal.items():
                self.cnf.add(unless, -is_y, *[lit for x, lit in first.equal.items() if ((x, y) in fits) == wanted])
        return gate

    def _has(self, number: Number, value: Value) -> int:
        return number.equal.get(value, FALSE) if isinstance(number, Unary) else binary.equals(self.cnf, number, value)

    def _equals(self, a: Expr, b: Expr) -> int:
        x, y = self.number(a), self.number(b)
        if isinstance(x, Unary) and isinstance(y, Unary):
            return unary.equals(self.cnf, x, y)
        for small, wide in ((x, y), (y, x)):
            if isinstance(small, Unary):
                return self.cnf.or_([self.cnf.and_((lit, self._has(wide, v))) for v, lit in small.equal.items()])
        lo, hi = min(a.lo, b.lo), max(a.hi, b.hi)
        return -self.cnf.or_(map(self.cnf.xor, self._bits(a, lo, hi), self._bits(b, lo, hi)))

    def _encode_number(self, expr: Expr) -> Number:
        cnf, op, args = self.cnf, expr.op, expr.args
        if op is Op.CONST:
            return Unary(cnf, {expr.data: TRUE})
        if op is Op.TABLE:
            variable, results = expr.data
            return self.declare(variable).map(dict(zip(variable.domain, results, strict=True)).__getitem__)
        if op is Op.CALL and expr.named:
            return self.number(written_out(expr))
        if op is Op.SUM:
            return self._sum(expr)
        if op is Op.PRODUCT:
            return reduce(self._multiply, [self.number(arg) for arg in args])
        if op in (Op.DIV, Op.MOD):
            return self._divide(expr)
        if op is Op.SELECT:
            return self._select(expr)
        if op is Op.ABS:
            if isinstance(number := self.number(args[0]), Unary):
                return number.map(abs)
            return self.number(ops.ite(ops.le(args[0], ops.FALSE), ops.neg(args[0]), args[0]))
        if op in (Op.MIN, Op.MAX):
            if numbers := self._all_unary(args):
                return unary.extreme(cnf, numbers, largest=op is Op.MAX)
            return self.number(_tournament(args, largest=op is Op.MAX))
        holds = self.literal(expr)
        return Unary(cnf, {0: -holds, 1: holds})

    def _sum(self, expr: Expr) -> Number:
        offset, weights = expr.data
        terms = [(weight, self.number(arg)) for weight, arg in zip(weights, expr.args, strict=True)]
        small = [number.scaled(weight) for weight, number in terms if isinstance(number, Unary)]
        if len(small) == len(terms) and _few_sums(small):
            while len(small) > 1:
                pairs = zip(small[::2], small[1::2], strict=False)
                small = [unary.add(self.cnf, a, b) for a, b in pairs] + small[len(small) & ~1 :]
            return small[0].scaled(1, offset)
        wide = [(1, binary.from_unary(number)) for number in small]
        wide += [(weight, number) for weight, number in terms if isinstance(number, Binary)]
        bits = [term for weight, number in wide for term in number.terms(weight)]
        return binary.weighted_sum(self.cnf, bits, offset + sum(weight * number.offset for weight, number in wide))

    def _multiply(self, a: Number, b: Number) -> Number:
        if isinstance(a, Unary) and isinstance(b, Unary) and len(a.values) * len(b.values) <= tuning.UNARY_PAIRS:
            return unary.combine(self.cnf, a, b, mul)
        return binary.multiply(self.cnf, _binary(a), _binary(b))

    def _divide(self, expr: Expr) -> Number:
        a, b = expr.args
        if (
            expr.op is Op.MOD
            and b.op is Op.CONST
            and 0 < b.data <= tuning.SMALL_MODULUS
            and a.op in (Op.SUM, Op.PRODUCT)
        ):
            return self._residue(a, b.data)
        if (pair := self._all_unary((a, b))) and len(pair[0].values) * len(pair[1].values) <= tuning.DIVISION_PAIRS:
            function = mod if expr.op is Op.MOD else floordiv
            if b.op is Op.CONST:
                return pair[0].map(lambda x: function(x, b.data))
            # A unary sum may list a divisor of 0 that it never takes.
            return unary.combine(self.cnf, pair[0], pair[1], lambda x, y: function(x, y or 1))
        sign = 1 if b.lo > 0 else -1
        a, b = (a, b) if sign > 0 else (ops.neg(a), ops.neg(b))
        turns = max(0, -(a.lo // max(b.lo, 1)))  # adding the divisor this often makes the dividend at least 0
        a = ops.linear([(1, a), (turns, b)])
        quotient, remainder = binary.divide(self.cnf, self._bits(a, 0, a.hi), self._bits(b, 0, b.hi))
        if expr.op is Op.DIV:
            return Binary(-turns, quotient)
        return binary.weighted_sum(self.cnf, Binary(0, remainder).terms(sign))

    def _residue(self, a: Expr, modulus: int) -> Unary:
        """A sum or product modulo a small number, one argument at a time, so that the whole is never built."""
        cnf = self.cnf
        residues = [self._unary(ops.mod(arg, ops.const(modulus))) for arg in a.args]
        if a.op is Op.PRODUCT:
            return reduce(lambda p, q: unary.combine(cnf, p, q, lambda x, y: x * y % modulus), residues)
        offset, weights = a.data
        terms = [r.scaled(w).map(lambda x: x % modulus) for w, r in zip(weights, residues, strict=True)]
        if modulus == 2:
            odd = reduce(cnf.xor, [term.equal.get(1, FALSE) for term in terms], TRUE if offset % 2 else FALSE)
            return Unary(cnf, {0: -odd, 1: odd})
        total = reduce(lambda p, q: unary.combine(cnf, p, q, lambda x, y: (x + y) % modulus), terms)
        return total.map(lambda x: (x + offset) % modulus)

    def _select(self, expr: Expr) -> Number:
        index, *options = expr.args
        selectors = [self._has(self.number(index), i) for i in range(len(options))]
        small = [self._unary(option) for option in options] if expr.named else self._all_unary(options)
        if small:
            return unary.select(self.cnf, selectors, small)
        columns = zip(*[self._bits(option, expr.lo, expr.hi) for option in options], strict=True)
        return Binary(expr.lo, [self.cnf.choose(selectors, column) for column in columns])

    def _bits(self, expr: Expr, lo: int, hi: int) -> list[int]:
        return binary.rebased(self.cnf, _binary(self.number(expr)), lo, hi)

    def _unary(self, expr: Expr) -> Unary:
        number = self.number(expr)
        if isinstance(number, Unary):
            return number
        if expr.hi - expr.lo > limits.MIXED_LABEL_VALUES:
            raise InputError(
                f"one branch gives a name and another over {limits.MIXED_LABEL_VALUES:,} numbers; use two labels"
            )
        return Unary(self.cnf, {value: self._has(number, value) for value in range(expr.lo, expr.hi + 1)})

    def _all_unary(self, exprs: Sequence[Expr]) -> list[Unary] | None:
        numbers = [number for number in [self.number(expr) for expr in exprs] if isinstance(number, Unary)]
        return numbers if len(numbers) == len(exprs) else None


def _binary(number: Number) -> Binary:
    return binary.from_unary(number) if isinstance(number, Unary) else number


def _tournament(args: Sequence[Expr], largest: bool) -> Expr:
    """The largest or smallest argument, as a tree of comparisons. It is balanced to keep the recursion shallow."""
    if len(args) == 1:
        return args[0]
    a, b = _tournament(args[: len(args) // 2], largest), _tournament(args[len(args) // 2 :], largest)
    return ops.ite(ops.le(a, b), *((b, a) if largest else (a, b)))


def _few_sums(terms: Sequence[Unary]) -> bool:
    steps = [[value - term.values[0] for value in term.values] for term in terms]
    span = sum(max(step) - min(step) for step in steps) // (gcd(*[x for step in steps for x in step]) or 1)
    return (
        len(terms) == 1
        or span <= tuning.UNARY_SUM_VALUES
        or (len(terms) <= tuning.SPARSE_SUM_TERMS and prod(map(len, steps)) <= tuning.UNARY_SUM_VALUES)
    )
