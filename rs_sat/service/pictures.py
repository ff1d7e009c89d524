"""The pictures that go with an answer. Each is a whole SVG document with no script and no outside file."""

from __future__ import annotations

from collections.abc import Container, Sequence
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from rs_sat.analyses.diagnose.result import Diagnosis
from rs_sat.analyses.result import Mapping
from rs_sat.analyses.risk import Risk
from rs_sat.model.expr import Value
from rs_sat.render.escape import printable
from rs_sat.render.words import percent
from rs_sat.studies.report import figures

Picture = dict[str, str]
_MOST_OUTPUTS = 32  # The rows of a grid that can be read when it is scaled to the width of a page.
_LEAST_DRAWN = 0.005  # A smaller share would be printed as 0.
_LONGEST_NAME = 28
_LEGEND = (
    "Each row is a true concept and each column what it is predicted as. The intended cells are outlined, "
    "and a wrong prediction is orange."
)


def of_diagnosis(result: Diagnosis) -> list[Picture]:
    if not result.mapping or result.changes is None:
        return []
    intended = {**result.mapping, **{name: was for name, (was, _) in result.changes.items()}}
    caption = "A number is the percentage of the model's predictions for that true concept."
    caption += " A row with no filled cell does not occur in the predictions." if result.unseen else ""
    title, mapping = "What the model predicts", result.mapping
    # Under a renaming, the model's own names are the right ones.
    right = {**intended, **mapping} if result.status == "renaming" else intended
    found = [_grid(title, caption, right, [(1, mapping)], result.unseen, result.confusion)]
    if result.mixture:
        caption = "A number is the percentage of the mixture that makes this prediction."
        found.append(_grid("The mixture that fits the predictions", caption, intended, result.mixture, result.unseen))
    return found


def of_risk(result: Risk) -> list[Picture]:
    found = []
    if staircase := figures.staircase(result):
        caption = f"Each point is a mapping. {staircase['caption']}"
        found.append(_drawn("staircase", "The worst concept accuracy at each label accuracy", caption, plot=staircase))
    if result.intended is not None and result.frontier and (worst := result.frontier[-1]).concept_errors:
        title = "The worst mapping within the tolerance" if result.optimal else "The worst mapping found so far"
        near = result.near_shortcut
        named = [
            point for point in result.frontier if near and near.harmful and point.extra_errors == near.extra_errors
        ]
        if named and named[0] is not worst:
            worst, title = named[0], "The harmful mapping with the fewest wrong labels"
        labels, concepts = percent(worst.label_accuracy), percent(worst.concept_accuracy)
        caption = f"It gets {labels} of the labels and {concepts} of the concepts right."
        # Under `joint`, a mapping names only the worlds that it moves, and each is intended to stay.
        intended: Mapping = {**{name: name for name in worst.mapping}, **result.intended}
        found.append(_grid(title, caption, intended, [(1, worst.mapping)]))
    return found


def _grid(
    title: str,
    caption: str,
    intended: Mapping,
    parts: Sequence[tuple[float, Mapping]],
    unseen: Container[str] = (),
    confusion: dict[str, dict[Value, float]] | None = None,
) -> Picture:
    """Draws weighted mappings against the intended one. Of too many outputs, it keeps the wrong ones first."""

    def turn(name: str) -> tuple[bool, bool]:
        return name in unseen, all(part.get(name, intended[name]) == intended[name] for _, part in parts)

    kept = set(sorted(intended, key=turn)[:_MOST_OUTPUTS])
    shares: dict[str, dict[object, float]] = {name: {} for name in intended if name in kept}
    for name, row in shares.items():
        if confusion and name in confusion:
            row.update({concept: share for concept, share in confusion[name].items() if share >= _LEAST_DRAWN})
        elif name not in unseen:
            for weight, part in parts:
                concept = part.get(name, intended[name])
                row[concept] = row.get(concept, 0) + weight
    used = dict.fromkeys([*(intended[name] for name in shares), *(c for row in shares.values() for c in row)])
    concepts = sorted(used, key=lambda concept: (0, concept) if isinstance(concept, int) else (1, 0))
    rows = [
        (_cut(name), [figures.Square(c in row, row.get(c), c == intended[name]) for c in concepts])
        for name, row in shares.items()
    ]
    caption += f" {_LEGEND}"
    if len(kept) < len(intended):
        caption += f" Only {len(kept)} of the {len(intended):,} rows are shown, with as many wrong ones as fit."
    return _drawn("grid", title, caption, concepts=[_cut(str(each)) for each in concepts], rows=rows)


def _cut(name: str) -> str:
    """Names often differ only at their ends, so the middle goes."""
    half = _LONGEST_NAME // 2
    return name if len(name) <= _LONGEST_NAME else f"{name[: half - 1]}…{name[-half:]}"


def _drawn(template: str, title: str, caption: str, **values: Any) -> Picture:
    environment = Environment(
        loader=PackageLoader("rs_sat.service"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: printable(value) if type(value) is str else value,
    )
    svg = environment.get_template(f"{template}.svg").render(title=title, **values)
    return {"title": title, "caption": caption, "svg": svg}
