"""Running the commands of a script, to learn which constants and assertions it asks about."""

from __future__ import annotations

from typing import Any

from rs_sat import limits
from rs_sat.errors import InputError, Location, suggestion
from rs_sat.formats.files import File
from rs_sat.formats.smtlib import legend
from rs_sat.formats.smtlib.operators import BOOL, Term
from rs_sat.formats.smtlib.scope import Declarations, Unknown
from rs_sat.formats.smtlib.syntax import Form, forms, integer

_IGNORED = ("set-logic", "set-info", "set-option", "echo", "eval", "simplify", "display")
_REFUSED = {
    **dict.fromkeys(("define-fun-rec", "define-funs-rec"), "unroll the recursion into `define-fun`"),
    **dict.fromkeys(("assert-soft", "minimize", "maximize"), "a mapping is valid or not, so use `assert` or remove it"),
    **dict.fromkeys(("reset", "reset-assertions"), "put each problem in a file of its own"),
    "check-sat-assuming": "assert the assumptions, and use `check-sat`",
    "declare-sort": "list the sort's values with `declare-datatype`",
    "include": "copy that file's text into this one",
}
Entries = list[tuple[Any, Location]]


class Script:
    """`constants` and `assertions` are those in force at `check-sat`, or else at the end, with their places."""

    def __init__(self, file: File) -> None:
        self.scope = Declarations()
        self.legend: dict[str, legend.Entry] = {}
        self.constants: Entries = []
        self.assertions: Entries = []
        self._levels: list[tuple[int, int, int, int]] = []
        self._checked: tuple[Entries, Entries] | None = None
        for form in forms(file):
            if form.text.startswith(";"):
                legend.read(form, self.legend)
            elif not form.items or not form.items[0].text:
                raise form.error("expected a command such as (assert ...); start a comment with `;`")
            elif form.items[0].text == "exit":
                break
            else:
                self._run(form, form.items[0].text)
        if self._checked is not None:
            for now, then in zip((self.constants, self.assertions), self._checked, strict=True):
                if late := sorted({at for _, at in now} - {at for _, at in then}):
                    message = "this comes after the last `check-sat`, so it may or may not count"
                    raise InputError(f"{message}; move `check-sat` to the end, or remove this", late[0])
            self.constants, self.assertions = self._checked

    def _run(self, form: Form, command: str) -> None:
        if command in _REFUSED:
            raise form.error(f"`{command}` is not supported; {_REFUSED[command]}")
        if command in _COMMANDS:
            _COMMANDS[command](self, form)
        elif command not in _IGNORED and not command.startswith("get-"):
            raise form.error(
                f"unknown command {command[:60]!r}; {suggestion(command.lower(), [*_COMMANDS, *_IGNORED])}"
            )
        elif hidden := [item for item in form.items if item.items and item.items[0].text == "assert"]:
            raise hidden[0].error(f"this assertion is inside `{command}`; close that command before it")

    def _assert(self, form: Form) -> None:
        self.assertions.append((self.scope.term(form.parts("(assert TERM)", 2)[1], BOOL).node, form.at))

    def _declare_const(self, form: Form) -> None:
        _, name, sort = form.parts("(declare-const NAME SORT)", 3)
        term = self.scope.fresh(Unknown(name.symbol(), self.scope.sort(sort), name.at))
        self.scope.define(name, term)
        self.constants.append((term.node, form.at))

    def _declare_fun(self, form: Form) -> None:
        head, name, parameters, sort = form.parts("(declare-fun NAME () SORT)", 4)
        if parameters.parts("()"):
            remedy = "declare one constant for each argument, or give it a body with `define-fun`"
            raise name.error(f"{name.name!r} is an uninterpreted function, which is not supported; {remedy}")
        self._declare_const(form._replace(items=[head, name, sort]))

    def _define_const(self, form: Form) -> None:
        _, name, sort, body = form.parts("(define-const NAME SORT TERM)", 4)
        self.scope.define(name, self.scope.term(body, self.scope.sort(sort)))

    def _define_fun(self, form: Form) -> None:
        _, name, parameters, sort, body = form.parts("(define-fun NAME ((NAME SORT) ...) SORT TERM)", 5)
        with self.scope.bound(variables := self.scope.variables(parameters)):
            term = self.scope.term(body, self.scope.sort(sort))
        self.scope.define(name, term, list(variables.values()))

    def _define_sort(self, form: Form) -> None:
        _, name, parameters, sort = form.parts("(define-sort NAME () SORT)", 4)
        parameters.parts("(), since sorts with parameters are not supported", 0)
        self._name_sort(name, self.scope.sort(sort))

    def _name_sort(self, name: Form, sort: str) -> None:
        if name.symbol() in self.scope.sorts:
            raise name.error(f"the sort {name.name!r} is declared twice; rename or remove one")
        self.scope.sorts[name.name] = sort

    def _declare_datatype(self, form: Form) -> None:
        usage = "(declare-datatype NAME ((VALUE) ...))"
        _, name, values = form.parts(usage, 3)
        self._enumeration(name, values.parts(usage))

    def _declare_datatypes(self, form: Form) -> None:
        usage = "(declare-datatypes ((NAME 0)) (((VALUE) ...)))"
        _, names, bodies = form.parts(usage, 3)
        for i, body in enumerate(bodies.parts(usage, len(names.parts(usage)) or None)):
            if names.items:
                self._enumeration(names.items[i].parts(usage, 2)[0], body.parts(usage))
            else:  # z3's older form: (declare-datatypes () ((NAME VALUE ...)))
                self._enumeration((body.parts(usage) or [body])[0], body.items[1:])

    def _enumeration(self, name: Form, constructors: list[Form]) -> None:
        if not constructors or any(len(value.items) > 1 for value in constructors):
            raise name.error("only a datatype that lists plain values is supported; declare a constant for each field")
        sort = name.symbol()
        while sort in self.scope.enumerations:  # one that was popped
            sort += "'"
        self._name_sort(name, sort)
        values = [value.items[0] if value.items else value for value in constructors]
        for code, value in enumerate(values):
            self.scope.define(value, Term(self.scope.manager.Int(code), sort))
        self.scope.enumerations[sort] = tuple(value.name for value in values)

    def _push(self, form: Form) -> None:
        sizes = len(self.constants), len(self.assertions), len(self.scope.names), len(self.scope.sorts)
        self._levels += [sizes] * _depth(form)

    def _pop(self, form: Form) -> None:
        for _ in range(_depth(form)):
            if not self._levels:
                raise form.error("this pops more than was pushed; remove it, or add a `push`")
            constants, assertions, names, sorts = self._levels.pop()
            del self.constants[constants:], self.assertions[assertions:]
            for table, size in ((self.scope.names, names), (self.scope.sorts, sorts)):
                while len(table) > size:
                    table.popitem()

    def _check_sat(self, form: Form) -> None:
        if form.items[0].text == "check-sat":
            form.parts("(check-sat)", 1)
        state = list(self.constants), list(self.assertions)
        if self._checked not in (None, state):
            raise form.error("this `check-sat` asks about another problem than the one before; keep only one of them")
        self._checked = state


def _depth(form: Form) -> int:
    depth = integer(form.items[-1].text, form.at) if len(form.items) > 1 else 1
    if depth is None or not 0 <= depth <= limits.SMTLIB_PUSH_LEVELS or len(form.items) > 2:
        raise form.error(f"this is not well formed; write it as ({form.items[0].text} 1)")
    return depth


_COMMANDS = {
    "assert": Script._assert,
    "declare-const": Script._declare_const,
    "declare-fun": Script._declare_fun,
    "define-const": Script._define_const,
    "define-fun": Script._define_fun,
    "define-sort": Script._define_sort,
    "declare-datatype": Script._declare_datatype,
    "declare-datatypes": Script._declare_datatypes,
    "push": Script._push,
    "pop": Script._pop,
    "check-sat": Script._check_sat,
    "check-sat-using": Script._check_sat,
}
