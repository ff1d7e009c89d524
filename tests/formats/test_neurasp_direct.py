"""NeurASP's rules without grounding, its probabilistic rules and its hidden choices, against clingo world by world."""

from contextlib import suppress
from itertools import product
from random import Random

import pytest

from rs_sat import count_solutions, tuning
from rs_sat.errors import InputError
from rs_sat.formats.asp import neurasp
from rs_sat.formats.registry import load
from rs_sat.lowering.knowledge import Knowledge
from rs_sat.model import ops
from scripts.benchmark import neurasp_programs as programs
from scripts.end_to_end.formats import neurasp as generators
from scripts.end_to_end.program import Redraw

SEEDS = 60


def classes(labels):
    """The sets of worlds that share a label."""
    return {frozenset(world for world in labels if labels[world] == label) for label in labels.values()}


def labels_of(task):
    knowledge = Knowledge(task)
    worlds = filter(knowledge.supports, product(*[slot.domain for slot in task.slots]))
    return {world: knowledge.demand(world) for world in worlds}


@pytest.fixture
def grounded(monkeypatch):
    """Gets an entry each time that a program is grounded with its networks."""
    calls, original = [], neurasp._with_networks
    monkeypatch.setattr(neurasp, "_with_networks", lambda *given: calls.append(given) or original(*given))
    return calls


def checked_tasks(draw, seeds, tmp_path, monkeypatch):
    for seed in range(seeds):
        with suppress(Redraw):
            program = draw(Random(seed))
            [(name, text)] = program.files.items()
            (tmp_path / name).write_text(text)
            for setting, value in program.tuning.items():
                monkeypatch.setattr(tuning, setting, value)
            task, meaning = load(tmp_path / name, **program.flags), program.meaning
            assert classes(labels_of(task)) == classes({w: meaning.labels[w] for w in meaning.support}), text
            yield task


def test_rules_that_are_not_grounded_label_each_world_as_clingo_does(tmp_path, monkeypatch, grounded):
    tasks = list(checked_tasks(generators.draw_direct, SEEDS, tmp_path, monkeypatch))
    assert len(tasks) > 2 * len(grounded) > 0


def test_labels_keep_their_probabilities(tmp_path, monkeypatch):
    tasks = list(checked_tasks(generators.draw_chance, SEEDS // 6, tmp_path, monkeypatch))
    assert any("starting values" in note for task in tasks for note in task.source.notes)


def test_choices_that_stay_hidden_label_each_world_as_clingo_does(tmp_path, monkeypatch):
    tasks = list(checked_tasks(generators.draw_hidden, SEEDS // 3, tmp_path, monkeypatch))
    assert any(task.hidden_variables for task in tasks)


@pytest.mark.parametrize("way", programs.ADDITIONS)
def test_three_digit_addition_is_a_sum_and_is_not_grounded(tmp_path, grounded, way):
    text, label = programs.ADDITIONS[way]
    (path := tmp_path / "addition.lp").write_text(text)
    task = load(path, label=(label,))
    assert task.labels[0].value.expr is ops.linear(zip([100, 10, 1] * 2, map(ops.var, task.slots), strict=True))
    assert not grounded and not any("taken as false" in note for note in task.source.notes)


@pytest.mark.parametrize(
    ("rules", "label", "is_direct"),
    [
        ("out(U+V,U*V) :- d(0,a,U), d(1,a,V).", "out/2", True),
        ("out(I,J,(U+V)/2) :- d(I,a,U), d(J,a,V).", "out/3", True),
        ("out(U-V,I) :- d(I,a,U), d(0,a,V).", "out(L,1)", True),
        (
            "out(U+V) :- d(0,a,U), d(1,a,V), op(0,a,plus). out(U*V) :- d(0,a,U), d(1,a,V), op(0,a,O), O > plus.",
            "out(2)",
            True,
        ),
        ("out(K,0) :- K = 1..2, not d(_,a,K). out(K,1) :- K = 1..2, not out(K,0).", "out/2", False),
        ("out(U * 2000000000 + V) :- d(0,a,U), d(1,a,V).", "out/1", False),
        ("out(U & V) :- d(0,a,U), d(1,a,V).", "out/1", False),
        ("out(f(U)) :- d(0,a,U).", "out/1", False),
        ("out(U) :- d(0,a,U). -out(1) :- d(1,a,0).", "out/1", False),
    ],
)
def test_both_ways_of_reading_agree(tmp_path, monkeypatch, grounded, rules, label, is_direct):
    (path := tmp_path / "p.lp").write_text("nn(d(2,a), [0,1,2]). nn(op(1,a), [plus,times]).\n" + rules)
    expected = classes(labels_of(load(path, label=(label,))))
    monkeypatch.setattr(tuning, "GROUNDED_INSTANCES", 0)
    assert classes(labels_of(load(path, label=(label,)))) == expected
    assert len(grounded) == 2 - is_direct


SLIP = """nn(pips(2,roll), [1,2,3,4]).
parity(P) :- slip, guess(P).
parity((U+V)\\2) :- not slip, pips(0,roll,U), pips(1,roll,V).
1 guess(0); 0 guess(1).
"""


@pytest.mark.parametrize(
    "rule",
    ["0.2 slip; 0.8 sure.", "@.2::slip ;\n @8e-1::sure.", '0.33333333333333 slip; 0.33 sure; 0.33 a(1,"; 2 b.").'],
)
def test_probabilistic_rules_as_they_are_written(tmp_path, rule):
    (path := tmp_path / "slip.lp").write_text(SLIP + rule)
    assert count_solutions(path, label="parity/1").valid == 2 * 2**4


@pytest.mark.parametrize(
    ("rule", "words"),
    [
        ("0.2 slip.", "slip.lp:5:1: .*add up to 0.2"),
        ("0.2 slip(X); 0.8 sure(X) :- pips(0,roll,X).", "no variables or body"),
        ("0.2 slip; sure.", "a number before each atom"),
        ("0.5 slip; 0.5 guess(0).", "twice"),
    ],
)
def test_probabilistic_rules_that_are_refused(tmp_path, rule, words):
    (path := tmp_path / "slip.lp").write_text(SLIP + rule)
    with pytest.raises(InputError, match=words):
        load(path, label=("parity/1",))
