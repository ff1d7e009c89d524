"""How each program is started, and how its answer is read."""

from __future__ import annotations

import json
import re
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from pathlib import Path

from . import listed

APPROXMC_FACTOR = Fraction(9, 5)


@dataclass(frozen=True)
class Answer:
    value: int
    kind: str  # exact, approximate, lower-bound or upper-bound
    details: str | None = None  # any further part of the answer, which must be the same too

    def agrees_with(self, other: Answer) -> bool:
        return self.details == other.details and not (self._below(other) or other._below(self))

    def _below(self, other: Answer) -> bool:
        bounded = self.kind != "lower-bound" and other.kind != "upper-bound"
        return bounded and self.value * self._slack() < other.value / other._slack()

    def _slack(self) -> Fraction:
        return APPROXMC_FACTOR if self.kind == "approximate" else Fraction(1)


@dataclass(frozen=True)
class Command:
    argv: Sequence[str]
    read: Callable[[str], Answer]  # from stdout; raises ValueError if there is no answer
    codes: Sequence[int] = (0,)


# Writes its input into a scratch folder, which each case has to itself, before the clock starts.
Contender = Callable[[Path], Command]


def read_count(stdout: str) -> Answer:
    result = json.loads(stdout)
    return Answer(int(Decimal(result["valid"] or 1)), result["kind"])  # `int` alone refuses thousands of digits


def rs_sat_count(source: str | Callable[[Path], Path], *flags: str) -> Contender:
    """`source` names an instance, or writes a file."""

    def prepare(folder: Path) -> Command:
        name = source if isinstance(source, str) else str(source(folder))
        return Command([sys.executable, "-m", "rs_sat", "count", name, "--json", *flags], read_count, (0, 3))

    return prepare


def rs_sat_repair(instance: str, strategy: str, *flags: str) -> Contender:
    """The answer is the least cost. Any repair bounds it from above, so one below the minimum is a disagreement."""

    def read(stdout: str) -> Answer:
        result = json.loads(stdout)
        return Answer(int(result["cost"]), "exact" if strategy == "minimum" and result["optimal"] else "upper-bound")

    argv = [sys.executable, "-m", "rs_sat", "repair", instance, "--strategy", strategy, "--json", *flags]
    return lambda _: Command(argv, read)


def rs_sat_list(source: str | Callable[[Path], Path], cap: int, *flags: str) -> Contender:
    """The answer is the number of different lines written."""

    def prepare(folder: Path) -> Command:
        name = source if isinstance(source, str) else str(source(folder))
        argv = [sys.executable, "-m", "rs_sat", "enumerate", name, "--cap", str(cap), *flags]
        return Command(argv, lambda stdout: Answer(len(set(stdout.splitlines())), "exact"))

    return prepare


def clingo_list(task: listed.Listed, models: int) -> Contender:
    """The answer is the number of models printed."""
    return _clingo(
        lambda _: listed.asp(task), [f"--models={models}"], lambda out: Answer(out.count("Answer:"), "exact")
    )


def clingo_on(export: Callable[[Path], str]) -> Contender:
    """On rs_sat's export, which excludes the intended mapping."""
    return _clingo(export, ["-q", "--models=0"], lambda stdout: Answer(_models(stdout).value + 1, "exact"))


def _clingo(program: Callable[[Path], str], flags: Sequence[str], read: Callable[[str], Answer]) -> Contender:
    def prepare(folder: Path) -> Command:
        path = folder / "task.lp"
        path.write_text(program(folder))
        return Command([sys.executable, "-m", "clingo", str(path), *flags], read, (0, 10, 20, 30))

    return prepare


def _models(stdout: str) -> Answer:
    found = _search(r"(?s)^(?:UN)?SATISFIABLE$.*^Models +: (\d+)(\+?)$", stdout)
    return Answer(int(found[1]), "lower-bound" if found[2] else "exact")


def counter(engine: str, cnf: Callable[[], str]) -> Contender:
    def read(stdout: str) -> Answer:
        return Answer(int(_search(r"^count (\d+)$", stdout)[1]), "exact" if engine == "ganak" else "approximate")

    def prepare(folder: Path) -> Command:
        path = folder / "task.cnf"
        if not path.exists():
            path.touch()  # stays empty if the CNF is too large, so that the other counter does not build it again
            path.write_text(cnf())
        if not path.stat().st_size:
            raise listed.TooLarge
        return Command([sys.executable, "-m", f"{__package__}.count_cnf", engine, str(path)], read)

    return prepare


def peers(task: listed.Listed, models: int = 0) -> dict[str, Contender]:
    return peers_on(lambda: listed.asp(task), lambda: listed.cnf(task), models)


def peers_on(asp: Callable[[], str], cnf: Callable[[], str], models: int = 0) -> dict[str, Contender]:
    clingo = _clingo(lambda _: asp(), ["-q", f"--models={models}"], _models)
    return {"clingo": clingo, "Ganak": counter("ganak", cnf), "ApproxMC": counter("approxmc", cnf)}


def _search(pattern: str, stdout: str) -> re.Match[str]:
    found = re.search(pattern, stdout, re.MULTILINE)
    if not found:
        raise ValueError("no count in the output")
    return found
