"""Whether a learnt label table only memorises its rows, as it does where hardly any of them occurs twice."""

from __future__ import annotations

from rs_sat import tuning
from rs_sat.analyses.result import Result, Summary, Verdict
from rs_sat.lowering.knowledge import Knowledge
from rs_sat.lowering.lower import is_learnt, is_tolerant
from rs_sat.lowering.tolerance.totals import row_totals
from rs_sat.model.problem import Problem
from rs_sat.model.task import Task
from rs_sat.render.words import TextRow, percent


def memorised_share(model: Problem | Task) -> float | None:
    """The share of the rows whose world occurs just once, if that is nearly all of them.

    A table with one row for each class, or with rules and most of their worlds, is no sample, and has none.
    """
    if not (is_learnt(model) and is_tolerant(model) and model.rows):
        return None
    rows = row_totals(model).rows
    unique = len(model.rows) - sum(count > 1 for count in model.table.counts.values())
    if unique < tuning.MEMORISED_SHARE * rows:
        return None
    if not model.is_opaque and 2 * len(model.rows) > model.world_total:
        return None
    return unique / rows if _labels_repeat(model) else None


def memorising_in_words(share: float) -> str:
    which = "every row is" if share == 1 else f"{percent(share)} of the rows are"
    return f"{which} unique, so a label table only memorises"


def with_memorising(result: Result, headline: str, rows: list[TextRow]) -> Summary:
    """Adds the warning to an answer, if it is due."""
    if result.scope.memorised is None or (isinstance(result, Verdict) and result.violation):
        return headline, rows
    meaning = [
        ("memorises", "a table can give each unique row its label, whether or not the concepts bear on that label"),
        ("", "so this answer says little about new examples; keep fewer concepts, or add rows until they repeat"),
    ]
    return f"{headline} Warning: {memorising_in_words(result.scope.memorised)}.", [*meaning, *rows]


def _labels_repeat(task: Task) -> bool:
    knowledge, seen = Knowledge(task), set()
    for world in task.rows or ():
        if (label := knowledge.label(world)) in seen:
            return True
        seen.add(label)
    return False
