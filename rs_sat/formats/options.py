"""The options for reading an input. Each is declared once, as a field of Options."""

import os
import sys
from collections.abc import Iterable
from numbers import Real
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple, get_args

from rs_sat.formats.catalogue import FORMATS
from rs_sat.model.classes import Match
from rs_sat.model.problem import Mappings
from rs_sat.model.task import Architecture, LabelLayer
from rs_sat.model.traces import SUPERVISED, Supervised
from rs_sat.options import Option, choice, share, switch, texts, values, whole, word

if TYPE_CHECKING:
    from rs_sat.formats.tables.memory import Snapshot

MAPPINGS: tuple[Mappings, ...] = get_args(Mappings)
MATCHES: tuple[Match, ...] = get_args(Match)
ARCHITECTURES: tuple[Architecture, ...] = get_args(Architecture)
LABEL_LAYERS: tuple[LabelLayer, ...] = get_args(LabelLayer)


def _worlds(name: str, help: str) -> Option:
    def convert(value: Any) -> object:
        if isinstance(value, str | os.PathLike):
            return os.fspath(value)
        from rs_sat.formats.tables.memory import snapshot

        return snapshot(value, name)

    def accepts(value: object) -> bool:
        if isinstance(value, str | bytes):
            return isinstance(value, str) and value != ""
        return isinstance(value, os.PathLike | Iterable) or hasattr(value, "columns") or hasattr(value, "tolist")

    return Option(help, "all|FILE", "'all' or a path (in Python, also a table of worlds)", accepts, convert)


def _file(help: str) -> Option:
    def accepts(value: object) -> bool:
        return isinstance(value, str | os.PathLike) and value != ""

    return Option(help, "FILE", "the path of a file", accepts, os.fspath)


def _threshold(help: str) -> Option:
    def accepts(value: Any) -> bool:
        is_number = isinstance(value, Real) and not isinstance(value, bool)
        return is_number and bool(abs(value) <= sys.float_info.max)

    return Option(help, "X", "a number", accepts, float)


class Options(NamedTuple):
    """What a reader is given. A format lists its own options in the catalogue, and the registry applies the others.

    A reader may skip what those others replace. Nothing else that it gives may depend on them, since they can also be
    applied to a model that is already loaded.
    """

    mappings: Annotated[Mappings | None, choice("count any function, or only one-to-one ones", *MAPPINGS)] = None
    architecture: Annotated[Architecture | None, choice("what a Task's network can learn", *ARCHITECTURES)] = None
    label_layer: Annotated[
        LabelLayer | None, choice("whether the step from concepts to labels is given, or trained too", *LABEL_LAYERS)
    ] = None
    support: Annotated[
        "str | Snapshot | None", _worlds("support", "a Task's training worlds: all, or those in a CSV file")
    ] = None
    supervised: Annotated[
        Supervised | None, choice("whether a trace has a label at its last step, or at every step", *SUPERVISED)
    ] = None
    subsample: Annotated[str | None, share("keep only this many of the training worlds, drawn with --seed")] = None
    annotate: Annotated[
        str | None, share("give this many of the training worlds concept labels, drawn with --seed")
    ] = None
    tolerance: Annotated[
        str | None, share("count a mapping as valid if it gets at most this many more rows wrong", "rows")
    ] = None
    test: Annotated[
        "str | Snapshot | None", _worlds("test", "the worlds on which the model will be used: all, a CSV file or none")
    ] = None
    test_label: Annotated[
        str | None, word("the label that will be computed there (default: the Task's own)", "EXPR")
    ] = None
    default_tolerance: str | None = None  # stands where neither the options nor the input give a tolerance
    rules_only: bool = False  # leave out all that a Task says about its training worlds and its outputs
    grounded: bool = False  # read a program value by value, which spells its label as release 0.1.0 did
    seed: int = 0
    query: Annotated[
        tuple[str, ...], texts("a query whose constants are inputs and whose variables are the label", "GOAL")
    ] = ()
    label_values: Annotated[str | None, values("the labels to try, where the program cannot compute a free one")] = None
    label: Annotated[
        tuple[str, ...],
        texts(
            "the label's predicate, or an atom such as 'sum(i1,i2,L)' (default: that there is a stable model)",
            "NAME/ARITY",
        ),
    ] = ()
    facts: Annotated[tuple[str, ...], texts("the side inputs of one kind of example", "FACTS")] = ()
    variable: Annotated[tuple[str, ...], texts("the variable of a training script that holds the program", "NAME")] = ()
    program: Annotated[int | None, whole("which of the programs that a script may build to read", least=1)] = None
    positive_only: Annotated[bool, switch("train only on worlds where the label is true")] = False
    with_negatives: Annotated[bool, switch("training also shows which answers are false")] = False
    intended: Annotated[str | None, values("the intended concept of each output")] = None
    concepts: Annotated[str | None, values("the concepts that an integer constant ranges over")] = None
    match: Annotated[
        Match | None, choice("in a class table, whether a prediction must equal its row or be nearest to it", *MATCHES)
    ] = None
    threshold: Annotated[float | None, _threshold("make a number of at least this a 1, and any other a 0")] = None
    class_column: Annotated[str | None, word("the column that holds the class", "NAME")] = None
    ignore: Annotated[tuple[str, ...], texts("a column that is no concept", "NAME")] = ()
    class_names: Annotated[str | None, _file("a file with the name of a class on each line")] = None
    concept_names: Annotated[str | None, _file("a file with the name of a concept on each line")] = None


_DECLARED: dict[str, Option] = {
    name: get_args(hint)[1] for name, hint in Options.__annotations__.items() if hasattr(hint, "__metadata__")
}
_TAKEN_BY = {name: ", ".join(known.name for known in FORMATS.values() if name in known.flags) for name in _DECLARED}

"""The options that may name a file to read."""

OVERRIDES = {name: option for name, option in _DECLARED.items() if not _TAKEN_BY[name]}
READING = {
    **OVERRIDES,
    "format": choice("the format of the input (default: detected)", *FORMATS),
    **{
        name: option._replace(help=f"{_TAKEN_BY[name]}: {option.help}")
        for name, option in _DECLARED.items()
        if _TAKEN_BY[name]
    },
}
