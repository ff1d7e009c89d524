"""A Problem as an SMT-LIB script whose constants are the outputs, and whose models are the valid mappings."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import groupby

from rs_sat.formats.smtlib import legend
from rs_sat.model.expr import Expr, Op, Value, Variable, postorder
from rs_sat.model.ops import straight_line
from rs_sat.model.problem import Problem
from rs_sat.model.rewrite import conjuncts

_RESERVED = """_ as let exists forall match par lambda true false not and or xor implies iff ite if distinct div mod rem
    abs to_int to_real is_int divisible select store concat const map default pi euler sin cos tan exp min max nil head
    tail insert union subset complement intersection assert push pop reset echo exit Int Bool Real String Array BINARY
    DECIMAL HEXADECIMAL NUMERAL STRING RNE RNA RTP RTN RTZ NaN fp"""
_SIMPLE = re.compile(r"[A-Za-z_][A-Za-z0-9_!]*")
_MOST_CHARACTERS = 400  # A longer term gets a name, which also bounds the nesting.
_REPEATED_CHARACTERS = 40  # A shared term up to this long is easier to read in place than by a name.
_NAMES = {Op.PRODUCT: "*", Op.ABS: "abs", Op.EQ: "=", Op.LE: "<=", Op.DISTINCT: "distinct"}
_CONNECTIVES = {Op.NOT: "not", Op.AND: "and", Op.OR: "or", Op.XOR: "xor"}


def dump(problem: Problem) -> str:
    roots = conjuncts(constraint.expr for constraint in problem.constraints)
    terms = _Terms(problem, roots)
    lines = [
        "; Each model is a valid mapping. The intended mapping is not excluded.",
        "; The `rs-sat:` comments give each variable's name, its values, their codes and the intended one.",
        *[f"; {line}" for note in problem.source.notes for line in note.splitlines() if _is_plain(line)],
        "(set-logic ALL)",
    ]
    for output, intended in zip(problem.outputs, problem.intended, strict=True):
        declaration = f"(declare-const {terms.symbols[output.index]} Int)"
        lines += [terms.comment(output, intended), declaration, f"(assert {terms.within(output)})"]
    for group in problem.one_to_one:
        if len(group) > 1:
            lines.append(f"(assert {_call('distinct', [terms.symbols[i] for i in group])})")
    lines += terms.definitions
    lines += [f"(assert {terms.formula(root)})" for root in roots if not terms.reads_hidden(root)]
    if problem.hidden:
        # As constants, hidden variables would multiply the models.
        lines += [terms.comment(variable) for variable in problem.hidden]
        lines.append(f"(assert (exists ({' '.join(f'({terms.symbols[v.index]} Int)' for v in problem.hidden)})")
        lines += [f"  (let ({' '.join(level)})" for level in terms.bindings]
        parts = [*map(terms.within, problem.hidden), *map(terms.formula, filter(terms.reads_hidden, roots))]
        lines.append("  " + _joined("and", parts, "\n    ") + ")" * (len(terms.bindings) + 2))
    return "\n".join([*lines, "(check-sat)", ""])


def _is_plain(note: str) -> bool:
    return note.isprintable() and "rs-sat:" not in note.lower()


class _Terms:
    """The text of every node. Shared and long ones are named: in `definitions`, or under `exists` in `bindings`."""

    def __init__(self, problem: Problem, roots: Sequence[Expr]) -> None:
        nodes = list(postorder(roots))
        self._outputs = len(problem.outputs)
        self._taken = set(_RESERVED.split())
        self._codes = _codes(problem, nodes)
        self.symbols = [self._fresh(variable.name) for variable in problem.variables]
        self.definitions: list[str] = []
        self.bindings: list[list[str]] = []  # each level uses only those before it
        self._extremes: dict[Op, str] = {}
        self._texts: dict[Expr, tuple[str, bool]] = {}  # with whether the sort is Bool
        uses = Counter([*roots, *(arg for node in nodes for arg in node.args)])
        uses.update(node.args[0] for node in nodes if node.op is Op.SELECT and len(node.args) > 3)
        levels: dict[Expr, int] = {}
        for node in nodes:
            text, boolean = self._write(node)
            levels[node] = max([levels[arg] for arg in node.args], default=0)
            if len(text) > (_MOST_CHARACTERS if uses[node] == 1 else _REPEATED_CHARACTERS) and node.op is not Op.CONST:
                name = self._fresh(f"t!{len(self._texts)}")
                if self.reads_hidden(node):
                    if levels[node] == len(self.bindings):
                        self.bindings.append([])
                    self.bindings[levels[node]].append(f"({name} {text})")
                    levels[node] += 1
                else:
                    self.definitions.append(f"(define-fun {name} () {'Bool' if boolean else 'Int'} {text})")
                text = name
            self._texts[node] = text, boolean

    def reads_hidden(self, node: Expr) -> bool:
        return node.scope >> self._outputs > 0

    def comment(self, variable: Variable, intended: Value | None = None) -> str:
        values = variable.domain
        if intended is not None and intended not in values:
            values += (intended,)
        entry = legend.Entry(variable.name, values, tuple(map(self._code, values)), intended)
        return legend.comment(self.symbols[variable.index].strip("|"), entry)

    def within(self, variable: Variable) -> str:
        return _member(self.symbols[variable.index], map(self._code, variable.domain))

    def formula(self, node: Expr) -> str:
        if node.op is Op.CONST:
            return "true" if node.data else "false"
        text, boolean = self._texts[node]
        return text if boolean else f"(= {text} 1)"

    def _number(self, node: Expr) -> str:
        text, boolean = self._texts[node]
        return f"(ite {text} 1 0)" if boolean else text

    def _code(self, value: Value) -> int:
        return self._codes[value] if isinstance(value, str) else value

    def _fresh(self, name: str) -> str:
        """Even between bars, a symbol holds no bar or backslash and must differ from those of the solver's theories."""
        name = re.sub(r"[^ -~]|[|\\]", "_", name)
        if not re.match(r"[A-Za-z_(]", name) or re.match(r"bv|round|[a-z]+[.-]", name):
            name = f"_{name}"
        if name in self._taken:
            name += f"!{len(self._taken)}"
        while name in self._taken:
            name += "!"
        self._taken.add(name)
        return name if _SIMPLE.fullmatch(name) else f"|{name}|"

    def _write(self, node: Expr) -> tuple[str, bool]:
        op = node.op
        if op is Op.CONST:
            return _numeral(self._code(node.data)), False
        if op is Op.TABLE:
            return self._table(*node.data)
        if op in _CONNECTIVES:
            return _call(_CONNECTIVES[op], map(self.formula, node.args)), True
        if op is Op.SELECT:
            index, *options = node.args
            texts = list(map(self.formula if node.boolean else self._number, options))
            if len(texts) == 2:
                return _call("ite", [self.formula(index), texts[1], texts[0]]), node.boolean
            return _case_split(self._number(index), list(enumerate(texts))), node.boolean
        args = list(map(self._number, node.args))
        if op in _NAMES:
            return _call(_NAMES[op], args), op >= Op.EQ
        if op is Op.SUM:
            return _sum(zip(node.data[1], args, strict=True), node.data[0]), False
        if op in (Op.MIN, Op.MAX):
            return self._extreme(op, args), False
        # Python's // and % agree with div and mod only for a positive divisor.
        if node.args[1].lo > 0:
            return _call(op.name.lower(), args), False
        text = _call(op.name.lower(), [f"(- {arg})" for arg in args])
        return text if op is Op.DIV else f"(- {text})", False

    def _extreme(self, op: Op, args: list[str]) -> str:
        if len(args) == 1:
            return args[0]
        if op not in self._extremes:
            name = self._extremes[op] = self._fresh(f"{op.name.lower()}!")
            body = "(ite (<= a b) a b)" if op is Op.MIN else "(ite (<= a b) b a)"
            self.definitions.append(f"(define-fun {name} ((a Int) (b Int)) Int {body})")
        half = len(args) // 2
        return _call(self._extremes[op], [self._extreme(op, args[:half]), self._extreme(op, args[half:])])

    def _table(self, variable: Variable, results: Sequence[Value]) -> tuple[str, bool]:
        symbol = self.symbols[variable.index]
        points = sorted(zip(map(self._code, variable.domain), map(self._code, results), strict=True))
        if set(results) == {0, 1}:
            yes, no = ([x for x, y in points if y == truth] for truth in (1, 0))
            return _member(symbol, yes) if len(yes) <= len(no) else f"(not {_member(symbol, no)})", True
        xs, ys = zip(*points, strict=True)
        if line := straight_line(xs, ys):
            return _sum([(line[0], symbol)], line[1]), False
        return _case_split(symbol, [(x, _numeral(y)) for x, y in points]), False


def _codes(problem: Problem, nodes: Sequence[Expr]) -> dict[str, int]:
    """An integer for each name, above every integer that a name can be compared with."""
    lists = [problem.intended, *(variable.domain for variable in problem.variables)]
    lists += [node.data[1] if node.scope else (node.data,) for node in nodes if node.named and not node.args]
    values = dict.fromkeys(value for listed in lists for value in listed)
    numbers = [value for value in values if isinstance(value, int)]
    for node in nodes:
        if any(arg.named for arg in node.args):
            compared = node.args[1:] if node.op is Op.SELECT else node.args
            numbers += [arg.hi for arg in compared if not arg.named]
    names = [value for value in values if isinstance(value, str)]
    return {name: code for code, name in enumerate(names, max(numbers, default=-1) + 1)}


def _call(operator: str, args: Iterable[str]) -> str:
    return f"({operator} {' '.join(args)})"


def _joined(operator: str, args: Sequence[str], space: str = " ") -> str:
    return args[0] if len(args) == 1 else f"({operator} {space.join(args)})"


def _numeral(number: int) -> str:
    return str(number) if number >= 0 else f"(- {-number})"


def _sum(terms: Iterable[tuple[int, str]], offset: int) -> str:
    parts = [text if weight == 1 else f"(* {_numeral(weight)} {text})" for weight, text in terms]
    return _joined("+", [*parts, _numeral(offset)] if offset else parts)


def _member(symbol: str, numbers: Iterable[int]) -> str:
    parts = []
    for _, run in groupby(enumerate(sorted(numbers)), lambda pair: pair[1] - pair[0]):
        low, *rest = (_numeral(number) for _, number in run)
        parts.append(f"(and (<= {low} {symbol}) (<= {symbol} {rest[-1]}))" if rest else f"(= {symbol} {low})")
    return _joined("or", parts)


def _case_split(key: str, cases: Sequence[tuple[int, str]]) -> str:
    """Writes nested `ite` terms that pick the case for the value of `key` by binary search."""
    if len({text for _, text in cases}) == 1:
        return cases[0][1]
    low, high = cases[: len(cases) // 2], cases[len(cases) // 2 :]
    return f"(ite (<= {key} {_numeral(low[-1][0])}) {_case_split(key, low)} {_case_split(key, high)})"
