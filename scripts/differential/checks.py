"""Each way to solve an input, held against brute force."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import partial
from random import Random
from typing import Any
from unittest.mock import patch

import class_oracle
import clingo
import draw
import learnt_oracle
import oracle
from in_process import count, count_by, enumerate_shortcuts, lowered, risk, verify

from rs_sat import tuning
from rs_sat.analyses.result import Mapping
from rs_sat.engines.group.double_cosets import count_by_patterns
from rs_sat.engines.joint.count import count_joint
from rs_sat.engines.joint.tolerant import count_tolerant
from rs_sat.engines.racing import ENGINES
from rs_sat.engines.risk.by_knapsack import by_knapsack
from rs_sat.engines.risk.by_search import by_search
from rs_sat.engines.risk.by_solver import by_solver
from rs_sat.engines.risk.frontier import Frontier
from rs_sat.errors import Declined, GaveUp
from rs_sat.formats import registry
from rs_sat.lowering.lower import is_joint
from rs_sat.model.problem import Problem
from rs_sat.model.task import Task
from rs_sat.runtime.job import Job
from scripts.differential import features
from scripts.differential.case import Case, Disagreement, NotApplicable, expect

EPSILON, DELTA, TINY_DELTA = 0.8, 0.2, 1e-6


def _expect_shortcuts(case: Case, found: list[Mapping]) -> None:
    ours, wanted = ({frozenset(mapping.items()) for mapping in side} for side in (found, case.shortcuts))
    for mapping in ours ^ wanted:
        raise Disagreement(f"{dict(sorted(mapping))} is {'no shortcut' if mapping in ours else 'missing'}")
    expect("the number of rows", len(found), len(wanted))


def _exact(engine: str, case: Case) -> None:
    tally = count_by(engine, case.lowering(ENGINES[engine].needs_complete), Job(), cap=0)
    expect("the count", (tally.valid, tally.kind), (len(case.valid), "exact"))


def _estimate(engine: str, case: Case) -> None:
    """An estimate may miss with probability DELTA, so a miss counts only if it recurs when that is all but nil."""
    wanted = len(case.valid)
    for delta in (DELTA, TINY_DELTA):
        found = count_by(engine, case.lowering(True), Job(), epsilon=EPSILON, delta=delta).valid
        expect("having shortcuts", found > 1, wanted > 1)
        if wanted / (1 + EPSILON) <= found <= wanted * (1 + EPSILON):
            return
    expect("the estimate", found, wanted)


def _montecarlo(case: Case) -> None:
    """With no budget for a quick count, even a small input is estimated by draws."""
    try:
        with patch.multiple(tuning, QUICK_UNITS=0, DRAWN_CELLS=20_000):
            _estimate("montecarlo", case)
    except GaveUp as reason:
        raise NotApplicable(str(reason)) from None


def _closed_form(case: Case) -> None:
    if not is_joint(case.model) or case.spec.get("constraints"):
        raise NotApplicable("the closed form is for `joint` Tasks without constraints")
    if "tolerance" in case.spec and case.spec.get("mappings") == "bijective":
        raise NotApplicable("under a tolerance, one-to-one mappings have no closed form")
    form = count_tolerant if "tolerance" in case.spec else count_joint
    expect("the count", form(case.model).expanded(), len(case.valid))


def _patterns(case: Case) -> None:
    """The same rules on all worlds, with no other supervision."""
    if (
        not oracle.is_task(case.spec)
        or oracle.architecture(case.spec) == "joint"
        or oracle.search_size(case.spec) > 999
    ):
        raise NotApplicable("patterns are those of tables")
    kept = ("types", "slots", "define", "label", "architecture")
    bare = Case({key: value for key, value in case.spec.items() if key in kept}, case.folder)
    try:
        expect("the count", count_by_patterns(bare.model, Job()), len(bare.valid))
    except Declined as reason:
        raise NotApplicable(str(reason)) from None


def _linear(case: Case) -> None:
    """It looks for one shortcut, so it counts no further than 2."""
    tally = count_by("linear", case.lowering(ENGINES["linear"].needs_complete), Job(), cap=0)
    expect("the count", (tally.valid, tally.kind), (2, "lower-bound") if case.shortcuts else (1, "exact"))


def _bounded(case: Case) -> None:
    if "tolerance" not in case.spec or is_joint(case.model):
        raise NotApplicable("the bounded search is for tables and wirings under a tolerance")
    _exact("bounded", case)


def _risk(engine: Callable[[Any, Job], Frontier], case: Case) -> None:
    if "tolerance" not in case.spec:
        raise NotApplicable("a frontier reaches as far as a tolerance")
    try:
        frontier = engine(lowering := case.lowering(False), Job())
    except Declined as reason:
        if engine is by_solver:  # which takes every Task
            raise
        raise NotApplicable(str(reason)) from None
    found, wanted = [point[:2] for point in frontier.points], oracle.scores(case.spec)
    most, score = oracle.tolerance(case.spec), oracle.scorer(case.spec)
    expect("the frontier", oracle.frontier({*found, (0, 0)}, most), oracle.frontier(wanted, most))
    expect("the bound", frontier.bound, oracle.frontier(wanted, most)[-1][1])
    expect("the margin", oracle.margin(found), oracle.margin(wanted))
    expect("what the mappings score", found, [score(lowering.named(point.mapping)) for point in frontier.points])


def _learnt_layer(case: Case) -> None:
    """The same rows and tolerance, with the step from concepts to labels trained too."""
    task = case.model
    if not isinstance(task, Task) or not task.rows or "tolerance" not in case.spec or case.status == "intended-invalid":
        raise NotApplicable("it takes a Task with rows and a tolerance, whose intended mapping is valid")
    if is_joint(task) or task.lengths:
        raise NotApplicable("a learnt label layer takes neither `joint` nor varying lengths")
    task, most = replace(task, label_layer="learnt"), oracle.tolerance(case.spec)
    noise, scores = learnt_oracle.scores(case.spec)
    expect("the count", count(task, Job()).valid, sum(extra <= most for _, extra, _ in scores))
    found, pairs = risk(task, Job()), {(extra, wrong) for _, extra, wrong in scores}
    expect("the noise and the margin", (found.noise, found.margin), (noise, oracle.margin(pairs)))
    expect("the frontier", [(p.extra_errors, p.concept_errors) for p in found.frontier], oracle.frontier(pairs, most))


def _strict_learnt_layer(case: Case) -> None:
    """The same Task with a trained step from concepts to labels, which has to fit every row."""
    task = case.model
    if not isinstance(task, Task) or "tolerance" in case.spec or case.status == "intended-invalid":
        raise NotApplicable("it takes a Task without a tolerance, whose intended mapping is valid")
    if is_joint(task) or task.lengths:
        raise NotApplicable("a learnt label layer takes neither `joint` nor varying lengths")
    valid = list(filter(learnt_oracle.validator(case.spec), oracle.all_mappings(case.spec)))
    shortcuts = [mapping for mapping in valid if not learnt_oracle.renames(case.spec, mapping)]
    _expect_answers(replace(task, label_layer="learnt"), valid, shortcuts)


def _class_table(case: Case) -> None:
    """A table of its own, for which the input serves as the seed."""
    rng, path = Random(json.dumps(case.spec)), case.folder / "classes.csv"
    table = class_oracle.Table(rng, rng.choice(class_oracle.READINGS))
    path.write_text(table.text)
    try:
        _expect_answers(registry.load(str(path), **table.options), table.valid, table.shortcuts)
    except Disagreement as error:
        raise Disagreement(f"{error}, for {table.text!r} with {table.options}") from None


def _expect_answers(model: Problem | Task, valid: list[Mapping], shortcuts: list[Mapping]) -> None:
    found, verdict = count(model, Job()), verify(model, Job())
    expect("the count", (found.valid, found.kind), (len(valid), "exact"))
    expect("having shortcuts", (found.status == "shortcuts", verdict.status == "shortcuts"), (bool(shortcuts),) * 2)
    if shortcuts:
        expect(f"{verdict.witness} being a shortcut", verdict.witness in shortcuts, True)


def _listing(case: Case) -> None:
    listing = enumerate_shortcuts(case.model, job := Job(), cap=0)
    expect("the status", listing.status, case.status)
    if case.status != "intended-invalid":
        _expect_shortcuts(case, [dict(zip(names, row, strict=True)) for names, rows in job.emitted for row in rows])
        expect("the number listed", listing.listed, len(case.shortcuts))


def _verify(case: Case) -> None:
    result = verify(case.model, Job())
    expect("the verdict", result.status, case.status)
    if case.status == "shortcuts":
        expect(f"{result.witness} being a shortcut", True, result.witness in case.shortcuts)
        if oracle.is_task(case.spec) and not is_joint(case.model):  # a joint mapping knows no unseen world
            expect("mislabelling an unseen world", result.unseen, bool(oracle.mislabelled(case.spec, result.witness)))


def _clingo(case: Case) -> None:
    program, warnings = registry.dump(lowered(case.model, Job()), "asp"), []
    flags = ["0", *re.findall("--project", program.partition("\n")[0])]
    control = clingo.Control(flags, logger=lambda _, message: warnings.append(message))
    control.add(program)
    control.ground([("base", [])])
    if warnings:
        raise Disagreement(f"clingo warns: {warnings[0]}")
    pairs: dict[clingo.Symbol, tuple[Any, ...]] = {}  # taking a symbol apart costs more than solving

    def pair(atom: clingo.Symbol) -> tuple[Any, ...]:
        return pairs.get(atom) or pairs.setdefault(atom, tuple(map(_plain, atom.arguments)))

    with control.solve(yield_=True) as models:
        _expect_shortcuts(case, [dict(map(pair, model.symbols(shown=True))) for model in models])


def _plain(symbol: clingo.Symbol) -> int | str:
    if symbol.type == clingo.SymbolType.Number:
        return symbol.number
    return symbol.string if symbol.type == clingo.SymbolType.String else str(symbol)


@contextmanager
def _huge_support() -> Iterator[None]:
    """Sends a small support down the paths that a huge one takes."""
    stand_ins = {
        "rs_sat.tuning.SMALL_SUPPORT_STEPS": -1,
        "rs_sat.tuning.WHOLE_SUPPORT_STEPS": -1,
        "rs_sat.tuning.PLAIN_CHECK_STEPS": 10,
        "rs_sat.tuning.SMALL_JOINT_PAIRS": 0,
        "rs_sat.tuning.SEARCHED_JOINT_PAIRS": 0,
        **draw.LARGE_TABLE,
    }
    with ExitStack() as stack:
        for name, value in stand_ins.items():
            stack.enter_context(patch(name, value))
        yield


def _on_demand(check: Callable[[Case], None], case: Case) -> None:
    if not oracle.is_task(case.spec):
        raise NotApplicable("a Problem has no worlds")
    with _huge_support():
        check(case)


CHECKS: dict[str, Callable[[Case], None]] = {
    **{name: partial(_exact, name) for name in ENGINES if name not in ("approxmc", "montecarlo")},
    "approxmc": partial(_estimate, "approxmc"),
    "montecarlo": _montecarlo,
    "bounded": _bounded,
    "linear": _linear,
    "risk by search": partial(_risk, by_search),
    "risk by solver": partial(_risk, by_solver),
    "listing": _listing,
    "verify": _verify,
    "clingo": _clingo,
}
ON_DEMAND = {f"{name} on demand": partial(_on_demand, check) for name, check in CHECKS.items()}
CHECKS |= {
    "closed form": _closed_form,
    "risk by knapsack": partial(_risk, by_knapsack),
    "learnt layer": _learnt_layer,
    "strict learnt layer": _strict_learnt_layer,
    "class table": _class_table,
    "patterns": _patterns,
    "traced function": features.traced_function,
    "telling function": features.telling_function,
    "test": features.with_a_test,
    "traces": features.traces,
    **ON_DEMAND,
}
