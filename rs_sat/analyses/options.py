"""The options that every analysis takes."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Any, Literal, Protocol, TypedDict

from rs_sat.options import Option, number, whole, word

if TYPE_CHECKING:
    from threading import Event


class Frame(Protocol):
    """A data frame of any library."""

    @property
    def columns(self) -> Any: ...


class Options(TypedDict, total=False):
    """The keyword arguments that every analysis takes: the keys of READING and RUNNING. None means the default."""

    mappings: Literal["all", "bijective"] | None
    architecture: Literal["shared", "per-slot", "rewired", "permuted", "joint"] | None
    label_layer: Literal["given", "learnt"] | None
    support: str | os.PathLike[str] | Iterable[Any] | Frame | None
    subsample: int | float | str | None
    annotate: int | float | str | None
    tolerance: int | float | str | None
    test: str | os.PathLike[str] | Iterable[Any] | Frame | None
    test_label: str | None
    supervised: Literal["last", "every"] | None
    format: str | None
    query: str | Sequence[str] | None
    label: str | Sequence[str] | None
    label_values: str | Sequence[int | str] | None
    facts: str | Sequence[str] | None
    variable: str | Sequence[str] | None
    program: int | None
    positive_only: bool | None
    with_negatives: bool | None
    intended: str | Sequence[int | str] | None
    concepts: str | Sequence[int | str] | None
    match: Literal["exact", "nearest"] | None
    threshold: float | None
    class_column: str | None
    ignore: str | Sequence[str] | None
    class_names: str | os.PathLike[str] | None
    concept_names: str | os.PathLike[str] | None
    time_limit: float | None
    memory_limit: float | None
    seed: int | None
    progress: Callable[[str], object] | None
    cancel: Event | None


RUNNING = {
    "time_limit": number("stop after this long, and print what is known", "SECONDS"),
    "memory_limit": number("stop at this much resident memory, and print what is known", "MB"),
    "seed": whole("the seed of all random choices (default: 0)", most=2**31 - 1),
    "progress": Option("called with a line of text as the work goes on", None, "a function", callable),
    "cancel": Option(
        "stops the work when it is set", None, "a threading.Event", lambda value: hasattr(value, "is_set")
    ),
}

WORKERS = {
    "workers": whole("use this many local processes", 1, 4096)._replace(served=False),
    "scheduler": word("use the Dask cluster of this scheduler", "ADDRESS")._replace(served=False),
}
"""The options of work that can be spread over processes or machines."""
