"""DeepProbLog programs, against label functions written in Python."""

from fractions import Fraction
from itertools import product
from random import Random

import pytest

from rs_sat import count_solutions
from rs_sat.errors import InputError
from rs_sat.formats import registry
from rs_sat.model.evaluate import Evaluator
from rs_sat.model.expr import Op
from rs_sat.model.ops import TRUE

DIGIT = "nn(mnist,[X],Y,[0,1,2,3,4,5,6,7,8,9]) :: digit(X,Y).\n"
EYE = "nn(eye,[X],Y,[0,1,2]) :: d(X,Y).\n"
ADDITION = """
addition(X,Y,Z) :- digit(X,A), digit(Y,B), Z is A+B.
number([],R,R).
number([H|T],Acc,R) :- digit(H,N), Next is N+10*Acc, number(T,Next,R).
total(X,Y,Z) :- number(X,0,A), number(Y,0,B), Z is A+B.
"""
FORMULA = r"""
nn(signs,[X],Y,[+,-,*,/]) :: sign(X,Y).
near(X,Y) :- ground(Y), abs(X-Y) < 0.0001.
near(X,Y) :- var(Y), Y is float(X).
calc(A,+,B,R) :- near(A+B,R).
calc(A,-,B,R) :- near(A-B,R).
calc(A,*,B,R) :- near(A*B,R).
calc(A,/,B,R) :- B \== 0, near(A/B,R).
formula([X,O,Y],R) :- digit(X,A), sign(O,S), digit(Y,B), calc(A,S,B,R).
"""
COINS = r"""
nn(left,[X],Y,[heads,tails]) :: coin(1,X,Y).
nn(right,[X],Y,[heads,tails]) :: coin(2,X,Y).
outcome(C,C,win).
outcome(A,B,loss) :- A \= B.
game(I,R) :- coin(1,I,A), coin(2,I,B), outcome(A,B,R).
"""
DIVISION = EYE + r"q(X,Y,L) :- d(X,A), d(Y,B), B =\= 0, L is A // B."


@pytest.fixture
def read(tmp_path):
    def read(text, *queries, **flags):
        path = tmp_path / "program.pl"
        path.write_text(text)
        return registry.load(path, format="deepproblog", query=queries, **flags)

    return read


def table(task):
    """The first label in each world, or None where it is not supervised."""
    label = task.labels[0]
    evaluate = Evaluator([label.value.expr, label.when.expr if label.when else TRUE])
    results = {world: evaluate(world) for world in product(*[slot.domain for slot in task.slots])}
    return {world: value if on else None for world, (value, on) in results.items()}


def check(task, function):
    found = table(task)
    assert found == {world: function(*world) for world in found}


def valid(task):
    return count_solutions(task).valid


def brute_force(slots, *functions):
    """The maps of EYE's values that keep every label that is derived."""
    worlds = list(product(range(3), repeat=slots))
    return sum(
        all(f(*g) is None or f(*[m[v] for v in g]) == f(*g) for f in functions for g in worlds)
        for m in product(range(3), repeat=3)
    )


def notes(task):
    return " ".join(task.source.notes)


def test_addition(read):
    task = read(DIGIT + ADDITION, "addition(tensor(train(0)),tensor(train(1)),L)")
    check(task, lambda a, b: a + b)
    assert [slot.name for slot in task.slots] == ["train_0", "train_1"]
    assert (task.labels[0].name, task.labels[0].when, task.support) == ("addition", None, None)
    assert valid(task) == 1


def test_two_digit_addition_becomes_a_sum(read):
    task = read(DIGIT + ADDITION, "total([a,b],[c,d],L)")
    check(task, lambda a, b, c, d: 10 * (a + c) + b + d)
    assert task.labels[0].value.expr.op is Op.SUM
    assert valid(task) == 1


def test_coins(read):
    task = read(COINS, "game(x,R)")
    check(task, lambda a, b: "win" if a == b else "loss")
    assert [slot.name for slot in task.slots] == ["left_x", "right_x"]
    assert valid(task) == 2


def test_formula(read):
    task = read(DIGIT + FORMULA, "formula([a,o,b],R)")
    for (a, sign, b), label in table(task).items():
        expected = {"+": a + b, "-": a - b, "*": a * b, "/": Fraction(a, b) if b else None}[sign]
        assert label is None if expected is None else float(label) == pytest.approx(float(expected))
    assert valid(task) == 1


def divide(a, b):
    return a // b if b else None


@pytest.mark.parametrize(
    ("rules", "query", "function"),
    [
        ("has([H|_],V) :- d(H,V). has([_|T],V) :- has(T,V).", "has([a,b,c],1)", lambda *g: 1 in g),
        ("q(Is,V) :- member(I,Is), d(I,V).", "q([a,b,c],2)", lambda *g: 2 in g),
        (":- use_module(library(apply)). q(I,L) :- maplist(d,I,D), sum_list(D,L).", "q([a,b],L)", int.__add__),
        ("q(I,L) :- findall(V,(member(X,I),d(X,V)),[A,B]), L is A-B.", "q([a,b],L)", int.__sub__),
        ("q(I,L) :- findall(X,(member(X,I),d(X,1)),F), length(F,L).", "q([a,b,c],L)", lambda *g: g.count(1)),
        ("q(L) :- d(a,A), d(b,B), list_to_set([A,B],S), length(S,L).", "q(L)", lambda *g: len(set(g))),
        ("q(I,y) :- forall(member(X,I), d(X,0)).", "q([a,b],L)", lambda *g: None if any(g) else "y"),
        (r"q(y) :- d(a,V), d(b,V). q(n) :- \+ (d(a,V), d(b,V)).", "q(L)", lambda a, b: "ny"[a == b]),
        ("member(_,_) :- fail. q(L) :- d(a,L) ; member(L,[7]).", "q(L)", lambda a: a),
        ("seq(X,L) :- d(X,L). q(write,L) :- seq(a,L), integer(L).", "q(write,L)", lambda a: a),
        ("q(L) :- G =.. [d,a,L], call(G).", "q(L)", lambda a: a),
        ("nn(eye,[X],Y,[r,g,b]) :: c(X,Y). q(L) :- d(a,1), c(a,L).", "q(L)", lambda a: "g" if a == 1 else None),
        ("nn(eye,[X],Y,[0,1,2]) :: e(X,Y) :- X = a. q(L) :- e(b,L) ; e(a,L).", "q(L)", lambda a: a),
        ("q(L) :- d(a,A), d(b,B), sort([A,B],[L|_]).", "q(L)", min),
        ("q(L) :- d(a,A), d(b,B), compare(L,A,B).", "q(L)", lambda a, b: "=><"[(a > b) - (a < b)]),
        (":- use_module(library(cut)). r(1,z) :- d(a,0). r(2,p).", "cut(r(z))", lambda a: a == 0),
        ("q(L) :- d(a,A), L is 10**400*A.", "q(L)", lambda a: 10**400 * a),
        ("0.0::noise. 0.3::unused. q(L) :- d(a,L) ; noise, L = 9.", "q(L)", lambda a: a),
        ("", "d(a,A), d(b,B)", lambda a, b: f"({a}, {b})"),
        ("", r"d(a,_V), \+ d(b,_V)", lambda a, b: a != b),
        ("", "d(a,V), d(a,V).", lambda a: a),
        # Each of these loses answers, or fails, when the label is left free.
        (r"q(L) :- L \= 1, d(a,L).", "q(L)", lambda a: None if a == 1 else a),
        (r"q(L) :- \+ L = 1, d(a,L).", "q(L)", lambda a: None if a == 1 else a),
        (r"q(L) :- not(L = 1), d(a,L).", "q(L)", lambda a: None if a == 1 else a),
        (r"q(L) :- L \== 1, d(a,L).", "q(L)", lambda a: None if a == 1 else a),
        (r"q(L) :- d(a,A), A == L.", "q(L)", lambda a: a),
        (r"q(L) :- L > 0, d(a,L).", "q(L)", lambda a: a or None),
        (r"q(L) :- integer(L), d(a,L).", "q(L)", lambda a: a),
        (r"q(L) :- memberchk(L,[0,2]), d(a,L).", "q(L)", lambda a: None if a == 1 else a),
        (r"q(0) :- d(a,0). q(L) :- L \= 0, d(a,L).", "q(L)", lambda a: a),
        (r"q(L) :- \+ d(a,L), d(b,L).", "q(L)", lambda a, b: None if a == b else b),
        (r"p(V) :- \+ W = V, W = 9. q(L) :- L \= 0, d(a,L), \+ p(L).", "q(L)", lambda a: a or None),
        (r"q(L) :- var(L), d(a,L). q(L) :- nonvar(L), d(a,A), L is 2-A.", "q(L)", lambda a: 2 - a),
    ],
)
def test_rules(read, rules, query, function):
    check(read(EYE + rules, query), function)


def test_recursion_is_the_least_fixed_point(read, seeds):
    for seed in seeds(10):
        edges = Random(seed).sample([(a, b) for a in range(4) for b in range(4) if a != b], 9)
        rules = "nn(road,[E]) :: open(E).\n" + "".join(f"edge({a},{b}) :- open(e{a}{b}).\n" for a, b in edges)
        rules += "reach(0). reach(B) :- reach(A), edge(A,B). q(y) :- reach(3). q(n) :- \\+ reach(3)."
        task = read(rules, "q(L)")

        def reaches(*world, slots=task.slots):
            reached = {"0"}
            for _ in range(4):
                reached |= {s.name[2] for s, on in zip(slots, world, strict=True) if on and s.name[1] in reached}
            return "ny"["3" in reached]

        check(task, reaches)


@pytest.mark.parametrize("diagrams", [True, False])
def test_random_tables(read, seeds, monkeypatch, diagrams):
    if not diagrams:
        monkeypatch.setattr("rs_sat.tuning.LABEL_DIAGRAM_UNITS", -(10**9))
    for seed in seeds(8):
        random = Random(seed)
        pool = random.choice([[0, 1], [0, 5, None], [-1, "a", "none", None]])
        labels = {world: random.choice(pool) for world in product(range(3), repeat=2)}
        facts = "".join(f"t({a},{b},{y}).\n" for (a, b), y in labels.items() if y is not None)
        rules = EYE + facts + "q(L) :- d(a,A), d(b,B), t(A,B,L).\n"
        task = read(rules, "q(L)")
        assert table(task) == labels
        assert valid(task) == brute_force(2, lambda *g, labels=labels: labels[g])
        several = read(rules + "q(other) :- d(a,0).", "q(L)", with_negatives=True)
        sets = {g: {y, "other" if g[0] == 0 else None} - {None} for g, y in labels.items()}
        assert valid(several) == brute_force(2, lambda *g, sets=sets: sets[g] or None)
        keeping = [m for m in product(range(3), repeat=3) if all(sets[a, b] <= sets[m[a], m[b]] for a, b in sets)]
        assert valid(read(rules + "q(other) :- d(a,0).", "q(L)")) == len(keeping)


def test_a_deep_graph(read):
    rules = "q(0) :- d(a,0). q(N) :- N > 0, M is N-1, (q(M), d(b,1) ; d(b,2))."
    check(read(EYE + rules, "q(700)"), lambda a, b: b == 2 or (a, b) == (0, 1))


def test_worlds_without_a_label(read, tmp_path):
    assert valid(read(DIVISION, "q(x,y,L)")) == brute_force(2, divide)
    assert valid(read(DIVISION, "q(x,y,L)", support="all")) == brute_force(2, divide)
    (tmp_path / "rows.csv").write_text("x,y,label\n0,1,0\n2,0,\n")
    task = read(DIVISION, "q(x,y,L)", support=tmp_path / "rows.csv")
    assert valid(task) == sum(divide(m[0], m[1]) == 0 for m in product(range(3), repeat=3))


def test_several_queries(read):
    rules = EYE + "low(X,yes) :- d(X,0). high(X,yes) :- d(X,V), V > 0."
    task = read(rules, "low(x,L)", "high(x,L)")
    assert task.support is None
    assert valid(task) == brute_force(1, lambda a: a == 0 or None, lambda a: a > 0 or None)


def test_positive_only(read):
    rules = EYE + "adds(X,Y,Z) :- d(X,A), d(Y,B), d(Z,C), C is A+B. query(adds(x,y,z))."
    assert valid(read(rules)) == brute_force(3, lambda a, b, c: a + b == c) == 1
    assert valid(read(rules, positive_only=True)) == brute_force(3, lambda a, b, c: a + b == c or None) == 2


def test_label_values(read):
    rules = EYE + "q(L) :- d(a,A), d(b,B), L =:= A+B."
    with pytest.raises(InputError, match="--label-values"):
        read(rules, "q(L)")
    check(read(rules, "q(L)", label_values="0..2,4"), lambda a, b: None if a + b == 3 else a + b)
    check(read(EYE, "d(a,A), d(b,B)", label_values="(0,1)"), lambda *g: "(0, 1)" if g == (0, 1) else None)
    for wrong in ("3..1", "X", "0,,1"):
        with pytest.raises(InputError, match="--label-values"):
            read(rules, "q(L)", label_values=wrong)


def test_notes(read):
    mixed = EYE + "q(L) :- d(a,0), L = 1.\nq(L) :- d(a,A), A > 0, L is A/2."
    assert "both 1 and 1.0" in notes(read(mixed, "q(L)"))
    assert "Line 3 matches an integer with an equal float" in notes(read(mixed, "q(1)"))
    task = read(EYE + DIGIT, "d(a,L)")
    assert "mnist, which no query calls" in task.source.open[0].assumed
    assert list(task.types) == ["eye"]


@pytest.mark.parametrize(
    ("text", "query"),
    [
        (COINS, "game('my photo',R)"),
        (DIVISION, "q(if,'1st',L)"),
        (DIGIT.replace(",3,4,5,6,7,8,9", "") + FORMULA, "formula([a,o,b],R)"),
        ("nn(bool,[X],Y,[no,'a b',0.5]) :: c(X,Y).", "c(no,A), c(sum,B)"),
    ],
)
def test_names_survive_yaml(read, tmp_path, text, query):
    task = read(text, query)
    (tmp_path / "task.yaml").write_text(registry.dump(task, "yaml"))
    again = registry.load(tmp_path / "task.yaml")
    assert (again.slots, again.slot_types, again.labels[0].name) == (task.slots, task.slot_types, task.labels[0].name)
    assert table(again) == table(task)


@pytest.mark.parametrize(
    ("rules", "words", "line"),
    [
        ("q(L) :- d(a,L), !.", "no cut", 2),
        ("q(L) :- (d(a,0) -> L = 1 ; L = 2).", "if-then-else", 2),
        ("\nq(L) :- d(a,A), L is 1/A.", "guard the divisor", 3),
        ("q(L) :- d(_,L).", "unbound input", 1),
        ("q(L) :- dd(a,L).", "did you mean 'd/2'", 2),
        ("q(L) :- d(a,L)\nr.", "not valid ProbLog", 3),
        ("1.2::fog.\nq(L) :- fog, d(a,L).", "no number from 0 to 1", 2),
        ("often::fog.\nq(L) :- fog, d(a,L).", "no number from 0 to 1", 2),
        ("0.6::u; 0.5::v.\nq(L) :- u, d(a,L).", "add up to 1.1", 2),
        ("0.5::u(X).\nq(L) :- u(_), d(a,L).", "unbound input", 2),
        ("nn(enc,X,[0,1]) :: e(X,0).", "nn/3 needs a variable", 2),
        ("nn(cmp,[A,B]) :: swap(A,B).\nq(A) :- d(a,A), d(b,B), swap(A,B).", "lookup table", 2),
        ("nn(eye,[X],Y,[0,1]) :: e(X,Y).", "another number of outputs", 2),
        ("nn(two,[X],Y,[0,0]) :: e(X,Y).", "twice", 2),
        ("nn(two,[X],Y,Values) :: e(X,Y).", "list of constants", 2),
        (r"q(L) :- G = (\+ d(a,L)), call(G), d(b,L).", "--label-values", 2),
        ("evidence(d(a,0)).", "evidence", 2),
        ("q(L) :- findall(X,(member(X,[a,b]),d(X,L)),[_,_]).", "--label-values", 2),
        ("q(L) :- d(a,L), L > 5.", "no answer in any world", None),
        ("q(1).", "no query calls a network", None),
        ('q(L) :- d(a,A), L is A + "s".', "in the query", None),
    ],
)
def test_refusals(read, rules, words, line):
    with pytest.raises(InputError, match=words) as caught:
        read(EYE + rules, "q(L)")
    assert caught.value.location.line == line


@pytest.mark.parametrize("query", ["", "d(a,", "X", "3", "a. b", "a :- b", "0.5::d(a,0)", "nothing(a)"])
def test_bad_queries(read, query):
    with pytest.raises(InputError, match="query"):
        read(EYE, query)


@pytest.mark.parametrize(
    "goal",
    [
        "use_module('{py}')",
        "use_module('{py}', [f/1])",
        "use_module(library('{py}'))",
        "use_module(library(db))",
        "'_use_module'(x, '{py}')",
        "consult('{pl}')",
        "['{pl}']",
        "load_external('{py}')",
        "call(use_module, '{py}')",
        "G =.. [consult, '{pl}'], call(G)",
        "findall(x, use_module('{py}'), Xs)",
        "try_call(consult('{pl}'))",
        "subquery(d(a,0), _)",
        "cmd_args(_)",
        "trace",
    ],
)
def test_no_file_runs_code(read, tmp_path, goal):
    ran, py, pl = tmp_path / "ran", tmp_path / "module.py", tmp_path / "other.pl"
    py.write_text(f"open({str(ran)!r}, 'w').close()")
    pl.write_text(f":- use_module('{py}').")
    goal = goal.format(py=py, pl=pl)
    for rules, query in [(f":- {goal}.", "d(a,L)"), (f"q(L) :- {goal}, d(a,L).", "q(L)"), ("", f"{goal}, d(a,L)")]:
        with pytest.raises(InputError, match=r"refused|no clause defines load_external"):
            read(EYE + rules, query)
    assert not ran.exists()


def test_printing_is_silent(read, capfd):
    check(read(EYE + "q(L) :- d(a,L), write(L), nl, writeln(L), debugprint(L).", "q(L)"), lambda a: a)
    assert capfd.readouterr() == ("", "")
