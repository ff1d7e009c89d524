"""Marconato's experiment on 3-bit parity: the losses to train with, and what `diagnose` makes of the models."""

from __future__ import annotations

import csv
from collections.abc import Mapping, Sequence
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import rs_sat

from .page import Table, shortcuts, spread

INSTANCE = "parity-3"
WORLDS = tuple(product((0, 1), repeat=3))
VERDICTS = ("intended", "shortcut", "mixture", "invalid")
_PREDICTIONS = 10_000  # for each world: `diagnose` allows a small sample some noise, and probabilities have none

Confusion = Sequence[Sequence[float]]
"""The probability of each predicted world (across) for each true one (down), both in the order of WORLDS."""


class Condition(NamedTuple):
    """The terms added to the likelihood, and the count of the deterministic optima that they leave."""

    reconstruction: bool
    annotated: tuple[tuple[object, ...], ...]
    shortcuts: str

    @property
    def name(self) -> str:
        terms = ["reconstruction"] * self.reconstruction
        terms += [f"{len(self.annotated)} annotations"] * bool(self.annotated)
        return " + ".join(["Likelihood", *terms])


class Model(NamedTuple):
    confusion: Confusion
    diagnosis: rs_sat.Diagnosis

    @property
    def verdict(self) -> str:
        """A mixture whose likeliest concepts happen to be the intended ones has not learnt them."""
        return "mixture" if self.diagnosis.mixture else self.diagnosis.status

    @property
    def label_probability(self) -> float:
        """The mean probability of the right label."""
        cells = product(enumerate(WORLDS), repeat=2)
        return sum(self.confusion[i][j] for (i, g), (j, c) in cells if sum(g) % 2 == sum(c) % 2) / len(WORLDS)


def conditions() -> list[Condition]:
    """Perfect reconstruction makes the encoder one-to-one, so it goes with `bijective`.

    The last is a control: the annotations that suffice with reconstruction, but without it.
    """

    def condition(reconstruction: bool, repair: rs_sat.Repair | None = None) -> Condition:
        source = INSTANCE if repair is None else repair.repaired
        if source is None:
            raise rs_sat.EngineError(f"no annotations repair {INSTANCE}")
        count = rs_sat.count_solutions(source, mappings="bijective" if reconstruction else "all")
        return Condition(reconstruction, () if repair is None else repair.worlds, shortcuts(count))

    alone = rs_sat.find_repair(INSTANCE, architecture="joint", by="annotations", mappings="all")
    helped = rs_sat.find_repair(INSTANCE, architecture="joint", by="annotations", mappings="bijective")
    return [
        condition(False),
        condition(True),
        condition(False, alone),
        condition(True, helped),
        condition(False, helped),
    ]


def diagnosed(confusion: Confusion) -> Model:
    """Judged by the labels alone, so that a verdict means the same under every loss."""
    slots = rs_sat.describe(INSTANCE).slots
    with TemporaryDirectory() as folder:
        path = Path(folder) / "predictions.csv"
        with path.open("w", newline="") as file:
            writer = csv.writer(file)
            writer.writerow([*(f"{side}_{slot}" for side in ("true", "pred") for slot in slots), "count"])
            for true, row in zip(WORLDS, confusion, strict=True):
                for predicted, share in zip(WORLDS, row, strict=True):
                    writer.writerow([*true, *predicted, round(share * _PREDICTIONS)])
        return Model(confusion, rs_sat.diagnose(INSTANCE, path))


def optima(conditions: Sequence[Condition]) -> Table:
    rows = [[each.name, " ".join(map(_bits, each.annotated)) or "none", each.shortcuts] for each in conditions]
    return [["Loss", "Annotated worlds", "Shortcuts among the optima"], *rows]


def outcomes(models: Mapping[Condition, Sequence[Model]]) -> Table:
    table = [["Loss", *map(str.capitalize, VERDICTS), "One-to-one", "Worlds misread", "Right label, worst seed"]]
    for condition, runs in models.items():
        verdicts = [run.verdict for run in runs]
        mappings = [run.diagnosis.mapping or {} for run in runs]
        table.append(
            [
                condition.name,
                *(str(verdicts.count(verdict)) for verdict in VERDICTS),
                str(sum(len(set(mapping.values())) == len(WORLDS) for mapping in mappings)),
                spread([len(run.diagnosis.changes or {}) for run in runs]),
                f"{min(run.label_probability for run in runs):.3f}",
            ]
        )
    return table


def plot(models: Mapping[Condition, Sequence[Model]], path: Path) -> None:
    """One confusion matrix for each loss (down) and seed (across)."""
    from matplotlib.figure import Figure

    seeds = max(map(len, models.values()))
    figure = Figure(figsize=(1.25 * seeds + 2.6, 1.4 * len(models) + 0.6), layout="constrained")
    panels = figure.subplots(len(models), seeds, sharex=True, sharey=True, squeeze=False)
    ticks = list(map(_bits, WORLDS))
    for row, (condition, runs) in zip(panels, models.items(), strict=True):
        for seed, (axes, run) in enumerate(zip(row, runs, strict=True)):
            image = axes.imshow(run.confusion, vmin=0, vmax=1, cmap="Blues")
            axes.set_title(f"{seed}: {run.verdict}", fontsize=9)
            axes.set_xticks(range(len(ticks)), ticks, rotation=90)
            axes.set_yticks(range(len(ticks)), ticks)
            axes.tick_params(length=0, labelsize=7)
        row[0].set_ylabel(condition.name.replace(" + ", "\n+ "), rotation=0, ha="right", va="center")
    figure.colorbar(image, ax=panels, shrink=0.5, pad=0.01, label="probability")
    figure.supxlabel("True world down, predicted world across; each title gives the seed and the verdict", fontsize=10)
    figure.savefig(path, dpi=90)


def _bits(world: Sequence[object]) -> str:
    return "".join(map(str, world))
