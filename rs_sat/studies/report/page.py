"""The report: one page of HTML with no script and no outside file."""

from __future__ import annotations

from collections.abc import Container, Iterable, Mapping, Sequence
from itertools import accumulate
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from rs_sat import __version__
from rs_sat.analyses.command import Section
from rs_sat.analyses.count.result import ENGINE_NAMES, Count
from rs_sat.analyses.measures.slot_words import slot_headline, slot_rows
from rs_sat.analyses.result import Summary
from rs_sat.model.digits import READABLE_BELOW, scientific
from rs_sat.render.escape import printable
from rs_sat.render.words import TextRow, amount, hedged, some, under
from rs_sat.studies.report import figures
from rs_sat.studies.report.result import Report

_MOST_LINES, _MOST_CHARACTERS = 7, 450  # A longer block is folded away, so that the page can be skimmed.
_LONGEST_FORMULA, _LONGEST_EXAMPLE = 200, 200  # The characters of each, which is about two lines of the page.
# The template has a place for each of these. Any other section is shown after them, as its title and its summary.
_LAID_OUT = ("task", "verdict", "count", "examples", "repair", "grid", "risk", "labels", "analysis", "learnt")
_UNFOLDED = ("advice", "queries", "warnings", "notes", "check", "fewest slots")
_SAID_ONCE = ("margin", "suspect rows")  # Several sections know these, and the top of the page may show them already.


def page(result: Report, sections: Sequence[Section], found: Mapping[str, Any], refused: Mapping[str, str]) -> str:
    """`found` has the result of each section, and `refused` the reason for each that does not apply."""
    environment = Environment(
        loader=PackageLoader("rs_sat.studies.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: printable(value) if type(value) is str else value,
    )
    environment.filters["blocks"] = _blocks
    count, analysis, shares, plan = (found.get(name) for name in ("count", "analysis", "grid", "labels"))
    headline = count if count and count.status != "unknown" else found["verdict"]
    intended = (shares and shares.intended) or {}
    examples = [
        {name: c for name, c in each.items() if c != intended.get(name, name)} for each in found.get("examples", ())
    ]
    witness = {name: now for name, (_, now) in (found["verdict"].changes or {}).items()}
    examples = [each for each in examples if each != witness]
    plain = [section.name for section in sections if section.name not in ("examples", "grid")]
    rows = list(analysis.measures()) if analysis else []
    verdict, risk = headline.summary(), found.get("risk")
    said = {heading for heading, _ in verdict[1] if heading in _SAID_ONCE}
    return environment.get_template("report.html").render(
        result=result,
        refused=refused,
        verdict=verdict,
        warned=headline.fragile,
        about=result.scope.rows(),
        summaries={name: _without(said, found[name].summary()) for name in plain if name in found},
        further=[section for section in sections if section.name not in _LAID_OUT],
        titles={section.name: section.title for section in sections},
        slots=analysis and (slot_headline(analysis), list(slot_rows(analysis))),
        fault=[row for row in rows if row[0] == "fault"],
        measures=[row for row in rows if row[0] != "fault"],
        grids=shares and figures.grids(shares),
        graph=analysis and figures.graph(analysis),
        curve=plan and figures.curve(plan),
        staircase=risk and figures.staircase(risk),
        examples=list(map(_in_brief, examples)) if intended or result.scope.architecture == "joint" else [],
        methods=methods(count) if count else "",
    )


def _without(headings: Container[str], summary: Summary) -> Summary:
    headline, rows = summary
    kept = [under(heading, texts) for heading, texts, _ in _blocks(rows) if heading not in headings]
    return headline, [row for block in kept for row in block]


def _in_brief(changes: Mapping[str, object]) -> str:
    """As many changes as fit a few lines, and at least one."""
    moves = [f"{name} → {concept}" for name, concept in changes.items()]
    fitting = sum(length <= _LONGEST_EXAMPLE for length in accumulate(map(len, moves)))
    return ", ".join(some(moves, max(fitting, 1)))


def _blocks(rows: Iterable[TextRow]) -> list[tuple[str, list[str], bool]]:
    """Each heading with its texts, and whether they are long enough to fold away. Advice never is."""
    blocks: list[tuple[str, list[str]]] = []
    for heading, text in rows:
        if heading or not blocks:
            blocks.append((heading, []))
        blocks[-1][1].append(text)
    long = [
        heading not in _UNFOLDED and (len(texts) > _MOST_LINES or sum(map(len, texts)) > _MOST_CHARACTERS)
        for heading, texts in blocks
    ]
    return [(*block, folded) for block, folded in zip(blocks, long, strict=True)]


def methods(count: Count) -> str:
    """Writes a sentence for the methods section of a paper, with all that is needed to repeat the count."""
    scope = count.scope
    setting = [f"architecture: {scope.architecture}"] if scope.architecture else []
    setting += [f"support: {scope.support}"] if scope.support else []
    setting += [f"data: {scope.data}"] if scope.data else []
    setting += [] if scope.tolerance is None else [f"tolerance: {amount(scope.tolerance, 'extra label error')}"]
    setting += ["label layer: learnt"] if scope.label_layer == "learnt" else []
    setting.append(f"mappings: {scope.mappings}")
    found = "no count within the limit"
    if count.shortcuts is not None and count.status != "unknown":
        found = hedged(count.shortcuts, count.kind, "reasoning shortcut")
        if count.kind == "exact" and count.shortcuts < READABLE_BELOW:
            found = f"exactly {found}"
    elif count.formula and len(count.formula) <= _LONGEST_FORMULA:
        found = f"exactly {count.formula} valid mappings"
    elif count.formula:
        found = f"about {scientific(count.log10)} valid mappings" if count.log10 else "too many shortcuts to write out"
    elif count.status == "intended-invalid":
        found = "that the intended mapping is invalid"
    engine = ENGINE_NAMES.get(count.method, count.method).partition(" (")[0]
    accuracy = f", epsilon {count.epsilon:g}, delta {count.delta:g}" if count.epsilon and count.delta else ""
    return (
        f"We analysed {scope.source} (SHA-256 {scope.input_hash or 'not recorded'}; fingerprint "
        f"{scope.fingerprint}, which covers the data and the settings too) with rs_sat {__version__} "
        f"({'; '.join(setting)}) and found {found} (engine: {engine}"
        f"{accuracy}; seed {scope.seed})."
    )
