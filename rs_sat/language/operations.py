"""The operators and functions of the language: their type checks, their size limits and the nodes that they build."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from math import log2, prod

from rs_sat import limits
from rs_sat.errors import suggestion
from rs_sat.language.names import Names
from rs_sat.language.values import NUMBERS, Item, Kinds, Refusal, Term, constant, number, scalar, sequence
from rs_sat.model import ops
from rs_sat.model.expr import Expr, Op, Value

_OVER_MANY: dict[str, Callable[..., Expr]] = {
    "min": ops.min_,
    "max": ops.max_,
    "all": ops.and_,
    "any": ops.or_,
    "xor": ops.xor,
}
_ARITIES = {"abs": (1, 1), "len": (1, 1), "implies": (2, 2), "range": (1, 3), "zip": (1, 32)}
FUNCTIONS = (*_OVER_MANY, "sum", "distinct", *_ARITIES)
_NODE_STEPS = 6  # Making one small node takes about as long as this many steps.


def _cost(expr: Expr) -> int:
    """The steps that one pass over this node takes. The divisors, here and below, make all steps about equally slow."""
    if expr.op is Op.TABLE:
        return _table_cost(expr, expr.magnitude.bit_length())
    return 1 + len(expr.args) // 4


def _table_cost(table: Expr, bits: int) -> int:
    return 1 + len(table.data[1]) * (8 + bits) // 400


def _elements(item: Item) -> int:
    """The size of an array, judged by its first rows."""
    return len(item) * _elements(item[0]) if isinstance(item, list) and item else 1


def _check_bits(bits: float) -> None:
    if bits > limits.INTEGER_BITS:
        raise Refusal(f"this value can have over {limits.INTEGER_BITS:,} bits; use smaller numbers or exponents")


class Operations:
    """Builds the nodes of one expression, and counts the steps that this takes."""

    def __init__(self, names: Names, characters: int) -> None:
        self.names = names
        earned = characters * limits.STEPS_PER_CHARACTER
        names.steps_left += earned
        self._floor = max(0, names.steps_left - limits.EXPRESSION_STEPS - earned)

    def spend(self, steps: int) -> None:
        self.names.steps_left -= steps
        if self.names.steps_left < self._floor:
            if self._floor:
                subject = f"the expression takes over {limits.EXPRESSION_STEPS:,}"
            else:
                subject = f"the expressions up to here take over {limits.FILE_STEPS:,}"
            raise Refusal(f"{subject} steps to unroll; use shorter ranges, or functions such as distinct(...)")

    def check_estimate(self, steps: int) -> None:
        """Refuses work at once if its estimate is far past the limit. Nested loops may cost only half the estimate."""
        if steps > 2 * (self.names.steps_left - self._floor):
            self.spend(steps)

    def integer(self, value: int) -> int:
        if (bits := value.bit_length()) > 64:
            _check_bits(bits)
            self.spend(bits // 128)
        return value

    def build(self, make: Callable[..., Expr], terms: Sequence[Term], kinds: Kinds = NUMBERS) -> Item:
        mentions = steps = 0
        for term in terms:
            mentions |= term.mentions
            steps += _cost(term.expr)
        self.spend(steps)
        expr = make(*[term.expr for term in terms])
        self.spend(_cost(expr))
        _check_bits(expr.magnitude.bit_length())
        if len(expr.args) > limits.OPERANDS:
            raise Refusal(f"this has over {limits.OPERANDS:,} operands once written out; use fewer")
        return self.integer(int(expr.data)) if not (mentions or expr.named) else Term(expr, mentions, kinds)

    def numeric(self, make: Callable[..., Expr], items: Sequence[Item]) -> Item:
        return self.build(make, [number(item) for item in items])

    # Arithmetic

    def total(self, signs: Sequence[int], items: Sequence[Item]) -> Item:
        if items and all(isinstance(item, list) for item in items) and -1 not in signs:
            self.spend(sum(len(sequence(item)) for item in items))
            return [inner for item in items for inner in sequence(item)]
        offset, weights, terms = 0, [], []
        for sign, item in zip(signs, items, strict=True):
            if isinstance(item, int):
                offset += sign * item
            else:
                weights.append(sign)
                terms.append(number(item))
        if not terms:
            return self.integer(offset)
        return self.build(lambda *args: ops.linear(zip(weights, args, strict=True), offset), terms)

    def product(self, items: Sequence[Item]) -> Item:
        numbers = [item for item in items if isinstance(item, int)]
        if len(numbers) == len(items) == 2:
            return self.integer(prod(numbers))
        if len(items) == 2 and numbers and (lists := [item for item in items if isinstance(item, list)]):
            times = max(numbers[0], 0) if lists[0] else 0
            self.spend(times * len(lists[0]))
            return lists[0] * times
        terms = [number(item) for item in items]
        bits = sum(log2(term.expr.magnitude) for term in terms)
        _check_bits(bits)
        for term in terms:  # a weight rewrites every table of a sum
            if term.expr.op is Op.SUM:
                self.spend(sum(map(_cost, term.expr.args)) * (1 + int(bits) // 64))
        return self.build(ops.mul, terms)

    def power(self, base: Item, exponent: Item) -> Item:
        term, times = number(base), constant(exponent, "an exponent")
        if times < 0:
            raise Refusal("an exponent cannot be negative, since all numbers are integers; divide with //")
        _check_bits(log2(term.expr.magnitude) * min(times, limits.INTEGER_BITS + 1))
        if term.expr.magnitude == 1 and times > 2:
            times = 2 - times % 2
        self.spend(times * (len(term.expr.args) if term.expr.op is Op.PRODUCT else 0))
        if term.expr.op is Op.TABLE:
            self.check_estimate(_table_cost(term.expr, times * term.expr.magnitude.bit_length()))
        return self.build(lambda arg, _: ops.power(arg, times), [term, scalar(exponent)])

    def divided(self, a: Item, b: Item, remainder: bool) -> Item:
        if isinstance(a, int) and isinstance(b, int) and b:
            self.spend(a.bit_length() // 128)
            return a % b if remainder else a // b
        divisor = number(b).expr
        if divisor.lo <= 0 <= divisor.hi:
            raise Refusal("the range of this divisor includes 0; keep it away from 0, as max(d, 1) does", b)
        if remainder and divisor.op is Op.CONST:
            self._spend_reducing(number(a).expr)
        return self.numeric(ops.mod if remainder else ops.floordiv, [a, b])

    def _spend_reducing(self, expr: Expr, depth: int = 4) -> None:
        """A remainder rewrites the top levels of a polynomial, once for each path to them."""
        if depth and expr.op in (Op.SUM, Op.PRODUCT, Op.MOD):
            self.spend(sum(2 + _cost(arg) for arg in expr.args))
            for arg in expr.args:
                self._spend_reducing(arg, depth - 1)

    # Equality

    def equal(self, a: Item, b: Item) -> Item:
        if isinstance(a, int) and isinstance(b, int):
            return int(a == b)
        if isinstance(a, list) and isinstance(b, list):
            if len(a) != len(b):
                raise Refusal(f"lists of {len(a)} and {len(b)} items are never equal; give both the same length")
            self.check_estimate(2 * _NODE_STEPS * _elements(a))
            self.spend(4 * len(a))
            return self.numeric(ops.and_, list(map(self.equal, a, b)))
        terms = [scalar(a), scalar(b)]
        self._check_comparable(*terms)
        return self.build(ops.eq, terms)

    def member(self, item: Item, among: Item) -> Item:
        options = sequence(among)
        self.spend(len(options))
        if isinstance(item, list):
            return self.numeric(ops.or_, [self.equal(item, option) for option in options])
        if isinstance(item, int) and all(isinstance(option, int) for option in options):
            return int(item in options)
        term = scalar(item)
        values: list[Value] = []
        if None in term.kinds:  # plain numbers need no nodes
            values += [option for option in options if isinstance(option, int)]
            options = [option for option in options if not isinstance(option, int)]
        self.spend(_NODE_STEPS * len(options))
        terms = [scalar(option) for option in options]
        if term.literal and (values or any(term.kinds & other.kinds for other in terms)):
            terms = [other for other in terms if term.kinds & other.kinds]
        for other in terms:
            self._check_comparable(term, other)
        values += [other.expr.data for other in terms if other.literal]
        if term.expr.args:
            self.spend(len(values) * (_NODE_STEPS + _cost(term.expr)))
        tests = [self.build(ops.eq, [term, other]) for other in terms if not other.literal]
        return self.numeric(ops.or_, [self.build(lambda arg: ops.member(arg, values), [term]), *tests])

    def _check_comparable(self, a: Term, b: Term) -> None:
        """Refuses to compare two sides that share no value, since that is a typing mistake and not just false."""
        if not a.kinds.isdisjoint(b.kinds):
            return
        if a.literal and b.literal:
            a_known, b_known = (term.expr.data in self.names.values for term in (a, b))
            if a_known == b_known:
                return
            raise _never_taken(b if a_known else a, self.names.values)
        if a.literal or b.literal:
            raise _never_taken(a, b.kinds) if a.literal else _never_taken(b, a.kinds)
        raise Refusal("the two sides have no value in common, so they are never equal; compare values of one type")

    # Choice

    def choice(self, condition: Item, yes: Item, no: Item) -> Item:
        return self._select(self.numeric(ops.truth, [condition]), [no, yes])

    def entry(self, table: dict[Value, Item], key: Item) -> Item:
        """`{k: v, ...}[key]`. The table must cover all that the key can be."""
        term = scalar(key)
        expr = term.expr
        possible: Sequence[Value]
        if not expr.args:
            possible = expr.data[1] if expr.op is Op.TABLE else [expr.data]
        elif not expr.named:
            possible = range(expr.lo, expr.hi + 1)
        elif None in term.kinds:
            raise Refusal("this key mixes names and numbers; use `x if c else y` in the place of a table", key)
        else:
            possible = sorted(name for name in term.kinds if name is not None)
        for value in possible:
            if value not in table:
                raise Refusal(f"the key can be {value!r}, which the table lacks; add an entry for it", key)

        def position(arg: Expr) -> Expr:
            if not arg.args:
                return ops.table(arg.data[0], range(len(possible))) if arg.scope else ops.FALSE
            if not arg.named:
                return ops.linear([(1, arg)], -arg.lo)
            return ops.max_(*[ops.mul(ops.const(i), ops.eq(arg, ops.const(v))) for i, v in enumerate(possible)])

        return self._select(self.build(position, [term]), [table[value] for value in possible])

    def _select(self, index: Item, options: Sequence[Item]) -> Item:
        if isinstance(index, int):
            return options[index]
        lists = [option for option in options if isinstance(option, list)]
        if len(lists) == len(options) and len(set(map(len, lists))) == 1:
            self.check_estimate(2 * _NODE_STEPS * _elements(lists[0]))
            self.spend(_NODE_STEPS * len(lists[0]))
            return [self._select(index, column) for column in zip(*lists, strict=True)]
        terms = [scalar(option) for option in options]
        kinds = frozenset().union(*{term.kinds for term in terms})
        return self.build(lambda i, *args: ops.select(i, args), [scalar(index), *terms], kinds)

    # Functions

    def call(self, function: str, args: list[Item]) -> Item:
        if function in _ARITIES:
            return self._call_fixed(function, args)
        items = args[0] if len(args) == 1 and isinstance(args[0], list) else args
        self.spend(len(items))
        for item in items:
            if isinstance(item, list):
                remedy = f"for an array of rows, write {function}(x for row in rows for x in row)"
                raise Refusal(f"{function} takes several values or one flat list; {remedy}", item)
        if function == "sum":
            return self.total([1] * len(items), items)
        constants = sum(isinstance(item, int) or scalar(item).literal for item in items)
        self.spend(_NODE_STEPS * constants)
        if function == "distinct":
            self.spend(constants * (len(items) - constants) // 16)
            return self.build(ops.distinct, [scalar(item) for item in items])
        if not items and function in ("min", "max"):
            raise Refusal(f"{function} of no values is undefined; give it at least one")
        return self.numeric(_OVER_MANY[function], items)

    def _call_fixed(self, function: str, args: list[Item]) -> Item:
        least, most = _ARITIES[function]
        if not least <= len(args) <= most:
            wanted = f"{least} to {most}" if least < most else least
            raise Refusal(f"{function} takes {wanted} {'argument' if most == 1 else 'arguments'}, not {len(args)}")
        if function == "len":
            return len(sequence(args[0]))
        if function == "zip":
            lists = list(map(sequence, args))
            if len(set(map(len, lists))) > 1:
                raise Refusal("zip takes lists of one length; for arrays that vary, declare one as in kind[len(other)]")
            self.spend(sum(map(len, lists)))
            return [list(items) for items in zip(*lists, strict=True)]
        if function != "range":
            return self.numeric(ops.abs_ if function == "abs" else ops.implies, args)
        bounds = [constant(arg, "an argument of range") for arg in args]
        if bounds[2:] == [0]:
            raise Refusal("the step of a range cannot be 0; give another")
        numbers = range(*bounds)
        size = 1 + max(map(abs, bounds)).bit_length() // 64
        self.spend(size * max(0, (numbers.stop - numbers.start) // numbers.step))
        return list(numbers)


def _never_taken(literal: Term, kinds: frozenset[str | None]) -> Refusal:
    names = sorted(name for name in kinds if name is not None)
    remedy = suggestion(str(literal.expr.data), names) if names else "it is a number, so compare it with one"
    return Refusal(f"the other side can never be {literal.expr.data!r}; {remedy}", literal)
