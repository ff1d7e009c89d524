"""Where a model will be used, which decides whether a shortcut does harm."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

from rs_sat.model.problem import Label
from rs_sat.model.rows import TableUse, World


@dataclass(frozen=True)
class Deployment:
    """`worlds` is None for all that have a label, and `labels` is None for the Task's own.

    `counts` has the number of rows of each world that has not just one.
    """

    worlds: tuple[World, ...] | None = None
    counts: Mapping[World, int] = field(default_factory=dict, hash=False)
    labels: tuple[Label, ...] | None = None
    use: TableUse | None = field(default=None, compare=False)
