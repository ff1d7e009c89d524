"""The NeurASP program in a training script's string constants. The script is parsed, and never run or imported."""

from __future__ import annotations

import ast
import warnings
from collections.abc import Sequence

from rs_sat.errors import InputError, Location, suggestion
from rs_sat.formats.asp.listing import Listing
from rs_sat.formats.files import File
from rs_sat.language import limits

_Scope = dict[str, "Listing | Location"]
"""Each name's text, or the place where it gets a value that only running the script would tell."""
_BLOCKS = (ast.If, ast.For, ast.AsyncFor, ast.While, ast.Try, ast.TryStar, ast.Match)


def program_of(file: File, variables: Sequence[str]) -> Listing:
    """The text of these variables, joined; with none, the first argument of `NeurASP(...)`."""
    try:
        with warnings.catch_warnings(action="ignore"):  # `X\9` is an invalid escape, and usual here
            tree = ast.parse(file.text)
        script = _Script(file.name)
        script.run(tree.body, {})
    except SyntaxError as error:
        place = Location(file.name, error.lineno, error.offset)
        raise InputError(f"this is not Python 3: {error.msg}; correct it, or give a .lp file", place) from None
    except (RecursionError, MemoryError):
        raise InputError("the script nests too deeply; save the program as a .lp file", Location(file.name)) from None
    strings = [name for name, value in script.last.items() if isinstance(value, Listing)]
    remedy = f"name the program's strings with --variable ({suggestion('', strings)}), or save it as a .lp file"
    found = [script.named(name, strings) for name in variables] or script.programs
    if not found:
        raise InputError(f"the script has no call NeurASP(...); {remedy}", Location(file.name))
    texts = []
    for value in found:
        if isinstance(value, Location):
            raise InputError(f"only running the script would give this part of the program; {remedy}", value)
        texts.append(value)
    if not variables and len({each.text for each in texts}) > 1:
        raise InputError(f"the script gives NeurASP several programs; {remedy}", Location(file.name))
    texts = texts if variables else texts[:1]
    program = Listing("\n".join(each.text for each in texts), sum((each.starts for each in texts), ()))
    for offset, character in enumerate(program.text):
        if character < " " and character not in "\n\t\r":
            cause = f"Python reads a backslash here as the control character {character!r}"
            raise InputError(f"{cause}; make the string raw, as in r'''...'''", program.place_of(offset))
    return program


class _Script:
    """Follows assignments in the order written. What a branch or a loop assigns is unknown after it."""

    def __init__(self, name: str) -> None:
        self._name = name
        self.programs: list[Listing | Location] = []
        self.last: _Scope = {}  # over all functions
        self._global: set[str] = set()

    def named(self, variable: str, strings: Sequence[str]) -> Listing | Location:
        key = variable.replace('"', "'")
        key = key if key in self.last else key.replace("[", "['").replace("]", "']")
        if key not in self.last:
            cause = f"the script has no string {variable!r}"
            raise InputError(f"{cause}; {suggestion(variable, strings)}", Location(self._name))
        return self.last[key]

    def run(self, body: Sequence[ast.AST], scope: _Scope) -> None:
        functions: list[ast.FunctionDef | ast.AsyncFunctionDef] = []
        for statement in body:
            self._global.update(name for n in ast.walk(statement) if isinstance(n, ast.Global) for name in n.names)
        self._block(body, scope, functions)
        for function in functions:  # they run later, and see the module's final values
            inner = dict(scope)
            for parameter in ast.walk(function.args):
                if isinstance(parameter, ast.arg):
                    _bind(inner, parameter.arg, self._at(parameter))
            self.run(function.body, inner)

    def _block(
        self, body: Sequence[ast.AST], scope: _Scope, functions: list[ast.FunctionDef | ast.AsyncFunctionDef]
    ) -> None:
        for node in body:
            if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
                functions.append(node)
            elif isinstance(node, ast.ClassDef):
                self._block(node.body, dict(scope), functions)
            elif isinstance(node, ast.If) and ast.unparse(node.test) == "__name__ == '__main__'":
                self._block(node.body, scope, functions)
            elif isinstance(node, _BLOCKS):
                if not isinstance(node, ast.If):
                    self._forget(node, scope)
                for _, branch in ast.iter_fields(node):
                    if branch is not None:
                        self._block(branch if isinstance(branch, list) else [branch], dict(scope), functions)
                self._forget(node, scope)
            elif isinstance(node, ast.With | ast.ExceptHandler | ast.match_case):
                self._block(list(ast.iter_child_nodes(node)), scope, functions)
            else:
                self._statement(node, scope)

    def _statement(self, node: ast.AST, scope: _Scope) -> None:
        for call in ast.walk(node):
            if isinstance(call, ast.Call) and ast.unparse(call.func).rpartition(".")[2] == "NeurASP":
                given = [*call.args, *[word.value for word in call.keywords if word.arg == "dprogram"], call]
                self.programs.append(self._value(given[0], scope))
        values: _Scope = {}
        if isinstance(node, ast.AugAssign):
            total = ast.copy_location(ast.BinOp(node.target, node.op, node.value), node)
            values[ast.unparse(node.target)] = self._value(total, scope)
        elif isinstance(node, ast.Assign | ast.AnnAssign) and node.value:
            for target in map(ast.unparse, node.targets if isinstance(node, ast.Assign) else [node.target]):
                values[target] = self._value(node.value, scope)
                if isinstance(node.value, ast.Dict):
                    for key, entry in zip(node.value.keys, node.value.values, strict=True):
                        if isinstance(key, ast.Constant):
                            values[f"{target}[{key.value!r}]"] = self._value(entry, scope)
        self._forget(node, scope)
        scope.update(values)
        self.last.update(values)

    def _forget(self, node: ast.AST, scope: _Scope) -> None:
        for part in ast.walk(node):
            if isinstance(part, ast.Name | ast.Subscript | ast.Attribute) and not isinstance(part.ctx, ast.Load):
                computed = isinstance(part, ast.Subscript) and not isinstance(part.slice, ast.Constant)
                name = ast.unparse(part.value if computed else part)  # type: ignore[union-attr]
            elif isinstance(part, ast.Call) and isinstance(part.func, ast.Attribute) and part.func.attr == "update":
                name = ast.unparse(part.func.value)
            else:
                continue
            _bind(scope, name, self._at(part))
            _bind(self.last, name, self._at(part))

    def _at(self, node: ast.expr | ast.arg) -> Location:
        return Location(self._name, node.lineno, node.col_offset + 1)

    def _value(self, node: ast.expr, scope: _Scope) -> Listing | Location:
        if isinstance(node, ast.Constant) and isinstance(node.value, str):
            last = node.end_lineno or node.lineno
            lines = range(node.lineno, node.lineno + node.value.count("\n") + 1)
            return Listing(node.value, tuple(Location(self._name, min(line, last)) for line in lines))
        if isinstance(node, ast.Name | ast.Subscript | ast.Attribute) and ast.unparse(node) not in self._global:
            return scope.get(ast.unparse(node), self._at(node))
        if isinstance(node, ast.FormattedValue) and node.conversion == -1 and not node.format_spec:
            return self._value(node.value, scope)
        if (parts := _parts(node)) is None:
            return self._at(node)
        text, starts = "", [Location(self._name, node.lineno)]
        for part in parts:
            if isinstance(value := self._value(part, scope), Location):
                return value
            if not text.rpartition("\n")[2].strip():
                starts[-1] = value.starts[0]
            starts += value.starts[1:]
            text += value.text
            if len(text) > limits.EXPRESSION_CHARACTERS:
                raise InputError("this string is too long; save the program as a .lp file", self._at(node))
        return Listing(text, tuple(starts))


def _bind(scope: _Scope, name: str, unknown: Location) -> None:
    scope.update(dict.fromkeys([name, *[key for key in scope if key.startswith((f"{name}[", f"{name}."))]], unknown))


def _parts(node: ast.expr) -> Sequence[ast.expr] | None:
    """What a sum, an f-string or `"...".join([...])` puts together."""
    match node:
        case ast.BinOp(left, ast.Add(), right):
            return [left, right]
        case ast.JoinedStr(values):
            return values
        case ast.Call(ast.Attribute(glue, "join"), [ast.List(items) | ast.Tuple(items)]):
            return [part for item in items for part in (glue, item)][1:]
    return None
