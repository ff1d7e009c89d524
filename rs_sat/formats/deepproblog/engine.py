"""ProbLog's grounder with only its pure built-ins. It records tests that go wrong because the label is unbound."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from enum import IntEnum
from functools import partial
from math import inf
from typing import Any, NamedTuple

from problog.engine import DefaultEngine, UnknownClause
from problog.engine_stack import BooleanBuiltIn, SimpleBuiltIn, SimpleProbabilisticBuiltIn
from problog.engine_unify import OccursCheck, UnifyError, substitute_call_args, unify_value
from problog.errors import ProbLogError
from problog.formula import LogicFormula
from problog.logic import Constant, Term, is_ground, is_variable, term2str

from rs_sat.diagrams.budget import Budget
from rs_sat.errors import GaveUp, InputError, Location, suggestion
from rs_sat.formats.deepproblog.program import SLOT, Program, spelling, subterms

_EQUALITIES = {"\\=", "==", "\\=="}
_COMPARISONS = {"<", ">", "=<", ">=", "=:=", "=\\=", "@<", "@>", "@=<", "@>="}
TYPE_TESTS = {"atom", "atomic", "callable", "compound", "float", "integer", "is_list", "number", "rational", "simple"}
_MODE_TESTS = {"var", "nonvar", "ground"}
_ORDERINGS = {"sort", "compare", "subsumes_term", "subsumes_chk"}
_COLLECTORS = {"findall", "all", "all_or_none"}
_OTHERS = {"true", "fail", "false", "=", "is", "between", "succ", "plus", "length", "=..", "arg", "functor"}
_OTHERS |= {"atom_number", "call", "call_nc", "once", "clause", "module", "nocache"}
_PURE = _EQUALITIES | _COMPARISONS | TYPE_TESTS | _MODE_TESTS | _ORDERINGS | _COLLECTORS | _OTHERS
_PRINTING = {"write", "writeln", "writenl", "nl", "debugprint"}
_TENSOR_ARITHMETIC = {"rbf/3", "dot/3", "mul/3", "sigmoid/2", "mean/2", "tensor_index/3"}
_LIBRARIES = ("lists", "apply", "cut", "aggregate")
_LISTS_HELPER = "lists.py"  # ProbLog's own, which its list library loads


class Doubt(IntEnum):
    """The worst that a test on an unbound variable may have done to the answers."""

    NONE = 0
    MODE = 1  # the program asked whether it is bound
    TEST = 2  # answers may be missing or spurious, but a lenient engine finds every label
    BLIND = 3  # no engine can tell which labels there are


class Slot(NamedTuple):
    network: str
    inputs: str


class Choice(NamedTuple):
    """The identifier of a neural atom in the ground graph."""

    slot: Slot
    position: int


class Engine(DefaultEngine):  # type: ignore[misc]
    """A built-in that is not known to be pure is never registered, so no goal can reach it, however it is built.

    A `lenient` engine lets a test on an unbound variable succeed. Its answers include every true one.
    """

    def __init__(self, program: Program, lenient: bool = False, steps: Budget | None = None) -> None:
        self.program, self.lenient = program, lenient
        self._steps = steps or Budget(inf)
        self.doubt, self.doubted = Doubt.NONE, program.place
        self.slots: dict[Slot, Term] = {}  # with the inputs, in the order of their first call
        self.near_miss: Location | None = None  # where an integer failed to match an equal float
        self._strict = (Engine(program), LogicFormula()) if lenient else None
        self._refused: set[str] = set()
        super().__init__()
        super().add_builtin(SLOT, 3, SimpleProbabilisticBuiltIn(self._slot))

    def add_builtin(self, predicate: str, arity: int, function: Any) -> None:
        if predicate in _PRINTING:
            function = BooleanBuiltIn(lambda *args, **context: True)
        elif predicate in ("use_module", "_use_module"):
            function = partial(self._import, function, 1 if predicate == "_use_module" else 0)
        elif predicate in _EQUALITIES | {"=", "is"}:
            function = partial(self._match, function, predicate)
        elif predicate in _COMPARISONS | TYPE_TESTS | _MODE_TESTS | _ORDERINGS:
            function = partial(self._test, function, predicate)
        elif predicate not in _PURE:
            self._refused.add(predicate.lstrip("_"))
            return
        super().add_builtin(predicate, arity, function)

    def answers(self, database: Any, goal: Term, graph: LogicFormula) -> list[tuple[tuple[Any, ...], int]]:
        """The arguments of each answer, and its node in the graph."""
        return [
            (tuple(args), key) for args, key in self._ground(database, goal, graph, False, True)[1] if key is not None
        ]

    def create_context(self, *args: Any, **options: Any) -> Any:
        """ProbLog makes a context for each call and each answer, so this is where its steps are counted."""
        self._steps.spend(1)
        return super().create_context(*args, **options)

    # Built-ins

    def _import(self, load: Callable[..., Any], at: int, *args: Any, **context: Any) -> Any:
        """Loads a library, if it is an allowed one. `at` is its position among the arguments."""
        module = term2str(args[at])
        if module.replace("'", "") not in [f"library({name})" for name in (*_LIBRARIES, _LISTS_HELPER)]:
            cause = f"use_module({module}) is refused, because a file may not run code or read other files"
            remedy = f"copy the Prolog rules that you need into this file, or use the libraries {', '.join(_LIBRARIES)}"
            raise InputError(f"{cause}; {remedy}", self.program.locate(context["location"]))
        name = Term(spelling(args[at].args[0]).replace("'", ""))  # rebuilt, so that what was checked is loaded
        return load(*args[:at], Term("library", name), *args[at + 1 :], **context)

    def _slot(self, network: Term, inputs: Term, position: Term, **context: Any) -> list[tuple[Any, int]]:
        if not is_ground(inputs):
            cause = f"the network {network} is called with an unbound input"
            remedy = "write a constant for each input in the query and a variable for the label, as in addition(x,y,L)"
            raise InputError(f"{cause}; {remedy}", self.program.locate(context["location"]))
        slot = Slot(spelling(network), spelling(inputs))
        self.slots.setdefault(slot, inputs)
        atom = context["target"].add_atom(Choice(slot, int(position)), Term("nn"))
        return [((network, inputs, position), atom)]

    def _match(self, plain: Callable[..., Any], name: str, a: Any, b: Any, **context: Any) -> Any:
        if type(a) is Constant and self.near_miss is None and (type(b) is Constant or (name == "is" and is_ground(b))):
            other = b.functor if type(b) is Constant else _computed(b)
            if other == a.functor and type(other) is not type(a.functor):
                self.near_miss = self.program.locate(context["location"])
        if name in _EQUALITIES and not is_ground(a, b) and (both := _unified(a, b)):
            self._record_doubt(Doubt.TEST, context["location"])
            if self.lenient:
                return SimpleBuiltIn(lambda *args, **_: both if name == "==" else [args])(a, b, **context)
        return plain(a, b, **context)

    def _test(self, plain: Callable[..., Any], name: str, *args: Any, **context: Any) -> Any:
        if not is_ground(*{"sort": args[:1], "compare": args[1:]}.get(name, args)):
            if name in _MODE_TESTS or name in _ORDERINGS:
                self._record_doubt(Doubt.MODE if name in _MODE_TESTS else Doubt.BLIND, context["location"])
            elif name in _COMPARISONS or name == "is_list" or is_variable(args[0]):
                self._record_doubt(Doubt.TEST, context["location"])
                if self.lenient:
                    return BooleanBuiltIn(lambda *args, **_: True)(*args, **context)
        return plain(*args, **context)

    # Negation, and the calls that hide one

    def eval_neg(self, node_id: int | None, node: Any, **call: Any) -> Any:
        database = call["database"]
        unbound = self._unbound(node.args if node_id is None else arguments_in(database, node.child), node_id, call)
        if unbound:  # under call/N, ProbLog drops the answer of a negation that is not ground
            self._record_doubt(Doubt.BLIND if node_id is None else Doubt.TEST, node.location)
        if not (self.lenient and self._strict):
            return super().eval_neg(node_id=node_id, node=node, **call)
        # Leniency under a negation would lose answers, so a strict engine decides whether the goal is certain.
        context = {"database": database, "context": call["context"], "current_clause": call.get("current_clause")}
        strict, graph = self._strict
        proofs = [] if unbound else strict.execute(node.child, target=graph, **context)
        verdict = "fail/0" if any(key == LogicFormula.TRUE for _, key in proofs) else "true/0"
        goal = database._call(verdict[:-2], (), self.get_builtins()[verdict], node.location, None, None)
        return super().eval_call(node_id, goal, **call)

    def eval_call(self, node_id: int | None, node: Any, **call: Any) -> Any:
        if node.functor in _COLLECTORS and node.defnode < 0:
            if self._unbound(node.args[:2], node_id, call):
                self._record_doubt(Doubt.BLIND, node.location)
            lenient, self.lenient = self.lenient, False
            try:
                return super().eval_call(node_id, node, **call)
            finally:
                self.lenient = lenient
        if node.functor == "_lists_memberchk_ground" and self._unbound(node.args[:1], node_id, call):
            self._record_doubt(Doubt.TEST, None)
            if self.lenient and node_id is not None:
                node = node._replace(defnode=call["database"].find(Term("_lists_member", None, None)))
        return super().eval_call(node_id, node, **call)

    def _unbound(self, args: Any, node_id: int | None, call: dict[str, Any]) -> bool:
        """Whether the arguments hold an unbound variable that the rest of the clause shares."""
        clause = None if node_id is None else call.get("current_clause")  # a goal of call/N has no node and no clause
        local = () if clause is None else call["database"].get_node(clause).locvars
        shared = [part for arg in args for part in subterms(arg) if type(part) is int and part not in local]
        return not is_ground(*substitute_call_args(shared, call["context"], self.context_min_var(call["context"]))[0])

    def _record_doubt(self, doubt: Doubt, position: Any) -> None:
        if doubt > self.doubt:
            self.doubt, self.doubted = doubt, self.program.locate(position)

    # Errors

    @contextmanager
    def explaining(self, doing: str) -> Iterator[None]:
        """Turns whatever stops ProbLog into an InputError."""
        try:
            yield
        except (GaveUp, InputError, MemoryError):
            raise
        except ProbLogError as error:
            raise InputError(f"{doing}: {self._explanation(error)}", self.program.locate(error.location)) from None
        except RecursionError:
            message = f"{doing}: a term or a clause is too deep for ProbLog; split it, or shorten the lists"
            raise InputError(message, self.program.place) from None
        except Exception as error:  # such as a TypeError from arithmetic on a string
            message = f"{doing}: ProbLog failed ({type(error).__name__}: {error}); check the arguments of the built-ins"
            raise InputError(message, self.program.place) from None

    def _explanation(self, error: ProbLogError) -> str:
        cause, kind = str(error.base_message).rstrip("."), type(error).__name__
        if isinstance(error, UnknownClause):
            signature = error.signature.replace("'", "")
            name = signature.rpartition("/")[0]
            if name in ("!", "->", "*->"):
                what = "cut (!)" if name == "!" else "if-then-else (->)"
                return f"ProbLog's engine has no {what}; make the cases exclusive, as in (C, A ; \\+ C, B)"
            if name in (",", ";"):
                return f"ProbLog cannot call a goal that is joined by `{name}`; give that goal a rule of its own"
            if signature in _TENSOR_ARITHMETIC:
                cause = f"DeepProbLog's {signature} computes with tensors, which have no concept values"
                return f"{cause}; declare the decision as a network with values (nn/4), or define {signature} yourself"
            if name.lstrip("_") in self._refused:
                return f"the built-in {name.lstrip('_')} is refused, since only pure logic may run; remove it"
            heads = [getattr(rule, "head", rule).signature for rule in self.program.rules]
            known = dict.fromkeys(head for head in heads if head[0].isalpha())
            return f"no clause defines {signature}; {suggestion(signature, known)}"
        if "by zero" in cause:
            return f"{cause}; every world is grounded, so guard the divisor first, as in D =\\= 0, Q is N / D"
        if kind == "NegativeCycle":
            return "a goal depends on its own negation; break that cycle"
        if kind in ("CallModeError", "InstantiationError", "NonGroundProbabilisticClause"):
            return f"{cause}; bind the arguments before this goal"
        return f"{cause}; correct the program or the query"


def arguments_in(database: Any, index: int) -> Iterator[Any]:
    """The arguments of every call in a compiled body."""
    stack = [index]
    while stack:
        node = database.get_node(stack.pop())
        yield from getattr(node, "args", ())
        stack += [node.child] if hasattr(node, "child") else getattr(node, "children", ())


def _unified(a: Any, b: Any) -> list[tuple[Any, Any]]:
    try:
        both = unify_value(a, b, {})
    except (UnifyError, OccursCheck):
        return []
    return [(both, both)]


def _computed(term: Term) -> Any:
    try:
        return term.compute_value()
    except ProbLogError:  # the built-in itself reports it, with the place
        return None
