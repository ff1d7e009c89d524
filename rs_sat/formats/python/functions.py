"""A label function as expressions: a table of all its results, a trace, or an oracle that is asked where needed."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import product
from math import isfinite
from numbers import Rational, Real
from random import Random
from typing import Any
from uuid import uuid4
from weakref import WeakValueDictionary

from rs_sat import limits, tuning
from rs_sat.errors import Declined, InputError, Location
from rs_sat.formats.logic.tables import FoldedTable
from rs_sat.formats.python.arguments import caller
from rs_sat.formats.python.parcel import Parcel, pack
from rs_sat.formats.python.stand_ins import StandIn, Untraceable, concrete
from rs_sat.formats.python.tracing import Parts, Tracer, versions_to_trace
from rs_sat.formats.python.values import flattened, label_value
from rs_sat.model import ops
from rs_sat.model.evaluate import Evaluator
from rs_sat.model.expr import Expr, Value, Variable
from rs_sat.model.lengths import ABSENT, Lengths, when_present
from rs_sat.model.oracle import NO_LABEL, Opaque
from rs_sat.model.problem import Formula, Label
from rs_sat.model.task import World, world_name

_TOO_MANY = (
    "the label function could not be traced, so it would have to be called on every world, and there are over "
    f"{limits.FUNCTION_WORLDS:,}; "
    "it is called only where needed if the support is a list of rows, and an expression has no such limit"
)
_NOT_GIVEN = "<not given>"  # the value of an optional label on a world for which the function gives None
_CHECKED_ROWS, _CHECKED_PREDICTIONS = 128, 32  # the worlds on which a worker's labels are held against the caller's
_NO_PROCESS = -1
_ALIVE: WeakValueDictionary[str, LabelFunction] = WeakValueDictionary()


class LabelFunction:
    """A user's function of the slots. Each part of its result is a label.

    None means that the world has no label at all or, if the function is `optional`, that it lacks only these.
    """

    def __init__(
        self,
        function: Callable[..., Any],
        slots: Sequence[Variable],
        name: str,
        at: Location,
        decimals: int | None = None,
        optional: bool = False,
    ) -> None:
        self.slots, self.identity = tuple(slots), uuid4().hex
        self.missing = _NOT_GIVEN if optional else NO_LABEL
        self._function, self._name, self._at, self._decimals = function, name, at, decimals
        self._names: list[str] | None = None  # of the labels, once some world has had them
        self._expected: dict[World, tuple[Value, ...] | None] = {}  # the caller's labels of some worlds
        self._caller_id: int | None = None  # the caller's process, until a worker has taken the function over
        self._prepare()

    def _prepare(self) -> None:
        self._lengths = Lengths(self.slots)
        self._call = None if self._function is None else caller(self._function, self._lengths, self._at)
        self.remembered = lru_cache(tuning.REMEMBERED_ANSWERS)(self._row)

    def labels(self, rows: Callable[[], Sequence[World] | None]) -> list[Label]:
        """A table if that takes few calls, or else a trace. Failing that, a listed support is called where needed."""
        worlds = self._lengths.world_total
        is_large = worlds > min(tuning.TABULATED_FUNCTION_WORLDS, limits.FUNCTION_WORLDS)
        listed = rows() if is_large else None
        if is_large and (traced := self._traced(listed or ())):
            return traced
        can_wait = listed and (self._parcel.pickled or worlds > limits.FUNCTION_WORLDS)
        if listed and can_wait and any(self.remembered(row) is not None for row in listed):
            return self._called_labels(listed)
        if worlds > limits.FUNCTION_WORLDS:
            raise InputError("the function gave None for every row" if listed else _TOO_MANY, self._at)
        return self.table

    def _traced(self, rows: Sequence[World]) -> list[Label] | None:
        versions = () if self._is_ours else versions_to_trace(self._function)
        tracer = Tracer(self._lengths, ops.const(self.missing))
        return next(filter(None, (self._traced_as(version, tracer, rows) for version in versions)), None)

    def _traced_as(self, version: Callable[..., Any], tracer: Tracer, rows: Sequence[World]) -> list[Label] | None:
        """None if this version of the function does not trace, or if the trace differs from a real call."""
        call, names = caller(version, self._lengths, self._at), list[str]()

        def run(world: World) -> Parts:
            result = call(world)
            if _is_no_label(result):
                return {None: ops.FALSE}
            parts = _traced_parts(result, self._name, self._decimals)
            names.extend([] if names else parts)
            if parts.keys() != set(names):
                raise Untraceable
            return {None: ops.TRUE} | parts

        try:
            parts = tracer.traced(run)
            self._names = names or None
            given, values = parts[None], [parts[name] for name in names]
            evaluate, unlabelled = Evaluator(values), (self.missing,) * len(names)
            worlds = [*rows, *_seeded_worlds(self._lengths)]
            if names and all(evaluate(world) == (self._computed(world) or unlabelled) for world in worlds):
                return self._labels(values, None if given is ops.TRUE else given)
        except (Untraceable, InputError, RecursionError):
            pass
        self._names = None
        return None

    @property
    def _is_ours(self) -> bool:
        return type(self._function).__module__.startswith("rs_sat.")

    def _called_labels(self, rows: Sequence[World]) -> list[Label]:
        _ALIVE[self.identity] = self
        if not self._is_ours:  # ours are sent with all that they read
            for world in _worlds_to_check(self.slots, rows):
                with suppress(InputError):  # it is reported if an analysis needs that world
                    self._expected[world] = self.remembered(world)
        self._caller_id = os.getpid()
        args = list(map(ops.var, self.slots))
        calls = [ops.call(_Part(self, i), args) for i in range(len(self._names or ()))]
        return self._labels(calls, ops.ne(calls[0], ops.const(_NOT_GIVEN)) if self.missing == _NOT_GIVEN else None)

    def _take_over(self) -> None:
        """Gives this worker the function as it was when the Task was made, and checks that it labels alike."""
        function = self._parcel.unpack()
        if function is not None:
            self._call = caller(function, self._lengths, self._at)
        if self._call is None:
            cause = "this function has to run in a worker process, and holds an object that cannot be pickled"
            remedy = "make that object inside the function, or in a module that the function imports"
            raise InputError(f"{cause}; {remedy}", self._at)
        for world, expected in self._expected.items():
            found = self._computed(world)
            if found != expected:
                cause = (
                    f"the function gave {_shown(expected)} for the world {world_name(world)} when the Task was made, "
                    f"but {_shown(found)} in a worker process, so it depends on chance or on state that was not sent"
                )
                remedy = "give it what it needs as arguments, with `functools.partial`"
                raise InputError(f"{cause}; {remedy}", self._at)
        self._caller_id = None

    @cached_property
    def table(self) -> list[Label]:
        """The labels, from a call on every world. They are not supervised where the function gives None."""
        if self._lengths.world_total > limits.FUNCTION_WORLDS:
            raise Declined(_TOO_MANY)
        rows: dict[tuple[Value, ...] | None, tuple[Value, ...] | None] = {}  # Equal results are stored once.
        tables = []
        for shape in self._lengths.shapes():
            domains = {slot.index: slot.domain for slot in shape.present}
            worlds = product(*[domains.get(slot.index, (ABSENT,)) for slot in self.slots])
            results = [rows.setdefault(row, row) for row in map(self._row, worlds)]
            tables.append(FoldedTable.of_table(shape.present, results))
        if self._names is None:
            raise InputError("the function gave None for every world; make it return the label", self._at)

        def chosen(values: Mapping[tuple[Value, ...] | None, Value]) -> Expr:
            return self._lengths.joined([table.as_choices(map(values.__getitem__, table.leaves)) for table in tables])

        return self._labels(
            [chosen({row: row[i] if row else self.missing for row in rows}) for i in range(len(self._names))],
            chosen({row: row is not None for row in rows}) if None in rows else None,
        )

    def _labels(self, values: Iterable[Expr], when: Expr | None = None) -> list[Label]:
        supervised = None if when is None else Formula(when, location=self._at)
        pairs = zip(self._names or (), values, strict=True)
        return [Label(name, Formula(value, location=self._at), supervised, self._decimals) for name, value in pairs]

    def _row(self, world: World) -> tuple[Value, ...] | None:
        if self._caller_id is not None and self._caller_id != os.getpid():
            self._take_over()
        return self._computed(world)

    def _computed(self, world: World) -> tuple[Value, ...] | None:
        assert self._call is not None
        try:
            result = self._call(world)
        except Exception as error:
            cause = f"the function raised {error!r:.200} on the world {world_name(world)}"
            raise InputError(f"{cause}; mend it, or return None where there is no label", self._at) from error
        if _is_no_label(result):
            return None
        try:
            parts = _parts(result, self._name, self._names, self._decimals)
        except InputError as error:
            cause = f"the function gave {result!r:.60} for the world {world_name(world)}"
            raise InputError(f"{cause}: {error.message}", self._at) from None
        self._names = self._names or list(parts)
        return tuple([parts[key] for key in self._names])

    @cached_property
    def _parcel(self) -> Parcel:
        return pack(self._function)

    def __repr__(self) -> str:
        return f"{self._parcel.digest} to {self._decimals} places, or {self.missing}"

    def __reduce__(self) -> tuple[Any, ...]:
        """The function itself travels in the parcel, which stays packed until it is called."""
        local = ("_lengths", "_call", "remembered", "table")
        state = {key: value for key, value in vars(self).items() if key not in local}
        return _arrived, (state | {"_function": None, "_parcel": self._parcel, "_caller_id": _NO_PROCESS},)


def _arrived(state: dict[str, Any]) -> LabelFunction:
    """A process that has the function already keeps using its own."""
    function = _ALIVE.get(state["identity"])
    if function is None:
        function = _ALIVE[state["identity"]] = LabelFunction.__new__(LabelFunction)
        vars(function).update(state)
        function._prepare()
    return function


def _worlds_to_check(slots: Sequence[Variable], rows: Sequence[World]) -> list[World]:
    """Some of the rows, and what some mappings make of them."""
    random = Random(0)
    worlds = random.sample(rows, min(len(rows), _CHECKED_ROWS))
    values = [[value for value in slot.domain if value != ABSENT] for slot in slots]
    for row in random.choices(worlds, k=_CHECKED_PREDICTIONS):
        worlds.append(
            tuple([old if old == ABSENT else random.choice(new) for old, new in zip(row, values, strict=True)])
        )
    return worlds


def _seeded_worlds(lengths: Lengths) -> Iterator[World]:
    """Random worlds. In most of them one value is far commoner than the others, which reaches rarer branches."""
    random = Random(0)
    for _ in range(tuning.TRACED_CHECKS):
        share, place = random.random(), random.randrange(1000)
        usual = [when_present(slot).domain for slot in lengths.variables]
        pairs = zip(lengths.drawn(random), usual, strict=True)
        yield tuple([own if own == ABSENT or random.random() > share else its[place % len(its)] for own, its in pairs])


def _is_no_label(result: Any) -> bool:
    """ABLkit's rules give infinity or NaN for that."""
    return result is None or (isinstance(result, Real) and not isinstance(result, Rational) and not isfinite(result))


def _traced_parts(result: Any, name: str, decimals: int | None) -> dict[str, Expr]:
    parts = {}
    for key, item in ({name: result} if type(result) is StandIn else flattened(result, name)).items():
        if isinstance(item, set | frozenset):
            item = frozenset(map(concrete, item))
        if type(item) is StandIn:
            parts[key] = item._expr
        else:
            [value] = _parts(item, key, None, decimals).values()
            parts[key] = ops.const(value)
    return parts


def _shown(labels: tuple[Value, ...] | None) -> str:
    return f"{labels[0] if labels and len(labels) == 1 else labels!r:.60}"


@dataclass(frozen=True)
class _Part(Opaque):
    """The label at one place in a function's result."""

    function: LabelFunction
    place: int

    def __call__(self, values: Sequence[Value]) -> Value:
        row = self.function.remembered(tuple(values))
        return self.function.missing if row is None else row[self.place]

    @property
    def parameters(self) -> tuple[Variable, ...]:  # type: ignore[override]
        return self.function.slots

    @property
    def title(self) -> str:
        return "a label function"

    def written_out(self) -> Expr:
        return self.function.table[self.place].value.expr

    def __hash__(self) -> int:
        return self.place


def _parts(result: Any, name: str, expected: list[str] | None, decimals: int | None) -> dict[str, Value]:
    """The labels in one result of the function, by name. `expected` has the names that earlier results gave."""
    parts: dict[str, Value] = {}
    for key, item in ({name: result} if isinstance(result, int) else flattened(result, name)).items():
        found = label_value(item, decimals)
        if found is None:
            remedy = (
                "give `decimals` to round it, or return a Fraction"
                if isinstance(item, float)
                else "use an integer or a string"
            )
            raise InputError(f"{item!r:.60} cannot be a label; {remedy}")
        if isinstance(found, str) and (found in (NO_LABEL, _NOT_GIVEN, ABSENT) or not found.isprintable()):
            raise InputError("that name is reserved or not printable; use another")
        parts[key] = found
    if not parts:
        raise InputError("it is empty; return None where there is no label, or a set of any number of answers")
    if expected is not None and parts.keys() != set(expected):
        cause = f"earlier worlds have the labels {', '.join(expected):.100}"
        raise InputError(f"{cause}; return the same ones for every world, or a set of any number of answers")
    return parts
