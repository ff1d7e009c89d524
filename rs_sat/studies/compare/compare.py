"""One table of counts. Each is a call of its own, so that a hard one costs only its share of the time."""

from __future__ import annotations

from dataclasses import replace
from itertools import product
from typing import Any, Unpack, get_args

from rs_sat.analyses.command import Call, Command, Input, Interrupted
from rs_sat.analyses.count.count import count
from rs_sat.analyses.count.result import Count
from rs_sat.analyses.inputs import read
from rs_sat.analyses.memorising import memorised_share
from rs_sat.analyses.options import Options
from rs_sat.analyses.result import Stop, memorising_in_words
from rs_sat.errors import InputError, Location
from rs_sat.lowering.lower import check_features, is_learnt, kind_of
from rs_sat.model.problem import Problem
from rs_sat.model.task import Architecture, Task
from rs_sat.options import number
from rs_sat.studies.compare.mitigations import Mitigation, count_reconstructing, mitigated, mitigations_of
from rs_sat.studies.compare.result import Cell, Comparison
from rs_sat.studies.stages import Stages, time_share


def compare(source: Input, *, cell_limit: float = 10.0, **options: Unpack[Options]) -> Comparison:
    """Counts under every architecture, or only the one given, and under every mitigation."""
    limit = COMMAND.checked(cell_limit=cell_limit)["cell_limit"]
    stages = Stages(source, options)
    result = Comparison(
        scope=replace(stages.scope, mappings="", architecture=None, assumptions=()), stopped=stages.stopped
    )
    model = stages.model
    if model is None:
        return result
    if isinstance(model, Task) and model.test is not None:
        raise InputError("`compare` does not handle a test; give --test none", Location(model.source.name))
    if model.mappings == "bijective":
        result = _noted(result, "the input asks for one-to-one mappings; only the row bijective assumes them")
    architectures: tuple[Any, ...] = (None,)
    undrawn: Stop | None = None
    try:
        if isinstance(model, Task):
            model = replace(model, source=model.source.settled("architecture"))  # each column names its own
            only_one = options.get("architecture") or model.lengths
            architectures = (model.architecture,) if only_one else get_args(Architecture)
            if model.lengths:
                result = _noted(result, "only `shared` is compared, since no other architecture takes varying lengths")
            if model.pins and len(architectures) > 1:
                model = replace(model, pins=())
                result = _noted(result, "the file's pins are left out, since they name one architecture's outputs")
            model, note, undrawn = _with_annotation(model, stages, min(limit, stages.remaining() / 2))
            result = _noted(result, note)
        for assumption in model.source.open:
            result = _noted(result, f"{assumption.assumed}; to settle it, {assumption.settle}")
        cells = [(a, m) for a, m in product(architectures, mitigations_of(model)) if _names_fit(a, model, m)]
        # If no cell is left, the first count says why it is refused.
        cells = [(a, mitigation) for a, mitigation in cells if _suits(a, mitigated(model, mitigation))] or cells
        if any(mitigation.learns_labels for _, mitigation in cells) or is_learnt(model):
            result = _noted(result, "with a learnt label layer, a mapping that only renames is no shortcut")
        share = memorised_share(model)
        if share is not None:
            result = _noted(result, memorising_in_words(share))
        for position, (architecture, mitigation) in enumerate(cells):
            subject = _under(architecture, model)
            seconds = min(limit, stages.remaining() * time_share(len(cells) - position))
            settings = stages.options(f"count {position + 1} of {len(cells)}", seconds)
            work = count_reconstructing if mitigation.reconstruction else count
            call = Call(work, Count(), mitigated(subject, mitigation), settings)
            try:
                found = replace(call.result, stopped=undrawn) if undrawn and mitigation.supervision else call.wait()
            except InputError as error:
                # What only another kind of input refuses is no fault of the user's input.
                another_kind = kind_of(subject) != kind_of(_under(architectures[0], model))
                if not (mitigation.learns_labels or (another_kind and result.cells)):
                    raise
                which = "with a learnt label layer" if mitigation.learns_labels else f"under `{architecture}`"
                note = f"counts {which} are left out: {error.message}"
                if note not in result.notes:
                    result = _noted(result, note)
                continue
            cell = Cell(architecture, mitigation.name, replace(found, explanation=None))
            if not result.cells:
                result = replace(result, scope=replace(result.scope, support=found.scope.support))
            result = replace(result, cells=(*result.cells, cell), stopped=found.stopped or result.stopped)
            if found.stopped == "interrupt":
                break
    except Interrupted:
        raise Interrupted(replace(result, stopped="interrupt")) from None
    return result


def _noted(result: Comparison, note: str) -> Comparison:
    return replace(result, notes=(*result.notes, note))


def _suits(architecture: Architecture, model: Problem | Task) -> bool:
    """False if the architecture alone is why this input is refused."""
    return _is_taken(_under(architecture, model)) or not _is_taken(_under("shared", model))


def _is_taken(model: Problem | Task) -> bool:
    try:
        check_features(model)
    except InputError:
        return False
    return True


def _with_annotation(task: Task, stages: Stages, seconds: float) -> tuple[Task, str, Stop | None]:
    """Labels the concepts of one drawn world, if the Task has no labels. Also returns a note, and any limit hit."""
    if task.annotated or task.pins:
        return task, "the input's concept labels count only in the rows with supervision", None
    try:
        drawn = read(task, stages.options("drawing a world", seconds) | {"annotate": "1"})
    except InputError as error:
        return task, f"supervision labels no world, since drawing one failed: {error.message}", None
    if not isinstance(drawn.model, Task):
        return task, "a limit came before a world was drawn for supervision", drawn.stopped
    note = "supervision gives concept labels to one training world, drawn with --seed; --annotate gives more"
    return drawn.model, note, None


def _names_fit(architecture: Architecture, model: Problem | Task, mitigation: Mitigation) -> bool:
    """Constraints and pins name outputs, which exist only under a Task's own architecture."""
    if not isinstance(model, Task) or architecture == model.architecture:
        return True
    added = [model.candidates[i] for i in mitigation.candidates]
    return not model.constraints and not any(candidate.pins or candidate.constraint for candidate in added)


def _under(architecture: Architecture, model: Problem | Task) -> Problem | Task:
    return replace(model, architecture=architecture) if isinstance(model, Task) else model


COMMAND = Command(compare, {"cell_limit": number("the most time for each count", "SECONDS")})
