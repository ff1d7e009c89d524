"""Versions of a user's functions in which small branches do not fork a trace.

A loop that counts with `if` has a path for each subset of its items. Here both sides of such a branch are computed, and
the condition chooses between the results. That is done only where they are plain arithmetic, which has no side effect.
"""

from __future__ import annotations

import ast
import linecache
import warnings
from collections.abc import Iterator, Sequence
from functools import lru_cache
from types import CodeType
from typing import Any

from rs_sat.formats.python.stand_ins import StandIn, Untraceable, beside, expression
from rs_sat.model import ops

_PLAIN = (ast.Name, ast.Constant, ast.Subscript, ast.BinOp, ast.UnaryOp, ast.Compare, ast.BoolOp, ast.IfExp)


def branchless(code: CodeType) -> CodeType:
    """The code itself if its source is not at hand, or is no longer what it was compiled from."""
    return _versions("".join(linecache.getlines(code.co_filename)), code.co_filename).get(code, code)


@lru_cache(8)
def _versions(source: str, path: str) -> dict[CodeType, CodeType]:
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.fix_missing_locations(_Rewriter().visit(ast.parse(source)))
            old, new = (list(_codes(compile(each, path, "exec", dont_inherit=True))) for each in (source, tree))
    except (SyntaxError, ValueError):
        return {}
    pairs = list(zip(old, new, strict=False))
    correspond = len(old) == len(new) and all(a.co_freevars == b.co_freevars for a, b in pairs)
    return dict(pairs) if correspond else {}


def _codes(code: CodeType) -> Iterator[CodeType]:
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield inner
            yield from _codes(inner)


class _Rewriter(ast.NodeTransformer):
    def visit_If(self, node: ast.If) -> Any:
        """`if c: n += 1` becomes `n = choose(c, n + 1, n)`, and likewise with `elif`, `else` and several names."""
        if not _only_assigns([node]):
            return self.generic_visit(node)
        return [ast.copy_location(each, node) for each in self._assignments([node], [], 0)]

    def _assignments(self, statements: Sequence[ast.stmt], guards: list[ast.expr], depth: int) -> Iterator[ast.stmt]:
        for each in statements:
            if isinstance(each, ast.If):
                name = f"__holds_{depth}__"
                yield ast.Assign([ast.Name(name, ast.Store())], self._condition(each.test))
                yield from self._assignments(each.body, [*guards, _read(name)], depth + 1)
                yield from self._assignments(each.orelse, [*guards, _call("not", _read(name))], depth + 1)
            elif isinstance(each, ast.Assign | ast.AugAssign):
                target = each.targets[0] if isinstance(each, ast.Assign) else each.target
                assert isinstance(target, ast.Name)
                old, new = _read(target.id), self.visit(each.value)
                new = new if isinstance(each, ast.Assign) else ast.BinOp(old, each.op, new)
                yield ast.Assign([target], _call("choose", _call("and", *guards), new, old))

    def visit_IfExp(self, node: ast.IfExp) -> Any:
        if not _is_plain(node):
            return self.generic_visit(node)
        return _call("choose", self._condition(node.test), self.visit(node.body), self.visit(node.orelse))

    def visit_Call(self, node: ast.Call) -> Any:
        """`sum(v for v in x if c)` adds 0 for the items that it would skip."""
        items = _argument_of("sum", node)
        if isinstance(items, ast.GeneratorExp | ast.ListComp):
            tests = items.generators[-1].ifs
            if tests and all(map(_is_plain, [items.elt, *tests])):
                holds = _call("and", *map(self._condition, tests))
                items.elt, items.generators[-1].ifs = _call("choose", holds, items.elt, ast.Constant(0)), []
        return self.generic_visit(node)

    def visit_Compare(self, node: ast.Compare) -> Any:
        """`len(set(x)) == n` would need the value of every item, in order to hash it."""
        self.generic_visit(node)
        inner = _argument_of("len", node.left)
        items = ast.ListComp(inner.elt, inner.generators) if isinstance(inner, ast.SetComp) else None
        items_or_set = items or _argument_of("set", inner)
        if items_or_set is None or len(node.ops) > 1 or not isinstance(node.ops[0], ast.Eq | ast.NotEq):
            return node
        holds = _call("has_values", items_or_set, node.comparators[0])
        return holds if isinstance(node.ops[0], ast.Eq) else _call("not", holds)

    def _condition(self, node: ast.expr) -> ast.expr:
        if isinstance(node, ast.BoolOp):
            return _call("and" if isinstance(node.op, ast.And) else "or", *map(self._condition, node.values))
        if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not):
            return _call("not", self._condition(node.operand))
        return _call("and", self.visit(node))


def _only_assigns(statements: Sequence[ast.stmt]) -> bool:
    def is_simple(each: ast.stmt) -> bool:
        if isinstance(each, ast.If):
            return _is_plain(each.test) and _only_assigns(each.body + each.orelse)
        if isinstance(each, ast.Assign):
            return len(each.targets) == 1 and isinstance(each.targets[0], ast.Name) and _is_plain(each.value)
        return isinstance(each, ast.AugAssign) and isinstance(each.target, ast.Name) and _is_plain(each.value)

    return all(map(is_simple, statements))


def _is_plain(node: ast.expr) -> bool:
    return all(isinstance(each, _PLAIN) for each in ast.walk(node) if isinstance(each, ast.expr))


def _argument_of(function: str, node: ast.expr | None) -> ast.expr | None:
    if isinstance(node, ast.Call) and isinstance(node.func, ast.Name) and node.func.id == function:
        return node.args[0] if len(node.args) == 1 and not node.keywords else None
    return None


def _read(name: str) -> ast.expr:
    return ast.Name(name, ast.Load())


def _call(helper: str, *arguments: ast.expr) -> ast.expr:
    return ast.Call(_read(f"__{helper}__"), list(arguments), [])


# What the rewritten code calls


def _connective(real: Any, symbolic: Any) -> Any:
    def call(*items: Any) -> Any:
        first = next((item for item in items if type(item) is StandIn), None)
        if first is None or any(item.__class__ not in (int, bool) for item in items):
            return real(items)
        return beside(first, symbolic(*[ops.truth(expression(item) or ops.FALSE) for item in items]), bool)

    return call


def _choose(condition: Any, yes: Any, no: Any) -> Any:
    """Anything but a number may be shared, and then `+=` in the original would have changed it for others too."""
    if not {yes.__class__, no.__class__} <= {int, bool, str, float, type(None)}:
        raise Untraceable
    holds, a, b = map(expression, (condition, yes, no))
    if type(condition) is not StandIn or not (holds and a and b) or yes.__class__ is not no.__class__:
        return yes if condition else no
    if (
        yes.__class__ is int and not ops.sub(a, b).scope & b.scope
    ):  # Engines count a sum far faster than nested choices.
        return beside(condition, ops.add(b, ops.ite(holds, ops.sub(a, b), ops.const(0))), int)
    return beside(condition, ops.ite(holds, a, b), yes.__class__)


def _has_values(given: Any, number: Any) -> Any:
    items = list(given)
    first = next((item for item in items if type(item) is StandIn), None)
    values = [value for item in items if (value := expression(item))]
    if first is None or len(values) < len(items) or len({item.__class__ is str for item in items}) > 1:
        return len(set(items)) == number
    if type(number) is int and number == len(items):
        return beside(first, ops.distinct(*values), bool)
    is_new = [ops.and_(*[ops.ne(value, other) for other in values[:place]]) for place, value in enumerate(values)]
    return beside(first, ops.add(*is_new), int) == number


HELPERS = {
    "__and__": _connective(all, ops.and_),
    "__or__": _connective(any, ops.or_),
    "__not__": _connective(lambda items: not items[0], ops.not_),
    "__choose__": _choose,
    "__has_values__": _has_values,
}
