"""Drawing the inputs, running the checks on each, and keeping the totals."""

from __future__ import annotations

import json
import os
import traceback
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from random import Random
from time import process_time
from typing import NamedTuple

import draw
import oracle

from rs_sat.errors import Declined, GaveUp, InputError
from scripts.differential.case import Case, Disagreement, NotApplicable, Spec
from scripts.differential.checks import CHECKS, ON_DEMAND
from scripts.differential.shrink import shrunk

OUTCOMES = ("agreed", "not applicable", "disagreed", "crashed")


class Outcome(NamedTuple):
    kind: str
    error: type[Exception] | None = None
    detail: str = ""


def drawn(seed: int, limit: int) -> Spec:
    """Brute force looks at no more than `limit` mappings."""
    rng = Random(f"differential {seed}")
    family = rng.choice([draw.problem, draw.task, draw.symmetric_task])
    if family is draw.problem:
        return draw.problem(seed, limit=limit)
    spec = family(seed, rng.choice(draw.ARCHITECTURES), rng.choice(draw.MAPPINGS), limit)
    return draw.with_rows(seed, spec) if rng.random() < 0.4 else spec


def outcome(name: str, case: Case) -> Outcome:
    try:
        with _no_stdout():
            CHECKS[name](case)
    except Disagreement as error:
        return Outcome("disagreed", Disagreement, str(error))
    except Exception as error:
        # On an input this small only the group may give up, and only an engine for special inputs may decline.
        excused = GaveUp if name.startswith("group") else Declined if name.startswith(("quantify", "linear")) else ()
        if isinstance(error, (NotApplicable, excused)):
            return Outcome("not applicable")
        return Outcome("crashed", type(error), traceback.format_exc())
    return Outcome("agreed")


@contextmanager
def _no_stdout() -> Iterator[None]:
    """Ganak prints from C++, past sys.stdout."""
    saved = os.dup(1)
    with open(os.devnull, "w") as nowhere:
        os.dup2(nowhere.fileno(), 1)
    try:
        yield
    finally:
        os.dup2(saved, 1)
        os.close(saved)


class Run:
    """`folder` gets a shrunk file for each failure, and always holds the current input as input.json."""

    def __init__(self, folder: Path, limit: int, on_demand: int, say: Callable[[str], object]) -> None:
        self._folder, self._limit, self._on_demand, self._say = folder, limit, on_demand, say
        self.totals: Counter[tuple[str, str]] = Counter()
        self.failures: list[Path] = []
        self._seconds = dict.fromkeys(CHECKS, 0.0)
        self._kinds: Counter[str] = Counter()
        self._statuses: Counter[str] = Counter()
        self._distinct: set[int] = set()

    def check(self, seed: int) -> None:
        case, failed = Case(drawn(seed, self._limit), self._folder), {}
        for name in CHECKS:
            if name in ON_DEMAND and seed % self._on_demand:
                continue
            start, found = process_time(), outcome(name, case)
            self._seconds[name] += process_time() - start
            self.totals[name, found.kind] += 1
            if found.error:
                failed[name] = found
        self._kinds[oracle.architecture(case.spec) if oracle.is_task(case.spec) else "Problem"] += 1
        self._statuses[case.status] += 1
        self._distinct.add(hash(json.dumps(case.spec)))
        if failed:
            self._say(f"seed {seed} fails: {', '.join(failed)}")
            self._report(seed, case.spec, *next(iter(failed.items())))

    def _report(self, seed: int, spec: Spec, name: str, first: Outcome) -> None:
        small = shrunk(spec, partial(self._fails_alike, name, first))
        path = self._folder / f"seed-{seed}.json"
        path.write_text(json.dumps(small) + "\n")
        self.failures.append(path)
        detail = outcome(name, Case(small, self._folder)).detail or first.detail
        self._say(f"{name} {first.kind}: {detail}\n{path}:\n{path.read_text()}")

    def _fails_alike(self, name: str, first: Outcome, spec: Spec) -> bool:
        try:
            if oracle.mapping_total(spec) > 10 * self._limit:
                return False
            case = Case(spec, self._folder)
            if first.error is not InputError:
                _ = case.model
        except Exception:  # shrinking has made it ill-formed
            return False
        found = outcome(name, case)
        if first.error is InputError:  # any other refusal may well be right
            return found.detail.rpartition(": ")[2] == first.detail.rpartition(": ")[2]
        return found.error is first.error

    def summary(self) -> str:
        lines = [f"{self._kinds.total():,} inputs, {len(self._distinct):,} distinct, {len(self.failures):,} failed"]
        lines += [", ".join(f"{n:,} {key}" for key, n in each.most_common()) for each in (self._kinds, self._statuses)]
        lines.append(" " * 26 + "".join(f"{heading:>16}" for heading in (*OUTCOMES, "CPU seconds")))
        for name, seconds in self._seconds.items():
            counts = "".join(f"{self.totals[name, kind]:>16,}" for kind in OUTCOMES)
            lines.append(f"{name:<26}{counts}{seconds:>16.1f}")
        return "\n".join(lines)
