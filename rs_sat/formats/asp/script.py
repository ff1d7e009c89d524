"""The NeurASP program in a training script's string constants. The script is parsed, and never run or imported."""

from __future__ import annotations

import ast
from collections.abc import Sequence
from itertools import islice, product

from rs_sat import limits
from rs_sat.errors import InputError, Location, suggestion
from rs_sat.formats.asp.cells import Code, code_of
from rs_sat.formats.asp.flow import Function, Timeline, changed_by_functions, changes, executed
from rs_sat.formats.asp.listing import Listing
from rs_sat.formats.asp.strings import Bindings, Evaluator, Items, Texts, Value, bind, different, either, plain
from rs_sat.formats.files import File

_BLOCKS = (ast.For, ast.AsyncFor, ast.While, ast.Try, ast.TryStar, ast.Match)
_ONLY_READ = {"join", "len", "print", "enumerate", "list", "tuple", "NeurASP"}  # These change no list that they get.
_SHOWN_CHARACTERS = 70


def program_of(file: File, variables: Sequence[str], candidate: int | None = None) -> Listing:
    """The text of these variables, joined; with none, the first argument of `NeurASP(...)`.

    Where that may be one of several texts, `candidate` picks one, counting from 1.
    """
    try:
        code = code_of(file)
        script = _Script(file.name, code)
        script.run(code.tree.body, {})
    except (RecursionError, MemoryError):
        raise InputError("the script nests too deeply; save the program as a .lp file", Location(file.name)) from None
    strings = [name for name, value in script.last.items() if isinstance(value, Texts)]
    remedy = f"name the program's strings with --variable ({suggestion('', strings)}), or " if strings else ""
    remedy += "save the program as a .lp file"
    found = [script.named(name, strings) for name in variables] or script.programs
    if not found:
        raise InputError(f"the script has no call NeurASP(...); {remedy}", Location(file.name))
    texts = []
    for value in found:
        if not isinstance(value, Texts):
            place = value if isinstance(value, Location) else Location(file.name)
            raise InputError(f"only running the script would give this part of the program; {remedy}", place)
        texts.append(value.candidates)
    if variables:
        candidates = different(map(Listing.joined, islice(product(*texts), limits.SCRIPT_CANDIDATES)))
    else:
        candidates = different(each for some in texts for each in some)
    program = _picked(candidates, candidate, Location(file.name))
    for offset, character in enumerate(program.text):
        if character < " " and character not in "\n\t\r":
            cause = f"Python reads a backslash here as the control character {character!r}"
            raise InputError(f"{cause}; make the string raw, as in r'''...'''", program.place_of(offset))
    return program


def _picked(candidates: Sequence[Listing], number: int | None, place: Location) -> Listing:
    if number is None and len(candidates) == 1:
        return candidates[0]
    if number is not None and number <= len(candidates):
        return candidates[number - 1]
    cause = "the script may give NeurASP several programs" if number is None else f"there is no candidate {number}"
    shared = set.intersection(*[set(_lines(each)) for each in candidates])
    entries = [f"  {i}: {_described(each, shared, place)}" for i, each in enumerate(candidates, 1)]
    raise InputError("\n".join([f"{cause}; pick one with --program N:", *entries]), place)


def _lines(program: Listing) -> list[tuple[Location, str]]:
    pairs = zip(program.starts, program.text.split("\n"), strict=True)
    return [(start, line.strip()) for start, line in pairs if line.strip()]


def _described(program: Listing, shared: set[tuple[Location, str]], file: Location) -> str:
    """The lines that set this candidate apart from the others, and how its own text begins."""
    own = [line for line in _lines(program) if line not in shared]
    if not own:
        return "only the lines that all candidates have"
    places = list(dict.fromkeys(start for start, _ in own))
    firsts = [at for at in places if at._replace(line=(at.line or 0) - 1) not in places]
    where = "; ".join(f"{at.file.removeprefix(file.file)}, line {at.line}".lstrip(", ") for at in firsts)
    text = " ".join(line for _, line in own)
    return f"from {where}: {text[:_SHOWN_CHARACTERS]!r}{'...' * (len(text) > _SHOWN_CHARACTERS)}"


class _Script:
    """Follows assignments in the order written, through both sides of a branch and each round of a constant loop.

    What any other loop assigns is unknown after it.
    """

    def __init__(self, name: str, code: Code) -> None:
        self._name, self._at = name, code.at
        self.programs: list[Value] = []
        self.last: Bindings = {}  # The last value of each name, in any function.
        self._evaluator = Evaluator(code, set(changed_by_functions(code.tree)))
        self._value = self._evaluator.value
        self._callees = {"NeurASP", *[node.name for node in ast.walk(code.tree) if isinstance(node, ast.FunctionDef)]}
        self._passed_strings: list[Bindings] = []  # the strings that go to NeurASP or to the script's own functions
        self._at_calls: list[Bindings] = []  # all strings, each time that NeurASP is called

    def named(self, variable: str, strings: Sequence[str]) -> Value:
        """The variable's text when it is used, which need not be its last."""
        key = variable.replace('"', "'")
        key = key if key in self.last else key.replace("[", "['").replace("]", "']")
        if key not in self.last:
            cause = f"the script has no string {variable!r}"
            raise InputError(f"{cause}; {suggestion(variable, strings)}", Location(self._name))
        texts = _texts(key, self._passed_strings)
        if not texts and isinstance(self.last[key], Texts):
            texts = _texts(key, [*self._at_calls, self.last])
        return Texts(texts) if texts else self.last[key]

    def run(self, body: Sequence[ast.AST], scope: Bindings) -> None:
        timeline = Timeline[Bindings]()
        self._block(body, scope, timeline)
        for function, scopes in timeline.runs(scope):
            inner = self._common_scope(function, scopes)
            for parameter in ast.walk(function.args):
                if isinstance(parameter, ast.arg):
                    _mark_unknown(inner, parameter.arg, self._at(parameter))
            self.run([function.body] if isinstance(function, ast.Lambda) else function.body, inner)

    def _common_scope(self, function: Function, scopes: Sequence[Bindings]) -> Bindings:
        """What the function sees whenever it runs. A name whose text differs between those times is unknown."""
        agreed: Bindings = {}
        for scope in scopes:
            for key, value in scope.items():
                earlier = agreed.setdefault(key, value)
                if earlier is not value and (plain(value) is None or plain(value) != plain(earlier)):
                    agreed[key] = next((v for v in (earlier, value) if isinstance(v, Location)), self._at(function))
        if any(_callee(node) == "NeurASP" for node in ast.walk(function)):
            read = _read_in(function)
            self._at_calls += [{key: scope[key] for key in read & scope.keys()} for scope in scopes]
        return agreed

    def _block(self, body: Sequence[ast.AST], scope: Bindings, timeline: Timeline[Bindings]) -> None:
        for node in body:
            if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
                timeline.define(node)
            elif isinstance(node, ast.ClassDef):
                timeline.define_class(node)
                self._block(node.body, dict(scope), timeline)
            elif isinstance(node, ast.If) and ast.unparse(node.test) == "__name__ == '__main__'":
                self._block(node.body, scope, timeline)
            elif isinstance(node, ast.If):
                self._branches(node, scope, timeline)
            elif isinstance(node, ast.For) and (rounds := self._rounds(node, scope)) is not None:
                for item in rounds:
                    self._assign(node.target, bind(node.target, item, self._at(node)), scope)
                    self._block(node.body, scope, timeline)
                self._block(node.orelse, scope, timeline)
            elif isinstance(node, _BLOCKS):
                self._forget(node, scope)
                for _, branch in ast.iter_fields(node):
                    if branch is not None:
                        self._block(branch if isinstance(branch, list) else [branch], dict(scope), timeline)
                self._forget(node, scope)
            elif isinstance(node, ast.With | ast.AsyncWith | ast.ExceptHandler | ast.match_case):
                self._block(list(ast.iter_child_nodes(node)), scope, timeline)
            else:
                timeline.add_statement(node, dict(scope))
                self._statement(node, scope)

    def _branches(self, node: ast.If, scope: Bindings, timeline: Timeline[Bindings]) -> None:
        """Afterwards a name holds what either side gave it. A side that leaves it undefined could not use it."""
        self._block([node.test], scope, timeline)
        taken = {True: [node.body], False: [node.orelse], None: [node.body, node.orelse]}
        before, sides = dict(scope), []
        for body in taken[self._evaluator.truth(node.test, scope)]:
            sides.append(dict(before))
            self._block(body, sides[-1], timeline)
        for key in {key: None for side in sides for key in side}:
            values = [side[key] for side in sides if key in side]
            if len(values) < len(sides) and not key.isidentifier():  # An entry may have had a value all along.
                values.append(self._at(node))
            if any(value is not before.get(key) for value in values):
                scope[key] = self.last[key] = either(values, self._at(node))

    def _rounds(self, loop: ast.For, scope: Bindings) -> Sequence[Value] | None:
        """The items of a loop that surely runs once for each. A loop that builds no string is not worth following."""
        changed = {name for part in loop.body for name, _ in changes(part)}
        if changed & _read_in(loop.iter) or any(isinstance(p, ast.Break | ast.Continue) for p in ast.walk(loop)):
            return None
        builds = any(isinstance(scope.get(name), Texts | Items) for name in changed)
        calls = any(_callee(part) == "NeurASP" for part in ast.walk(loop))
        return self._evaluator.rounds(loop.iter, scope) if builds or calls else None

    def _record_calls(self, node: ast.AST, scope: Bindings) -> None:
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

    def _statement(self, node: ast.AST, scope: Bindings) -> None:
        self._record_calls(node, scope)
        values: Bindings = {}
        match node:
            case ast.AugAssign(target, sign, value):
                total = ast.copy_location(ast.BinOp(target, sign, value), node)
                values[ast.unparse(target)] = self._value(total, scope)
            case ast.Expr(ast.Call(ast.Attribute(owner, "append"), [value])):
                total = ast.BinOp(owner, ast.Add(), ast.copy_location(ast.List([value]), node))
                values[ast.unparse(owner)] = self._value(ast.copy_location(total, node), scope)
            case ast.Assign(value=value) | ast.AnnAssign(value=ast.expr() as value):
                for each in node.targets if isinstance(node, ast.Assign) else [node.target]:
                    values |= bind(each, self._value(value, scope), self._at(node))
                    if isinstance(value, ast.Dict):
                        for key, entry in zip(value.keys, value.values, strict=True):
                            if isinstance(key, ast.Constant):
                                values[f"{ast.unparse(each)}[{key.value!r}]"] = self._value(entry, scope)
        # A list with a second name may change through either, so neither is followed.
        shared = [part for part in _handed_on(node) if isinstance(self._value(part, scope), Items)]
        if isinstance(node, ast.Assign) and (node.value in shared or len(node.targets) > 1):
            values |= {key: self._at(node) for key, value in values.items() if isinstance(value, Items)}
        self._assign(node, values | {ast.unparse(part): self._at(part) for part in shared}, scope)

    def _assign(self, node: ast.AST, values: Bindings, scope: Bindings) -> None:
        self._forget(node, scope)
        # An entry that is set by a computed key has no name under which it could be found again.
        computed = {ast.unparse(part) for _, part in changes(node) if _has_computed_key(part)}
        for each in (scope, self.last):
            each.update({key: value for key, value in values.items() if key not in computed})

    def _forget(self, node: ast.AST, scope: Bindings) -> None:
        for name, part in changes(node):
            for each in (scope, self.last):
                _mark_unknown(each, name, self._at(part))
                if isinstance(part, ast.Subscript) and isinstance(each.get(whole := ast.unparse(part.value)), Items):
                    each[whole] = self._at(part)


def _has_computed_key(node: ast.AST) -> bool:
    return isinstance(node, ast.Subscript) and not isinstance(node.slice, ast.Constant)


def _handed_on(statement: ast.AST) -> list[ast.expr]:
    """The names that the statement gives to a function, puts in a container or assigns to another name."""
    found: list[ast.expr | None] = []
    for node in executed(statement):
        if isinstance(node, ast.Call) and _callee(node) not in _ONLY_READ:
            found += node.args
        elif isinstance(node, ast.Assign | ast.AnnAssign | ast.keyword):
            found.append(node.value)
        elif isinstance(node, ast.List | ast.Tuple | ast.Dict):
            found += node.values if isinstance(node, ast.Dict) else node.elts
    return [node for node in found if isinstance(node, ast.Name | ast.Attribute | ast.Subscript)]


def _callee(node: ast.AST) -> str | None:
    return ast.unparse(node.func).rpartition(".")[2] if isinstance(node, ast.Call) else None


def _read_in(node: ast.AST) -> set[str]:
    return {ast.unparse(part) for part in ast.walk(node) if isinstance(part, ast.Name | ast.Subscript | ast.Attribute)}


def _texts(key: str, scopes: Sequence[Bindings]) -> tuple[Listing, ...]:
    """The different known texts of one name."""
    values = [scope.get(key) for scope in scopes]
    return different(text for value in values if isinstance(value, Texts) for text in value.candidates)


def _mark_unknown(scope: Bindings, name: str, unknown: Location) -> None:
    scope.update(dict.fromkeys([name, *[key for key in scope if key.startswith((f"{name}[", f"{name}."))]], unknown))
