"""Queries that are run on symbols, against ProbLog on one world after another."""

from itertools import product
from random import Random

import pytest
from problog.engine import DefaultEngine
from problog.errors import ProbLogError
from problog.logic import Constant, Term
from problog.program import PrologString

from rs_sat import count_solutions
from rs_sat.errors import InputError
from rs_sat.formats import registry
from rs_sat.formats.deepproblog.grounding import Grounder
from rs_sat.formats.deepproblog.symbolic.check import Check
from rs_sat.model.evaluate import Evaluator
from rs_sat.model.expr import Op
from rs_sat.model.ops import TRUE
from scripts.benchmark.programs import ADDITION, FORMULA, TALLY
from scripts.end_to_end.program import Grammar

LIBRARIES = ":- use_module(library(lists)). :- use_module(library(apply)).\n"
HELPERS = r"""
twin(X,X). step(0,1). step(1,3). step(2,2). step(3,0). step(3,1).
kind(0,zero). kind(N,some) :- N > 0. kind(N,f(N)) :- N < 0.
down(0,0). down(N,S) :- N > 0, M is N-1, down(M,R), S is R+N.
path(X,Y) :- step(X,Y). path(X,Y) :- path(X,Z), step(Z,Y).
plus_to(X,Y,Z) :- Z is 2*Y+X. big(X) :- X >= 2. share(X,Y,Z) :- Z is X/Y.
"""
GRAMMAR = Grammar(
    numbers=[
        *["($n + $n)", "($n - $n)", "($n * $v)", "($n - $k)", "($n mod $m)", "($n // $m)", "($n rem $m)", "-($n)"],
        *["abs($n)", "min($n, $n)", "max($n, $k)", "($v ** $k)", "($n / $m)", "floor($n * 0.4)", "sign($n)"],
        *["($n div (abs($v) + 1))", "($n mod (-2 - abs($v)))", r"($v /\ $v)"],
    ],
    comparisons=[
        *["$n =:= $n", r"$n =\= $n", "$n < $n", "$n >= $k", "$n =< 1.5", "$v = $v", r"$v \= $k", "$v == $v"],
        *[r"[$v,1] \== [$k,$v]", "$v is $n", "twin($v,$v)", "step($v,$v)", "path($v,$k)", "member($v, [$k,$v])"],
        *["memberchk($v, [$v,$k])", "$v @< $v", "between($k,$v,$v)", "kind($v,some)", "call(big,$v)", "d(a,$v)"],
    ],
    connectives=["($c, $c)", "($c ; $c)", r"\+ ($c)"],
)
BODIES = [
    *["L is $n", "$c, L is $n", "$c, L = yes", "$c, L = $v", "S is $n, L = f(S,[$v])", "S is $n, kind(S,L)"],
    *[r"$v =\= 0, L is $n // $v", r"B =\= 0, share(A,B,L)", "share($v,$v,L)", r"C > A, L is $n mod (C-A)"],
    *["down($v,L)", "path($v,L)", "foldl(plus_to,[A,B,C],0,L)", "include(big,[A,B,C],K), length(K,L)"],
    *["max_list([$v,$v,$k],L)", "sort([A,B,C],L)", "findall(X,(member(X,[A,B,C]),X > $v),L)", "nth0($v,[A,B,c],L)"],
    *["S is $n, (integer(S), L = whole ; float(S), L = S)", "S is $n, twin(f(S,X),f(X,L))", "T =.. [g,A,B], L = T"],
]


@pytest.fixture
def read(tmp_path):
    def read(text, query):
        (tmp_path / "program.pl").write_text(text)
        return registry.load(tmp_path / "program.pl", query=[query], with_negatives=True)

    return read


@pytest.fixture(autouse=True)
def no_fallback(monkeypatch):
    """A run that differs from ProbLog fails the test, since the fallback would hide its fault."""
    monkeypatch.setattr(Check, "_expect", lambda _, agreed: agreed or pytest.fail("the run differs from ProbLog"))


@pytest.fixture
def on_symbols(monkeypatch):
    """Fails if ProbLog has to ground a whole query."""
    monkeypatch.setattr(Grounder, "_answers", lambda *_: pytest.fail("the query was ground value by value"))


def labels_of(task, worlds):
    """The labels in each world, or None where there are none."""
    when = task.labels[0].when
    evaluate = Evaluator([when.expr if when else TRUE, *[label.value.expr for label in task.labels]])
    return [found[1:] if found[0] else None for found in map(evaluate, worlds)]


def in_each_world(rules, facts, worlds, ask):
    """What `ask` finds with ProbLog, when the values of a world are facts."""
    engine = DefaultEngine()
    knowledge = engine.prepare(PrologString(rules))
    for world in worlds:
        database = knowledge.extend()
        for fact in facts(world):
            database += fact
        yield ask(lambda goal, database=database: {str(answer[-1]) for answer in engine.query(database, goal)})


def assert_alike(ours, theirs, context):
    """The same worlds have no label, the same pairs of worlds share one, and a single label is spelt alike."""
    pairs = set(zip(ours, map(frozenset, theirs), strict=True))
    assert len(pairs) == len(set(ours)) == len(set(map(frozenset, theirs))), context
    for label, answers in pairs:
        assert (label is None) == (not answers), context
        if len(answers) == 1 and len(label) == 1:
            assert answers & {str(label[0]), f"{label[0]}.0", f"-{label[0]}.0"}, context


@pytest.mark.filterwarnings("ignore:The use of")
def test_random_programs(read, seeds, monkeypatch):
    ground, plain = [], Grounder._answers
    monkeypatch.setattr(Grounder, "_answers", lambda *args: ground.append(seed) or plain(*args))
    for seed in seeds(20):
        random = Random(seed)
        values = random.choice([[0, 1, 2], [2, -1, 0], [3, 1, 2]])
        bodies = [GRAMMAR.fill(random.choice(BODIES), random, "ABC") for _ in range(random.choice([1, 1, 2]))]
        rules = LIBRARIES + HELPERS + "".join(f"q(L) :- d(a,A), d(b,B), d(c,C), {body}.\n" for body in bodies)
        text, worlds = f"nn(net,[X],Y,{values}) :: d(X,Y).\n{rules}", list(product(values, repeat=3))

        def facts(world):
            return [Term("d", Term(image), Constant(value)) for image, value in zip("abc", world, strict=True)]

        try:
            theirs = list(in_each_world(rules, facts, worlds, lambda query: query(Term("q", None))))
        except (ProbLogError, TypeError):
            theirs = []
        if any(theirs):
            assert_alike(labels_of(read(text, "q(L)"), worlds), theirs, (seed, values, bodies))
        else:
            with pytest.raises(InputError):
                read(text, "q(L)")
    assert len(set(ground)) < len(seeds(20)) / 4


@pytest.mark.filterwarnings("ignore:The use of")
@pytest.mark.parametrize(("digits", "tolerance", "length"), [("0,1,3", "0.0001", 5), ("0,2,7", "0.3", 3)])
def test_formulas_accept_the_labels_that_problog_accepts(read, on_symbols, digits, tolerance, length):
    text, images = FORMULA.replace("0,1,2,3,4,5,6,7,8,9", digits).replace("0.0001", tolerance), "abcde"[:length]
    task = read(text, f"formula([{','.join(images)}],L)")
    everywhere = list(product(*[slot.domain for slot in task.slots]))
    worlds = Random(0).sample(everywhere, 36)  # all the worlds of the loose tolerance, whose labels overlap
    rules = "\n".join(line for line in text.splitlines() if not line.startswith("nn("))
    goal = Term.from_string(f"formula([{','.join(images)}],x)")

    def facts(world):
        return [
            Term.from_string(f"{'digit' if isinstance(value, int) else 'sign'}({image},{value})")
            for image, value in zip(images, world, strict=True)
        ]

    free = list(in_each_world(rules, facts, worlds, lambda query: query(goal.with_args(goal.args[0], None))))
    candidates = [goal.with_args(goal.args[0], Constant(float(label))) for label in set().union(*free)]
    bound = list(in_each_world(rules, facts, worlds, lambda query: set().union(*map(query, candidates))))
    assert_alike(labels_of(task, worlds), bound, text)
    assert any(len(accepted) > 1 for accepted in bound) or tolerance != "0.3"


def test_long_addition_is_a_sum(read, on_symbols):
    first, second = (",".join(f"{number}{place}" for place in range(12)) for number in "xy")
    task = read(ADDITION, f"addition([{first}],[{second}],L)")
    assert task.labels[0].value.expr.op is Op.SUM
    assert labels_of(task, [tuple(map(int, "987654321012" + "345678901234"))]) == [(987654321012 + 345678901234,)]


def test_dice_are_split_only_into_high_and_low(read, on_symbols):
    assert count_solutions(read(TALLY, "tally([a,b,c,d,e,f,g,h],L)")).valid == 4**4 * 2**2


def test_a_sum_of_some_digits_goes_back_to_values(read):
    rules = "high([],0). high([I|Is],S) :- die(I,V), high(Is,R), (V > 4, S is R+V ; V =< 4, S = R)."
    task = read(TALLY + rules, f"high([{','.join('abcdefghijkl')}],L)")
    assert task.labels[0].value.expr.op is Op.SUM
    assert labels_of(task, [(1, 2, 3, 4, 5, 6) * 2]) == [(22,)]


BOUNCING = """
walk(X,_,Y,Y) :- X >= 6.
walk(X,Step,Y,End) :- X < 6, Next is X+Step, Z is (2*Y+X) mod 5, walk(Next,Step,Z,End).
q(back) :- d(a,A), d(b,B), B =< A.
q(L) :- d(a,A), d(b,B), d(c,C), B > A, Step is B-A, walk(B,Step,C,L).
"""
STRUCTURED = """
q([A,f(B,x)]) :- d(a,A), d(b,B), d(c,0).
q([B,f(A,x)]) :- d(a,A), d(b,B), d(c,1), A < 2.
q([A,K,C]) :- d(a,A), d(b,B), d(c,C), C > 1, kind(B,K).
"""


@pytest.mark.parametrize("rules", [BOUNCING, STRUCTURED], ids=["a loop that only worlds end", "a structured answer"])
def test_what_is_too_large_to_ground_is_read_on_symbols(read, on_symbols, monkeypatch, rules):
    monkeypatch.setattr("rs_sat.tuning.UNCHECKED_RECURSION", 1)
    if rules is STRUCTURED:
        monkeypatch.setattr("rs_sat.tuning.TABLE_WORLDS", 8)
        monkeypatch.setattr("rs_sat.tuning.NAMED_ANSWERS", 8)
    task = read(f"nn(net,[X],Y,[0,1,2,3]) :: d(X,Y).\n{HELPERS}{rules}", "q(L)")
    worlds = list(product(range(4), repeat=3))

    def facts(world):
        return [Term("d", Term(image), Constant(value)) for image, value in zip("abc", world, strict=True)]

    theirs = list(in_each_world(HELPERS + rules, facts, worlds, lambda query: query(Term("q", None))))
    assert_alike(labels_of(task, worlds), theirs, rules)
    assert (len(task.labels) > 1) == (rules is STRUCTURED)


def test_branches_of_large_numbers_stay_arithmetic(read, on_symbols):
    rules = "gap(X,Y,L) :- number(X,0,A), number(Y,0,B), (A >= B, L is A-B ; B >= A, L is B-A)."
    task = read(ADDITION + rules, "gap([a,b,c,d],[e,f,g,h],L)")
    assert labels_of(task, [(1, 2, 3, 4, 9, 0, 0, 0), (9, 0, 0, 1, 0, 0, 0, 2)]) == [(7766,), (8999,)]


@pytest.mark.parametrize(
    ("rules", "slots"),
    [
        ("q(L) :- digit(a,A), A < 2, pick(A,L). pick(A,L) :- nth0(A,[b,c,d],I), digit(I,L).", "abc"),
        ("q(L) :- digit(a,A), digit(b,B), (L = A ; A+B > 3, A+B < 2, digit(c,L)).", "ab"),
    ],
)
def test_a_slot_that_no_world_calls_is_left_out(read, on_symbols, rules, slots):
    assert sorted(slot.name for slot in read(ADDITION + rules, "q(L)").slots) == list(slots)


@pytest.mark.parametrize(
    ("rules", "expected"),
    [
        ("q(L) :- d(x,V), (V == 'a', L = 1 ; V = 'a', L = 2).", [(2,), None]),  # quotes matter only to ==
        (
            r"q(L) :- d(x,V), (V = a, N = 0 ; V = b, N = 1), F is -0.0*N, (F = 0.0, L = 1 ; F \= 0.0, L = 2).",
            [(2,)] * 2,
        ),
    ],
)
def test_constants_that_problog_only_partly_tells_apart(read, rules, expected):
    assert labels_of(read("nn(net,[X],Y,[a,b]) :: d(X,Y).\n" + rules, "q(L)"), [("a",), ("b",)]) == expected


@pytest.mark.parametrize("query", ["kinds([a,b,c,d,e,f,g,h],L)", "kinds([a,b,c,d,e,f,g,h],2)"])
def test_a_query_too_large_to_ground_is_run_on_the_worlds_needed(tmp_path, monkeypatch, query):
    monkeypatch.setattr("rs_sat.tuning.GROUNDING_STEPS", 1000)
    monkeypatch.setattr("rs_sat.tuning.SYMBOLIC_UNITS", 100_000)
    monkeypatch.setattr("rs_sat.tuning.TRIED_WORLDS", 20)
    rules = """nn(net,[X],Y,[3,1,2]) :: d(X,Y). :- use_module(library(apply)).
        kinds(Is,L) :- maplist(d,Is,Vs), Vs = [A,B|_], A =< B, sort([A,B,3],S), length(S,L), sort(Vs,_)."""
    rows = [(1, 3, 1, 1, 3, 3, 1, 1), (2, 2, 2, 1, 3, 1, 2, 2), (3, 1, 1, 1, 1, 1, 1, 1)]
    (tmp_path / "program.pl").write_text(rules)
    (tmp_path / "rows.csv").write_text("".join(",".join(map(str, row)) + "\n" for row in ["abcdefgh", *rows]))
    task = registry.load(tmp_path / "program.pl", query=[query], support=tmp_path / "rows.csv")

    def label(a, b):
        kinds = len({a, b, 3}) if a <= b else None
        return kinds if query.endswith("L)") else kinds == 2

    maps = [dict(zip((1, 2, 3), image, strict=True)) for image in product((1, 2, 3), repeat=3)]
    expected = sum(all(label(a, b) in (None, label(m[a], m[b])) for a, b, *_ in rows) for m in maps)
    assert task.is_opaque
    assert count_solutions(task).valid == expected
