"""What tells the rows of one sweep from those of another."""

from __future__ import annotations

import hashlib
from dataclasses import replace

from rs_sat import limits
from rs_sat.model.fingerprint import fingerprint as hash_of_model
from rs_sat.model.problem import Source
from rs_sat.model.task import Task


def fingerprint(task: Task, flags: object) -> str:
    """Hashes the Task and not its file, so that a sweep resumes after a comment is edited but not after a rule is."""
    from rs_sat.formats.registry import dump

    # `labelled` is left out, since the support shows its effect and stored sweeps were hashed without it.
    task = task.strict() if task.tolerance is None else task  # without a tolerance, counts change no row
    task = replace(task, architecture="shared", labelled=None, source=Source(task.source.name))
    is_too_large_to_write = task.is_opaque and task.world_total > limits.FUNCTION_WORLDS
    text = hash_of_model(task) if is_too_large_to_write else dump(task, "yaml")
    digest = hashlib.sha256(repr((text, flags)).encode()).hexdigest()
    return "h" + digest[:12]  # the letter keeps a spreadsheet from reading it as a number
