"""`labels`: each choice and each count against brute force, and the dialogue of `--interactive`."""

import json
import subprocess
import sys
from collections import Counter
from itertools import count, product
from random import Random

import draw
import oracle
import pytest
from in_process import plan_labels

from rs_sat.runtime.job import Job

KINDS = list(product(draw.ARCHITECTURES, draw.MAPPINGS))
STRATEGIES = ("uncertainty", "greedy", "random")


class User(Job):
    """Answers from a mapping, after trying a concept that no valid mapping has left if there is one."""

    def __init__(self, spec, mapping, seed):
        super().__init__(seed)
        self.mapping, self.taken, self.refused = mapping, [], None
        self.concepts = {output: concepts for meant, concepts, _ in oracle.tables(spec) for output in meant}

    def ask(self, question):
        assert (question.complaint is None) == (self.refused is None)
        if question.complaint:
            assert f"no valid mapping has {question.output} -> {self.refused}" in question.complaint
        elif wrong := [concept for concept in self.concepts[question.output] if concept not in question.possible]:
            self.refused = wrong[0]
            return str(wrong[0])
        self.refused = None
        self.taken.append(question)
        return str(self.mapping[question.output])


def check_plan(spec, valid, truth, plan, questions=None):
    left, varying = valid, sum(len({m[output] for m in valid}) > 1 for output in truth)
    concepts = max((len(each) for meant, each, _ in oracle.tables(spec) if meant), default=0)
    assert (plan.valid, plan.kind) == (len(valid), "exact")
    assert plan.query_bounds == (next(q for q in count() if concepts**q >= len(valid)), varying)
    for i, query in enumerate(plan.queries):
        assert len(left) > 1
        uses = {output: Counter(m[output] for m in left) for output in truth}
        if plan.strategy == "uncertainty":
            assert len(uses[query.output]) == max(map(len, uses.values()))
        if plan.strategy == "greedy":
            expected = {output: sum(uses[output][m[output]] for m in left) for output in truth}
            assert expected[query.output] == min(expected.values())
        if questions is not None:
            assert (set(questions[i].possible), questions[i].remaining) == (set(uses[query.output]), len(left))
        left = [m for m in left if m[query.output] == truth[query.output]]
        assert (query.concept, query.remaining, query.kind) == (truth[query.output], len(left), "exact")
    assert left == [truth] == [plan.mapping]
    assert len({query.output for query in plan.queries}) == len(plan.queries)
    if plan.strategy != "random":  # Proposition 3
        assert len(plan.queries) <= min(len(valid) - 1, varying)


def check(spec, model, seed):
    valid = oracle.valid_mappings(spec)
    for strategy in STRATEGIES:
        plan = plan_labels(model, Job(seed), strategy=strategy)
        assert plan.status == oracle.status(spec, valid)
        if plan.status == "intended-invalid":
            assert plan.violation and not plan.queries
            continue
        check_plan(spec, valid, oracle.intended(spec), plan)
        user = User(spec, Random(f"{seed} {strategy}").choice(valid), seed)
        check_plan(spec, valid, user.mapping, plan_labels(model, user, strategy=strategy, interactive=True), user.taken)


@pytest.mark.parametrize("mappings", draw.MAPPINGS)
def test_problems(mappings, load, seeds):
    for seed in seeds(6):
        check(spec := draw.problem(seed, mappings), load(spec), seed)


@pytest.mark.parametrize("drawn", [draw.task, draw.symmetric_task])
@pytest.mark.parametrize(("architecture", "mappings"), KINDS)
def test_tasks(drawn, architecture, mappings, lowering, load, seeds):
    for seed in seeds(1):
        check(spec := drawn(f"{lowering} {seed}", architecture, mappings, limit=800), load(spec), seed)


@pytest.mark.parametrize(("architecture", "mappings"), [kind for kind in KINDS if kind[0] != "joint"])
def test_groups_on_all_worlds(architecture, mappings, load, seeds):
    for seed in seeds(1):
        spec = draw.symmetric_task(seed, architecture, mappings, limit=800) | {"support": "all"}
        check(spec, load(spec), seed)


def test_the_seed_decides_the_random_order(load):
    model = load({"outputs": list("abcde"), "concepts": "0..4", "constraints": []})
    plans = [plan_labels(model, Job(seed), strategy="random").queries for seed in (0, 0, 1, 2)]
    assert plans[0] == plans[1] and len(set(plans)) > 1


LAMPS = {
    "outputs": ["a", "b"],
    "concepts": ["red", "amber", "green", "blue"],
    "constraints": ["a != blue", "b != blue", "a != b"],
}


@pytest.fixture
def converse(tmp_path):
    def converse(spec, answers):
        (path := tmp_path / "input.json").write_text(json.dumps(spec))
        line = [sys.executable, "-m", "rs_sat", "labels", str(path), "--interactive", "--json"]
        done = subprocess.run(line, input=answers, capture_output=True, text=True, timeout=120)
        assert "Traceback" not in done.stderr
        return done.returncode, json.loads(done.stdout), done.stderr

    return converse


def test_a_contradicting_answer_is_explained_and_asked_again(converse):
    code, result, said = converse(LAMPS, "blue\npurple\n\n RED \nred\namber\n")
    assert (code, result["mapping"]) == (0, {"a": "red", "b": "amber"})
    assert "No valid mapping has a -> blue, whatever the other answers" in said and "a != blue" in said
    assert "'purple' is not a concept of a" in said
    assert "No valid mapping has b -> red after the answer a -> red" in said
    assert (said.count("concept of a?"), said.count("concept of b?")) == (4, 2)


@pytest.mark.parametrize(("architecture", "wrong"), [("shared", "2"), ("joint", "(2)")])
def test_a_refusal_names_what_restricts_a_task(architecture, wrong, converse):
    spec = {"types": {"d": "0..2"}, "slots": {"x": "d"}, "label": "x == 2", "mappings": "bijective"}
    _, _, said = converse(spec | {"architecture": architecture}, wrong + "\n")
    assert "whatever the other answers: the training labels and being one-to-one rule it out." in said


def test_an_answer_other_than_the_intended_one_is_followed(converse):
    code, result, _ = converse(LAMPS, "green\nred")
    assert (code, result["mapping"]) == (0, {"a": "green", "b": "red"})
    steps = [(query["output"], query["concept"], query["remaining"]) for query in result["queries"]]
    assert steps == [("a", "green", "2"), ("b", "red", "1")]


def test_the_end_of_input_keeps_the_answers_so_far(converse):
    code, result, said = converse(LAMPS, "green\n")
    assert (code, result["mapping"], len(result["queries"])) == (3, None, 1)
    assert "the answers ended" in said
