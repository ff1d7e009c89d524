"""A label function as expressions: as a table of all its results, or as an oracle that is asked where needed."""

from __future__ import annotations

import inspect
import pickle
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, lru_cache
from hashlib import sha256
from itertools import product
from typing import Any
from uuid import uuid4
from weakref import WeakValueDictionary

from rs_sat import limits, tuning
from rs_sat.errors import Declined, InputError, Location
from rs_sat.formats.logic.tables import FoldedTable
from rs_sat.formats.python.values import flattened, label_value
from rs_sat.language.names import array_shapes, split_name
from rs_sat.model import ops
from rs_sat.model.expr import Expr, Value, Variable
from rs_sat.model.lengths import ABSENT, Lengths, VaryingArray
from rs_sat.model.oracle import NO_LABEL, Opaque
from rs_sat.model.problem import Formula, Label
from rs_sat.model.task import World, world_name

_TOO_MANY = (
    f"the label function would have to be called on every world, and there are over {limits.FUNCTION_WORLDS:,}; "
    "it is called only where needed if the support is a list of rows, and an expression has no such limit"
)
_ALIVE: WeakValueDictionary[str, LabelFunction] = WeakValueDictionary()


class LabelFunction:
    """A user's function of the slots. Each part of its result is a label, and None stands for no label."""

    def __init__(
        self,
        function: Callable[..., Any],
        slots: Sequence[Variable],
        name: str,
        at: Location,
        decimals: int | None = None,
    ) -> None:
        self.slots, self.identity = tuple(slots), uuid4().hex
        self._function, self._name, self._at, self._decimals = function, name, at, decimals
        self._names: list[str] | None = None  # of the labels, once some world has had them
        self._lengths = Lengths(self.slots)
        self._call = _caller(function, self._lengths, at)
        self.remembered = lru_cache(tuning.REMEMBERED_ANSWERS)(self._row)

    def labels(self, rows: Callable[[], Sequence[World] | None]) -> list[Label]:
        """A table serves more engines, so it is made unless that takes many calls and `rows` gives a listed support."""
        worlds = self._lengths.world_total
        if worlds > tuning.TABULATED_FUNCTION_WORLDS and (self._pickled or worlds > limits.FUNCTION_WORLDS):
            if any(self.remembered(row) is not None for row in rows() or ()):
                _ALIVE[self.identity] = self
                if self._pickled:  # the copy keeps the values that the function's outer variables have now
                    self._call = _caller(pickle.loads(self._pickled), self._lengths, self._at)
                args = list(map(ops.var, self.slots))
                return self._labels([ops.call(_Part(self, i), args) for i in range(len(self._names or ()))])
            if worlds > limits.FUNCTION_WORLDS:
                raise InputError("the function gave None for every row" if rows() else _TOO_MANY, self._at)
        return self.table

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
            [chosen({row: row[i] if row else NO_LABEL for row in rows}) for i in range(len(self._names))],
            chosen({row: row is not None for row in rows}) if None in rows else None,
        )

    def _labels(self, values: Iterable[Expr], when: Expr | None = None) -> list[Label]:
        supervised = None if when is None else Formula(when, location=self._at)
        pairs = zip(self._names or (), values, strict=True)
        return [Label(name, Formula(value, location=self._at), supervised, self._decimals) for name, value in pairs]

    def _row(self, world: World) -> tuple[Value, ...] | None:
        try:
            result = self._call(world)
        except Exception as error:
            cause = f"the function raised {error!r:.200} on the world {world_name(world)}"
            raise InputError(f"{cause}; mend it, or return None where there is no label", self._at) from error
        if result is None:
            return None
        try:
            parts = _parts(result, self._name, self._names, self._decimals)
        except InputError as error:
            cause = f"the function gave {result!r:.60} for the world {world_name(world)}"
            raise InputError(f"{cause}: {error.message}", self._at) from None
        self._names = self._names or list(parts)
        return tuple([parts[key] for key in self._names])

    @cached_property
    def _pickled(self) -> bytes | None:
        """The function as it can be sent to a worker, if it can be."""
        import cloudpickle

        with suppress(Exception):  # the objects that it holds may raise anything
            pickle.loads(pickled := bytes(cloudpickle.dumps(self._function)))
            return pickled
        return None

    def __repr__(self) -> str:
        """An imported function is pickled by its name alone, so its code is added."""
        code = getattr(getattr(self._function, "__code__", None), "co_code", b"")
        return f"{sha256((self._pickled or self.identity.encode()) + code).hexdigest()} to {self._decimals} places"

    def __reduce__(self) -> tuple[Any, ...]:
        return _arrived, (self.identity, self._pickled, self._names, self.slots, self._name, self._at, self._decimals)


def _arrived(
    identity: str,
    pickled: bytes | None,
    names: list[str],
    slots: Sequence[Variable],
    name: str,
    at: Location,
    decimals: int | None,
) -> LabelFunction:
    """A process that has the function already keeps using its own."""
    if (function := _ALIVE.get(identity)) is not None:
        return function
    if pickled is None:
        cause = "this function has to run in a worker process, and holds an object that cannot be pickled"
        raise InputError(f"{cause}; make that object inside the function, or in a module that the function imports", at)
    function = _ALIVE[identity] = LabelFunction(pickle.loads(pickled), slots, name, at, decimals)
    function.identity, function._names, function._pickled = identity, names, pickled
    return function


@dataclass(frozen=True)
class _Part(Opaque):
    """The label at one place in a function's result."""

    function: LabelFunction
    place: int

    def __call__(self, values: Sequence[Value]) -> Value:
        row = self.function.remembered(tuple(values))
        return NO_LABEL if row is None else row[self.place]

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
        if (found := label_value(item, decimals)) is None:
            remedy = (
                "give `decimals` to round it, or return a Fraction"
                if isinstance(item, float)
                else "use an integer or a string"
            )
            raise InputError(f"{item!r:.60} cannot be a label; {remedy}")
        if isinstance(found, str) and (found in (NO_LABEL, ABSENT) or not found.isprintable()):
            raise InputError("that name is reserved or not printable; use another")
        parts[key] = found
    if not parts:
        raise InputError("it is empty; return None where there is no label, or a set of any number of answers")
    if expected is not None and parts.keys() != set(expected):
        cause = f"earlier worlds have the labels {', '.join(expected):.100}"
        raise InputError(f"{cause}; return the same ones for every world, or a set of any number of answers")
    return parts


def _caller(function: Callable[..., Any], lengths: Lengths, at: Location) -> Callable[[World], Any]:
    """Adapts the function to take a world. It gets one argument for each slot or array of slots.

    The arguments go by name if the function has all those names, and else in order.
    """
    slots = lengths.variables
    shapes = array_shapes(slot.name for slot in slots)
    layout: dict[str, Any] = {}  # For each argument, a slot's index or, for an array, nested dicts of indices.
    for slot in slots:
        stem, place = split_name(slot.name)
        *path, last = (stem, *place) if shapes.get(stem) else (slot.name,)
        level: dict[Any, Any] = layout
        for step in path:
            level = level.setdefault(step, {})
        level[last] = slot.index
    layout |= {array.name: array for array in lengths.arrays}

    def take(part: Any, world: World) -> Any:
        if isinstance(part, VaryingArray):
            return part.values(world)
        return world[part] if isinstance(part, int) else [take(part[i], world) for i in range(len(part))]

    signature = None
    with suppress(TypeError, ValueError):  # some built-in functions have none
        signature = inspect.signature(function)
    if signature is not None:
        with suppress(TypeError):
            signature.bind(**layout)
            if not any(parameter.kind is parameter.VAR_POSITIONAL for parameter in signature.parameters.values()):
                return lambda world: function(**{key: take(part, world) for key, part in layout.items()})
        remedy = f"give it one parameter for each of {', '.join(layout):.200}"
        try:
            bound = signature.bind(*layout).arguments
        except TypeError:
            raise InputError(f"the function's parameters do not fit the slots; {remedy}", at) from None
        for parameter, given in bound.items():
            if parameter in layout and isinstance(given, str) and given != parameter:
                raise InputError(f"the parameter {parameter!r} would be given the slot {given!r}; {remedy}", at)
    return lambda world: function(*[take(part, world) for part in layout.values()])
