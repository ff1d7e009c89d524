"""The NeurASP program in a training script's string constants. The script is parsed, and never run or imported."""

from __future__ import annotations

import ast
import warnings
from collections.abc import Sequence

from rs_sat import limits
from rs_sat.errors import InputError, Location, suggestion
from rs_sat.formats.asp.flow import Function, Timeline, changed_by_functions, changes, executed
from rs_sat.formats.asp.listing import Listing
from rs_sat.formats.files import File

_Scope = dict[str, "Listing | Location"]
"""Each name's text, or the place where it gets a value that only running the script would tell."""
_BLOCKS = (ast.If, ast.For, ast.AsyncFor, ast.While, ast.Try, ast.TryStar, ast.Match)


def program_of(file: File, variables: Sequence[str]) -> Listing:
    """The text of these variables, joined; with none, the first argument of `NeurASP(...)`."""
    try:
        with warnings.catch_warnings(action="ignore"):  # `X\9` is an invalid escape, and usual here
            tree = ast.parse(file.text)
        script = _Script(file.name, tree)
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
    program = Listing.joined(texts) if variables else texts[0]
    for offset, character in enumerate(program.text):
        if character < " " and character not in "\n\t\r":
            cause = f"Python reads a backslash here as the control character {character!r}"
            raise InputError(f"{cause}; make the string raw, as in r'''...'''", program.place_of(offset))
    return program


class _Script:
    """Follows assignments in the order written. What a branch or a loop assigns is unknown after it."""

    def __init__(self, name: str, tree: ast.Module) -> None:
        self._name = name
        self.programs: list[Listing | Location] = []
        self.last: _Scope = {}  # The last value of each name, in any function.
        self._changed_by_functions = set(changed_by_functions(tree))
        self._callees = {"NeurASP", *[node.name for node in ast.walk(tree) if isinstance(node, ast.FunctionDef)]}
        self._passed_strings: list[_Scope] = []  # the strings that go to NeurASP or to the script's own functions
        self._at_calls: list[_Scope] = []  # all strings, each time that NeurASP is called

    def named(self, variable: str, strings: Sequence[str]) -> Listing | Location:
        """The variable's text when it is used, which need not be its last."""
        key = variable.replace('"', "'")
        key = key if key in self.last else key.replace("[", "['").replace("]", "']")
        if key not in self.last:
            cause = f"the script has no string {variable!r}"
            raise InputError(f"{cause}; {suggestion(variable, strings)}", Location(self._name))
        texts = _texts(key, self._passed_strings)
        if not texts and isinstance(self.last[key], Listing):
            texts = _texts(key, [*self._at_calls, self.last])
        if len(texts) > 1:
            cause = f"the script gives {variable!r} several texts"
            raise InputError(f"{cause}; give each its own name, or save the program as a .lp file", texts[1].starts[-1])
        return texts[0] if texts else self.last[key]

    def run(self, body: Sequence[ast.AST], scope: _Scope) -> None:
        timeline = Timeline[_Scope]()
        self._block(body, scope, timeline)
        for function, scopes in timeline.runs(scope):
            inner = self._common_scope(function, scopes)
            for parameter in ast.walk(function.args):
                if isinstance(parameter, ast.arg):
                    _mark_unknown(inner, parameter.arg, self._at(parameter))
            self.run([function.body] if isinstance(function, ast.Lambda) else function.body, inner)

    def _common_scope(self, function: Function, scopes: Sequence[_Scope]) -> _Scope:
        """What the function sees whenever it runs. A name whose text differs between those times is unknown."""
        agreed: _Scope = {}
        for scope in scopes:
            for key, value in scope.items():
                earlier = agreed.setdefault(key, value)
                if isinstance(earlier, Listing) and isinstance(value, Location):
                    agreed[key] = value
                elif isinstance(earlier, Listing) and isinstance(value, Listing) and value.text != earlier.text:
                    agreed[key] = value.starts[-1]
        if any(_callee(node) == "NeurASP" for node in ast.walk(function)):
            read = _read_in(function)
            self._at_calls += [{key: scope[key] for key in read & scope.keys()} for scope in scopes]
        return agreed

    def _block(self, body: Sequence[ast.AST], scope: _Scope, timeline: Timeline[_Scope]) -> None:
        for node in body:
            if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
                timeline.define(node)
            elif isinstance(node, ast.ClassDef):
                timeline.define_class(node)
                self._block(node.body, dict(scope), timeline)
            elif isinstance(node, ast.If) and ast.unparse(node.test) == "__name__ == '__main__'":
                self._block(node.body, scope, timeline)
            elif isinstance(node, _BLOCKS):
                self._forget(node.test if isinstance(node, ast.If) else node, scope)
                for _, branch in ast.iter_fields(node):
                    if branch is not None:
                        self._block(branch if isinstance(branch, list) else [branch], dict(scope), timeline)
                self._forget(node, scope)
            elif isinstance(node, ast.With | ast.AsyncWith | ast.ExceptHandler | ast.match_case):
                self._block(list(ast.iter_child_nodes(node)), scope, timeline)
            else:
                timeline.add_statement(node, dict(scope))
                self._statement(node, scope)

    def _record_calls(self, node: ast.AST, scope: _Scope) -> None:
        scope = dict(scope)
        for part in executed(node):
            if isinstance(part, ast.comprehension | ast.NamedExpr):  # these bind a name within the statement
                self._forget(part.target, scope)
        for call in executed(node):
            if isinstance(call, ast.Call) and _callee(call) in self._callees:
                self._passed_strings.append({key: scope[key] for key in _read_in(call) & scope.keys()})
                if _callee(call) == "NeurASP":
                    given = [*call.args, *[word.value for word in call.keywords if word.arg == "dprogram"], call]
                    self.programs.append(self._value(given[0], scope))
                    self._at_calls.append(scope)

    def _statement(self, node: ast.AST, scope: _Scope) -> None:
        self._record_calls(node, scope)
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
        for name, part in changes(node):
            _mark_unknown(scope, name, self._at(part))
            _mark_unknown(self.last, name, self._at(part))

    def _at(self, node: ast.expr | ast.arg | ast.alias) -> Location:
        return Location(self._name, node.lineno, node.col_offset + 1)

    def _value(self, node: ast.expr, scope: _Scope) -> Listing | Location:
        if isinstance(node, ast.Constant) and isinstance(node.value, str):
            last = node.end_lineno or node.lineno
            lines = range(node.lineno, node.lineno + node.value.count("\n") + 1)
            return Listing(node.value, tuple(Location(self._name, min(line, last)) for line in lines))
        if isinstance(node, ast.Name | ast.Subscript | ast.Attribute):
            name = ast.unparse(node)
            if any(
                name == other or name.startswith((f"{other}[", f"{other}.")) for other in self._changed_by_functions
            ):
                return self._at(node)
            return scope.get(name, self._at(node))
        if isinstance(node, ast.FormattedValue) and node.conversion == -1 and not node.format_spec:
            return self._value(node.value, scope)
        if (parts := _concatenated_parts(node)) is None:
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


def _callee(node: ast.AST) -> str | None:
    return ast.unparse(node.func).rpartition(".")[2] if isinstance(node, ast.Call) else None


def _read_in(node: ast.AST) -> set[str]:
    return {ast.unparse(part) for part in ast.walk(node) if isinstance(part, ast.Name | ast.Subscript | ast.Attribute)}


def _texts(key: str, scopes: Sequence[_Scope]) -> list[Listing]:
    """The different known texts of one name."""
    return list({value.text: value for scope in scopes if isinstance(value := scope.get(key), Listing)}.values())


def _mark_unknown(scope: _Scope, name: str, unknown: Location) -> None:
    scope.update(dict.fromkeys([name, *[key for key in scope if key.startswith((f"{name}[", f"{name}."))]], unknown))


def _concatenated_parts(node: ast.expr) -> Sequence[ast.expr] | None:
    """What a sum, an f-string or `"...".join([...])` puts together."""
    match node:
        case ast.BinOp(left, ast.Add(), right):
            return [left, right]
        case ast.JoinedStr(values):
            return values
        case ast.Call(ast.Attribute(glue, "join"), [ast.List(items) | ast.Tuple(items)]):
            return [part for item in items for part in (glue, item)][1:]
    return None
