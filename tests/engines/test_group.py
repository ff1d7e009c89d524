"""The group of a Task's symmetries gives the mappings that brute force does, and its explanation is true."""

import re
from dataclasses import replace
from itertools import combinations, pairwise

import draw
import oracle
import pytest
from in_process import count

from rs_sat.engines.group.budget import GroupBudget
from rs_sat.engines.group.explain import explain
from rs_sat.engines.group.solve import find_symmetry
from rs_sat.errors import Declined, EngineError
from rs_sat.lowering.task import TaskLowering
from rs_sat.runtime.job import Job

AMPLE = GroupBudget(search_units=1e9, conflicts=10**6, worlds=10**4, cosets=10**4)


@pytest.fixture(params=["colours", "solver", "branching"])
def budget(request, monkeypatch):
    """The three ways to find an automorphism. Small Tasks would only ever need the first."""
    if request.param == "branching":
        monkeypatch.setattr("rs_sat.engines.group.automorphisms._Finder._dive", lambda *args: None)
    return replace(AMPLE, diagram_units=0) if request.param == "solver" else AMPLE


def frozen(mappings):
    return sorted(sorted(mapping.items()) for mapping in mappings)


def must_answer(spec):
    ties = any(" or " in text for text in spec.get("constraints", []))
    whole = len(oracle.support(spec)) == len(oracle.worlds(spec)) and "when" not in str(spec["label"])
    return not ties and (spec["mappings"] == "bijective" or (whole and not isinstance(spec["support"], dict)))


def check(task, spec, budget):
    """Whether the group answered."""
    space = TaskLowering(task, on_demand=True)
    try:
        symmetry = find_symmetry(space, budget, Job())
    except Declined:
        assert not must_answer(spec)
        return False
    valid = oracle.valid_mappings(spec)
    assert symmetry.count() == len(valid)
    assert frozen(map(space.named, symmetry.mappings())) == frozen(valid)
    explanation = explain(symmetry.with_worlds())
    assert set(explanation.worlds) <= set(oracle.support(spec))
    if explanation.worlds_suffice:
        worlds = [*explanation.worlds, *[world for world, _ in oracle.annotations(spec)]]
        assert oracle.valid_mappings(spec | {"support": worlds}) == valid
    for sentence in explanation.swaps + explanation.merges:
        for claim in claims(spec, sentence):
            assert any(all(mapping[output] in concepts for output, concepts in claim) for mapping in valid), sentence
    return True


def claims(spec, sentence):
    """For each move that a sentence allows, the concepts that some outputs take."""
    if found := re.fullmatch(r"the labels never tell apart the values (.*) of (\S+), so these may (\w+)", sentence):
        pairs = combinations(found[1].split(", "), 2)
        names = [(f"{found[2]}({a})", f"{found[2]}({b})") for a, b in pairs]
        if found[3] == "swap":
            return [moved(a, b) + moved(b, a) for a, b in names]
        return [moved(a, b) + moved(b, b) for a, b in names] + [moved(a, a) + moved(b, a) for a, b in names]
    if "as far as" in sentence:
        return []
    if found := re.fullmatch(r"no label depends on (\S+), so it may read any slot of its type", sentence):
        slots = oracle.slots(spec)
        return [moved(slot, found[1]) for slot in slots if slots[slot] == slots[found[1]]]
    if found := re.fullmatch(r"any two of .* may swap: (.*)|(.*) may swap", sentence):
        names = re.findall(r"[^\s,(]+(?:\(.*?\))?", found[1] or found[2].replace(" and ", " "))
        return [moved(a, b) + moved(b, a) for a, b in combinations(names, 2)]
    claim = []
    for cycle in sentence.split("these may change together: ")[1].split("; "):
        names = re.split(" <?-> ", cycle)
        names += names[:1] * ("<->" in cycle)
        claim += [part for pair in pairwise(names) for part in moved(*pair)]
    return [claim]


def moved(source, target):
    if "(" not in source:
        return [(target, [source])]
    seen, (table, predicted) = source[:-1].split("(")[1], target[:-1].split("(")
    concepts = [int(word) if word.lstrip("-").isdigit() else word for word in predicted.split(", ")]
    return [(f"{table}({value})", concepts) for value in seen.split(", ")]


@pytest.mark.parametrize("mappings", draw.MAPPINGS)
@pytest.mark.parametrize("architecture", ["shared", "per-slot", "rewired", "permuted"])
def test_against_brute_force(load, seeds, budget, architecture, mappings):
    specs = [draw.symmetric_task(seed, architecture, mappings) for seed in seeds(10)]
    specs += [draw.task(seed, architecture, mappings, limit=2000) for seed in seeds(3)]
    answered = [check(load(spec), spec, budget) for spec in specs]
    assert sum(answered) >= len(specs) / 4


def test_the_forced_method_answers_or_says_why_not(load):
    parity = {"slots": {"x": "bool[4]"}, "label": "xor(x)", "architecture": "permuted"}
    result = count(load(parity), Job(), method="group")
    assert (result.valid, result.kind, result.method) == (24 * 8, "exact", "group")
    with pytest.raises(EngineError, match="use --method auto"):
        count(load(parity | {"support": [[0, 0, 0, 0]]}), Job(), method="group")
