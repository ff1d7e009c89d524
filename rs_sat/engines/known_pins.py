"""What is known of the pins that a repair needs, before any search."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple


class KnownPins(NamedTuple):
    """Every repair has `bound` pins or more, and one in each of the `needs`.

    Pinning `outputs` is a good start, and a repair if they are known to `suffice`.
    """

    outputs: Sequence[int] = ()
    suffice: bool = False
    bound: int = 0
    needs: Iterable[list[int]] = ()
