"""What `analyse`, `labels`, `diagnose`, `compare` and `report` found, for people."""

from __future__ import annotations

from collections.abc import Iterator

from rs_sat.model.digits import readable
from rs_sat.model.findings import Analysis, Comparison, Diagnosis, LabelPlan, Question, Report
from rs_sat.model.results import Kind
from rs_sat.render.escape import printable
from rs_sat.render.tables import grid
from rs_sat.render.text import moves, summary, without_shortcuts
from rs_sat.render.words import Row, amount, assignment, listed, some, under

_HEDGES: dict[Kind | None, str] = {"approximate": "about ", "lower-bound": "at least "}
_MECHANISMS = {
    "components": "independent components: each one with shortcuts needs labels of its own",
    "single-orbit": "one orbit: every shortcut is the intended mapping with its concepts renamed",
    "other": "neither one orbit of renamings nor independent components",
}


def hedged(number: int, kind: Kind | None, noun: str) -> str:
    words = amount(number, noun)
    return words if words.startswith(_HEDGES.get(kind, "")) else _HEDGES.get(kind, "") + words


def _sentence(words: str) -> str:
    return words[0].upper() + words[1:] + "."


@summary.register
def _analysis(result: Analysis) -> tuple[str, list[Row]]:
    verdict, rows = without_shortcuts(result) if result.status != "shortcuts" else ("There are shortcuts.", [])
    if result.status == "shortcuts" and result.valid:
        verdict = _sentence(hedged(result.valid - 1, result.kind, "shortcut"))
    return verdict, rows if result.status == "intended-invalid" else rows + list(measures(result))


def measures(result: Analysis) -> Iterator[Row]:
    def bound(name: str) -> str:
        return "at least " * (name in result.bounds)

    if result.from_rules is not None and result.from_data is not None and result.status == "shortcuts":
        yield "fault", _fault(result.from_rules, result.from_data)
    if result.components is not None:
        yield from under("components", some([listed(part) for part in result.components], 12))
    if result.disagreement is not None and result.possible is not None:
        yield "disagreement", f"{len(result.disagreement)} of {amount(len(result.possible), 'output')}"
        yield from under("possible", some([f"{name}: {listed(result.possible[name])}" for name in result.disagreement]))
    if result.ambiguity is not None:
        yield (
            "ambiguity",
            f"{bound('ambiguity')}{result.ambiguity} (the most outputs at which two valid mappings differ)",
        )
    if result.discriminative:
        yield "discriminative", "yes: exchanging two concepts never leaves a valid mapping valid"
    elif swap := result.transposition:
        unused = ", which uses neither," * (swap.mapping == swap.swapped)
        yield (
            "discriminative",
            f"no: exchanging {swap.concepts[0]} and {swap.concepts[1]} keeps this mapping{unused} valid:",
        )
        yield "", assignment(swap.mapping, " -> ")
    if result.automorphisms is not None:
        yield "automorphisms", bound("automorphisms") + amount(result.automorphisms, "renaming") + " of the concepts"
        cycles = ["".join(f"({' '.join(cycle)})" for cycle in generator) for generator in result.generators or ()]
        yield from under("generators", some(cycles, 12))
    if result.mechanism in _MECHANISMS:
        also = "; they also form one orbit" * bool(result.single_orbit and result.mechanism == "components")
        yield "mechanism", _MECHANISMS[result.mechanism] + also
    if result.query_bounds:
        yield "queries", _bounds(result.query_bounds)
    wanted = ("components", "disagreement", "valid", "ambiguity", "discriminative", "automorphisms")
    if unknown := [name for name in wanted if getattr(result, name) is None]:
        yield "not known", ", ".join(unknown)


def _fault(rules: int, data: int) -> str:
    if not data:
        return "the rules: every shortcut is valid on all worlds, so more data will not help; concept labels will"
    if not rules:
        return "the data: more training worlds would remove every shortcut"
    return f"both: more worlds would remove {amount(data, 'shortcut')}, and none can remove the other {readable(rules)}"


def _bounds(bounds: tuple[int, int]) -> str:
    fewest = amount(bounds[0], "concept label")
    return f"any strategy may need {fewest}, and {bounds[1]} always suffice (Takemura, Theorem 2)"


@summary.register
def _labels(result: LabelPlan) -> tuple[str, list[Row]]:
    if result.status != "shortcuts":
        return without_shortcuts(result)
    rows = [("strategy", result.strategy), ("start", hedged(result.valid or 0, result.kind, "valid mapping"))]
    steps = [
        f"{i}. {q.output} -> {q.concept} leaves {hedged(q.remaining, q.kind, 'mapping')}"
        for i, q in enumerate(result.queries, 1)
    ]
    rows += under("queries", steps) + under("bounds", map(_bounds, filter(None, [result.query_bounds])))
    asked = amount(len(result.queries), "concept label")
    if result.mapping is None:
        return f"After {asked}, several mappings are still valid.", rows
    return f"After {asked}, one mapping is left.", [*rows, ("mapping", assignment(result.mapping, " -> "))]


def prompt(question: Question) -> str:
    left = hedged(question.remaining, question.kind, "mapping")
    lines = [_sentence(question.complaint)] if question.complaint else []
    lines.append(_sentence(f"{left} left"))
    lines.append(f"What is the concept of {question.output}? Possible: {listed(question.possible)}")
    return "\n".join(map(printable, lines))


_DIAGNOSES = {
    "intended": "The model learnt the intended mapping.",
    "shortcut": "The model learnt a shortcut: a valid mapping that is not the intended one.",
    "invalid": "The model learnt a mapping that is not valid, so it does not fit the training labels.",
    "unknown": "Unknown: the predictions were not fully examined.",
    "intended-invalid": "The intended mapping is invalid.",
}


@summary.register
def _diagnosis(result: Diagnosis) -> tuple[str, list[Row]]:
    verdict, rows = _DIAGNOSES[result.status], under("cause", filter(None, [result.violation]))
    if result.status == "intended" and (result.unseen or result.ties):
        verdict = "The predictions fit the intended mapping, but they do not settle every output."
    if result.mixture:
        rows.append(("majority", verdict))
        verdict = (
            "The model learnt a mixture of valid mappings, which fits the training labels as well as any one does."
        )
        varying = [name for name in result.mixture[0][1] if len({part[name] for _, part in result.mixture}) > 1]
        parts = [
            f"{weight:.0%}: {assignment({name: part[name] for name in varying}, ' -> ')}"
            for weight, part in result.mixture
        ]
        rows += under("mixture", some(parts, 6))
    rows += under("changes", some(moves(result.changes)))
    if result.unexplained is not None:
        rows.append(("unexplained", f"{result.unexplained:.1%} of the predictions differ from this mapping"))
    rows += under("ties", some([f"{name}: {listed(concepts)}" for name, concepts in (result.ties or {}).items()]))
    if result.unseen:
        rows.append(("unseen", f"{listed(result.unseen)} (no prediction shows these)"))
    if result.status == "invalid" and result.nearest_changes is not None:
        nearest = some(moves(result.nearest_changes)) or ["the intended mapping"]
        rows += under("nearest valid", [*nearest, f"which leaves {result.nearest_unexplained:.1%} unexplained"])
    if result.mislabelled:
        total = (
            "these worlds, among others"
            if result.mislabelled_worlds is None
            else amount(result.mislabelled_worlds, "world")
        )
        examples = [
            f"{assignment(w.world)}: {assignment(w.predicted_label)}, not {assignment(w.label)}"
            for w in result.mislabelled
        ]
        rows += under("mislabels", [total, *examples])
    elif result.mislabelled is not None and result.status == "shortcut":
        rows.append(("mislabels", "no world at all, so more labelled data cannot rule this shortcut out"))
    return verdict, rows + under("label next", some(result.advice, 8))


@summary.register
def _comparison(result: Comparison) -> tuple[str, list[Row]]:
    if not result.cells:
        return "Unknown: nothing was counted.", []
    table = grid(result)
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    lines = ["  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]) for row in table]
    forms = [
        f"{cell.mitigation}: {cell.count.formula}"
        for cell in result.cells
        if cell.count.formula and len(cell.count.formula) <= 200
    ]
    rows = under("shortcuts", lines) + under("joint, valid", forms) + under("assumed", result.notes)
    return (
        "Shortcuts under each mitigation. A count is exact unless marked: ~ approximate, >= a lower bound, ? unknown.",
        rows,
    )


@summary.register
def _report(result: Report) -> tuple[str, list[Row]]:
    verdict, rows = ("There are shortcuts.", []) if result.status == "shortcuts" else without_shortcuts(result)
    return verdict, rows + under("cut short", [", ".join(result.partial)] * bool(result.partial))
