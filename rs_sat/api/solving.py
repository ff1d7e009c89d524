"""Reading, verifying, counting, listing and repairing.

Each takes a path, the name of a shipped instance, a Problem or a Task, and the keywords of `Options`. The work is
done in a child process. When a limit ends it, the result says what is known and has `stopped` set; Ctrl-C raises
`Interrupted`, which carries that result. Bad input raises `InputError`, and a solver's failure `EngineError`.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Self, Unpack

from rs_sat.api.stages import read
from rs_sat.dispatch import Call, Input, Interrupted
from rs_sat.errors import InputError
from rs_sat.model.expr import Value
from rs_sat.model.problem import Problem
from rs_sat.model.results import Count, Description, Listing, Mapping, Repair, Result, Verification
from rs_sat.model.task import Task
from rs_sat.options import (
    COUNTING,
    DEFAULT_CAP,
    DEFAULT_DELTA,
    DEFAULT_EPSILON,
    DEFAULT_PARTS,
    EXPORTING,
    LISTING,
    REPAIRING,
    SPLITTING,
    CandidateKind,
    Method,
    Options,
    Strategy,
    Target,
    checked,
)
from rs_sat.runtime.job import Job

Batch = tuple[Sequence[str], Sequence[Sequence[Value]]]
"""The names of the outputs, and one row of concepts for each shortcut."""


def verify(source: Input, **options: Unpack[Options]) -> Verification:
    """Decides whether there is a shortcut, and if so gives one that is close to the intended mapping."""
    return Call("rs_sat.analysis.verify:verify", partial(Verification, status="unknown"), source, options).wait()


def count_solutions(
    source: Input,
    *,
    method: Method = "auto",
    cap: int = DEFAULT_CAP,
    epsilon: float = DEFAULT_EPSILON,
    delta: float = DEFAULT_DELTA,
    workers: int | None = None,
    scheduler: str | None = None,
    parts: int | None = None,
    **options: Unpack[Options],
) -> Count:
    """Counts the valid mappings, and so the shortcuts. `auto` gives an exact count whenever it can.

    Enumeration stops at `cap` (0 for none). An estimate is within a factor of 1 + `epsilon` of the true count with
    probability at least 1 - `delta`. With `workers`, `scheduler` or `parts`, the count is split into disjoint parts.
    """
    own = checked({"method": method, "cap": cap, "epsilon": epsilon, "delta": delta}, COUNTING)
    if spread := checked({"workers": workers, "scheduler": scheduler, "parts": parts}, SPLITTING):
        from rs_sat.api.splitting import count_in_parts

        if method in ("group", "approxmc"):
            raise InputError(f"the method {method} cannot count in parts; leave out the method, or the workers")
        return count_in_parts(source, own, options, spread.get("parts", DEFAULT_PARTS), workers, scheduler)
    unknown = partial(Count, status="unknown", valid=None, kind="lower-bound", method=method)
    return Call("rs_sat.analysis.counting:count", unknown, source, options, **own).wait()


def enumerate_shortcuts(source: Input, *, cap: int = DEFAULT_CAP, **options: Unpack[Options]) -> Shortcuts:
    """Streams up to `cap` shortcuts (0 for all). The work starts when the first one is asked for."""
    own = checked({"cap": cap}, LISTING)
    unknown = partial(Listing, status="unknown", listed=0)
    return Shortcuts(Call("rs_sat.analysis.enumeration:enumerate_shortcuts", unknown, source, options, **own))


def find_repair(
    source: Input,
    *,
    strategy: Strategy = "minimum",
    by: CandidateKind | None = None,
    max_iterations: int | None = None,
    **options: Unpack[Options],
) -> Repair:
    """Chooses candidates that leave no shortcut. `minimum` also proves that no cheaper choice does.

    `by` defaults to "library" if the input has candidates, and else to "pins".
    """
    own = checked({"strategy": strategy, "by": by, "max_iterations": max_iterations}, REPAIRING)
    unknown = partial(Repair, status="timeout", strategy=own.get("strategy", "minimum"), by=by, lower_bound=0)
    return Call("rs_sat.analysis.repair:repair", unknown, source, options, **own).wait()


def describe(source: Input, **options: Unpack[Options]) -> Description:
    """Says how the input was understood."""
    unknown = partial(Description, outputs=None, types={}, slots={}, labels={})
    return Call("rs_sat.analysis.describe:describe", unknown, source, options).wait()


def make_task(*, slots: object, label: object, types: object = None, support: object = None, **keys: object) -> Task:
    """Builds a Task from the keys of its file. `label` may be a function, and `support` an array or a data frame."""
    from rs_sat.formats.python import builders

    return builders.task({"types": types, "slots": slots, "label": label, "support": support, **keys})


def make_problem(*, outputs: object, concepts: object, constraints: object = None, **keys: object) -> Problem:
    """Builds a Problem from the keys of its file. A constraint is text or a pysmt formula."""
    from rs_sat.formats.python import builders

    return builders.problem({"outputs": outputs, "concepts": concepts, "constraints": constraints, **keys})


def load(source: Input, **options: Unpack[Options]) -> Problem | Task:
    """Reads an input once, for several analyses.

    There is no partial input, so a limit raises TimeoutError or MemoryError, and `cancel` raises `Interrupted`.
    """
    loaded = read(source, options)
    if loaded.model is None:
        raise _unfinished(loaded, "reading")
    return loaded.model


def export(source: Input, *, to: Target = "yaml", **options: Unpack[Options]) -> str:
    """The input as the text of a file, with the overriding options folded in. Limits raise, as they do in `load`."""
    own = checked({"to": to}, EXPORTING)
    exported = Call(f"{__name__}:_exported", _Exported, source, options, **own).wait()
    if exported.text is None:
        raise _unfinished(exported, "exporting")
    return exported.text


def _unfinished(result: Result, doing: str) -> BaseException:
    if result.stopped == "interrupt":
        return Interrupted(result)
    error = TimeoutError if result.stopped == "time" else MemoryError
    return error(f"{result.scope.source}: the {result.stopped} limit was reached while {doing} it")


def output_file(path: str) -> Callable[[str | bytes], None]:
    """For the commands' `-o`: checks now that the path can be written, and gives a function that does so atomically."""
    from rs_sat.formats import files

    files.check_writable(path)
    return partial(files.write, path)


def list_instances() -> dict[str, str]:
    """The name and a line of description of each shipped instance."""
    from rs_sat.formats import registry

    return dict(registry.instances())


class Shortcuts(Iterator[Mapping]):
    """An iterator of output-to-concept dicts. Closing it, dropping it or leaving its `with` block ends the worker."""

    def __init__(self, call: Call[Listing]) -> None:
        self._call = call
        self._stream = call.stream()
        self._names: Sequence[str] = ()
        self._rows: Iterator[Sequence[Value]] = iter(())
        self._listed = 0
        self._ended = False

    def __next__(self) -> Mapping:
        while (row := next(self._rows, None)) is None:
            if not self._refill():
                raise StopIteration
        self._listed += 1
        return dict(zip(self._names, row, strict=True))

    def batches(self) -> Iterator[Batch]:
        """The remaining shortcuts as pairs of output names and rows of concepts, which is much faster than dicts."""
        while (rows := list(self._rows)) or self._refill():
            if rows:
                self._listed += len(rows)
                yield self._names, rows

    def _refill(self) -> bool:
        self._ended = True  # unless a batch comes
        try:
            self._names, rows = next(self._stream)
        except StopIteration:
            return False
        except Interrupted:
            raise Interrupted(self._listing()) from None
        self._rows, self._ended = iter(rows), False
        return True

    @property
    def result(self) -> Listing | None:
        """How the stream ended, or None while it is open. It was complete if `stopped` is None."""
        return self._listing() if self._ended else None

    def _listing(self) -> Listing:
        listing = self._call.result
        return replace(listing, listed=self._listed, status="shortcuts" if self._listed else listing.status)

    def close(self) -> None:
        self._stream.close()
        self._rows = iter(())
        self._ended = True

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


@dataclass(frozen=True, kw_only=True, repr=False)
class _Exported(Result):
    text: str | None = None


def _exported(model: Problem | Task, job: Job, to: str = "yaml") -> _Exported:
    from rs_sat.analysis.lower import lowered
    from rs_sat.formats.registry import dump

    return _Exported(scope=job.best.scope, text=dump(model if to == "yaml" else lowered(model, job), to))
