"""What an expression may refer to: variables, their arrays, defines and named values."""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from itertools import product
from math import prod
from typing import NamedTuple

from rs_sat import limits
from rs_sat.errors import Location
from rs_sat.language.values import Item, Kinds, Term, kinds_of
from rs_sat.model import ops
from rs_sat.model.expr import Expr, Variable, indices
from rs_sat.model.lengths import Lengths, Shape

_SUBSCRIPTS = re.compile(r"(?:\[(?:0|[1-9][0-9]{0,8})\]){1,32}\Z")


def split_name(name: str) -> tuple[str, tuple[int, ...]]:
    """`cell[0][1]` as ("cell", (0, 1)). Any other name has no indices."""
    match = _SUBSCRIPTS.search(name, 1)
    if match is None:
        return name, ()
    return name[: match.start()], tuple(map(int, match[0][1:-1].split("][")))


def element_names(stem: str, shape: Sequence[int]) -> list[str]:
    """The names of an array's elements, row by row."""
    return [stem + "".join(f"[{i}]" for i in place) for place in product(*map(range, shape))]


def array_shapes(names: Iterable[str]) -> dict[str, tuple[int, ...] | None]:
    """The shape of each array among these names. It is None if an element is missing or the stem is a name too."""
    places: dict[str, list[tuple[int, ...]]] = {}
    for stem, place in map(split_name, names):
        places.setdefault(stem, []).append(place)
    shapes: dict[str, tuple[int, ...] | None] = {}
    for stem, found in places.items():
        if any(found):
            shape = tuple(max(column) + 1 for column in zip(*found, strict=False))
            shapes[stem] = shape if len(set(map(len, found))) == 1 and prod(shape) == len(found) else None
    return shapes


class Hiding(NamedTuple):
    """The index of a Task's first hidden variable, and the function that says that some values of them will do."""

    first: int
    exists: Callable[[Expr, int], Expr]

    def closed(self, condition: Expr) -> Expr:
        return self.exists(condition, self.first)


class Names:
    """The scope of the expressions of one input. Reuse it: each define is read once, when first parsing with it.

    Where lengths vary, an expression is read once for each shape, in the scopes of `by_shape`.
    """

    def __init__(
        self,
        variables: Iterable[Variable],
        defines: Iterable[tuple[str, str]] = (),
        locations: Mapping[str, Location] | None = None,
        hiding: Hiding | None = None,
        shape: Shape | None = None,
    ) -> None:
        self.hiding, self.shape = hiding, shape
        self.variables = {variable.name: variable for variable in variables}
        self.arrays = array_shapes(self.variables)
        self.tables = {name.partition("(")[0] for name in self.variables if name.endswith(")")}
        self.unread = deque((name, text, locations.get(name) if locations else None) for name, text in defines)
        self.lengths = Lengths(list(self.variables.values()))
        self.by_shape: list[Names] = []
        if self.lengths:
            texts = [(name, text) for name, text, _ in self.unread]
            self.by_shape = [Names(each.present, texts, locations, hiding, each) for each in self.lengths.shapes()]
        self.defined: dict[str, Item] = {}
        self.tests: dict[str, Term] = {}  # the comparisons of one variable that were read, by their text
        self.steps_left = limits.FILE_STEPS
        self._items: dict[str, Item] = {}
        self._kinds: dict[int, Kinds] = {}
        self._mentions: dict[int, tuple[int, ...]] = {}

    def lookup(self, name: str) -> Item | None:
        """The variable, array or define of this name."""
        if name not in self._items:
            if variable := self.variables.get(name):
                self._items[name] = Term(ops.var(variable), 1 << variable.index, self._kinds_of(variable))
            elif shape := self.arrays.get(name):
                items = [self.lookup(element) or 0 for element in element_names(name, shape)]
                for width in shape[:0:-1]:
                    items = [items[i : i + width] for i in range(0, len(items), width)]
                self._items[name] = items
            else:
                return self.defined.get(name)
        return self._items[name]

    @cached_property
    def values(self) -> frozenset[str]:
        """The named values of all the domains."""
        kinds = {self._kinds_of(variable) for variable in self.variables.values()}
        return frozenset(name for kind in kinds for name in kind if name is not None)

    def known(self) -> list[str]:
        """The names to suggest in the place of an unknown one."""
        plain = [name for name in self.variables if not self.arrays.get(split_name(name)[0])]
        return [*plain, *filter(self.arrays.get, self.arrays), *self.defined, *sorted(self.values)]

    def mentioned(self, mask: int) -> tuple[int, ...]:
        # Cached, since many constraints may share one wide define.
        if mask not in self._mentions:
            self._mentions[mask] = tuple(indices(mask))
        return self._mentions[mask]

    def _kinds_of(self, variable: Variable) -> Kinds:
        key = id(variable.domain)  # variables share their domain, which is costly to hash
        if key not in self._kinds:
            self._kinds[key] = kinds_of(variable.domain)
        return self._kinds[key]
