"""One check for each command. A check runs the command on a case, and raises if brute force says otherwise."""

from __future__ import annotations

import json
import subprocess
import sys
from dataclasses import replace
from functools import partial
from itertools import combinations, zip_longest
from random import Random

from pysat.formula import CNF
from pysat.solvers import Solver

import rs_sat
from scripts.end_to_end.case import Case, with_rows
from scripts.end_to_end.oracle import PADDING, Problem, Task, TooLarge, cheapest_repair, distinct
from scripts.end_to_end.program import table

_HURRIED = 2.9  # under a time limit of less than 3 s, `auto` starts its race sooner
_MOST_PAIRED = 150  # the most valid mappings that are compared in pairs


class Disagreement(Exception):
    """rs_sat's answer is not the oracle's."""


class NotApplicable(Exception):
    """The check has nothing to say about this case."""


def expect(what: str, found: object, right: object) -> None:
    if found != right:
        raise Disagreement(f"{what} is {found!r:.300}, and should be {right!r:.300}")


def _strict_status(answer: dict, meaning: Problem | Task) -> str:
    """`depends` and `near-shortcut` stand in for `shortcut-free`, and each needs its ground."""
    if answer["status"] == "depends":
        expect("whether `depends` names what is open", bool(answer["open"]), True)
    elif answer["status"] == "near-shortcut":
        expect("whether 1% of the rows can hide a near-shortcut", meaning.may_have_near_shortcut, True)
    else:
        return answer["status"]
    return "shortcut-free"


def _status(found: rs_sat.Count | rs_sat.Verification, meaning: Problem | Task) -> str:
    return _strict_status(found.to_json(), meaning)


def _expect_count(what: str, found: rs_sat.Count, meaning: Problem | Task) -> None:
    expect(f"the status of {what}", _status(found, meaning), meaning.status)
    if meaning.status != "intended-invalid":
        expect(what, (found.valid, found.kind), (len(meaning.valid), "exact"))


def count(case: Case, random: Random) -> str:
    """Returns the engine that answered. `group`, `enumerate` and `ganak` answer only from within the race."""
    found = case.call(rs_sat.count_solutions, time_limit=_HURRIED if random.random() < 0.5 else None)
    if found.stopped == "time":  # a busy machine is no fault, but what is claimed must still hold
        expect("the status at the time limit", _status(found, case.meaning) in ("unknown", case.meaning.status), True)
        if found.kind == "lower-bound":
            expect(f"whether the lower bound {found.valid} holds", (found.valid or 0) <= len(case.meaning.valid), True)
        found = case.call(rs_sat.count_solutions)
    _expect_count("the count", found, case.meaning)
    return "no engine" if found.status == "intended-invalid" else found.method


def forced_count(case: Case, random: Random) -> None:
    method = random.choice(["enumerate", "ganak"])
    _expect_count(f"the count by {method}", case.call(rs_sat.count_solutions, method=method), case.meaning)


def verify(case: Case, random: Random) -> None:
    found = case.call(rs_sat.verify)
    expect("the status", _status(found, case.meaning), case.meaning.status)
    if found.status == "shortcuts":
        witness = case.meaning.intended | found.witness
        expect(f"whether {witness} is a shortcut", witness in case.meaning.shortcuts, True)


def enumerate_all(case: Case, random: Random) -> None:
    with case.call(rs_sat.enumerate_shortcuts, cap=0) as shortcuts:
        found = sorted(sorted(shortcut.items()) for shortcut in shortcuts)
    expect("the list", found, sorted(sorted(shortcut.items()) for shortcut in case.meaning.shortcuts))


def repair(by: str, case: Case, random: Random) -> None:
    meaning = case.meaning
    candidates = _candidates(meaning, by)
    strategy = random.choice(["minimum", "minimum", "greedy", "random"])
    found = case.call(rs_sat.find_repair, by=by, strategy=strategy)
    least = cheapest_repair(meaning.shortcuts, candidates.values())
    expect(f"the status of {strategy}", found.status, "impossible" if least is None else "repaired")
    if least is None:
        return
    added = found.added if by in ("pins", "library") else [_padded(world, meaning) for world in found.worlds]
    expect("what was added but is no candidate", [key for key in added if key not in candidates], [])
    chosen = [candidates[key] for key in added]
    expect(f"what survives {added}", [s for s in meaning.shortcuts if all(c.allows(s) for c in chosen)], [])
    expect("the cost", found.cost, sum(candidate.cost for candidate in chosen))
    expect(f"whether the lower bound {found.lower_bound} holds", found.lower_bound <= least, True)
    if strategy == "minimum" or found.optimal:
        expect("the cost and whether it is optimal", (found.cost, found.optimal), (least, True))
    written = case.path.with_name("repaired.yaml")
    written.write_text(rs_sat.export(found.repaired), encoding="utf-8")
    expect("the status of the repaired file", _status(rs_sat.verify(written), meaning), "shortcut-free")


def _padded(world: tuple, task: Task) -> tuple:
    return tuple(PADDING if value is None else value for value, _ in zip_longest(world, task.slots))


def _candidates(meaning: Problem | Task, by: str) -> dict:
    if by == "pins":
        return {output: meaning.pin(output) for output in meaning.intended}
    if by == "library" and meaning.library:
        return meaning.library
    if by == "annotations" and isinstance(meaning, Task):
        return {world: meaning.annotation(world) for world in meaning.support}
    if by == "examples" and isinstance(meaning, Task) and not _can_be_crowded(meaning):
        return {world: meaning.example(world) for world in meaning.supervised.keys() - meaning.support}
    raise NotApplicable


def _can_be_crowded(task: Task) -> bool:
    """Whether a new world could use up a prediction that a one-to-one shortcut needs; rs_sat declines those."""
    several_labels = len(next(iter(task.labels.values()))) > 1
    return task.architecture == "joint" and task.mappings == "bijective" and several_labels


def analyse(case: Case, random: Random) -> None:
    meaning, found = case.meaning, case.call(rs_sat.analyse)
    _expect_count("the count", found, meaning)
    possible = {output: {mapping[output] for mapping in meaning.valid} for output in meaning.intended}
    expect("possible", {output: set(concepts) for output, concepts in found.possible.items()}, possible)
    expect("disagreement", set(found.disagreement), {output for output in possible if len(possible[output]) > 1})
    if len(meaning.valid) <= _MOST_PAIRED:
        distances = (sum(a[output] != b[output] for output in a) for a, b in combinations(meaning.valid, 2))
        expect("ambiguity", found.ambiguity, max(distances, default=0))
    if isinstance(meaning, Task) and meaning.architecture != "joint":
        from_rules = len(replace(meaning, support=list(meaning.supervised)).shortcuts)
        right = (from_rules, len(meaning.shortcuts) - from_rules)
        expect("from_rules and from_data", (found.from_rules, found.from_data), right)


def labels(case: Case, random: Random) -> None:
    found = case.call(rs_sat.plan_labels, strategy=random.choice(["uncertainty", "greedy", "random"]))
    left = case.meaning.valid
    for query in found.queries:
        left = [mapping for mapping in left if mapping[query.output] == query.concept]
        expect(f"what remains after {query.output}", query.remaining, len(left))
    expect("what the queries leave", left, [case.meaning.intended])


def compare(case: Case, random: Random) -> None:
    meaning = case.meaning
    if isinstance(meaning, Task):
        cells = case.call(rs_sat.compare, architecture=meaning.architecture).cells
        meaning = replace(meaning, annotated={}, pins=())
    else:
        cells = case.call(rs_sat.compare).cells
    found, plain = {cell.mitigation: cell.count for cell in cells}, replace(meaning, mappings="all")
    _expect_count("the row none", found["none"], plain)
    if meaning.has_enough_concepts:
        _expect_count("the row bijective", found["bijective"], replace(meaning, mappings="bijective"))
    if isinstance(plain, Task):
        apart = sum(distinct([plain.predict(mapping, world) for world in plain.support]) for mapping in plain.valid)
        expect("the row reconstruction", found["reconstruction"].valid, apart)
    for name, candidate in plain.library.items():
        row = f"extra task {name}" if isinstance(plain, Task) else f"with {name}"
        expect(f"the row {row}", found[row].valid, sum(bool(candidate.allows(mapping)) for mapping in plain.valid))


def diagnose(case: Case, random: Random) -> None:
    meaning = case.meaning
    guess = {output: random.choice(concepts) for output, concepts in meaning.choices.items()}
    mapping = random.choice([guess, random.choice(meaning.valid)])
    if isinstance(meaning, Problem):
        text = table(["true", "pred"], list(mapping.items()))
    else:
        worlds = meaning.support if meaning.architecture == "joint" else list(meaning.labels)
        predicted = [meaning.predict(mapping, world) for world in worlds]
        if meaning.architecture == "permuted" and not distinct(predicted):
            raise NotApplicable  # the predictions may not show the wiring
        columns = [f"{side}_{slot}" for side in ("true", "pred") for slot in meaning.slots]
        text = table(columns, [g + p for g, p in zip(worlds, predicted, strict=True)])
    predictions = case.path.with_name("predictions.csv")
    predictions.write_text(text, encoding="utf-8")
    found = case.call(rs_sat.diagnose, predictions)
    status = "intended" if mapping == meaning.intended else "shortcut" if mapping in meaning.valid else "invalid"
    expect("the mapping and its status", (found.mapping, found.status), (mapping, status))


def export(to: str, name: str, case: Case, random: Random) -> None:
    written = case.path.with_name(name)
    written.write_text(case.call(rs_sat.export, to=to), encoding="utf-8")
    _expect_count("the count of the export", rs_sat.count_solutions(written), case.meaning)


def export_dimacs(case: Case, random: Random) -> None:
    """rs_sat reads DIMACS as another question, so a SAT solver counts the projected models."""
    text, right = case.call(rs_sat.export, to="dimacs"), len(case.meaning.valid)
    shown = {int(word) for line in text.splitlines() if line.startswith("c p show") for word in line.split()[3:-1]}
    found = 0
    with Solver(bootstrap_with=CNF(from_string=text).clauses + [[v, -v] for v in shown]) as solver:
        while found <= right and solver.solve():
            found += 1
            solver.add_clause([-literal for literal in solver.get_model() if abs(literal) in shown])
    expect("the number of models", found, right)


def show(case: Case, random: Random) -> None:
    meaning, found = case.meaning, case.call(rs_sat.describe)
    expect("the number of outputs", found.outputs, len(meaning.intended))
    if isinstance(meaning, Problem):
        expect("the intended mapping", found.intended, meaning.intended)
    else:
        expect("the slots", found.slots, meaning.slots)
        expect("the sizes", (found.worlds, found.support_size), (len(meaning.labels), len(meaning.support)))


def subsample(case: Case, random: Random) -> None:
    """The oracle cannot know which worlds are drawn, but they must not depend on when the option is given."""
    if isinstance(case.meaning, Problem):
        raise NotApplicable
    size = random.randint(1, len(case.meaning.support))
    sample = {"subsample": size, "annotate": random.randint(1, size), "seed": random.randrange(100)}
    at_once = rs_sat.count_solutions(case.path, **case.flags, **case.overrides, **sample)
    expect(f"the count with {sample} given later", case.call(rs_sat.count_solutions, **sample).valid, at_once.valid)


def _tolerant(case: Case, random: Random) -> Case:
    if isinstance(case.meaning, Problem):
        raise NotApplicable
    try:
        return with_rows(case, random)
    except TooLarge:
        raise NotApplicable from None


def tolerance(case: Case, random: Random) -> None:
    case = _tolerant(case, random)
    count(case, random)
    random.choice([verify, enumerate_all, partial(repair, "pins"), partial(export, "yaml", "export.yaml")])(
        case, random
    )


def risk(case: Case, random: Random) -> None:
    case = _tolerant(case, random)
    if rs_sat.load(case.path, **case.flags | case.overrides).source.chance:  # `risk` refuses such labels
        raise NotApplicable
    meaning, found = case.meaning, case.call(rs_sat.risk)
    expect("the margin and whether it is proved", (found.margin, found.optimal), (meaning.margin, True))
    expect("the frontier", [(point.extra_errors, point.concept_errors) for point in found.frontier], meaning.frontier)
    mappings = [meaning.intended | point.mapping for point in found.frontier]
    expect("what its mappings score", [meaning.score(m) for m in mappings if m in meaning.valid], meaning.frontier)


def command_line(case: Case, random: Random) -> None:
    command = random.choice(["count", "verify"])
    words = [command, str(case.path), "--json"]
    for key, value in (case.flags | case.overrides).items():
        flag = "--" + key.replace("_", "-")
        if value is True:
            words.append(flag)
        elif key in ("query", "label"):
            words += [f"{flag}={item}" for item in value]
        else:
            words.append(f"{flag}={','.join(map(str, value)) if isinstance(value, list) else value}")
    ran = subprocess.run([sys.executable, "-m", "rs_sat", *words], capture_output=True, text=True, check=False)
    answer = json.loads(ran.stdout or "{}")
    code = 1 if command == "verify" and answer.get("status") in ("shortcuts", "near-shortcut", "depends") else 0
    expect(f"the exit code of {words} ({ran.stderr.strip()})", ran.returncode, code)
    expect("the status", _strict_status(answer, case.meaning), case.meaning.status)
    if command == "count":
        expect("the count", answer["valid"], str(len(case.meaning.valid)))


CHECKS = {
    "count --method": forced_count,
    "verify": verify,
    "enumerate": enumerate_all,
    **{f"repair --by {by}": partial(repair, by) for by in ("pins", "library", "annotations", "examples")},
    "analyse": analyse,
    "labels": labels,
    "compare": compare,
    "diagnose": diagnose,
    "export --to yaml": partial(export, "yaml", "export.yaml"),
    "export --to asp": partial(export, "asp", "export.lp"),
    "export --to smtlib": partial(export, "smtlib", "export.smt2"),
    "export --to dimacs": export_dimacs,
    "show": show,
    "subsample": subsample,
    "tolerance": tolerance,
    "risk": risk,
    "command line": command_line,
}
"""The checks of which each seed draws some, besides `count`. They all assume that the intended mapping is valid."""
