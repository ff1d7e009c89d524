"""Finding the column of a name, however its title is spelt."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Sequence

from rs_sat.formats.tables.cells import folded

COUNT_TITLES = (
    ("count",),
    ("counts", "cnt", "freq", "frequency", "occurrences", "n_rows", "num_rows", "n_examples", "num_examples"),
    ("n",),
)
"""The usual titles of a column of counts. Those of an earlier group come first."""
LABEL_TITLES = (
    ("label",),
    ("labels", "target", "targets", "class_label", "y_true", "ground_truth"),
    ("y",),
    ("class",),
)
"""The usual titles of a column of labels, likewise."""
NAMING = re.compile(r"(?:class(?:es)?|labels?|targets?|species|category|name)(?:[ _.-]?(?:names?|id|index))?")
"""The titles of a column that names the class of each row."""


def titled(header: Sequence[str], titles: Sequence[str], taken: Collection[int] = ()) -> list[int]:
    """The columns that have one of these titles, however it is spelt, and are not `taken`."""
    wanted = set(map(_unpunctuated, titles))
    return [i for i, title in enumerate(header) if i not in taken and _unpunctuated(title) in wanted]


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
            spelt = title_key(title)
            if spelt and len(fitting := missing.get(spelt, ())) == 1:
                found.setdefault(next(iter(fitting)), []).append(column)
                del free[column]
    return found


def _unpunctuated(title: str) -> str:
    """`b[0]`, `b_0` and `b0` are alike, but `c[1][11]` is not `c[11][1]`. NumPy puts `#` before its header."""
    spaced = re.sub(r"(?:^#|[\s_.,\[\]()\ufeff]|(?<=\w)-)+", " ", folded(title))
    return re.sub(r"(?<![0-9]) | (?![0-9])", "", spaced)


def _run_together(title: str) -> str:
    return _unpunctuated(title).replace(" ", "")
