"""Finding an input and its reader, and applying the flags that override it."""

from __future__ import annotations

import gc
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from importlib import import_module
from typing import NamedTuple, TypeVar

from rs_sat.errors import InputError, Location, suggestion
from rs_sat.formats import files, shipped
from rs_sat.formats.checks import check_annotated, check_bijective
from rs_sat.formats.options import ARCHITECTURES, MAPPINGS, Options
from rs_sat.model.problem import Problem, Source
from rs_sat.model.task import Task

Model = TypeVar("Model", bound=Problem | Task)
_Word = TypeVar("_Word", bound=str)


class Format(NamedTuple):
    """`reader` is "module:function", where the function takes a File and Options and gives a Problem or a Task."""

    reader: str
    suffixes: tuple[str, ...]


FORMATS = {"yaml": Format("rs_sat.formats.yaml_reader:read", (".yaml", ".yml", ".json"))}


def load(
    source: str | os.PathLike[str],
    *,
    format: str | None = None,
    mappings: str | None = None,
    architecture: str | None = None,
    support: str | os.PathLike[str] | None = None,
) -> Problem | Task:
    """Read a file, `-` for standard input, or a shipped instance. The other arguments override what it says."""
    options = _options(mappings, architecture, support)
    format = _one_of(format, list(FORMATS), "format")
    file = _find(os.fspath(source))
    module, _, function = FORMATS[format or _detect(file)].reader.partition(":")
    with _rare_collection():
        model: Problem | Task = getattr(import_module(module), function)(file, options)
    return _apply(replace(model, source=Source(file.name, file.sha256, model.source.notes)), options)


def override(
    model: Model,
    *,
    mappings: str | None = None,
    architecture: str | None = None,
    support: str | os.PathLike[str] | None = None,
) -> Model:
    """The model with these settings. `support` is "all" or a CSV file."""
    return _apply(model, _options(mappings, architecture, support))  # type: ignore[return-value]


def instances() -> list[tuple[str, str]]:
    """The name of each shipped instance, and what it is."""
    from rs_sat.formats.yaml_reader import description

    return [(name, description(files.read(path, name))) for name, path in shipped.paths().items()]


@contextmanager
def _rare_collection() -> Iterator[None]:
    """A reader keeps nearly all that it makes, so looking for garbage would take a third of a long file's time."""
    thresholds = gc.get_threshold()
    gc.set_threshold(100_000)
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)


def _one_of(word: str | None, known: Sequence[_Word], what: str) -> _Word | None:
    if word is not None and word not in known:
        raise InputError(f"unknown {what} {word!r}; {suggestion(str(word), known)}")
    return next((choice for choice in known if choice == word), None)


def _options(mappings: str | None, architecture: str | None, support: str | os.PathLike[str] | None) -> Options:
    return Options(
        _one_of(mappings, MAPPINGS, "kind of mappings"),
        _one_of(architecture, ARCHITECTURES, "architecture"),
        None if support is None else os.fspath(support),
    )


def _find(source: str) -> files.File:
    if not files.exists(source):
        paths = shipped.paths()
        if source in paths:
            return files.read(paths[source], source)
        if os.path.basename(source) == source and "." not in source and not os.path.isdir(source):
            raise InputError(f"no file or shipped instance is called {source!r}; {suggestion(source, paths)}")
    return files.read(source)


def _detect(file: files.File) -> str:
    return next((name for name, known in FORMATS.items() if file.name.lower().endswith(known.suffixes)), "yaml")


def _apply(model: Problem | Task, options: Options) -> Problem | Task:
    location = Location(model.source.name)
    if options.mappings is not None:
        model = replace(model, mappings=options.mappings)
    if isinstance(model, Problem):
        for flag in ("architecture", "support"):
            if getattr(options, flag) is not None:
                raise InputError(f"--{flag} applies to a Task, and this is a Problem; leave it out", location)
        check_bijective(model, location)
        return model
    if options.architecture is not None:
        model = replace(model, architecture=options.architecture)
    if options.support == "all":
        model = replace(model, support=None)
    elif options.support is not None:
        from rs_sat.formats.csv_support import read_support

        model = replace(model, support=read_support(options.support, model.slots, model.labels))
        check_annotated(model, [location] * len(model.annotated))
    return model
