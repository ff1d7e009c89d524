"""Every analysis under a tolerance, with uneven counts and wrong labels, against brute force."""

from itertools import combinations, product
from math import comb
from random import Random
from zlib import crc32

import draw
import oracle
import pytest
import repair_oracle
import test_analyse
import test_labels
from in_process import count, enumerate_shortcuts, plan_labels, repair, risk, verify
from ruamel.yaml import YAML

from rs_sat.engines.joint.tolerant import count_tolerant
from rs_sat.engines.risk.by_knapsack import by_knapsack
from rs_sat.engines.risk.by_search import by_search
from rs_sat.engines.risk.by_solver import by_solver
from rs_sat.engines.risk.margins import Margins
from rs_sat.errors import EngineError
from rs_sat.formats.yaml.writer import dump
from rs_sat.lowering.lower import lower
from rs_sat.runtime.job import Job

KINDS = list(product(draw.ARCHITECTURES, draw.MAPPINGS))
every_kind = pytest.mark.parametrize(("architecture", "mappings"), KINDS)


def drawn(seed, architecture, mappings):
    """A Task that has rows, and whose intended mapping is valid."""
    specs = (draw.tolerant_task(1000 * seed + i, architecture, mappings) for i in range(500))
    return next(filter(oracle.table, specs))


@pytest.fixture
def specs(architecture, mappings, seeds, request, monkeypatch):
    """`specs(n)` is n Tasks that no other test has. Every second one is treated as a large table would be."""

    def specs(number):
        first = crc32(request.node.name.encode()) % 1000
        for seed in seeds(number):
            with monkeypatch.context() as patches:
                for name, value in draw.LARGE_TABLE.items() if (first + seed) % 2 else ():
                    patches.setattr(name, value)
                yield drawn(first + seed, architecture, mappings)

    return specs


def keys(mappings):
    return sorted(sorted(map(str, mapping.items())) for mapping in mappings)


@every_kind
def test_every_method_counts_the_mappings_within_the_tolerance(architecture, specs, load):
    for spec in specs(1):
        model, valid = load(spec), len(oracle.valid_mappings(spec))
        for method in ("auto", "structure", "enumerate", "ganak", "bounded", "linear", "quantify", "group", "approxmc"):
            try:
                result = count(model, Job(), method=method, cap=0)
            except EngineError as error:
                assert "cannot count this input" in str(error)
                assert method in ("linear", "quantify", "group") or (method, architecture) == ("bounded", "joint")
                continue
            if result.kind == "approximate":
                assert method == "approxmc" and valid / 1.8 <= result.valid <= valid * 1.8
            else:
                assert (result.valid, result.kind) == (valid, "exact"), method


@every_kind
def test_the_shortcuts_are_listed_and_verified(specs, load):
    for spec in specs(3):
        model, shortcuts = load(spec), oracle.shortcuts(spec)
        enumerate_shortcuts(model, job := Job(), cap=0)
        assert keys(dict(zip(names, row, strict=True)) for names, rows in job.emitted for row in rows) == keys(
            shortcuts
        )
        result = verify(model, Job())
        assert result.status == ("shortcuts" if shortcuts else "shortcut-free")
        assert result.witness in (shortcuts or [None])
        assert (result.rows, result.noise) == (oracle.table(spec).total(), oracle.noise(spec))
        assert result.margin in (None, oracle.margin(oracle.scores(spec)))  # it is given up after a moment


@every_kind
def test_risk_gives_the_frontier_and_the_margin(specs, load):
    for spec in specs(2):
        result, pairs, rows = risk(load(spec), Job()), oracle.scores(spec), oracle.table(spec).total()
        wanted = oracle.frontier(pairs, oracle.tolerance(spec))
        assert [(point.extra_errors, point.concept_errors) for point in result.frontier] == wanted
        assert (result.rows, result.noise, result.margin) == (rows, oracle.noise(spec), oracle.margin(pairs))
        assert (result.optimal, result.most_concept_errors) == (True, wanted[-1][1])
        for point in result.frontier:
            assert point.mapping in oracle.valid_mappings(spec)
            assert oracle.scorer(spec)(point.mapping) == (point.extra_errors, point.concept_errors)
            assert point.label_accuracy == pytest.approx(1 - (result.noise + point.extra_errors) / rows)
            assert point.concept_accuracy == pytest.approx(1 - point.concept_errors / rows / len(oracle.slots(spec)))


class Listener(Job):
    """Keeps all that a limit could have left as the answer."""

    def __init__(self):
        super().__init__()
        self.heard = []

    def known(self, value):
        self.heard.append(value)


@every_kind
def test_each_engine_of_risk_claims_at_every_moment_only_what_is_true(architecture, specs, load):
    for spec in specs(6):
        model, pairs, most = load(spec), oracle.scores(spec), oracle.tolerance(spec)
        wanted, margin = oracle.frontier(pairs, most), oracle.margin(pairs)
        engines = [by_solver] if architecture == "joint" else [by_solver, by_search]
        if architecture == "joint" and spec["mappings"] == "all" and not spec.get("constraints"):
            engines.append(by_knapsack)
        for engine in engines:
            final = engine(lower(model), job := Listener())
            assert final.complete and final.margin_proved
            for frontier in [*job.heard, final]:
                found = [point[:2] for point in frontier.points]
                assert set(found) <= pairs
                assert frontier.bound is None or frontier.bound >= wanted[-1][1]
                assert not frontier.complete or oracle.frontier({*found, (0, 0)}, most) == wanted
                assert not frontier.margin_proved or oracle.margin(found) == margin
        if architecture != "joint":
            nearest = Margins(1e12).nearest(model)
            assert (nearest and nearest.extra_errors) == margin


@every_kind
def test_without_noise_a_tolerance_of_0_is_no_tolerance(architecture, mappings, load, seeds):
    for seed in seeds(3):
        spec = (draw.task, draw.symmetric_task)[seed % 2](seed, architecture, mappings, 300)
        strict, tolerant = count(load(spec), Job()), count(load(spec | {"tolerance": 0}), Job())
        assert (tolerant.status, tolerant.valid, tolerant.kind) == (strict.status, strict.valid, "exact")


@every_kind
def test_analyse_and_labels_take_the_tolerance(architecture, mappings, load, seeds):
    for seed in seeds(2):
        spec = drawn(seed + 13, architecture, mappings)
        test_analyse.check(spec, model := load(spec))
        plan = plan_labels(model, Job(), strategy="greedy")
        test_labels.check_plan(spec, oracle.valid_mappings(spec), oracle.intended(spec), plan)


@pytest.mark.parametrize("by", ["pins", "library", "annotations", "examples"])
@pytest.mark.parametrize("architecture", draw.ARCHITECTURES)
def test_the_cheapest_repair_leaves_no_near_shortcut(architecture, by, load, seeds):
    for seed in seeds(4):
        spec = drawn(seed + 15, architecture, draw.MAPPINGS[seed // 2 % 2])
        if by == "library":
            spec = spec | {"candidates": draw.library(seed, spec)}
        if (architecture, by) == ("joint", "examples"):  # a new world is a new output, which the next test allows for
            spec = spec | {"mappings": "all"}
        if by == "examples":  # a share would grow with the copies
            spec = spec | {"tolerance": oracle.tolerance(spec)}
        least, result = repair_oracle.minimum_cost(spec, by), repair(load(spec), Job(), by=by)
        if least is None:
            assert result.status == "impossible"
            continue
        assert (result.status, result.optimal) == ("repaired", True)
        assert result.cost == result.lower_bound == pytest.approx(float(least))
        added = [repair_oracle.offers(spec, by)[name] for name in result.added]
        if by == "examples":
            added = [offer | {"copies": copies} for offer, copies in zip(added, result.copies or (), strict=True)]
            for i, offer in enumerate(added):
                fewer = [*added[:i], offer | {"copies": offer["copies"] - 1}, *added[i + 1 :]]
                assert repair_oracle.survivors(spec, fewer, oracle.shortcuts(spec))
        assert not repair_oracle.survivors(spec, added, oracle.shortcuts(spec))
        written = YAML(typ="safe", pure=True).load(dump(result.repaired))
        assert (oracle.noise(written), oracle.tolerance(written)) == (oracle.noise(spec), oracle.tolerance(spec))
        assert oracle.table(written).total() == oracle.table(repair_oracle.extended(spec, added)).total()
        assert verify(load(written), Job()).status == "shortcut-free"


@pytest.mark.parametrize("mappings", draw.MAPPINGS)
def test_examples_repair_a_joint_task_whose_labels_tell_its_worlds_apart(mappings, load, seeds):
    costs = set()
    for seed in seeds(12):
        rng = Random(seed)
        support = rng.sample([[0], [1], [2], [3]], rng.randint(1, 4))
        spec = {"types": {"d": "0..3"}, "slots": {"a": "d"}, "label": rng.choice(["a", "a", "min(a, 2)"])}
        spec |= {"architecture": "joint", "mappings": mappings, "support": support}
        spec = draw.with_rows(seed, spec | {"annotated": rng.sample(support, rng.randint(0, 1))})
        spec["tolerance"], menu = oracle.tolerance(spec), list(repair_oracle.offers(spec, "examples").values())
        choices = (chosen for size in range(5) for chosen in combinations(menu, size))
        least = next((len(each) for each in choices if not oracle.shortcuts(repair_oracle.extended(spec, each))), None)
        result = repair(load(spec), Job(), by="examples")
        assert (result.status, result.cost) == ("impossible" if least is None else "repaired", least)
        if least is not None:
            assert result.optimal and not oracle.shortcuts(YAML(typ="safe", pure=True).load(dump(result.repaired)))
        costs.add(least)
    assert len(costs) > 2


@pytest.mark.parametrize("by_diagram", [True, False])
def test_the_closed_form_for_joint_counts_within_a_tolerance(by_diagram, load, seeds, monkeypatch):
    if not by_diagram:
        monkeypatch.setattr("rs_sat.tuning.HISTOGRAM_UNITS_PER_LABEL", 0)
    for seed in seeds(40):
        spec = draw.tolerant_task(seed, "joint", "all") | {"constraints": []}
        assert count_tolerant(load(spec)).expanded() == len(oracle.valid_mappings(spec))


def test_the_knapsack_gives_the_frontier_of_a_joint_task(load, seeds):
    for seed in seeds(40):
        spec = draw.tolerant_task(seed, "joint", "all") | {"constraints": []}
        frontier, pairs = by_knapsack(lower(load(spec)), Job()), oracle.scores(spec)
        found, most = [point[:2] for point in frontier.points], oracle.tolerance(spec)
        assert oracle.frontier({*found, (0, 0)}, most) == oracle.frontier(pairs, most)
        assert oracle.margin(found) == oracle.margin(pairs)
        mappings = [lower(load(spec)).named(point.mapping) for point in frontier.points]
        assert list(map(oracle.scorer(spec), mappings)) == found and all(map(oracle.supervisor(spec), mappings))


def test_a_joint_task_too_large_to_lower_is_still_answered(load):
    spec = {"slots": {"x": "bool[12]"}, "label": "xor(x)", "architecture": "joint", "tolerance": 3}
    result = count(load(spec), Job())
    assert (result.valid, result.kind) == (2048**4096 * sum(comb(4096, wrong) for wrong in range(4)), "exact")
    assert verify(load(spec), Job()).status == "shortcuts"
    # Flipping all the bits keeps a sum only if half of them are set, and else the best is to flip as many of each kind.
    kept = sum(comb(12, ones) * 2 * min(ones, 12 - ones) for ones in range(13))
    frontier = risk(load(spec | {"label": "sum(x)"}), Job()).frontier
    assert [(p.extra_errors, p.concept_errors - kept) for p in frontier] == [(0, 0), (1, 12), (2, 24), (3, 34)]
