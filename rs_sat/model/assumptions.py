"""What an input leaves open about training. No answer is "shortcut-free" until the other readings have been tried."""

from __future__ import annotations

from typing import Literal, NamedTuple

Reading = Literal["per-slot", "joint", "learnt", "positives", "sample", "labels-alone", "unknown"]
"""Another way to read a Task. `lowering/readings.py` makes the Tasks that each one stands for.

per-slot, joint  The same Task under that architecture.
learnt           The same Task with a learnt label layer.
positives        Training shows a label only where it is true. `label_groups` may name the labels that this concerns.
sample           Training shows only a number of worlds, drawn at random from the support.
labels-alone     Training observes only one of several groups of labels.
unknown          No Task stands for it, so a shortcut can never be ruled out.
"""


class Assumption(NamedTuple):
    """A choice that a reader had to make, and that can change the verdict.

    The three texts are clauses with no capital and no full stop. They complete "This assumes that ...", "But it may be
    that ..." and "To settle it, ...".
    """

    assumed: str
    otherwise: str
    settle: str
    reading: Reading = "unknown"
    settled_by: tuple[str, ...] = ()  # the overriding options that answer the question, such as "architecture"
    sample_size: int = 0  # for the reading `sample`
    label_groups: tuple[tuple[str, ...], ...] = ()  # the names of labels, for `labels-alone` and `positives`
