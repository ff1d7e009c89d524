"""Every option, declared once with its help and its range. The API checks them, and the CLI makes flags of them."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from numbers import Integral, Real
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, Protocol, TypedDict, get_args

from rs_sat.errors import InputError, suggestion

if TYPE_CHECKING:
    from threading import Event

Method = Literal["auto", "structure", "group", "enumerate", "ganak", "approxmc"]
Strategy = Literal["minimum", "greedy", "random"]
CandidateKind = Literal["pins", "library", "annotations", "examples"]
LabelStrategy = Literal["uncertainty", "greedy", "random"]
Target = Literal["yaml", "dimacs", "asp", "smtlib"]
DEFAULT_CAP, DEFAULT_EPSILON, DEFAULT_DELTA = 10_000, 0.8, 0.2


class Frame(Protocol):
    """A data frame of any library."""

    @property
    def columns(self) -> Any: ...


DEFAULT_CELL_LIMIT, DEFAULT_PARTS = 10.0, 32


class Options(TypedDict, total=False):
    """The keyword arguments that every analysis takes: the keys of READING and RUNNING. None means the default."""

    mappings: Literal["all", "bijective"] | None
    architecture: Literal["shared", "per-slot", "rewired", "permuted", "joint"] | None
    support: str | os.PathLike[str] | Iterable[Any] | Frame | None
    subsample: int | float | str | None
    annotate: int | float | str | None
    format: str | None
    query: str | Sequence[str] | None
    label: str | Sequence[str] | None
    label_values: str | Sequence[int | str] | None
    facts: str | Sequence[str] | None
    variable: str | Sequence[str] | None
    positive_only: bool | None
    with_negatives: bool | None
    intended: str | Sequence[int | str] | None
    concepts: str | Sequence[int | str] | None
    time_limit: float | None
    memory_limit: float | None
    seed: int | None
    progress: Callable[[str], object] | None
    cancel: Event | None


class Option(NamedTuple):
    help: str
    metavar: str | None  # None if the command line has no such flag
    wanted: str  # completes "must be ..."
    accepts: Callable[[Any], bool]
    convert: Callable[[Any], Any] = lambda value: value  # from a flag's text, or from an accepted value
    action: Literal["store", "append", "store_true"] = "store"


def _choice(help: str, *choices: str) -> Option:
    wanted = "one of " + ", ".join(choices)
    return Option(
        help, "{" + ",".join(choices) + "}", wanted, lambda value: isinstance(value, str) and value in choices
    )


def _number(help: str, metavar: str, wanted: str = "a number above 0", below: float = sys.float_info.max) -> Option:
    return Option(help, metavar, wanted, lambda value: _is(value, Real) and 0 < value < below, float)


def _whole(help: str, most: int) -> Option:
    wanted = f"a whole number from 0 to {most:,}"
    return Option(help, "N", wanted, lambda value: _is(value, Integral) and 0 <= value <= most, int)


def _positive(help: str, most: int) -> Option:
    wanted = f"a whole number from 1 to {most:,}"
    return Option(help, "N", wanted, lambda value: _is(value, Integral) and 1 <= value <= most, int)


def _word(help: str, metavar: str) -> Option:
    return Option(help, metavar, "some text", lambda value: isinstance(value, str) and value != "")


def _switch(help: str) -> Option:
    return Option(help, "", "True or False", lambda value: isinstance(value, bool), action="store_true")


def _support(help: str) -> Option:
    def convert(value: Any) -> object:
        if isinstance(value, str | os.PathLike):
            return os.fspath(value)
        from rs_sat.formats.python.rows import copied

        return copied(value)  # here, since a worker cannot reach a tensor on a GPU

    def accepts(value: object) -> bool:
        if isinstance(value, str | bytes):
            return isinstance(value, str) and value != ""
        return isinstance(value, os.PathLike | Iterable) or hasattr(value, "columns") or hasattr(value, "tolist")

    return Option(help, "all|FILE", "'all' or a path (in Python, also a table of worlds)", accepts, convert)


def _texts(help: str, metavar: str) -> Option:
    def convert(value: Any) -> tuple[str, ...]:
        return (value,) if isinstance(value, str) else tuple(value)

    def accepts(value: object) -> bool:
        return isinstance(value, str | list | tuple) and all(isinstance(text, str) for text in convert(value))

    return Option(help + "; may be repeated", metavar, "text, or a list of texts", accepts, convert, "append")


def _values(help: str) -> Option:
    def convert(value: Any) -> str:
        if isinstance(value, range) and value.step == 1:
            return f"{value.start}..{value.stop - 1}"
        return value if isinstance(value, str) else ",".join(map(str, value))

    wanted = "a list of values such as 0,1,2, or a range such as 0..2"
    return Option(help, "VALUES", wanted, lambda value: isinstance(value, str | list | tuple | range), convert)


def _share(help: str) -> Option:
    wanted = "a number of worlds such as 8, or a share such as 0.25 or 25%"
    return Option(help, "N|SHARE", wanted, lambda value: isinstance(value, str) or _is(value, Real), str)


def _is(value: object, kind: type) -> bool:
    return isinstance(value, kind) and not isinstance(value, bool)


OVERRIDES = {
    "mappings": _choice("count any function, or only one-to-one ones", "all", "bijective"),
    "architecture": _choice("what a Task's network can learn", "shared", "per-slot", "rewired", "permuted", "joint"),
    "support": _support("a Task's training worlds: all, or those in a CSV file"),
    "subsample": _share("keep only this many of the training worlds, drawn with --seed"),
    "annotate": _share("give this many of the training worlds concept labels, drawn with --seed"),
}
"""These replace a part of the input, whether that is a file or already loaded."""

READING = OVERRIDES | {
    "format": _choice(
        "the format of the input (default: detected)",
        "yaml",
        "rssgen",
        "asp",
        "neurasp",
        "deepproblog",
        "smtlib",
        "dimacs",
    ),
    "query": _texts("DeepProbLog: a query whose constants are inputs and whose variables are the label", "GOAL"),
    "label_values": _values("DeepProbLog: the labels to try, where the program cannot compute a free one"),
    "label": _texts(
        "NeurASP: the label's predicate, or an atom such as 'sum(i1,i2,L)' (default: that there is a stable model)",
        "NAME/ARITY",
    ),
    "facts": _texts("NeurASP: the side inputs of one kind of example", "FACTS"),
    "variable": _texts("NeurASP: the variable of a training script that holds the program", "NAME"),
    "positive_only": _switch("DIMACS, DeepProbLog, NeurASP: train only on worlds where the label is true"),
    "with_negatives": _switch("NeurASP with no --label: also train on the worlds that have no stable model"),
    "intended": _values("ASP, SMT-LIB: the intended concept of each output"),
    "concepts": _values("SMT-LIB: the concepts that an integer constant ranges over"),
}
"""The keyword arguments of `rs_sat.formats.registry.load`."""

RUNNING = {
    "time_limit": _number("stop after this long, and print what is known", "SECONDS"),
    "memory_limit": _number("stop at this much resident memory, and print what is known", "MB"),
    "seed": _whole("the seed of all random choices (default: 0)", 2**31 - 1),
    "progress": Option("called with a line of text as the work goes on", None, "a function", callable),
    "cancel": Option(
        "stops the work when it is set", None, "a threading.Event", lambda value: hasattr(value, "is_set")
    ),
}

COUNTING = {
    "method": _choice("the engine (default: auto)", "auto", "structure", "group", "enumerate", "ganak", "approxmc"),
    "cap": _whole(f"the most mappings to enumerate; 0 for no cap (default: {DEFAULT_CAP})", 10**18),
    "epsilon": _number(f"an estimate is within a factor of 1 + E (default: {DEFAULT_EPSILON})", "E"),
    "delta": _number(
        f"the chance that an estimate is further off (default: {DEFAULT_DELTA})", "D", "a number above 0 and below 1", 1
    ),
}

LISTING = {"cap": _whole(f"the most shortcuts to list; 0 for no cap (default: {DEFAULT_CAP})", 10**18)}

REPAIRING = {
    "strategy": _choice("how to choose among the candidates (default: minimum)", *get_args(Strategy)),
    "by": _choice("the kind of candidate (default: library if the input has one, else pins)", *get_args(CandidateKind)),
    "max_iterations": _whole("stop after N additions, or N rounds of minimum (default: no limit)", 10**18),
}

LABELLING = {"strategy": _choice("how to choose the next output (default: uncertainty)", *get_args(LabelStrategy))}

COMPARING = {"cell_limit": _number(f"the most time for each count (default: {DEFAULT_CELL_LIMIT:g})", "SECONDS")}

WORKERS = {
    "workers": _positive("use this many local processes", 4096),
    "scheduler": _word("use the Dask cluster of this scheduler", "ADDRESS"),
}

SPLITTING = WORKERS | {
    "parts": _positive(f"with those, split the count into this many parts (default: {DEFAULT_PARTS})", 10**6)
}

SWEEPING = {
    "run": _choice("what each row holds (default: count)", "count", "repair"),
    "sizes": _values("numbers or shares of training worlds, or all (default: all)"),
    "annotations": _values("numbers or shares of them that get concept labels (default: 0)"),
    "architectures": _values("the architectures (default: the input's)"),
    "seeds": _values("the seeds that draw those worlds (default: --seed)"),
    "strategy": REPAIRING["strategy"],
    "by": REPAIRING["by"],
}

SERVING = {
    "host": _word("the address to listen on; any but loopback needs a token (default: 127.0.0.1)", "ADDRESS"),
    "port": _whole("the port; 0 for any free one (default: 8000)", 65535),
    "token": _word("what clients must send; RS_SAT_TOKEN keeps it out of the list of processes", "TOKEN"),
    "allow_host": _texts("a further name by which clients call this server", "NAME"),
    "workers": _positive("how many jobs run at once (default: 2)", 4096),
    "time_limit": _number("the most time for a job (default: 600)", "SECONDS"),
    "memory_limit": _number("the most resident memory for a job (default: 2048)", "MB"),
    "max_body": _positive("the most bytes in a request (default: 16777216)", 10**9),
    "max_queue": _positive("the most jobs that wait (default: 1000)", 10**9),
}

EXPORTING = {"to": _choice("the format to write (default: yaml)", *get_args(Target))}


def checked(given: Mapping[str, object], table: Mapping[str, Option]) -> dict[str, Any]:
    """The options that are not None, as plain values. Raises InputError for an unknown name or a bad value."""
    found = {}
    for name, value in given.items():
        if name not in table:
            raise InputError(f"unknown option {name!r}; {suggestion(name, table)}")
        if value is not None:
            if not table[name].accepts(value):
                shown = "a number that large" if isinstance(value, int) and abs(value) > 10**30 else f"{value!r:.60}"
                raise InputError(f"{name} must be {table[name].wanted}, not {shown}")
            found[name] = table[name].convert(value)
    return found
