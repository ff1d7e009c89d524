"""DeepProbLog programs are read as the framework trains them, and say what they leave open."""

from contextlib import suppress
from itertools import product
from random import Random

import pytest

import rs_sat
from rs_sat.analyses.risk import COMMAND as RISK
from rs_sat.errors import InputError
from rs_sat.formats import registry
from rs_sat.formats.deepproblog.symbolic.check import Check
from rs_sat.formats.deepproblog.symbolic.interpreter import Interpreter
from rs_sat.model import ops
from rs_sat.model.fingerprint import fingerprint
from scripts.end_to_end.formats.deepproblog import draw
from scripts.end_to_end.program import Redraw

EYE = "nn(eye,[X],Y,[0,1,2]) :: d(X,Y).\n"
ADD = EYE + "add(X,Y,L) :- d(X,A), d(Y,B), L is A+B. leq(X,Y) :- d(X,A), d(Y,B), A =< B.\n"
HEADS = EYE + "nn(ear,[X],Y,[0,1,2]) :: e(X,Y). add(X,Y,L) :- d(X,A), e(Y,B), L is A+B."
NOISY = EYE + "0.6::q(X) :- d(X,0). 0.9::q(X) :- d(X,1)."
FLIP = EYE + r"t(0.2)::flip. q(X,L) :- d(X,L), \+ flip. q(X,L) :- d(X,V), flip, L is 2-V."
GATE = "nn(gate,[A,B],C,[0,1]) :: g(A,B,C).\n"


@pytest.fixture
def read(tmp_path):
    def read(text, *queries, **flags):
        path = tmp_path / "program.pl"
        path.write_text(text)
        return registry.load(path, query=queries, **flags)

    return read


def valid(model):
    return rs_sat.count_solutions(model).valid


@pytest.mark.parametrize(("grounded", "apart"), [(False, 100), (False, 0), (True, 100)])
def test_a_mapping_may_add_answers(read, grounded, apart, monkeypatch):
    monkeypatch.setattr("rs_sat.tuning.ANSWERS_APART", apart)
    rules, worlds = EYE + "q(L) :- d(a,A), d(b,B), (L is A*B ; A > 0, L is A-2).", list(product(range(3), repeat=2))
    answers = {(a, b): {a * b, a - 2} if a else {0} for a, b in worlds}
    maps = list(product(range(3), repeat=3))
    keeping = sum(all(answers[a, b] <= answers[m[a], m[b]] for a, b in worlds) for m in maps)
    equal = sum(all(answers[a, b] == answers[m[a], m[b]] for a, b in worlds) for m in maps)
    assert valid(read(rules, "q(L)", grounded=grounded)) == keeping
    assert valid(read(rules, "q(L)", grounded=grounded, with_negatives=True)) == equal


def test_a_table_may_add_answers(read):
    rules = GATE + "q(A,B,hat) :- g(A,B,_). q(A,B,coat) :- g(A,B,1)."
    assert valid(read(rules, "q(0,0,L)", intended="gate(0,0)=0")) == 2
    assert valid(read(rules, "q(0,0,L)", intended="gate(0,0)=0", with_negatives=True)) == 1


def test_a_query_that_is_too_large_to_ground_may_add_answers(read, tmp_path, monkeypatch):
    monkeypatch.setattr("rs_sat.tuning.GROUNDING_STEPS", 0)
    monkeypatch.setattr("rs_sat.tuning.SYMBOLIC_UNITS", 0)
    (rows := tmp_path / "rows.csv").write_text("a\n0\n1\n2\n")
    rules = EYE + "q(hat) :- d(a,0). q(coat) :- d(a,V), V > 0. q(boots) :- d(a,2)."
    assert valid(read(rules, "q(L)", support=rows)) == 2
    assert valid(read(rules, "q(L)", support=rows, with_negatives=True)) == 1


@pytest.mark.parametrize(
    "lines",
    [
        "add(tensor(train(0)),tensor(train(1)),4). add(tensor(train(2)),tensor(train(3)),1).",
        "add(tensor(train(0)),tensor(train(1)),4). leq(tensor(train(2)),tensor(train(3))).",
        "add(i1,i2,4). add(i2,i3,1).",
        "add(10,11,4). add(12,13,1).",
    ],
)
def test_lines_of_a_data_file_are_no_queries(read, lines):
    with pytest.raises(InputError, match=r"single examples.*--support"):
        read(ADD, lines, positive_only=True)


def test_ground_queries_on_the_same_images_are_kinds_of_example(read):
    assert len(read(ADD, "add(x,y,4). add(y,x,1). leq(x,y).", positive_only=True).labels) == 3


def test_what_chance_rules_out(read):
    with pytest.raises(InputError, match="chance"):
        read(NOISY, "q(x)", positive_only=True)
    task = read(NOISY, "q(x)", with_negatives=True)
    with pytest.raises(InputError, match="chance"):
        rs_sat.risk(task)
    assert not RISK.section.applies(task)


@pytest.mark.parametrize(
    ("text", "query", "flags", "status"),
    [
        (ADD, "add(x,y,L)", {}, "shortcut-free"),
        (ADD, "add(1,2,L)", {}, "depends"),
        (ADD, "leq(x,y)", {}, "depends"),
        (ADD, "leq(x,y)", {"with_negatives": True}, "shortcut-free"),
        (HEADS, "add(x,y,L)", {}, "shortcut-free"),
        (HEADS, "add(x,x,L)", {}, "depends"),
        (HEADS, "add(x,x,L)", {"architecture": "shared"}, "shortcut-free"),
        (HEADS, "d(x,L)", {}, "depends"),
        (FLIP, "q(x,L)", {}, "depends"),
        (FLIP.replace("t(0.2)", "0.2"), "q(x,L)", {}, "shortcut-free"),
        (NOISY, "q(x)", {}, "depends"),
        (NOISY, "q(x)", {"with_negatives": True}, "shortcut-free"),
        (GATE, "g(0,0,1)", {"intended": "gate(0,0)=1"}, "shortcut-free"),
        (GATE, "g(0,0,1)", {"intended": "gate(0,0)=0"}, "depends"),
    ],
)
def test_what_is_left_open(read, text, query, flags, status):
    assert rs_sat.verify(read(text, query, **flags)).status == status


@pytest.mark.parametrize("query", ["add(x,y,L)", "leq(x,y)"])
def test_a_faulty_run_on_symbols_falls_back_on_problog(read, monkeypatch, query):
    right, plain = read(ADD, query, grounded=True), Interpreter.answers

    def faulty(run, goal):
        found = plain(run, goal)
        first = ops.var(next(iter(run.variables.values())))
        return [each._replace(condition=ops.and_(each.condition, ops.ne(first, ops.const(1)))) for each in found]

    monkeypatch.setattr(Interpreter, "answers", faulty)
    assert fingerprint(read(ADD, query)) == fingerprint(right)
    monkeypatch.setattr(Check, "_expect", lambda *_: None)
    assert fingerprint(read(ADD, query)) != fingerprint(right)


def test_the_differential_run_reaches_the_interpreter(read, monkeypatch):
    checked, drawn = {}, []
    monkeypatch.setattr(Check, "_expect", lambda _, agreed: checked.setdefault(seed, []).append(agreed))
    for seed in range(10):
        with suppress(Redraw):
            program = draw(Random(seed))
            flags = dict(program.flags)
            read(program.files["program.pl"], *flags.pop("query"), **flags)
            drawn.append(seed)
    assert len(checked) > len(drawn) / 2
    assert all(map(all, checked.values()))
