"""What DeepProbLog's sets of answers, chance, encoders and lookup tables mean, against brute force."""

from fractions import Fraction
from itertools import product

import pytest

from rs_sat import count_solutions
from rs_sat.errors import InputError
from rs_sat.formats import registry
from rs_sat.model.evaluate import Evaluator

EYE = "nn(eye,[X],Y,[0,1,2]) :: d(X,Y).\n"
SLIP = (
    EYE + r"t(0.2)::slip. 1/2::guess(0); 0.5::guess(1). q(L) :- slip, guess(L). q(L) :- \+ slip, d(a,V), L is V mod 2."
)
BOTH = EYE + "q(L) :- d(a,L) ; d(b,L)."
KEEP = (
    "nn(judge,[A,B],C,[first,second]) :: keep(A,B,C). max(A,B,A) :- keep(A,B,first). max(A,B,B) :- keep(A,B,second).\n"
)
SORT = r"""
nn(swap_net,[X,Y]) :: swap(X,Y).
order(X,Y,X,Y) :- \+ swap(X,Y).
order(X,Y,Y,X) :- swap(X,Y).
low(I,J,L) :- d(I,X), d(J,Y), order(X,Y,L,_).
"""


@pytest.fixture
def read(tmp_path):
    def read(text, *queries, **flags):
        path = tmp_path / "program.pl"
        path.write_text(text)
        return registry.load(path, query=queries, **flags)

    return read


def labels(task):
    evaluate = Evaluator([task.labels[0].value.expr])
    return [evaluate(world)[0] for world in product(*[slot.domain for slot in task.slots])]


def valid(model):
    return count_solutions(model).valid


def brute_force(slots, label):
    worlds = list(product(range(3), repeat=slots))
    return sum(all(label(*[m[v] for v in g]) == label(*g) for g in worlds) for m in product(range(3), repeat=3))


def test_with_negatives_several_answers_are_their_set(read):
    task = read(BOTH, "q(L)", with_negatives=True)
    assert labels(task)[:4] == ["0", "{0, 1}", "{0, 2}", "{0, 1}"]
    assert "their set" in " ".join(task.source.notes)


@pytest.mark.parametrize(
    ("rules", "expected"),
    [
        (SLIP.removeprefix(EYE), ["{0: 9/10, 1: 1/10}", "{0: 1/10, 1: 9/10}", "{0: 9/10, 1: 1/10}"]),
        ("P::w(P). q(y) :- d(a,V), P is (V+1)/3, w(P).", ["{y: 1/3}", "{y: 2/3}", "y"]),
        ("0.1::u. 0.1::u. q(y) :- d(a,0) ; u.", ["y", "{y: 19/100}", "{y: 19/100}"]),
        ("0.5::u(N) :- between(0,N,_). q(y) :- d(a,N), u(N).", ["{y: 1/2}", "{y: 3/4}", "{y: 7/8}"]),
        (r"0.5::u(N) :- \+ member(_,[]). q(y) :- d(a,N), u(N), u(0).", ["{y: 1/2}", "{y: 1/4}", "{y: 1/4}"]),
        ("0.5::u; 0.5::v. q(y) :- u, v ; d(a,0). q(n) :- d(a,V), V > 0, (u ; v).", ["y", "n", "n"]),
        ("t(0.5)::u; t(0.5)::v; t(0.5)::w. q(y) :- d(a,0), u ; d(a,1), w ; d(a,2).", ["{y: 1/3}", "{y: 1/3}", "y"]),
    ],
)
def test_probabilities(read, rules, expected):
    assert labels(read(EYE + rules, "q(L)")) == expected


def test_a_ground_query_is_true_with_a_probability(read):
    assert labels(read(EYE + "0.25::u. q :- d(a,1), u ; d(a,2).", "q")) == ["0", "{0: 3/4, 1: 1/4}", "1"]


@pytest.mark.parametrize("diagrams", [True, False])
def test_a_mapping_keeps_the_probabilities(read, monkeypatch, diagrams):
    if not diagrams:
        monkeypatch.setattr("rs_sat.tuning.LABEL_DIAGRAM_UNITS", -(10**9))
    rules = EYE + "0.5::u(_). q(y) :- member(I,[a,b]), d(I,V), V > 0, u(I). q(n) :- \\+ q(y)."
    assert valid(read(rules, "q(L)")) == brute_force(2, lambda *g: Fraction(1, 2) ** sum(v > 0 for v in g))
    assert valid(read(SLIP, "q(L)")) == brute_force(1, lambda a: a % 2)


def test_a_random_start_is_no_special_value(read):
    rules = EYE + r"t(START)::flip. q(L) :- d(a,V), (flip, L is (V+1) mod 2 ; \+ flip, L is V mod 2)."
    assert valid(read(rules.replace("START", "0.5"), "q(L)")) == 27
    task = read(rules.replace("START", "_"), "q(L)")
    assert valid(task) == brute_force(1, lambda a: a % 2)
    assert "arbitrary value" in " ".join(task.source.notes)
    shared = EYE + "t(_)::u(0); t(_)::u(1); t(_)::u(2). q(y) :- d(a,V), u(V). q(all) :- d(a,_), u(_)."
    found = labels(read(shared, "q(L)"))
    assert len(set(found)) == 3
    assert all(label.startswith("{all, y: ") for label in found)


@pytest.mark.parametrize(
    ("text", "right", "wrong"),
    [
        (SLIP, "a,label\n0,0\n0,1\n1,1.0\n", "a,label\n0,2\n"),
        (BOTH, 'a,b,label\n0,1,"{1, 0}"\n0,2,0 2\n1,2,"[1,2]"\n1,1,1\n', "a,b,label\n0,1,1\n"),
        (BOTH, "a,b,q\n0,2,0 2\n1,1,1\n", "a,b,q\n1,1,2\n"),
    ],
)
def test_a_table_shows_a_drawn_answer_or_the_whole_set(read, tmp_path, text, right, wrong):
    rows = tmp_path / "rows.csv"
    rows.write_text(right)
    assert read(text, "q(L)", support=rows).rows
    rows.write_text(wrong)
    with pytest.raises(InputError, match="the knowledge gives"):
        read(text, "q(L)", support=rows)


def test_heads_on_an_encoder(read):
    rules = EYE + "nn(trunk,[I],E) :: code(I,E). nn(lid,[E]) :: lid(E). q(I,L) :- code(I,E), d(E,L), lid(E)."
    assert [slot.name for slot in read(rules, "q(7,L)").slots] == ["eye_7", "lid_7"]


@pytest.mark.parametrize(
    ("rules", "function"),
    [
        ("q(max<V>) :- member(I,[a,b]), d(I,V).", max),
        ("q(min<V>) :- d(a,V) ; d(b,V).", min),
        (
            "by(P,sum<V>) :- member(I,[a,b]), d(I,V), P is V mod 2. q(L) :- by(P,S), \\+ (by(Q,_), Q > P), L = S.",
            lambda *g: g.count(1) or sum(g),
        ),
        ("q(sum<V>) :- member(I,[a,b]), d(I,V).", int.__add__),
        ("q(sum<V>) :- seen(V). seen(V) :- d(a,V) ; d(b,V).", lambda *g: sum(set(g))),
        ("q(V) :- member(I,[a,b]), d(I,V), forall((member(J,[a,b]), d(J,W)), W =< V).", max),
        (r"forall(A,B) :- \+ (call(A), \+ B). q(V) :- (d(a,V) ; d(b,V)), forall((d(a,W) ; d(b,W)), W >= V).", min),
    ],
)
def test_aggregates_and_forall(read, rules, function):
    task = read(":- use_module(library(aggregate)).\n" + EYE + rules, "q(L)")
    assert labels(task) == [function(*g) for g in product(range(3), repeat=2)]


def test_a_table_from_true_queries(read, tmp_path):
    problem = read(KEEP, "max(1,1,1). max(1,2,2).\nmax(2,1,2). max(2,2,2).", positive_only=True)
    assert [output.name for output in problem.outputs] == ["judge(1,1)", "judge(1,2)", "judge(2,1)", "judge(2,2)"]
    assert problem.intended[1:3] == ("second", "first")
    (tmp_path / "problem.yaml").write_text(registry.dump(problem, "yaml"))
    assert valid(problem) == valid(registry.load(tmp_path / "problem.yaml")) == 4


@pytest.mark.parametrize(
    "intended",
    [None, "second,first", "first,second,first,first", "judge(A,B,first) :- A > B. judge(A,B,second) :- A < B."],
)
def test_unreached_entries_are_free(read, intended):
    problem = read(KEEP, "max(1,2,2)", "max(2,1,2)", positive_only=True, intended=intended)
    assert [output.name for output in problem.outputs] == ["judge(1,1)", "judge(1,2)", "judge(2,1)", "judge(2,2)"]
    assert problem.intended[1:3] == ("second", "first")
    assert valid(problem) == 4


def test_a_table_behind_tensors(read):
    rules = EYE + "q(A,B,L) :- one_hot(A,2,S), one_hot(B,2,T), cat([S,T],X), d(X,V), L is V mod 2."
    problem = read(rules, "q(0,1,0)", "q(1,1,1)", positive_only=True)
    assert ([output.name for output in problem.outputs], valid(problem)) == (["eye(0,1)", "eye(1,1)"], 2)


def test_intended_names_a_table_on_atoms(read):
    problem = read(KEEP, "max(ace,king,L)", "max(ace,ace,L)", intended="judge(ace,ace)=first, judge(ace,king)=first")
    assert valid(problem) == 2


def test_a_table_on_what_a_network_perceives(read):
    problem = read(EYE.replace(",2]", "]") + SORT, "low(a,b,L)", intended="swap_net(X,Y) :- X > Y")
    pairs = list(product(range(2), repeat=2))
    assert problem.intended == (0, 0, 1, 0, 0, 1)
    assert valid(problem) == sum(
        all((m[b] if swaps[2 * m[a] + m[b]] else m[a]) == min(a, b) for a, b in pairs)
        for m in pairs
        for swaps in product(range(2), repeat=4)
    )


@pytest.mark.parametrize(
    ("text", "query", "flags", "words"),
    [
        (KEEP, "max(1,2,L)", {}, "write the right label into max"),
        (KEEP, "max(1,2,2)", {}, "add --positive-only"),
        (KEEP, "max(1,2,1). max(1,2,2).", {"positive_only": True}, "no table makes"),
        (KEEP, "max(1,2,2)", {"positive_only": True, "intended": "first"}, "no answer under --intended"),
        (KEEP, "max(1,2,L)", {"intended": "third"}, "one of first, second"),
        (KEEP, "max(1,2,L)", {"intended": "judge(A,B,first) :- A > B."}, "0 answers"),
        (EYE + SORT, "low(a,b,1)", {"positive_only": True}, "depend on that table"),
        (EYE, "d(a,L)", {"intended": "0,1,2"}, "leave it out"),
        (EYE.replace("1,", "...,"), "d(a,L)", {"format": "deepproblog"}, "write out every value"),
        (EYE + "q :- forall(d(a,V), V = 0 ; V = 1).", "q", {}, "put brackets around"),
        (EYE + "q(L) :- rbf(a,b,P), d(P,L).", "q(L)", {}, "computes with tensors"),
        (EYE + "q :- G = (d(a,0), d(b,0)), G.", "q", {}, "a rule of its own"),
        (EYE + ":- dynamic q/1.", "d(a,L)", {}, "remove this directive"),
    ],
)
def test_what_is_missing_is_asked_for(read, text, query, flags, words):
    with pytest.raises(InputError, match=words):
        read(text, query, **flags)
