"""Class tables, read with either match or with a learnt label layer, through the public commands."""

from __future__ import annotations

import sys
from pathlib import Path
from random import Random

import rs_sat
from scripts.end_to_end.checks import expect
from scripts.end_to_end.program import table as csv_text

sys.path.append(str(Path(__file__).parents[2] / "tests" / "support"))  # the oracles are not installed

import class_oracle
import oracle


def check(folder: Path, random: Random) -> None:
    table, path = class_oracle.Table(random, random.choice(class_oracle.READINGS)), folder / "classes.csv"
    path.write_text(table.text, encoding="utf-8")
    found, verdict = rs_sat.count_solutions(path, **table.options), rs_sat.verify(path, **table.options)
    expect(f"the count with {table.options}", (found.valid, found.kind), (len(table.valid), "exact"))
    status = "shortcuts" if table.shortcuts else "shortcut-free"
    expect(f"the verdicts with {table.options}", (found.status, verdict.status), (status, status))
    if table.shortcuts:
        expect(f"whether {verdict.witness} is a shortcut", verdict.witness in table.shortcuts, True)
    _diagnose(table, path, random)


def _diagnose(table: class_oracle.Table, path: Path, random: Random) -> None:
    mapping = random.choice(random.choice([table.valid, oracle.all_mappings(table.spec)]))
    rows = [world + oracle.apply(table.spec, mapping, world) for world in oracle.worlds(table.spec)]
    predictions = path.with_name("class-predictions.csv")
    columns = [f"{side}_{slot}" for side in ("true", "pred") for slot in table.names]
    predictions.write_text(csv_text(columns, rows), encoding="utf-8")
    if mapping not in table.valid:
        status = "invalid"
    elif mapping in table.shortcuts:
        status = "shortcut"
    else:
        status = "intended" if mapping == oracle.intended(table.spec) else "renaming"
    found = rs_sat.diagnose(path, predictions, **table.options)
    expect(f"the diagnosis with {table.options}", (found.mapping, found.status), (mapping, status))
