"""The report: one page of HTML with no script and no outside file."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from jinja2 import Environment, PackageLoader, StrictUndefined

from rs_sat import __version__
from rs_sat.analyses.command import Section
from rs_sat.analyses.count.result import ENGINE_NAMES, Count
from rs_sat.analyses.result import Result, Summary
from rs_sat.model.digits import READABLE_BELOW, scientific
from rs_sat.render.escape import printable
from rs_sat.render.words import TextRow, amount, hedged
from rs_sat.studies.report import figures, story
from rs_sat.studies.report.automaton import drawing
from rs_sat.studies.report.findings import Findings
from rs_sat.studies.report.result import Report

# A longer block shows its first lines and folds the rest away, so that the page can be skimmed.
_MOST_LINES, _MOST_CHARACTERS, _FIRST_LINES = 5, 450, 3
_LONGEST_FORMULA = 200  # characters, which is about two lines of the page
# The template has a place for each of these sections. Any other is shown after them, as its title and its summary.
_LAID_OUT = {
    "task": "the description of the input",
    "verdict": "the search for a shortcut",
    "count": "the count",
    "examples": "the list of other shortcuts",
    "repair": "the repair",
    "risk": "the search for the most harmful mapping",
    "grid": "the grid of concepts",
    "learnt": "the case of a learnt label layer",
    "analysis": "the analysis of causes",
    "labels": "the order in which to label concepts",
}
_STOPS = {
    "time": "Time ran out for {}. A longer --time-limit gives more.",
    "memory": "Memory ran out for {}. A higher --memory-limit gives more.",
    "cap": "The input is too large to finish {} with the usual effort.",
}


def page(result: Report, sections: Sequence[Section], found: Findings, description: str = "") -> str:
    environment = Environment(
        loader=PackageLoader("rs_sat.studies.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: printable(value) if type(value) is str else value,
    )
    environment.filters["blocks"] = _blocks
    count, analysis, shares, plan, risk = map(found.get, ("count", "analysis", "grid", "labels", "risk"))
    answered = result.status in ("shortcuts", "harmless") or result.only_intended
    further = [section for section in sections if section.name not in _LAID_OUT and answered]
    names = _LAID_OUT | {section.name: f"the section “{section.title}”" for section in further}
    summaries = {name: _known(found, name) for name in ("task", "learnt", "labels", *[s.name for s in further])}
    return environment.get_template("report.html").render(
        result=result,
        description=description,
        answered=answered,
        verdict=story.verdict(found),
        about=result.scope.rows()[1:],
        unfinished=list(_unfinished(found, names)) if result.status != "intended-invalid" else [],
        harm=answered and story.harm(found),
        cause=answered and story.cause(found),
        remedy=answered and story.remedy(found),
        summaries=summaries,
        further=further,
        titles={section.name: section.title for section in sections},
        counted=found.count and story.details(found.count),
        measures=analysis and analysis.measures(),
        grids=shares and figures.grids(shares),
        graph=analysis and figures.graph(analysis),
        curve=plan and figures.curve(plan),
        staircase=risk and figures.staircase(risk),
        automaton=drawing(found.get("task").automaton) if found.get("task") else None,
        methods=methods(count) if count else "",
    )


def _known(found: Findings, name: str) -> Summary | None:
    """A section's answer, unless it has none. The page then says why, once, under its verdict."""
    part: Result | None = found.get(name)
    return part.summary() if part and part.is_known else None


def _unfinished(found: Findings, names: dict[str, str]) -> Iterator[str]:
    for stop, words in _STOPS.items():
        if parts := [names[name] for name, part in found.stopped.items() if part.stopped == stop]:
            yield words.format(" and ".join(filter(None, [", ".join(parts[:-1]), parts[-1]])))
    by_reason: dict[str, list[str]] = {}
    for name, reason in found.refused.items():
        by_reason.setdefault(reason, []).append(names[name])
    for reason, parts in by_reason.items():
        yield f"The page leaves out {', '.join(parts)}: {reason}."


def _blocks(rows: Iterable[TextRow], whole: bool = False) -> Iterator[tuple[str, list[str], list[str]]]:
    """Each heading, with the texts to show and those to fold away. Nothing is folded if the rows are wanted `whole`."""
    blocks: list[tuple[str, list[str]]] = []
    for heading, text in rows:
        if heading or not blocks:
            blocks.append((heading, []))
        blocks[-1][1].append(text)
    for heading, texts in blocks:
        shown = len(texts) if whole or len(texts) <= _MOST_LINES else _FIRST_LINES
        if not whole and sum(map(len, texts[:shown])) > _MOST_CHARACTERS:
            shown = 1
        yield heading, texts[:shown], texts[shown:]


def methods(count: Count) -> str:
    """Writes a sentence for the methods section of a paper, with all that is needed to repeat the count."""
    scope = count.scope
    setting = [f"architecture: {scope.architecture}"] if scope.architecture else []
    setting += [f"support: {scope.support}"] if scope.support else []
    setting += [f"data: {scope.data}"] if scope.data else []
    setting += [] if scope.tolerance is None else [f"tolerance: {amount(scope.tolerance, 'extra label error')}"]
    setting += ["label layer: learnt"] if scope.learns_labels else []
    setting += [f"test: {scope.test}"] if scope.test else []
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
