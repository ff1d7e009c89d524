"""NeurASP's rules without grounding, its probabilistic rules and its hidden choices, against clingo world by world."""

from contextlib import suppress
from itertools import product
from random import Random

import pytest
from clingo.ast import ComparisonOperator

from rs_sat import count_solutions, tuning
from rs_sat.errors import InputError
from rs_sat.formats.asp import neurasp
from rs_sat.formats.asp.direct import derive, example
from rs_sat.formats.registry import load
from rs_sat.lowering.knowledge import Knowledge
from rs_sat.model import ops
from scripts.benchmark import neurasp_programs as programs
from scripts.end_to_end.formats import asp as clingo_programs, neurasp as generators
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


@pytest.fixture
def verdicts(monkeypatch):
    """Gets the result of each check against clingo, whose fallback would otherwise hide a fault."""
    found, original = [], example.agrees_with_clingo
    monkeypatch.setattr(example, "agrees_with_clingo", lambda *given: found.append(original(*given)) or found[-1])
    return found


def test_large_programs_label_worlds_as_clingo_does_at_the_default_thresholds(tmp_path, monkeypatch, verdicts, seeds):
    def too_slow(*_):
        raise Redraw

    monkeypatch.setattr(neurasp, "_with_networks", too_slow)
    compared = 0
    for seed in seeds(30):
        inputs, rules = generators.draw_large(random := Random(seed))
        (path := tmp_path / "p.lp").write_text(f"nn(digit(1,({';'.join(inputs)})), {list(range(8))}).\n{rules}")
        with suppress(Redraw, InputError):
            knowledge, pairs = Knowledge(load(path, label=("out/1",))), set()
            for _ in range(25):
                world = random.choices(range(random.choice([3, 8])), k=len(inputs))
                facts = "".join(f"digit(0,{name},{value})." for name, value in zip(sorted(inputs), world, strict=True))
                control = clingo_programs.grounded(rules + facts)
                with control.solve(yield_=True) as models:
                    held = frozenset(s for model in models for s in model.symbols(atoms=True) if s.name == "out")
                assert knowledge.supports(world) == bool(held), (rules, world)
                pairs |= {(knowledge.label(world), held)} if held else set()
            assert len(pairs) == len(dict(pairs)) == len({held for _, held in pairs}), rules
            compared += 1
    assert compared >= 10 and all(verdicts)


FIVE = "nn(d(1,(a;b;c;e;f)), [0,1,2,3,4,5,6,7,8,9]).\n"
FIVE += "total(A+B+C+E+F) :- ok, d(0,a,A), d(0,b,B), d(0,c,C), d(0,e,E), d(0,f,F).\n"


@pytest.mark.parametrize(
    "rules",
    [
        "banned(9). ok :- banned(V), #count { I : d(0,I,V) } = 0.",
        "banned(9). ok :- banned(V), 0 = #sum { 1,I : d(0,I,V) }.",
        "top(8). small(I) :- d(0,I,V), top(N), V = 0..N. ok :- small(a), small(b), small(c), small(e), small(f).",
    ],
)
def test_an_equality_holds_though_it_is_met_before_its_aggregate_or_interval(tmp_path, grounded, rules):
    (path := tmp_path / "p.lp").write_text(FIVE + rules)
    knowledge = Knowledge(load(path, label=("total/1",)))
    assert knowledge.supports((8, 0, 1, 2, 3)) and not knowledge.supports((9, 0, 1, 2, 3)) and not grounded


@pytest.mark.parametrize("rules", ["ok :- d(0,a,V), V < 5.", "ok. :- d(0,a,V), V < 5."])
def test_a_program_is_grounded_if_clingo_disagrees_with_its_direct_reading(tmp_path, monkeypatch, verdicts, rules):
    (path := tmp_path / "p.lp").write_text("nn(d(1,a), [0,4,5]). total(V) :- ok, d(0,a,V)." + rules)
    expected, right = labels_of(load(path, label=("total/1",))), derive.compare
    monkeypatch.setattr(tuning, "GROUNDED_INSTANCES", 0)
    wrong = {ComparisonOperator.LessThan: ComparisonOperator.LessEqual}
    monkeypatch.setattr(derive, "compare", lambda sign, a, b: right(wrong.get(sign, sign), a, b))
    assert labels_of(load(path, label=("total/1",))) == expected and verdicts == [False]


def test_rules_that_are_not_grounded_label_each_world_as_clingo_does(tmp_path, monkeypatch, grounded, verdicts):
    tasks = list(checked_tasks(generators.draw_direct, SEEDS, tmp_path, monkeypatch))
    assert len(tasks) > 2 * len(grounded) > 0 and all(verdicts)


def test_labels_keep_their_probabilities(tmp_path, monkeypatch):
    tasks = list(checked_tasks(generators.draw_chance, SEEDS // 6, tmp_path, monkeypatch))
    assert any(task.source.chance for task in tasks)


def test_choices_that_stay_hidden_label_each_world_as_clingo_does(tmp_path, monkeypatch):
    tasks = list(checked_tasks(generators.draw_hidden, SEEDS // 3, tmp_path, monkeypatch))
    assert any(task.hidden_variables for task in tasks)


def test_clingo_checks_a_rule_over_any_eight_images_on_those_that_are_asked_for(tmp_path, verdicts):
    images, names = [f"i{k}" for k in range(8)], [f"X{k}" for k in range(8)]
    body = ", ".join(f"d(0,X{k},V{k})" for k in range(8))
    (path := tmp_path / "p.lp").write_text(
        f"nn(d(1,({';'.join(images)})), [0,1,2,3]). add({','.join(names)},V0+V1+V2+V3+V4+V5+V6+V7) :- {body}."
        f"out(N) :- add({','.join(images)},N)."
    )
    assert Knowledge(load(path, label=("out/1",))).label((3,) * 8) == (24,) and verdicts == [True]


@pytest.mark.parametrize("way", programs.ADDITIONS)
def test_three_digit_addition_is_a_sum_and_is_not_grounded(tmp_path, grounded, way):
    text, label = programs.ADDITIONS[way]
    (path := tmp_path / "addition.lp").write_text(text)
    task = load(path, label=(label,))
    assert task.labels[0].value.expr is ops.linear(zip([100, 10, 1] * 2, map(ops.var, task.slots), strict=True))
    assert not grounded and not any("no rule" in each.assumed for each in task.source.open)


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
