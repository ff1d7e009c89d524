"""The flags that a reader is given."""

from __future__ import annotations

import os
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, NamedTuple, get_args

from rs_sat.model.problem import Mappings
from rs_sat.model.task import Architecture
from rs_sat.options import Option, choice, share, switch, texts, values

if TYPE_CHECKING:
    from rs_sat.formats.tables.memory import Snapshot

MAPPINGS: tuple[Mappings, ...] = get_args(Mappings)
ARCHITECTURES: tuple[Architecture, ...] = get_args(Architecture)


class Options(NamedTuple):
    """The registry applies the first five after reading. A reader may skip what they replace, but nothing else that it
    gives may depend on them, since they can also be applied to a model that is already loaded.
    """

    mappings: Mappings | None = None
    architecture: Architecture | None = None
    support: str | Snapshot | None = None
    subsample: str | None = None
    annotate: str | None = None
    seed: int = 0
    query: tuple[str, ...] = ()
    label: tuple[str, ...] = ()
    label_values: str | None = None
    facts: tuple[str, ...] = ()
    variable: tuple[str, ...] = ()
    positive_only: bool = False
    with_negatives: bool = False
    intended: str | None = None
    concepts: str | None = None


def _support(help: str) -> Option:
    def convert(value: Any) -> object:
        if isinstance(value, str | os.PathLike):
            return os.fspath(value)
        from rs_sat.formats.tables.memory import snapshot

        return snapshot(value, "support")

    def accepts(value: object) -> bool:
        if isinstance(value, str | bytes):
            return isinstance(value, str) and value != ""
        return isinstance(value, os.PathLike | Iterable) or hasattr(value, "columns") or hasattr(value, "tolist")

    return Option(help, "all|FILE", "'all' or a path (in Python, also a table of worlds)", accepts, convert)


OVERRIDES = {
    "mappings": choice("count any function, or only one-to-one ones", "all", "bijective"),
    "architecture": choice("what a Task's network can learn", "shared", "per-slot", "rewired", "permuted", "joint"),
    "support": _support("a Task's training worlds: all, or those in a CSV file"),
    "subsample": share("keep only this many of the training worlds, drawn with --seed"),
    "annotate": share("give this many of the training worlds concept labels, drawn with --seed"),
}


READING = OVERRIDES | {
    "format": choice(
        "the format of the input (default: detected)",
        "yaml",
        "rssgen",
        "asp",
        "neurasp",
        "deepproblog",
        "smtlib",
        "dimacs",
    ),
    "query": texts("DeepProbLog: a query whose constants are inputs and whose variables are the label", "GOAL"),
    "label_values": values("DeepProbLog: the labels to try, where the program cannot compute a free one"),
    "label": texts(
        "NeurASP: the label's predicate, or an atom such as 'sum(i1,i2,L)' (default: that there is a stable model)",
        "NAME/ARITY",
    ),
    "facts": texts("NeurASP: the side inputs of one kind of example", "FACTS"),
    "variable": texts("NeurASP: the variable of a training script that holds the program", "NAME"),
    "positive_only": switch("DIMACS, DeepProbLog, NeurASP: train only on worlds where the label is true"),
    "with_negatives": switch("NeurASP with no --label: also train on the worlds that have no stable model"),
    "intended": values("ASP, SMT-LIB: the intended concept of each output"),
    "concepts": values("SMT-LIB: the concepts that an integer constant ranges over"),
}
