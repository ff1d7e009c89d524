"""A random program with random overrides, and one of the ways in which a user can give them."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from pathlib import Path
from random import Random
from unittest.mock import patch

import rs_sat
from rs_sat.formats import registry
from scripts.end_to_end.oracle import ARCHITECTURES, Problem, Task, TolerantTask, TooLarge, World
from scripts.end_to_end.program import Program, Redraw, some, table

_OTHER_MAPPINGS = {"all": "bijective", "bijective": "all"}


@dataclass(frozen=True)
class Case:
    """`at_load` holds the options of `load`, or None if each command is given the file itself."""

    path: Path
    flags: dict[str, object]
    overrides: dict[str, object]
    at_load: dict[str, object] | None
    later: dict[str, object]
    meaning: Problem | Task  # with the overrides applied
    tuning: dict[str, int] = field(default_factory=dict)

    @cached_property
    def _source(self):
        if self.tuning:  # It is read in this process, since a worker need not inherit the thresholds.
            with patch.multiple("rs_sat.tuning", **self.tuning):
                return registry.load(self.path, **self.at_load)
        return self.path if self.at_load is None else rs_sat.load(self.path, **self.at_load)

    def call(self, command: Callable, *arguments, **options):
        return command(self._source, *arguments, **self.later | options)

    def __str__(self) -> str:
        source = repr(str(self.path))
        if self.at_load is not None:
            source = f"load({source}, **{self.at_load})" + f" under {self.tuning}" * bool(self.tuning)
        return f"{source}, **{self.later}"


def draw_case(generator: Callable[[Random], Program], random: Random, folder: Path) -> Case:
    """Draws until brute force can solve the case, and writes its files to the folder."""
    while True:
        with suppress(Redraw, TooLarge):
            program = generator(random)
            overrides, files, meaning = _overridden(program.meaning, random, folder)
            if meaning.status != "intended-invalid" or random.random() < 0.3:
                break
    for name, text in (program.files | files).items():
        (folder / name).write_text(text, encoding="utf-8")
    flags, early = program.flags, {key: value for key, value in overrides.items() if random.random() < 0.3}
    late = {key: value for key, value in overrides.items() if key not in early}
    ways = [(None, flags | overrides), (flags | overrides, {}), (flags | early, late)]
    if meaning.has_enough_concepts:  # a later option has to undo an earlier one
        ways.append(
            (flags | {"mappings": _OTHER_MAPPINGS[meaning.mappings]}, overrides | {"mappings": meaning.mappings})
        )
    at_load, later = random.choice(ways[1:] if program.tuning else ways)
    return Case(folder / next(iter(program.files)), flags, overrides, at_load, later, meaning, program.tuning)


def with_rows(case: Case, random: Random) -> Case:
    """The Task with a tolerance, on a table with uneven counts and, where the labels have names, some wrong ones."""
    task, path = case.meaning, case.path.with_name("rows.csv")
    noisy = random.choices(task.support, k=random.randint(0, 3)) if task.label_columns else []
    seen = [(world, task.labels[world]) for world in task.support]
    seen += [(world, random.choice(list(task.labels.values()))) for world in noisy]
    rows = [(world, labels, random.choice([1, 1, 2, 5, 30])) for world, labels in seen]
    percent, total = random.choice([0, 2, 10, 30]), sum(count for *_, count in rows)
    same = {each.name: getattr(task, each.name) for each in fields(task)}
    meaning = TolerantTask(**same, rows=rows, tolerance=percent * total // 100)
    assert meaning.valid  # or else it raises TooLarge

    def cells(world: World, labels: tuple) -> list:
        return [labels[i] if i in task.supervised[world] else "" for i in range(len(task.label_columns))]

    lines = [(*world, *cells(world, labels), count) for world, labels, count in rows]
    path.write_text(table([*task.slots, *task.label_columns, "count"], lines), encoding="utf-8")
    options = {"support": str(path), "tolerance": random.choice([meaning.tolerance, f"{percent}%"])}
    return replace(case, overrides=case.overrides | options, later=case.later | options, meaning=meaning)


def _overridden(meaning: Problem | Task, random: Random, folder: Path) -> tuple[dict, dict[str, str], Problem | Task]:
    """The options, the files that they name, and what the input means under them."""
    options, files = {}, {}
    if meaning.has_enough_concepts and random.random() < 0.5:
        options["mappings"] = random.choice(list(_OTHER_MAPPINGS))
    if isinstance(meaning, Problem):
        return options, files, replace(meaning, **options)
    if not meaning.pins and not meaning.varies and random.random() < 0.6:  # pins name the outputs of one architecture
        options["architecture"] = random.choice(ARCHITECTURES)
    meaning = replace(meaning, **options)
    if random.random() < 0.5:
        worlds = list(meaning.labels)
        options["support"] = "all"
        if random.random() < 0.6:
            worlds = list(dict.fromkeys([*some(random, worlds), *meaning.annotated]))
            options["support"], files["support.csv"] = str(folder / "support.csv"), table(meaning.slots, worlds)
        meaning = replace(meaning, support=[world for world in worlds if world in meaning.supervised])
    if not meaning.support:
        raise Redraw
    return options, files, meaning
