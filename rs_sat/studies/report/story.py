"""The lead of a report, for a reader who has not read the papers: the verdict, the harm, the cause and the remedy."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import accumulate
from math import ceil, floor

from rs_sat.analyses.measures.slot_words import slot_headline, slot_rows
from rs_sat.analyses.repair.result import Repair
from rs_sat.analyses.risk import Risk
from rs_sat.analyses.rows import RowVerdict
from rs_sat.analyses.verify import Verification
from rs_sat.lowering.lowering import Changes
from rs_sat.model.digits import readable
from rs_sat.model.expr import Value
from rs_sat.render.words import TextRow, amount, assignment, listed, moves, percent, some, under, world
from rs_sat.studies.report.findings import Findings

_LONGEST_EXAMPLE = 200  # characters, which is about two lines of the page
_FIRST_NAMES = 5
_FEW_WORLDS = 5  # A verdict that rests on no more worlds than this deserves a look at them.
_ASSUMED = "This does not cover a model whose mistakes follow from what else an image shows together with its concepts."
_PRECISION = {
    "exact": "The count is exact.",
    "approximate": "The count is an estimate, but it is certain that there are shortcuts.",
    "lower-bound": "The count is a lower bound, and there may be far more.",
}
_CANDIDATES = {
    "pins": ("pin", "holds one output to its intended concept. In training, you label that concept directly."),
    "library": ("candidate", "is one of the extra rules or labels that the input offers under `candidates`."),
    "annotations": ("annotation", "gives all the true concepts of one training example."),
    "examples": ("example", "is a new training row with its usual label, and with no concept labels."),
}


@dataclass(frozen=True)
class Part:
    """A section's answer in a sentence, a `note` on the words that it uses, its details, and `more` to fold away."""

    lead: str
    rows: list[TextRow] = field(default_factory=list)
    note: str = ""
    more: list[TextRow] = field(default_factory=list)


def details(result: RowVerdict) -> list[TextRow]:
    """The rows of a result, less what the page gives once in a place of its own."""
    summary = result.summary()
    return [*summary.facts, *summary.cause, *summary.notes]


def verdict(found: Findings) -> Part:
    best, count = found.verdict, found.count
    lead = best.summary().headline
    if best.status == "intended-invalid":
        note = "The true concepts break the input's own rules, so nothing else can be analysed until that is put right."
        return Part(lead, best.summary().rows, note)
    if best.status != "shortcuts":
        return Part(lead, [row for doubt in best.open for row in doubt.rows()])
    if count:
        return Part(lead, note=_PRECISION[count.kind])
    return Part(" ".join(["At least 1 shortcut.", *best.warnings]), note="One was found, but they were not counted.")


def harm_and_fix(found: Findings) -> tuple[str, str]:
    """The two sentences that follow the verdict. The fix names the first things to add."""
    harmed, fix, repair = harm(found), remedy(found), found.get("repair")
    words, best, risk = harmed.lead if harmed else "", found.verdict, found.get("risk")
    if best.status == "shortcuts" and best.scope.architecture and not (best.scope.test or best.scope.learns_labels):
        words = f"A model can {best.scope.fit_in_words} with the wrong concepts. {words}".strip()
        valid = [point for point in risk.frontier if point.extra_errors <= (best.scope.tolerance or 0)] if risk else []
        if valid and valid[-1].concept_errors:
            share = percent(1 - valid[-1].concept_accuracy, ceil)
            words = f"A model can {best.scope.fit_in_words} and still get {share} of the concepts wrong."
    if fix and repair and repair.advice and fix.lead.startswith("Add "):
        if repair.by == "pins" and not set(repair.added) & set(best.scope.free_outputs):
            least = " Fewer would not do." if repair.optimal and len(repair.added) > 1 else ""
            return words, f"To fix it, give concept labels for {_first_names(repair.added)}.{least}"
        first, more = repair.advice[0][:_LONGEST_EXAMPLE], len(repair.advice) > 1
        return words, f"{fix.lead} {'Start here' if more else 'To do it'}: {first}."
    return words, fix.lead if fix else ""


def _first_names(names: Sequence[str]) -> str:
    left = len(names) - _FIRST_NAMES
    *first, last = [*names[:_FIRST_NAMES], f"{left:,} more"] if left > 1 else names
    return f"{', '.join(first)} and {last}" if first else last


def harm(found: Findings) -> Part | None:
    best, risk, analysis = found.verdict, found.get("risk"), found.get("analysis")
    rows = list(_margin(best))
    if best.status == "depends":
        return Part(f"That is not settled: it may be that {best.open[0].otherwise}.", rows)
    if best.scope.test and not best.only_intended:
        return Part(
            _harm_to_test(found),
            [*rows, *([("in training", risk.summary().verdict)] if risk and risk.guarantee else [])],
        )
    if best.scope.learns_labels:
        lead = "No concept can be lost, though each may be learnt under another name."
        if best.status == "shortcuts":
            lead = f"A model can merge values of a concept, or lose it altogether, and still {best.scope.fit_in_words}."
        elif best.fragile and (near := best.near_shortcut):
            lead = f"A mapping that {best.cost_and_harm(near.extra_errors, near.concept_accuracy)}."
        elif best.memorises:
            lead = "That is not known: a label table only memorises these rows, so they cannot show what is needed."
        if analysis:
            lead, rows = slot_headline(analysis) or lead, [*slot_rows(analysis), *rows]
        if risk and risk.frontier:
            at_worst = _risk(risk, best, [])
            return Part(lead, [*rows, ("at worst", at_worst.lead), *at_worst.rows], at_worst.note, at_worst.more)
        return Part(lead, rows)
    if risk and (risk.promises_something or (risk.frontier and risk.frontier[-1].concept_errors)):
        return _risk(risk, best, rows)
    if best.fragile and (near := best.near_shortcut):
        return Part(f"A mapping that {best.cost_and_harm(near.extra_errors, near.concept_accuracy)}.", rows, _ASSUMED)
    if best.status == "shortcut-free":
        lead = "No mapping with a wrong concept fits the training labels as well as the intended one does."
        if best.scope.architecture is None:
            return Part("None: every output has to take its intended concept.")
        return Part(lead, rows, _ASSUMED)
    shares = found.get("grid")
    if shares and shares.possible:
        wrong = [name for name, concepts in shares.possible.items() if len(concepts) > 1]
        safe = [name for name, concepts in shares.possible.items() if len(concepts) == 1]
        if not safe:
            return Part("No output is safe: each of them is wrong in some shortcut.", rows)
        rows += [("can be wrong", listed(wrong)), ("always right", listed(safe))]
        return Part(f"{len(wrong):,} of the {amount(len(shares.possible), 'output')} can be wrong in a shortcut.", rows)
    if changes := found.get("verdict").changes:
        lead = f"The shortcut that was found gets {amount(len(changes), 'output')} wrong, and others may do worse."
        return Part(lead, rows)
    return None


def _harm_to_test(found: Findings) -> str:
    if found.verdict.status == "harmless":
        return "None to the test labels: every valid mapping gets them all right, though its concepts can be wrong."
    least = found.get("verdict").test_accuracy
    if least is None:
        return "A model can fit the training labels and still get test labels wrong."
    return f"A model can fit the training labels and get only {percent(least, floor)} of the test labels right."


def _risk(risk: Risk, best: RowVerdict, rows: list[TextRow]) -> Part:
    summary = risk.summary()
    lead, guarantee, more = summary.verdict, list(summary.harm), list(summary.cause)
    valid = [point for point in risk.frontier if point.extra_errors <= (best.scope.tolerance or 0)]
    if not risk.optimal:
        return Part(lead, rows, f"The search did not finish, so worse mappings may exist. {_ASSUMED}", guarantee + more)
    if best.status == "shortcuts" and not any(point.concept_errors for point in valid):
        # `risk` counts concepts on the training rows, so its guarantee alone would read as if there were no shortcut.
        rows = [*rows, ("on the rows", lead)]
        lead = "The shortcuts get the concepts of the training rows right, and go wrong only on other worlds."
    return Part(lead, rows + guarantee, f"Labels and concepts are counted on the training rows. {_ASSUMED}", more)


def _margin(best: RowVerdict) -> Iterator[TextRow]:
    meaning = "The margin is the fewest extra labels that a mapping must get wrong if it gets any concept wrong"
    if best.margin is not None and best.only_intended:
        yield "margin", f"{best.margin:,} of {amount(best.rows or 0, 'row')}. {meaning}; the larger, the safer."
    elif best.only_intended and (missing := best.missing_margin_in_words()):
        yield "margin", f"{missing}. {meaning}."


def cause(found: Findings) -> Part | None:
    """None if there is no shortcut, and the table has no rows that deserve a look."""
    best, near = found.verdict, found.verdict.near_shortcut
    suspects = best.suspects_in_words()
    if near and best.fits_worse:
        lead = "Another mapping fits the table better than the intended one, so the rules or the concepts may be wrong."
        rows = under("better mapping", some(moves(near.changes)))
        return Part(lead, rows + suspects, _notation(best, near.changes))
    if best.status == "shortcuts":
        witness = found.get("verdict")
        rows = [*_symmetries(found), *_example(witness)]
        return Part(_fault(found), rows, _notation(best, witness.changes), [*_others(found), *suspects])
    if near and near.given_up and (best.fragile or len(near.given_up) <= _FEW_WORLDS):
        rows = under("the mapping", some(moves(near.changes)))
        rows += under("ruled out by", some([each.in_words() for each in near.given_up]))
        lead = "The rows below rule out a mapping that gets concepts wrong, so the verdict relies on their being right."
        return Part(lead, rows + suspects, _notation(best, near.changes))
    return Part("No shortcut fits the table, but some rows contradict the rules.", suspects) if suspects else None


def _fault(found: Findings) -> str:
    analysis, witness = found.get("analysis"), found.get("verdict")
    if found.verdict.scope.architecture is None:
        return "The constraints do not single out the intended mapping."
    # A learnt layer takes the place of the rules, and a class table has none.
    culprit = "labels" if found.verdict.scope.learns_labels else "rules"
    if not analysis or analysis.from_rules is None or analysis.from_data is None:
        if witness.unseen is False:
            return f"The {culprit} allow it: no shortcut mislabels any world, so more data cannot rule one out."
        return "The training labels do not tell the intended mapping from others."
    if not analysis.from_data:
        return f"The {culprit} are the cause: every shortcut stays valid however much data is added."
    if not analysis.from_rules:
        if found.verdict.scope.tolerance is not None:
            return "The data is the cause: enough rows of every world would remove every shortcut."
        return "The data is the cause: training on the missing worlds would remove every shortcut."
    return (
        f"Both the data and the {culprit} are causes: "
        f"more data would remove {amount(analysis.from_data, 'shortcut')}, "
        f"and the {culprit} allow the other {readable(analysis.from_rules)} whatever the data."
    )


def _symmetries(found: Findings) -> list[TextRow]:
    why = found.count and found.count.explanation
    return under("swaps", some(why.swaps)) + under("merges", some(why.merges)) if why else []


def _notation(best: RowVerdict, changes: Changes | None) -> str:
    """How to read the first change, as an example for the rest."""
    if not changes:
        return ""
    output, (meant, now) = next(iter(changes.items()))
    return f"“{output} -> {now}” means that {best.scope.change_in_words(output, meant, now)}."


def _example(witness: Verification) -> list[TextRow]:
    rows = under("one shortcut", some(moves(witness.changes))) + under("it loses", some(witness.loses))
    if wrong := witness.mislabelled:
        right, given = _differing(wrong.label, wrong.predicted_label), _differing(wrong.predicted_label, wrong.label)
        rows.append(("it fails on", f"{witness.wrong_world_in_words()}, where {right}"))
        rows.append(("", f"it predicts {{{world(wrong.predicted)}}}, and so {given}"))
    elif witness.unseen is False:
        rows.append(("it fails on", "no world at all, like every other shortcut, so no test on labels will reveal it"))
    return rows


def _differing(labels: Mapping[str, Value], others: Mapping[str, Value]) -> str:
    return assignment({name: value for name, value in labels.items() if others.get(name) != value} or labels)


def _others(found: Findings) -> list[TextRow]:
    witness, shares = found.get("verdict"), found.get("grid")
    intended = (shares and shares.intended) or {}
    if not intended and not witness.names_worlds:
        return []
    shown = {name: now for name, (_, now) in (witness.changes or {}).items()}
    others = [
        {name: concept for name, concept in mapping.items() if concept != intended.get(name, name)}
        for mapping in found.get("examples") or ()
    ]
    return under("other shortcuts", dict.fromkeys(_in_brief(each) for each in others if each != shown))


def _in_brief(changes: Mapping[str, object]) -> str:
    """As many changes as fit a few lines, and at least one."""
    changed = [f"{name} -> {concept}" for name, concept in changes.items()]
    fitting = sum(length <= _LONGEST_EXAMPLE for length in accumulate(map(len, changed)))
    return ", ".join(some(changed, max(fitting, 1)))


def remedy(found: Findings) -> Part | None:
    best = found.verdict
    repair: Repair | None = found.get("repair")
    if best.status == "depends":
        return Part(f"First settle what the input leaves open: {'; also '.join(each.settle for each in best.open)}.")
    if best.status in ("shortcut-free", "harmless") and not best.fragile and not (repair and repair.plan):
        if best.memorises:
            return Part("Keep fewer concepts, or add rows until they repeat, and then ask again.")
        return Part("Nothing needs repair.")
    if repair is None:
        return Part("No repair of this kind can be worked out for this input.")
    if best.fragile and repair.scope.tolerance != found.reach:  # the warning was found only after the repair
        return Part(f"To rule out every near-shortcut, run `rs-sat repair` with --tolerance {found.reach}.")
    if repair.status == "timeout":
        rows = [("lower bound", f"no repair costs less than {repair.lower_bound}")] if repair.lower_bound else []
        rows.append(("try", "`rs-sat repair`, which has no time limit; --strategy greedy is usually quicker"))
        return Part("The search for a repair did not finish.", rows)
    noun, meaning = _CANDIDATES[repair.by or "pins"]
    notes, goal = (
        [f"{'An' if noun[0] in 'ae' else 'A'} {noun} {meaning}"],
        f"remove every {'harmful ' if best.scope.test else ''}shortcut",
    )
    if best.fits_worse:
        notes.append("Check the rules and the table first, since a repair takes them to be right.")
    if best.fragile:
        errors, goal = amount(repair.scope.tolerance or 0, "extra label error"), "rule out every near-shortcut"
        notes.append(f"This repair treats any mapping within {errors} as a shortcut.")
    summary = repair.summary()
    lead = summary.headline
    if repair.status == "repaired" and repair.plan is None and repair.added:
        cost = "" if repair.cost == len(repair.added) else f", at a cost of {repair.cost:,}"
        least = "That is the proved minimum." if repair.optimal else "A cheaper repair may exist."
        lead = f"Add {amount(len(repair.added), noun)} to {goal}{cost}. {least}"
    elif repair.status == "impossible":
        lead = f"{noun.capitalize()}s cannot {goal}: the mapping below survives them all."
    return Part(lead, list(summary.facts), " ".join(notes))
