"""Finding an input and its reader, and applying the flags that override it."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from importlib import import_module
from typing import TYPE_CHECKING, Any, TypeVar

from rs_sat.errors import InputError, Location, suggestion
from rs_sat.formats import files, shipped
from rs_sat.formats.catalogue import FORMATS, WRITERS, detect
from rs_sat.formats.checks import check_annotated, check_bijective
from rs_sat.formats.options import ARCHITECTURES, LABEL_LAYERS, MAPPINGS, MATCHES, OVERRIDES, Options
from rs_sat.formats.support import check_rows, rules_of, with_support
from rs_sat.model.classes import observed_classes_of
from rs_sat.model.features import check_architecture
from rs_sat.model.problem import ArchitectureNote, GivenLayerNote, Problem, SupportNote
from rs_sat.model.rows import ImpliedTolerance, RowCounts, parse_tolerance
from rs_sat.model.task import Task

if TYPE_CHECKING:
    from rs_sat.formats.tables.memory import Snapshot

Model = TypeVar("Model", bound=Problem | Task)
_Word = TypeVar("_Word", bound=str)


def load(source: str | os.PathLike[str], *, format: str | None = None, **flags: Any) -> Problem | Task:
    """Read a file, `-` for standard input, or a shipped instance. The flags are the fields of Options."""
    options = _options(flags)
    format = _one_of(format, list(FORMATS), "format")
    file = _find(os.fspath(source))
    known = FORMATS[format or detect(file)]
    for flag in flags:
        users = [other.title for other in FORMATS.values() if flag in other.flags]
        is_given = flags[flag] is not None and flags[flag] is not False and flags[flag] != ()
        if users and is_given and flag not in known.flags:
            message = f"--{flag.replace('_', '-')} applies to {' or '.join(users)}, and this was read as {known.title}"
            raise InputError(f"{message}; leave it out, or name the format with --format", Location(file.name))
    model: Problem | Task = import_module(f"rs_sat.formats.{known.reader}").read(file, options)
    return _apply(replace(model, source=model.source._replace(name=file.name, sha256=file.sha256)), options)


def override(model: Model, **flags: Any) -> Model:
    """The model with these settings. `support` is "all", a CSV file or Snapshot."""
    return _apply(model, _options(flags))  # type: ignore[return-value]


def dump(model: Problem | Task, target: str) -> str:
    return str(import_module(f"rs_sat.formats.{WRITERS[target]}").dump(model))


def instances() -> list[tuple[str, str]]:
    """The name of each shipped instance, and what it is."""
    from rs_sat.formats.yaml.reader import description

    return [(name, description(files.read(path, name))) for name, path in shipped.paths().items()]


def _one_of(word: str | None, known: Sequence[_Word], what: str) -> _Word | None:
    if word is not None and word not in known:
        raise InputError(f"unknown {what} {word!r}; {suggestion(str(word), known)}")
    return next((choice for choice in known if choice == word), None)


def _options(flags: Mapping[str, Any]) -> Options:
    _one_of(flags.get("mappings"), MAPPINGS, "kind of mappings")
    _one_of(flags.get("architecture"), ARCHITECTURES, "architecture")
    _one_of(flags.get("label_layer"), LABEL_LAYERS, "label layer")
    _one_of(flags.get("match"), MATCHES, "kind of match")
    given = {name: value for name, value in flags.items() if value is not None}
    return Options(**{name: os.fspath(v) if isinstance(v, os.PathLike) else v for name, v in given.items()})


def _find(source: str) -> files.File:
    if not files.exists(source):
        paths = shipped.paths()
        if source in paths:
            return files.read(paths[source], source)
        if os.path.basename(source) == source and "." not in source and not files.is_folder(source):
            raise InputError(f"no file or shipped instance is called {source!r}; {suggestion(source, paths)}")
    return files.read(source)


def _apply(model: Problem | Task, options: Options) -> Problem | Task:
    location = Location(model.source.name)
    given = [name for name in (*OVERRIDES, "match") if getattr(options, name) is not None]
    model = replace(model, source=model.source.settled(*given))
    if options.mappings is not None:
        model = replace(model, mappings=options.mappings)
    if observed_classes_of(model):
        _check_needs_no_rules(options, location)
    if options.match is not None:
        from rs_sat.formats.classes.task import with_match

        model = with_match(model, options.match)
    if isinstance(model, Problem):
        for flag in (
            "architecture",
            "support",
            "subsample",
            "annotate",
            "tolerance",
            "test",
            "test_label",
            "supervised",
        ):
            if getattr(options, flag) is not None:
                raise InputError(
                    f"--{flag.replace('_', '-')} applies to a Task, and this is a Problem; leave it out", location
                )
        if options.label_layer == "learnt":
            raise InputError("--label-layer applies to a Task, and this is a Problem; leave it out", location)
        check_bijective(model, location)
        return model
    if options.architecture is not None:
        model = replace(_without_notes(model, ArchitectureNote), architecture=options.architecture)
    if options.label_layer is not None:
        model = replace(model, label_layer=options.label_layer)
    if model.label_layer == "learnt":
        model = _without_notes(model, GivenLayerNote)
    check_architecture(model)
    if model.traces is not None:
        _check_suits_traces(options, location)
    if options.supervised is not None:
        from rs_sat.formats.traces.task import with_supervised

        model = replace(
            with_supervised(model if options.support is None else model.widened(), options.supervised),
            tolerance=model.tolerance,
        )
    if options.rules_only:
        return _rules_of(model)
    if options.support is not None:
        model = _with_rows(model, options.support)
        check_annotated(model, [location] * len(model.annotated))
    is_open = model.tolerance is None or isinstance(model.tolerance, ImpliedTolerance)
    tolerance = options.tolerance or (options.default_tolerance if is_open else None)
    if tolerance is not None:
        model = replace(model, tolerance=parse_tolerance(tolerance))
    check_rows(model)
    if options.test is not None or options.test_label is not None:
        from rs_sat.formats.deployment import with_test

        model = with_test(model, options.test, options.test_label)
    if options.subsample is not None or options.annotate is not None:
        from rs_sat.lowering.subsample import sampled

        model = sampled(model, options.subsample, options.annotate, options.seed)
    return model


def _check_suits_traces(options: Options, location: Location) -> None:
    for flag in ("subsample", "annotate", "test_label"):
        if getattr(options, flag) is not None:
            raise InputError(f"--{flag.replace('_', '-')} does not apply to a Task of traces; leave it out", location)


def _check_needs_no_rules(options: Options, location: Location) -> None:
    cause = "classes repeat in this table, so its rows are single examples and there are no rules"
    if options.match is not None:
        raise InputError(f"{cause} for --match; leave it out, or give each class one row", location)
    if options.label_layer == "given":
        raise InputError(f"{cause} for --label-layer given; leave it out, or give each class one row", location)
    if options.support is not None:
        raise InputError(f"{cause} to label another --support; give that table as the input instead", location)


def _rules_of(task: Task) -> Task:
    source = _without_notes(_without_notes(task, SupportNote), ArchitectureNote).source._replace(open=(), data=None)
    if task.pins or task.constraints or task.mappings == "bijective":
        unused = "Pins, constraints and `bijective` speak of a network's outputs, and play no part here."
        source = source._replace(notes=(*source.notes, unused))
    blank = replace(task.strict(), support=(), annotated=(), pins=(), constraints=(), mappings="all", test=None)
    return replace(blank, architecture="shared", source=source)


def _without_notes(task: Task, kind: type[str]) -> Task:
    notes = tuple(note for note in task.source.notes if not isinstance(note, kind))
    return replace(task, source=task.source._replace(notes=notes))


def _with_rows(task: Task, given: str | Snapshot) -> Task:
    worlds, table, data = None, RowCounts(), None
    if task.traces is not None:
        from rs_sat.formats.traces.table import from_table

        if isinstance(given, str) and given == "all":
            return replace(task.widened(), tolerance=task.tolerance, source=task.source._replace(data=None))
        data = files.display_name(given) if isinstance(given, str) else None
        return replace(from_table(task, given), source=task.source._replace(data=data))
    if isinstance(given, tuple) or given != "all":
        from rs_sat.formats.tables.support import read_support

        worlds, table = read_support(given, task.slots, rules_of(task))
        data = files.display_name(given) if isinstance(given, str) else None
    task = replace(_without_notes(task, SupportNote), table=table)
    task = with_support(task, worlds, Location(task.source.name))
    return replace(task, source=task.source._replace(data=data))
