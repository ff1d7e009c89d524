"""How an analysis is declared, and what every call of one does alike."""

from __future__ import annotations

import os
from collections.abc import Callable, Generator, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any, Generic, NamedTuple, TypeVar

from rs_sat.analyses.earned import Judgement, earned
from rs_sat.analyses.memorising import memorised_share
from rs_sat.analyses.options import RUNNING
from rs_sat.analyses.result import Result, Scope, Verdict
from rs_sat.engines.valid import ValidMappings
from rs_sat.errors import Declined, InputError, Location
from rs_sat.formats import registry
from rs_sat.formats.options import OVERRIDES, READING
from rs_sat.lowering.lower import free_output_names, is_learnt, support_in_words
from rs_sat.lowering.tolerance.totals import row_totals
from rs_sat.model.deployment import Deployment
from rs_sat.model.fingerprint import fingerprint
from rs_sat.model.problem import Problem
from rs_sat.model.task import Task
from rs_sat.options import Option, checked
from rs_sat.render.words import amount
from rs_sat.runtime.job import Job
from rs_sat.runtime.supervise import Limits, Run

Input = str | os.PathLike[str] | Problem | Task
"""A path, the name of a shipped instance, "-" for standard input, or what `load` or a builder returned."""

R = TypeVar("R", bound=Result)


class Section(NamedTuple):
    """An analysis as a part of the report. Sections are computed in the order of their `turn`.

    One that is about the `mappings_alone` may be given the few worlds that matter in place of the whole support.
    """

    name: str
    title: str
    turn: int
    mappings_alone: bool = False
    with_test: bool = False  # if not, it is given the input without any test
    applies: Callable[[Problem | Task], bool] = lambda model: True


class Command(NamedTuple):
    """The declaration of a command. Its flags, its job in the service and its section of the report follow from it.

    `function` takes an input, the `options` of its own and those of every analysis. Its signature has the defaults.
    """

    function: Callable[..., Any]
    options: Mapping[str, Option] = {}
    section: Section | None = None
    served: bool = True

    @property
    def defaults(self) -> dict[str, Any]:
        return self.function.__kwdefaults__ or {}

    def checked(self, **own: object) -> dict[str, Any]:
        """The command's own options as plain values, with the default in place of None."""
        return {name: self.defaults.get(name) for name in own} | checked(own, self.options)


class Interrupted(KeyboardInterrupt):
    """Ctrl-C stopped an analysis. `result` is what was known by then."""

    def __init__(self, result: Result) -> None:
        super().__init__(result)
        self.result = result


class Call(Generic[R]):
    """One use of an analysis: a worker process loads the input and calls `work(valid_mappings, job, **arguments)`.

    `unknown` is the result that stands until the work knows better. The work leaves the scope of its results alone,
    except to add notes, and need not check the intended mapping.
    """

    def __init__(
        self, work: Callable[..., R], unknown: R, source: Input, options: Mapping[str, object], /, **arguments: object
    ) -> None:
        self._options = checked(options, READING | RUNNING)
        self.reading = reading = {name: value for name, value in self._options.items() if name in READING}
        if isinstance(source, Problem | Task):
            for name in reading.keys() - OVERRIDES.keys():
                raise InputError(f"{name} applies to reading a file, and this input is already loaded")
        elif not isinstance(source, str | os.PathLike):
            raise InputError(f"the input must be a path, an instance's name, a Problem or a Task, not {type(source)}")
        self._request = work, unknown, source, reading, arguments
        self._seed = self._options.get("seed", 0)
        self.answer: Callable[[Any], object] | None = None  # for an analysis that asks questions
        self.result = replace(unknown, scope=_scope_as_given(source, reading, self._seed), stopped="interrupt")

    def wait(self) -> R:
        for _ in self.stream():
            pass
        return self.result

    def stream(self) -> Generator[Any, None, None]:
        """Does the work and yields what it emits. However it ends, `result` then holds what is known."""
        option, scope = self._options.get, self.result.scope
        limits = Limits(option("time_limit"), option("memory_limit"), option("cancel"))
        try:
            with Run(
                _in_worker,
                *self._request,
                seed=self._seed,
                limits=limits,
                progress=option("progress"),
                answer=self.answer,
            ) as worker:
                try:
                    for item in worker:
                        if isinstance(item, Scope):
                            scope = item
                        else:
                            yield item
                finally:
                    worker.close()
                    known = self._request[1] if worker.value is None else worker.value
                    self.result = replace(known, stopped=worker.stopped or known.stopped).within(scope)
        except KeyboardInterrupt:
            raise Interrupted(self.result) from None


def _in_worker(
    job: Job, work: Callable[..., R], unknown: R, source: Input, reading: dict[str, Any], arguments: dict[str, Any]
) -> R:
    job.progress("reading the input")
    if isinstance(source, Problem | Task):
        model = registry.override(source, seed=job.seed, **reading)
    else:
        model = registry.load(source, seed=job.seed, **reading)
    scope = replace(_scope_as_given(model, {}, job.seed), fingerprint=fingerprint(model))
    job.emit(scope)
    job.progress("analysing")
    if unknown.describes_support:
        job.emit(with_support(scope, model))
    return run(work, unknown, model, job, **arguments)


def run(work: Callable[..., R], unknown: R, model: Problem | Task, job: Job, /, **arguments: object) -> R:
    """Does the work in this process, unless it needs a valid intended mapping and there is none."""
    try:
        if is_learnt(model) and not unknown.with_learnt_layer:
            raise Declined("this analysis does not handle a learnt label layer; use `analyse`, `verify` or `repair`")
        if isinstance(model, Task) and model.test is not None and not unknown.with_test:
            raise Declined("this analysis does not handle a test; give --test none, or use `verify` or `count`")
        valid = ValidMappings(model, job)
        if isinstance(unknown, Verdict):
            cause = valid.violation()
            if cause:
                return unknown.with_violation(cause)
        result = work(valid, job, **arguments)
        return earned(result, valid, job) if isinstance(result, Judgement) else result
    except Declined as declined:
        raise InputError(f"rs_sat cannot answer this for this input: {declined}", Location(model.source.name)) from None


def with_support(scope: Scope, model: Problem | Task) -> Scope:
    if isinstance(model, Problem):
        return scope
    if model.tolerance is not None:
        scope = replace(scope, tolerance=row_totals(model).tolerance, memorised=memorised_share(model))
    elif model.table.bad_count:
        scope = replace(
            scope, notes=(*scope.notes, f"the counts are ignored, but for any of 0: {model.table.bad_count}")
        )
    if model.test is not None:
        scope = replace(scope, test=_test_in_words(model.test), tables=(*scope.tables, *filter(None, [model.test.use])))
    with suppress(Declined):  # the analysis itself then says why
        scope = replace(scope, free_outputs=free_output_names(model))
    return replace(scope, support=support_in_words(model), has_rows=model.rows is not None)


def _test_in_words(test: Deployment) -> str:
    from rs_sat.language.unparse import spelt

    worlds = "all worlds" if test.worlds is None else amount(len(test.worlds), "listed world")
    labels = ", ".join(spelt(label.value) for label in test.labels or ())
    return f"{worlds}, with the label {labels}" if labels else f"{worlds}, with the training label"


def _scope_as_given(source: Input, reading: Mapping[str, Any], seed: int) -> Scope:
    """What can be said of an input before it is read."""
    if not isinstance(source, Problem | Task):
        return Scope(os.fspath(source), "", reading.get("mappings", "unknown"), reading.get("architecture"), seed=seed)
    origin, mappings = source.source, reading.get("mappings", source.mappings)
    architecture = reading.get("architecture", source.architecture) if isinstance(source, Task) else None
    layer = reading.get("label_layer", source.label_layer) if isinstance(source, Task) else None
    return Scope(
        origin.name,
        origin.sha256,
        mappings,
        architecture,
        notes=origin.notes,
        seed=seed,
        data=origin.data,
        assumptions=origin.settled(*reading).open,
        label_layer=layer,
        slots=source.slots if isinstance(source, Task) else (),
        tables=(source.table.use,) if isinstance(source, Task) and source.table.use else (),
    )
