"""What every function of the API does alike: check the options, then load and analyse the input in a worker."""

from __future__ import annotations

import os
from collections.abc import Callable, Generator, Mapping
from dataclasses import replace
from importlib import import_module
from typing import Any, Generic, TypeVar

from rs_sat.errors import InputError
from rs_sat.model.fingerprint import fingerprint
from rs_sat.model.problem import Problem
from rs_sat.model.results import Result, Scope
from rs_sat.model.task import Task
from rs_sat.options import OVERRIDES, READING, RUNNING, checked
from rs_sat.runtime.job import Job
from rs_sat.runtime.supervise import Limits, Run

Input = str | os.PathLike[str] | Problem | Task
"""A path, the name of a shipped instance, "-" for standard input, or what `load` or a builder returned."""

R = TypeVar("R", bound=Result)


class Interrupted(KeyboardInterrupt):
    """Ctrl-C stopped an analysis. `result` is what was known by then."""

    def __init__(self, result: Result) -> None:
        super().__init__(result)
        self.result = result


class Call(Generic[R]):
    """One use of an analysis, named "module:function" and called as `function(model, job, **arguments)`.

    `unknown(scope=...)` makes the result that stands until the analysis knows better.
    """

    def __init__(
        self,
        analysis: str,
        unknown: Callable[..., R],
        source: Input,
        options: Mapping[str, object],
        **arguments: object,
    ) -> None:
        self._options = checked(options, READING | RUNNING)
        self._reading = {name: value for name, value in self._options.items() if name in READING}
        if isinstance(source, Problem | Task):
            for name in self._reading.keys() - OVERRIDES.keys():
                raise InputError(f"{name} applies to reading a file, and this input is already loaded")
        elif not isinstance(source, str | os.PathLike):
            raise InputError(f"the input must be a path, an instance's name, a Problem or a Task, not {type(source)}")
        self._analysis, self._unknown, self._source, self._arguments = analysis, unknown, source, arguments
        self.answer: Callable[[Any], object] | None = None  # for an analysis that asks questions
        self._seed = self._options.get("seed", 0)
        self.result = unknown(scope=_scope(source, self._reading, self._seed), stopped="interrupt")

    def stream(self) -> Generator[Any, None, None]:
        """Does the work and yields what it emits. However it ends, `result` then holds what is known."""
        option = self._options.get
        try:
            with Run(
                _work,
                *(_resolve(self._analysis), self._unknown, self._source, self._reading, self._arguments),
                seed=self._seed,
                limits=Limits(option("time_limit"), option("memory_limit"), option("cancel")),
                progress=option("progress"),
                answer=self.answer,
            ) as run:
                try:
                    yield from run
                finally:
                    run.close()
                    known = self.result if run.value is None else run.value
                    self.result = replace(known, stopped=run.stopped) if run.stopped else known
        except KeyboardInterrupt:
            raise Interrupted(self.result) from None

    def wait(self) -> R:
        for _ in self.stream():
            pass
        return self.result


def _resolve(analysis: str) -> Any:
    # Imported before the fork, so that a program pays for it once. Solvers are imported only where they are used.
    import_module("rs_sat.formats.registry")
    module, function = analysis.split(":")
    return getattr(import_module(module), function)


def _work(
    job: Job,
    analysis: Callable[..., Result],
    unknown: Callable[..., Result],
    source: Input,
    reading: dict[str, Any],
    arguments: dict[str, Any],
) -> Result:
    from rs_sat.formats import registry

    job.progress("reading the input")
    if isinstance(source, Problem | Task):
        model = registry.override(source, seed=job.seed, **reading)
    else:
        model = registry.load(source, seed=job.seed, **reading)
    model = replace(model, source=model.source._replace(fingerprint=fingerprint(model)))
    job.known(unknown(scope=_scope(model, {}, job.seed)))
    job.progress("analysing")
    return analysis(model, job, **arguments)


def _scope(source: Input, reading: Mapping[str, Any], seed: int) -> Scope:
    """What can be said of an input without analysing it."""
    if not isinstance(source, Problem | Task):
        return Scope(os.fspath(source), "", reading.get("mappings", "unknown"), reading.get("architecture"), seed=seed)
    name, digest, notes, data, stamp = source.source
    architecture = reading.get("architecture", source.architecture) if isinstance(source, Task) else None
    return Scope(
        name,
        digest,
        reading.get("mappings", source.mappings),
        architecture,
        notes=notes,
        seed=seed,
        data=data,
        fingerprint=stamp,
    )
