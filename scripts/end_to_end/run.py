"""Checks seeds one by one, and keeps the totals and the files of each disagreement."""

from __future__ import annotations

import shutil
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from random import Random

from scripts.end_to_end import checks, class_tables
from scripts.end_to_end.case import Case, draw_case
from scripts.end_to_end.formats import GENERATORS


class Run:
    """The totals of one format. Each seed is counted, and then given to `commands` other checks."""

    def __init__(self, format: str, folder: Path, commands: int, say: Callable[[str], None]) -> None:
        self._format, self._folder, self._commands, self._say = format, folder, commands, say
        self.seeds = 0
        self.disagreements = 0
        self.agreed: Counter[str] = Counter()
        self.engines: Counter[str] = Counter()

    def check(self, seed: int) -> None:
        name, before = f"{self._format}-{seed}", self.disagreements
        folder = self._folder / name
        folder.mkdir(parents=True, exist_ok=True)
        random = Random(name)
        case = draw_case(GENERATORS[self._format], random, folder)
        self._try("count", self._count, case, name)
        others = ["verify"] if case.meaning.status == "intended-invalid" else list(checks.CHECKS)
        random.shuffle(others)
        tried = 0
        while others and tried < self._commands:
            command = others.pop()
            if self._try(command, checks.CHECKS[command], case, name):
                tried += 1
        if self._format == "task" and self._commands:  # a class table is a Task too, and brings a file of its own
            self._try("class table", lambda _, random: class_tables.check(folder, random), case, name)
        self.seeds += 1
        if self.disagreements == before:
            shutil.rmtree(folder)

    def _count(self, case: Case, random: Random) -> None:
        self.engines[checks.count(case, random)] += 1

    def _try(self, command: str, check: Callable[[Case, Random], None], case: Case, name: str) -> bool:
        """Whether the check applied to the case."""
        try:
            check(case, Random(f"{name} {command}"))
        except checks.NotApplicable:
            return False
        except Exception as error:  # a refusal or a crash is as wrong as a wrong number
            self.disagreements += 1
            self._say(f"{name}: {command}: {type(error).__name__}: {' '.join(str(error).split())}; input: {case}")
        else:
            self.agreed[command] += 1
        return True

    def summary(self) -> str:
        engines = ", ".join(f"{engine} {times}" for engine, times in self.engines.most_common())
        return (
            f"{self._format}: {self.seeds} seeds, {self.agreed.total()} answers agreed, "
            f"{self.disagreements} disagreed; counted by {engines}"
        )
