"""Works out, from a Python script's syntax alone, when its functions may run and which names they change."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator
from typing import Generic, TypeVar

Function = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda
_State = TypeVar("_State")
_MUTATORS = {
    "append",
    "clear",
    "extend",
    "insert",
    "pop",
    "popitem",
    "remove",
    "reverse",
    "setdefault",
    "sort",
    "update",
}


class Timeline(Generic[_State]):
    """The statements of one body, each with the state before it, and the functions that the body defines."""

    def __init__(self) -> None:
        self._steps: list[tuple[ast.AST, _State]] = []
        self._functions: dict[Function, int] = {}  # the number of steps before each
        self._named: dict[str, list[Function]] = {}
        self._methods: set[Function] = set()

    def define(self, function: Function) -> None:
        self._functions[function] = len(self._steps)
        if not isinstance(function, ast.Lambda):
            self._named.setdefault(function.name, []).append(function)

    def define_class(self, node: ast.ClassDef) -> None:
        methods = [part for part in node.body if isinstance(part, ast.FunctionDef | ast.AsyncFunctionDef)]
        self._methods.update(methods)
        inherited = [method for base in node.bases for method in self._named.get(ast.unparse(base), ())]
        self._named[node.name] = list(dict.fromkeys([*self._named.get(node.name, ()), *inherited, *methods]))

    def add_statement(self, statement: ast.AST, state: _State) -> None:
        for part in executed(statement):
            if isinstance(part, ast.Lambda):
                self.define(part)
        self._steps.append((statement, state))

    def runs(self, final: _State) -> Iterator[tuple[Function, list[_State]]]:
        """Each function, with the states in which it may run. One that nothing mentions runs after the body."""
        states = [*[state for _, state in self._steps], final]
        calls: dict[Function, set[int]] = {function: set() for function in self._functions}
        # A function that is handed on, and not just called, may run at any step from then on.
        passed_at: dict[Function, int] = {}
        todo = [(f, step, True) for f, step in self._functions.items() if isinstance(f, ast.Lambda) or f.decorator_list]
        for step, (statement, _) in enumerate(self._steps):
            todo += [(function, step, later) for function, later in self._mentioned(statement)]
        while todo:
            function, step, later = todo.pop()
            if step >= passed_at.get(function, len(states)) or (not later and step in calls[function]):
                continue
            if later := later or function in self._methods or self._outlives_call(function):
                passed_at[function] = step
            else:
                calls[function].add(step)
            todo += [(other, step, later or handed) for other, handed in self._mentioned(function)]
        for function, steps in calls.items():
            steps.update(range(passed_at.get(function, len(states)), len(states)))
            yield function, [states[step] for step in sorted(steps)] or [final]

    def _mentioned(self, node: ast.AST) -> Iterator[tuple[Function, bool]]:
        """The functions that this code names, and whether it does anything but call them."""
        called = {part.func for part in ast.walk(node) if isinstance(part, ast.Call)}
        for part in ast.walk(node):
            if isinstance(part, ast.Name):
                yield from ((function, part not in called) for function in self._named.get(part.id, ()))

    def _outlives_call(self, function: Function) -> bool:
        """Whether it may reach NeurASP after a call has returned, as a generator or through a function that it made."""
        inner = [part for part in ast.walk(function) if part is not function]
        if isinstance(function, ast.AsyncFunctionDef) or any(isinstance(p, ast.Yield | ast.YieldFrom) for p in inner):
            return True
        made = [part for part in inner if isinstance(part, Function)]
        return any("NeurASP" in ast.unparse(part) or any(self._mentioned(part)) for part in made)


def executed(statement: ast.AST) -> Iterator[ast.AST]:
    """The nodes of a statement, without the bodies of its lambdas."""
    todo = [statement]
    while todo:
        yield (node := todo.pop())
        if not isinstance(node, ast.Lambda):
            todo += ast.iter_child_nodes(node)


def changes(node: ast.AST) -> Iterator[tuple[str, ast.expr | ast.alias]]:
    """Each name, entry or attribute that this code may assign, and where."""
    for part in ast.walk(node):
        if isinstance(part, ast.Name | ast.Subscript | ast.Attribute) and not isinstance(part.ctx, ast.Load):
            if isinstance(part, ast.Subscript) and not isinstance(part.slice, ast.Constant):
                yield ast.unparse(part.value), part
            else:
                yield ast.unparse(part), part
        elif isinstance(part, ast.Call) and isinstance(part.func, ast.Attribute) and part.func.attr in _MUTATORS:
            yield ast.unparse(part.func.value), part
        elif isinstance(part, ast.alias):
            yield part.asname or part.name, part


def changed_by_functions(tree: ast.Module) -> Iterator[str]:
    """What some function assigns outside itself, so that the order of the statements does not settle it."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Global | ast.Nonlocal):
            yield from node.names
        elif isinstance(node, Function):
            changed = list(changes(node))
            own = {name for name, part in changed if isinstance(part, ast.Name | ast.alias)}
            own.update(part.arg for part in ast.walk(node.args) if isinstance(part, ast.arg))
            yield from (name for name, _ in changed if re.split(r"[.\[]", name)[0] not in own)
