"""Reading an expression: a walk over its syntax tree that unrolls lists and builds the graph. Nothing is executed."""

from __future__ import annotations

import ast
import operator
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from rs_sat import limits
from rs_sat.errors import Location, suggestion
from rs_sat.language.names import Names
from rs_sat.language.operations import FUNCTIONS, Operations
from rs_sat.language.syntax import TOO_DEEP, Syntax
from rs_sat.language.values import Item, Refusal, Term, constant, name_term, number, scalar, sequence
from rs_sat.model import ops
from rs_sat.model.expr import Expr, Value
from rs_sat.model.problem import Formula

_ORDERINGS: dict[type, tuple[Callable[[int, int], bool], Callable[[Expr, Expr], Expr]]] = {
    ast.Lt: (operator.lt, ops.lt),
    ast.LtE: (operator.le, ops.le),
    ast.Gt: (operator.gt, lambda a, b: ops.lt(b, a)),
    ast.GtE: (operator.ge, lambda a, b: ops.le(b, a)),
}
_NOT_IN_LANGUAGE: dict[type, str] = {
    ast.Div: "/ is not part of the language, since all numbers are integers; write //",
    ast.BitAnd: "& is not part of the language; write `and`",
    ast.BitOr: "| is not part of the language; write `or`",
    ast.BitXor: "^ is not part of the language; write xor(a, b), or ** for a power",
    ast.Invert: "~ is not part of the language; write `not`",
    ast.LShift: "<< is not part of the language; multiply by a power of 2",
    ast.RShift: ">> is not part of the language; write implies(a, b), or divide with //",
    ast.Is: "`is` is not part of the language; write ==",
    ast.IsNot: "`is not` is not part of the language; write !=",
    ast.Set: "sets are not part of the language; write a list, as in x in (1, 2)",
    ast.Dict: "a table must be followed by its key, as in {0: a, 1: b}[x]",
    ast.Attribute: "attributes are not part of the language; put backticks around a name that has a dot",
}
_TRUTH = {"true": 1, "false": 0}


def _not_in_language(node: ast.AST) -> Refusal:
    return Refusal(
        _NOT_IN_LANGUAGE.get(type(node), f"this is not part of the language; its functions are {', '.join(FUNCTIONS)}")
    )


class Reader:
    def __init__(self, text: str, names: Names, location: Location | None) -> None:
        self.syntax = Syntax(text, location)
        self.names = names
        self.operations = Operations(names, len(text))
        self.bound: dict[str, Item] = {}  # by the comprehensions around the current node
        self.rounds = 1  # the product of their lengths
        self.path: list[list[tuple[ast.expr, Item]]] = [[]]  # the operands read so far, for each enclosing node

    def run(self, finish: Callable[[Item], Any]) -> Any:
        try:
            return finish(self.read(self.syntax.tree))
        except Refusal as refusal:
            raise self.syntax.error(refusal.message, self.syntax.tree) from None
        except RecursionError:  # lists nested through defines
            raise self.syntax.error(TOO_DEEP, self.syntax.tree) from None

    def formula(self, term: Term, text: str | None) -> Formula:
        return Formula(term.expr, text and str(text), self.syntax.location, self.names.mentioned(term.mentions))

    def read(self, node: ast.expr) -> Item:
        operands: list[tuple[ast.expr, Item]] = []
        self.path.append(operands)
        try:
            self.operations.spend(1)
            if len(self.path) > limits.EXPRESSION_DEPTH + 2:
                raise Refusal(TOO_DEEP)
            if type(node) not in _READERS:
                raise _not_in_language(node)
            item = _READERS[type(node)](self, node)
        except Refusal as refusal:
            place = next((operand for operand, item in reversed(operands) if item is refusal.culprit), node)
            raise self.syntax.error(refusal.message, place) from None
        self.path.pop()
        self.path[-1].append((node, item))
        return item

    def read_all(self, nodes: Sequence[ast.expr]) -> list[Item]:
        items: list[Item] = []
        for node in nodes:
            if isinstance(node, ast.Starred):
                spread = sequence(self.read(node.value))
                self.operations.spend(len(spread))
                items += spread
            else:
                items.append(self.read(node))
        return items

    def decided(self, condition: Item) -> bool | None:
        """The value of a constant test that may skip the rest, as in `i > 0 and x[i - 1]` or `len(x) > 1 and x[1]`."""
        return bool(condition) if (self.bound or self.names.shape) and isinstance(condition, int) else None

    # Names

    def spelling(self, node: ast.Name) -> str:
        return self.syntax.spelling.get(node.id, node.id)

    def literal(self, node: ast.Constant) -> Item:
        if isinstance(node.value, str):
            return name_term(node.value)
        if isinstance(node.value, int):
            return self.operations.integer(int(node.value))
        raise Refusal("only integers and names are values; scale fractions to integers, and put a name in quotes")

    def name(self, node: ast.Name) -> Item:
        name = self.spelling(node)
        item = self.bound[name] if name in self.bound else self.names.lookup(name)
        if item is not None:
            return item
        if name in self.names.values:
            return name_term(name)
        if name in _TRUTH:
            return _TRUTH[name]
        if any(name == unread[0] for unread in self.names.unread):
            raise Refusal(f"{name!r} is not defined yet; a define may only use those above it")
        if name in FUNCTIONS:
            raise Refusal(f"{name} is a function; write {name}(...)")
        raise Refusal(f"unknown name {name!r}; {suggestion(name, [*self.bound, *self.names.known()])}")

    def stem(self, node: ast.expr) -> str | None:
        """The `cell` of `cell[0][1]`, unless a comprehension binds it."""
        while isinstance(node, ast.Subscript):
            node = node.value
        return self.spelling(node) if isinstance(node, ast.Name) and self.spelling(node) not in self.bound else None

    def full_name(self, node: ast.expr) -> str:
        """`cell[i][0]` as the name that it stands for."""
        if isinstance(node, ast.Subscript):
            return f"{self.full_name(node.value)}[{constant(self.read(node.slice), 'an index')}]"
        return self.stem(node) or ""

    def variable(self, name: str) -> Item:
        item = self.names.lookup(name)
        if item is None:
            raise Refusal(f"unknown name {name!r}; {suggestion(name, self.names.variables)}")
        return item

    def call(self, node: ast.Call) -> Item:
        function = self.full_name(node.func) if self.stem(node.func) else ""
        if node.keywords:
            raise Refusal("arguments cannot be named; give them in order, and write == to compare")
        if function in self.names.tables:
            return self.output(function, node.args)
        if function == "exists":
            return self.exists(self.read_all(node.args))
        if function not in FUNCTIONS:
            raise Refusal(f"unknown function {function!r}; {suggestion(function, [*FUNCTIONS, *self.names.tables])}")
        return self.operations.call(function, self.read_all(node.args))

    def exists(self, items: list[Item]) -> Item:
        if self.names.hiding is None:
            raise Refusal("exists(...) speaks of the hidden variables of a Task; declare them under `hidden`")
        if len(items) != 1 or isinstance(items[0], list):
            raise Refusal("exists(...) takes one condition; put several inside all(...)")
        term = number(items[0])
        return Term(self.names.hiding.closed(ops.truth(term.expr)), term.mentions)

    def output(self, table: str, args: Sequence[ast.expr]) -> Item:
        """Reads an output such as `digit(3)`. If there is none, and a function has the table's name, calls that."""
        if len(args) == 1 and isinstance(args[0], ast.Name) and (word := self.stem(args[0])):
            name = f"{table}({word})"
            if name in self.names.variables or (table not in FUNCTIONS and self.names.lookup(word) is None):
                return self.variable(name)
        items = self.read_all(args)
        if len(items) == 1 and not isinstance(items[0], list) and (term := scalar(items[0])).literal:
            name = f"{table}({term.expr.data})"
            if name in self.names.variables or table not in FUNCTIONS:
                return self.variable(name)
        if table in FUNCTIONS:
            return self.operations.call(table, items)
        example = next(name for name in self.names.variables if name.startswith(f"{table}("))
        raise Refusal(f"{table}(...) names an output by one constant value; write one such as {example}")

    def key(self, node: ast.expr) -> Value:
        term = scalar(self.read(node))
        if not term.literal:
            raise Refusal("this must be a constant; write a number or a named value", term)
        value: Value = term.expr.data
        return value

    # Lists

    def listed(self, node: ast.List | ast.Tuple) -> Item:
        return self.read_all(node.elts)

    def subscript(self, node: ast.Subscript) -> Item:
        if isinstance(node.value, ast.Dict):
            return self.lookup(node.value, node.slice)
        if self.names.arrays.get(self.stem(node) or "", ()) is None:
            return self.variable(self.full_name(node))
        items = sequence(self.read(node.value))
        if isinstance(node.slice, ast.Slice):
            parts = (node.slice.lower, node.slice.upper, node.slice.step)
            start, stop, step = (constant(self.read(part), "a slice's bound") if part else None for part in parts)
            if step == 0:
                raise Refusal("the step of a slice cannot be 0; give another")
            items = items[start:stop:step]
            self.operations.spend(len(items))
            return items
        if isinstance(node.slice, ast.Tuple):
            raise Refusal("an index is one number; write x[i][j]")
        index = constant(self.read(node.slice), "an index")
        if not -len(items) <= index < len(items):
            raise Refusal(f"index {index} is outside this list of {len(items)} items; indices count from 0")
        return items[index]

    def lookup(self, node: ast.Dict, key: ast.expr) -> Item:
        table: dict[Value, Item] = {}
        for key_node, value_node in zip(node.keys, node.values, strict=True):
            if key_node is None:
                raise _not_in_language(value_node)
            value = self.key(key_node)
            if value in table:
                raise self.syntax.error(f"the table has the key {value!r} twice; remove one", key_node)
            table[value] = self.read(value_node)
        return self.operations.entry(table, self.read(key))

    def comprehension(self, node: ast.ListComp | ast.GeneratorExp) -> Item:
        outer = self.bound
        self.bound = dict(outer)
        items = [self.read(node.elt) for _ in self.bindings(node.generators)]
        self.bound = outer
        return items

    def bindings(self, loops: Sequence[ast.comprehension]) -> Iterator[None]:
        loop, outer_rounds = loops[0], self.rounds
        items = sequence(self.read(loop.iter))
        self.rounds *= len(items)
        self.operations.check_estimate(self.rounds)
        self.operations.spend(len(items))
        start = self.names.steps_left
        for done, item in enumerate(items):
            if (spent := start - self.names.steps_left) > limits.SAMPLE_STEPS and done > 2:
                self.operations.check_estimate(spent * (len(items) - done) // done)
            self.bind(loop.target, item)
            if all(constant(self.read(test), "the `if` of a comprehension") for test in loop.ifs):
                yield from self.bindings(loops[1:]) if len(loops) > 1 else [None]
        self.rounds = outer_rounds

    def bind(self, target: ast.expr, item: Item) -> None:
        if isinstance(target, ast.Name):
            self.bound[self.spelling(target)] = item
        elif isinstance(target, ast.Tuple | ast.List) and isinstance(item, list) and len(item) == len(target.elts):
            self.operations.spend(len(item))
            for inner, part in zip(target.elts, item, strict=True):
                self.bind(inner, part)
        else:
            raise self.syntax.error("the items do not have this shape; give one name, or one for each part", target)

    # Operators. Chains are walked in a loop and built at once.

    def binary(self, node: ast.BinOp) -> Item:
        if isinstance(node.op, ast.Add | ast.Sub):
            links, items = self.chain(node, (ast.Add, ast.Sub))
            return self.operations.total([1, *[-1 if isinstance(link.op, ast.Sub) else 1 for link in links]], items)
        if isinstance(node.op, ast.Mult):
            return self.operations.product(self.chain(node, (ast.Mult,))[1])
        if isinstance(node.op, ast.Pow):
            return self.operations.power(self.read(node.left), self.read(node.right))
        if isinstance(node.op, ast.FloorDiv | ast.Mod):
            return self.operations.divided(self.read(node.left), self.read(node.right), isinstance(node.op, ast.Mod))
        raise _not_in_language(node.op)

    def chain(self, node: ast.expr, kinds: tuple[type, ...]) -> tuple[list[ast.BinOp], list[Item]]:
        links = []
        while isinstance(node, ast.BinOp) and isinstance(node.op, kinds):
            links.append(node)
            node = node.left
        links.reverse()
        return links, [self.read(node), *[self.read(link.right) for link in links]]

    def unary(self, node: ast.UnaryOp) -> Item:
        if isinstance(node.op, ast.Invert):
            raise _not_in_language(node.op)
        item = self.read(node.operand)
        if isinstance(node.op, ast.Not):
            return self.negated(item)
        return self.operations.total([-1 if isinstance(node.op, ast.USub) else 1, 1], [item, 0])

    def negated(self, item: Item) -> Item:
        return int(not item) if isinstance(item, int) else self.operations.numeric(ops.not_, [item])

    def connective(self, node: ast.BoolOp) -> Item:
        either = isinstance(node.op, ast.Or)
        items = []
        for value in node.values:
            items.append(self.read(value))
            if self.decided(items[-1]) is either:
                break
        return self.operations.numeric(ops.or_ if either else ops.and_, items)

    def comparison(self, node: ast.Compare) -> Item:
        """A test of one variable, such as `x[3] == 2`, is read only once, since long lists of clauses repeat a few."""
        settled = not (self.bound or self.names.unread)  # otherwise the same text may mean something else later
        text = self.syntax.plain_text(node) if settled else None
        if text and text in self.names.tests:
            return self.names.tests[text]
        item = self.comparison_chain(node)
        if text and isinstance(item, Term) and item.mentions.bit_count() == 1:
            self.names.tests[text] = item
        return item

    def comparison_chain(self, node: ast.Compare) -> Item:
        items = [self.read(node.left), *map(self.read, node.comparators)]
        tests = list(map(self.compared, node.ops, items, items[1:]))
        return tests[0] if len(tests) == 1 else self.operations.numeric(ops.and_, tests)

    def compared(self, op: ast.cmpop, a: Item, b: Item) -> Item:
        if isinstance(op, ast.Eq | ast.NotEq | ast.In | ast.NotIn):
            test = self.operations.equal(a, b) if isinstance(op, ast.Eq | ast.NotEq) else self.operations.member(a, b)
            return test if isinstance(op, ast.Eq | ast.In) else self.negated(test)
        if type(op) not in _ORDERINGS:
            raise _not_in_language(op)
        plain, make = _ORDERINGS[type(op)]
        return int(plain(a, b)) if isinstance(a, int) and isinstance(b, int) else self.operations.numeric(make, [a, b])

    def conditional(self, node: ast.expr) -> Item:
        cases = []
        while isinstance(node, ast.IfExp):
            test = self.read(node.test)
            if (decided := self.decided(test)) is None:
                cases.append((test, self.read(node.body)))
            node = node.body if decided else node.orelse
        item = self.read(node)
        for test, body in reversed(cases):
            item = self.operations.choice(test, body, item)
        return item


_READERS: dict[type, Callable[[Reader, Any], Item]] = {
    ast.Constant: Reader.literal,
    ast.Name: Reader.name,
    ast.Call: Reader.call,
    ast.List: Reader.listed,
    ast.Tuple: Reader.listed,
    ast.Subscript: Reader.subscript,
    ast.ListComp: Reader.comprehension,
    ast.GeneratorExp: Reader.comprehension,
    ast.BinOp: Reader.binary,
    ast.UnaryOp: Reader.unary,
    ast.BoolOp: Reader.connective,
    ast.Compare: Reader.comparison,
    ast.IfExp: Reader.conditional,
}
