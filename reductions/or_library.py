"""Set Cover instances in the two layouts of Beasley's OR-Library. Rows are elements, and columns are sets.

Both start with the numbers of rows and of columns. The `scp` files go on with every column's cost and then, for each
row, how many columns cover it and which. The `rail` files give, for each column, its cost, how many rows it covers and
which. Line breaks carry no meaning.
"""

from __future__ import annotations

import re
from typing import Literal

from reductions.set_cover import SetCover
from rs_sat import limits
from rs_sat.errors import InputError, Location
from rs_sat.formats.files import File

Layout = Literal["scp", "rail"]

_COMMENT = re.compile(r"^[ \t]*c(?!\S).*|[#%].*", re.MULTILINE)
_WHOLE = re.compile(r"\+?[0-9]{1,19}")
_DECIMAL = re.compile(r"\+?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?")


def parse(file: File, layout: Layout = "scp") -> SetCover:
    numbers = _Numbers(file)
    rows, columns = numbers.whole("the number of rows"), numbers.whole("the number of columns")
    if layout == "scp":
        costs = [numbers.cost(j) for j in range(1, columns + 1)]
        sets: list[list[int]] = [[] for _ in costs]
        for i in range(1, rows + 1):
            for j in numbers.members(f"row {i}", "column", columns):
                sets[j - 1].append(i)
    else:
        costs, sets = [], []
        for j in range(1, columns + 1):
            costs.append(numbers.cost(j))
            sets.append(numbers.members(f"column {j}", "row", rows))
    numbers.end()
    return SetCover(rows, tuple(map(tuple, sets)), tuple(costs))


class _Numbers:
    def __init__(self, file: File) -> None:
        self._name, self._text = file.name, _COMMENT.sub("", file.text)
        self._words, self._at = re.finditer(r"\S+", self._text), 0

    def whole(self, what: str) -> int:
        if not _WHOLE.fullmatch(word := self._next(what)):
            raise self._error(f"expected {what}, not {word[:40]!r}; write a whole number of at least 0")
        return int(word)

    def cost(self, column: int) -> int | float:
        word = self._next(what := f"the cost of column {column}")
        if not _DECIMAL.fullmatch(word) or float(word) > limits.COST:
            raise self._error(f"expected {what}, not {word[:40]!r}; write a number from 0 to {limits.COST:.0e}")
        return int(word) if _WHOLE.fullmatch(word) else float(word)

    def members(self, owner: str, kind: str, most: int) -> list[int]:
        """A length, and then that many numbers from 1 to `most`."""
        found = set()
        for _ in range(self.whole(f"the number of {kind}s of {owner}")):
            if not 1 <= (member := self.whole(f"a {kind} of {owner}")) <= most:
                raise self._error(f"{owner} names {kind} {member}, and the {kind}s are 1 to {most}; {_CHECK}")
            found.add(member)
        return sorted(found)

    def end(self) -> None:
        if word := next(self._words, None):
            self._at = word.start()
            raise self._error(f"{word[0][:40]!r} follows the end of the instance; {_CHECK}")

    def _next(self, what: str) -> str:
        if (word := next(self._words, None)) is None:
            raise self._error(f"the file ends before {what}; {_CHECK}")
        self._at = word.start()
        return word[0]

    def _error(self, message: str) -> InputError:
        line, column = self._text.count("\n", 0, self._at) + 1, self._at - self._text.rfind("\n", 0, self._at)
        return InputError(message, Location(self._name, line, column))


_CHECK = "check the counts, that the file is whole, and its --layout (scp or rail)"
