"""Finding the column of a name, however its title is spelt."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence

from rs_sat.formats.tables.cells import folded


def matches(titles: Sequence[str], names: Sequence[str]) -> dict[str, list[int]]:
    """The titles that spell each name best. Case and punctuation matter only where they tell two names apart."""
    found: dict[str, list[int]] = {}
    free = dict(enumerate(titles))
    keys: list[Callable[[str], str]] = [str.strip, folded, _unpunctuated, _run_together]
    for key in keys:
        missing: dict[str, set[str]] = {}
        for name in names:
            if name not in found:
                missing.setdefault(key(name), set()).add(name)
        if not missing:
            break
        # A title may run indices together, but one that parts them must do so rightly.
        title_key = _unpunctuated if key is _run_together else key
        for column, title in list(free.items()):
            if (spelt := title_key(title)) and len(fitting := missing.get(spelt, ())) == 1:
                found.setdefault(next(iter(fitting)), []).append(column)
                del free[column]
    return found


def _unpunctuated(title: str) -> str:
    """`b[0]`, `b_0` and `b0` are alike, but `c[1][11]` is not `c[11][1]`. NumPy puts `#` before its header."""
    spaced = re.sub(r"(?:^#|[\s_.,\[\]()\ufeff]|(?<=\w)-)+", " ", folded(title))
    return re.sub(r"(?<![0-9]) | (?![0-9])", "", spaced)


def _run_together(title: str) -> str:
    return _unpunctuated(title).replace(" ", "")
