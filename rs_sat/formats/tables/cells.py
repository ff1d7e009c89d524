"""The values that cells stand for, however spreadsheets, pandas, NumPy, torch and R spell them."""

from __future__ import annotations

import math
import re
import unicodedata
from collections.abc import Iterable, Sequence
from decimal import Decimal
from typing import Any

from rs_sat.errors import InputError, Location, suggestion
from rs_sat.formats.python.values import flattened, label_value, native
from rs_sat.model.expr import Value
from rs_sat.model.lengths import ABSENT

NUMBER = re.compile(r"[-+]?[0-9]{1,100}(?:[.,][0-9]{0,100})?(?:e[-+]?[0-9]{1,2})?")
_THOUSANDS = re.compile(r"[-+]?[1-9][0-9]{0,2}[.,]000")  # one, or one thousand
_WRAPPED = re.compile(r"(?:tensor|array|np\.[a-z]+[0-9]*)\((.*?)(?:, *[a-z_]+=.*)?\)", re.DOTALL)
_MISSING = {"", "na", "nan", "n/a", "#n/a", "<na>"}
_TRUTH = {  # spreadsheets save these in their user's language
    **dict.fromkeys(("true", "wahr", "vrai", "vero", "verdadero", "verdadeiro", "waar"), 1),
    **dict.fromkeys(("false", "falsch", "faux", "falso", "onwaar"), 0),
}


class Values:
    """Reads cells as values of one domain. `known` holds the spellings met so far, for loops that must be fast."""

    def __init__(self, domain: Iterable[Value]) -> None:
        self._domain = tuple(domain)
        self.known: dict[Any, Value] = {str(value): value for value in self._domain}
        self.known.update({value: value for value in self._domain})
        self._meant: dict[Value, list[Value]] = {}
        for value in self._domain:
            self._meant.setdefault(meaning(value), []).append(value)

    def get(self, cell: Any) -> Value | None:
        """The one value that the cell can stand for, if there is one. A cell is text, or any library's scalar."""
        plain = scalar(cell)
        if plain is None or plain in self.known:
            return self.known.get(plain)
        exact = self.known.get(plain.strip()) if isinstance(plain, str) else None
        found = self._meant.get(meaning(plain), []) if exact is None else [exact]
        return self.known.setdefault(plain, found[0]) if len(found) == 1 else None

    def read(self, cell: Any, owner: str, location: Location) -> Value:
        """As `get`, or an error. `owner` is a phrase such as "the slot 'a'"."""
        value = self.get(cell)
        if value is not None:
            return value
        if not isinstance(cell, str) and is_missing(cell):
            raise InputError(f"{owner} has no value; fill it in, or drop the row", location)
        remedy = ambiguity(cell) or suggestion(str(cell), map(str, self._domain))
        shown = repr(cell[:60]) if isinstance(cell, str) else f"{cell!r:.60}"
        raise InputError(f"{shown} is not a value of {owner}; {remedy}", location)


class SlotValues(Values):
    """The values of a slot. One that may lie past the end of its array is ABSENT where the cell is only padding."""

    def __init__(self, domain: Sequence[Value]) -> None:
        self._optional = domain[-1] == ABSENT
        super().__init__(domain[:-1] if self._optional else domain)

    def get(self, cell: Any) -> Value | None:
        value = super().get(cell)
        if value is None and self._optional and is_padding(cell):
            return self.known.setdefault(cell, ABSENT) if cell is None or isinstance(cell, str | int) else ABSENT
        return value


class Signs:
    """Watches a Boolean column. There -1 is false, unless the column also has 0: then it may mean "unknown"."""

    def __init__(self, owner: str) -> None:
        self._owner, self._has_zero = owner, False
        self._minus_one: Location | None = None

    def met_zero(self) -> None:
        self._has_zero = True
        self._check()

    def met_minus_one(self, place: Location) -> None:
        self._minus_one = self._minus_one or place
        self._check()

    def _check(self) -> None:
        if self._has_zero and self._minus_one:
            remedy = "write 0 if it means false, and leave the cell empty if it means unknown"
            raise InputError(f"{self._owner} has -1 here and 0 in another row; {remedy}", self._minus_one)


def scalar(cell: Any) -> Value | None:
    """The text or the integer in a cell, also if it is the only element of an array."""
    cell = native(cell)
    return label_value(cell[0] if isinstance(cell, list | tuple) and len(cell) == 1 else cell)


def is_missing(cell: Any) -> bool:
    return cell is None or (not isinstance(cell, int) and str(cell).strip().lower() in _MISSING)


def number(cell: Any) -> float | None:
    """The number in a cell, whole or not, with a decimal point or comma. A truth value is one too, and NaN is none."""
    cell = native(cell)
    if isinstance(cell, str):
        text = _unwrapped(folded(cell)).replace("\N{MINUS SIGN}", "-")
        if text in _TRUTH:
            return _TRUTH[text]
        cell = "" if "_" in text else text.replace(",", ".")
    try:
        found = float(cell)
    except (TypeError, ValueError, OverflowError):
        return None
    return found if math.isfinite(found) else None


def is_number(cell: Any) -> bool:
    return number(cell) is not None


def is_padding(cell: Any) -> bool:
    """Whether a cell that holds no value stands for none. Arrays of integers are padded with -1, or torch's -100."""
    return is_missing(cell) or ((plain := scalar(cell)) is not None and meaning(plain) in (-1, -100))


def elements(cell: Any) -> list[Any]:
    """The scalars in a cell that holds several: an array, or text such as `1 0` or `[[1, 2], [3, 4]]`."""
    if isinstance(cell, str):
        return re.findall(r"""[^\s,;()\[\]'"]+""", _unwrapped(cell.strip()))
    return list(flattened(cell, "").values())


def _unwrapped(text: str) -> str:
    """Without what torch and NumPy print around a value, as in `tensor(3, device='cuda:0')`."""
    wrapped = _WRAPPED.fullmatch(text)
    return wrapped[1] if wrapped else text


def meaning(cell: Value) -> Value:
    """What all spellings of a value share: the integer, or else the name without case and outer spaces."""
    if isinstance(cell, int):
        return cell
    text = folded(cell).replace("\N{MINUS SIGN}", "-")
    inner = _unwrapped(text)
    if inner != text:
        text = inner.strip("[] ").removesuffix(",")
    if NUMBER.fullmatch(text) and not _THOUSANDS.fullmatch(text):
        exact = Decimal(text.replace(",", "."))
        if exact == int(exact):
            return int(exact)
    return _TRUTH.get(text, text)


def ambiguity(cell: Any) -> str | None:
    """The remedy for a number that locales read differently."""
    text = cell.strip() if isinstance(cell, str) else ""
    if not _THOUSANDS.fullmatch(text):
        return None
    return f"{text} could mean {text[:-4]} or {text[:-4]}000, so write one of those"


def folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold().strip()
