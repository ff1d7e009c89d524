"""The SMT-LIB reader and writer, against z3 and brute force."""

import subprocess
import sys
from itertools import product
from random import Random

import draw
import oracle
import pytest
import z3
from in_process import lowered
from pysmt.environment import Environment
from pysmt.typing import BOOL, INT, REAL

import rs_sat
from rs_sat.errors import InputError
from rs_sat.formats.files import File
from rs_sat.formats.options import Options
from rs_sat.formats.smtlib import reader
from rs_sat.formats.smtlib.terms import from_pysmt
from rs_sat.formats.smtlib.writer import dump
from rs_sat.model import ops
from rs_sat.model.evaluate import Evaluator, evaluate
from rs_sat.model.expr import Variable
from rs_sat.model.problem import Formula, Problem
from rs_sat.runtime.job import Job

XY = "(declare-const x Int) (declare-fun y () Int) (declare-const p Bool)\n"
FLAGS = {"concepts": "-2..2", "intended": "0,1,true"}
WORLDS = list(product(range(-2, 3), range(-2, 3), (0, 1)))


def read(text, **flags):
    return reader.read(File("a.smt2", text), Options(**flags))


def valid(problem):
    holds = Evaluator([constraint.expr for constraint in problem.constraints])
    return {
        values[: len(problem.outputs)]
        for values in product(*[variable.domain for variable in problem.variables])
        if all(holds(values)) and all(len({values[i] for i in group}) == len(group) for group in problem.one_to_one)
    }


def z3_count(text):
    """The models over all the constants that z3 finds in the assertions. It knows nothing of our comments."""
    solver, constants, seen = z3.SimpleSolver(), [], set()
    stack = list(z3.parse_smt2_string(text))
    solver.add(stack)
    while stack:
        term = stack.pop()
        if term.get_id() not in seen and not z3.is_var(term):
            seen.add(term.get_id())
            stack += term.children()
            if z3.is_const(term) and term.decl().kind() == z3.Z3_OP_UNINTERPRETED:
                constants.append(term)
    total = 0
    while (status := solver.check()) == z3.sat:
        model, total = solver.model(), total + 1
        solver.add(z3.Or([constant != model.eval(constant, True) for constant in constants]))
    assert status == z3.unsat
    return total


def random_term(rng, sort, names, depth):
    """The few names are bound again and again, with either sort."""
    if depth <= 0:
        fitting = [name for name in names if names[name] == sort]
        literal = rng.choice(["0", "1", "2", "3", "(- 2)"] if sort == "Int" else ["true", "false"])
        return rng.choice(fitting) if fitting and rng.random() < 0.85 else literal

    def some(kind, least=1, most=1, scope=names):
        return " ".join(
            random_term(rng, kind, scope, depth - rng.randint(1, 2)) for _ in range(rng.randint(least, most))
        )

    def let():
        bound = {name: rng.choice(["Int", "Int", "Bool"]) for name in rng.sample("xypc", rng.randint(1, 3))}
        return (
            f"(let ({' '.join(f'({name} {some(bound[name])})' for name in bound)}) {some(sort, scope=names | bound)})"
        )

    def division():
        a, b, operator = some("Int"), some("Int"), rng.choice(["div", "mod"])
        guarded = f"(ite (= {b} 0) 7 ({operator} {a} {b}))"
        return rng.choice(
            [guarded, f"({operator} {a} (+ 1 (* 2 {b})))", f"({operator} {a} (- 3))", f"(div {a} 2 (- 2))"]
        )

    forms = [let, let, lambda: f"(ite {some('Bool')} {some(sort, 2, 2)})"]
    if sort == "Int":
        forms += [division, lambda: f"({rng.choice('+-*')} {some('Int', 1, 3)})", lambda: f"(abs {some('Int')})"]
        forms += [
            lambda: "(ite ({} {} {}) {} {})".format(rng.choice(["<", ">="]), *rng.choices([some("Int"), "1"], k=4))
        ]
        forms += [lambda: f"(f {some('Int', 2, 2)})"] * ("f" in names)
    else:
        forms += [lambda: f"({rng.choice(['<', '<=', '>', '>=', '=', 'distinct'])} {some('Int', 2, 3)})"] * 4
        forms += [lambda: f"({rng.choice(['and', 'or', 'xor', '=>', '=', 'distinct'])} {some('Bool', 2, 3)})"] * 2
        forms += [
            lambda: f"(not {some('Bool')})",
            lambda: f"((_ at-{rng.choice(['most', 'least'])} 1) {some('Bool', 2, 3)})",
        ]
    return rng.choice(forms)()


def test_random_scripts_mean_what_z3_says(seeds):
    names, mixed = {"x": "Int", "y": "Int", "p": "Bool", "c": "Int"}, 0
    for seed in seeds(120):
        rng = Random(seed)
        text = f"""{XY} (define-fun c () Int (+ x 3))
            (define-fun f ((y Int) (c Int)) Int {random_term(rng, "Int", names, 2)})
            (assert {random_term(rng, "Bool", names | {"f": None}, 4)})"""
        (formula,) = z3.parse_smt2_string(text)
        x, y, p, number = z3.Int("x"), z3.Int("y"), z3.Bool("p"), z3.IntVal
        expected = {
            (a, b, c)
            for a, b, c in WORLDS
            if z3.simplify(z3.substitute(formula, (x, number(a)), (y, number(b)), (p, z3.BoolVal(bool(c)))))
        }
        assert valid(read(text, **FLAGS)) == expected, text
        mixed += 0 < len(expected) < len(WORLDS)
    assert mixed > 40


@pytest.mark.parametrize(
    ("text", "rule"),
    [
        ("(assert (let ((x y) (y x)) (< x y)))", lambda x, y, p: y < x),
        ("(define-const c Int 3) (assert (let ((c 1)) (= c x)))", lambda x, y, p: x == 1),
        ("(assert p) (exit) (assert false) ((", lambda x, y, p: p),
        ("(push) (declare-const q Int) (assert false) (pop 1) (assert p)", lambda x, y, p: p),
        ("(push 1) (assert p) (check-sat) (get-model) (pop 1)", lambda x, y, p: p),
        ("(assert (or (! (< x y) :named less) p)) (assert (not less))", lambda x, y, p: p and x >= y),
        ("(assert ((_ divisible 2) x))", lambda x, y, p: x % 2 == 0),
        ('(set-info :source |a\n(b|) (echo "a ""(;") (assert p)', lambda x, y, p: p),
        ('(assert (let ((|1| 2) (|(| -1)) (= |x| (+ |1| 1 |(|))))', lambda x, y, p: x == 2),
        ("(assert (distinct y 0)) (assert (= (mod x y) 1))", lambda x, y, p: abs(y) == 2 and x % 2),
        ("(assert (=> (> x y) (= (div 2 (- x y)) 1)))", lambda x, y, p: x <= y or x - y == 2),
        ("(assert (exists ((y Int)) (and (< 0 y 3) (= x y))))", lambda x, y, p: x > 0),
        ("(define-fun f ((n Int)) Bool (exists ((h Int)) (and (<= 0 h 1) (= n (* 2 h)))))"
         "(assert (and (f x) (f y)))", lambda x, y, p: {x, y} <= {0, 2}),
        ("(assert " + "(not (and true " * 3000 + "p" + "))" * 3000 + ")", lambda x, y, p: p),
    ],
    ids=lambda value: value[:50] if isinstance(value, str) else "",
)  # fmt: skip
def test_meaning(text, rule):
    assert valid(read(XY + text, **FLAGS)) == {world for world in WORLDS if rule(*world)}


@pytest.mark.parametrize(
    ("text", "column", "cause"),
    [
        ("(assert (= x p))", 14, "sort Bool"),
        ("(assert (+ x 1))", 9, "sort Int"),
        ("(assert nothing)", 9, "not declared"),
        ("(assert (< x z))", 14, "not declared"),
        ("(assert (not p p))", 9, "one argument"),
        ("(assert (= 1 (div x y)))", 14, "may be 0"),
        ("(assert (or p (= 1 (mod x 0))))", 20, "may be 0"),
        ("(assert (= x (/ 7 2)))", 15, "`/`"),
        ("(assert (= x 1.5))", 14, "not an integer"),
        ("(assert (forall ((h Int)) p))", 10, "forall"),
        ("(assert (not (exists ((h Bool)) h)))", 14, "exists"),
        ("(assert (exists ((h Int)) (= x (* 2 h))))", 21, "range"),
        ("(declare-const r Real)", 18, "Real"),
        ("(declare-const r (_ BitVec 4))", 18, "BitVec"),
        ("(declare-fun g (Int) Int)", 14, "uninterpreted"),
        ("(declare-const x Bool)", 16, "twice"),
        ("(declare-datatype L ((nil) (cons (head Int))))", 19, "plain values"),
        ("(define-fun-rec g ((n Int)) Int (g n))", 1, "define-fun-rec"),
        ("(assert-soft p)", 1, "assert-soft"),
        ("(ASSERT p)", 1, "did you mean 'assert'"),
        ("(assert (and p p)", 1, "never closed"),
        ("(assert p))", 11, "closes nothing"),
        ("(pop)", 1, "pops more"),
        ("(check-sat) (assert p)", 13, "after the last"),
        ("(check-sat) (assert p) (check-sat)", 24, "another problem"),
        ('; rs-sat: {"symbol": "x", "values": []}', 1, "not well formed"),
    ],
)
def test_refusals_name_the_place_and_the_cause(text, column, cause):
    with pytest.raises(InputError, match=cause) as caught:
        read(XY + text, **FLAGS)
    assert caught.value.location == ("a.smt2", 2, column)


def test_a_damaged_script_is_read_or_refused_but_never_crashes(seeds):
    words = f"""{XY} (declare-datatypes ((C 0)) (((r) (g)))) (define-sort S () Int) (push 1) (define-fun f ((a S)) C r)
        (assert (! (exists ((h C)) (let ((b (as g C))) (or ((_ is r) (f x)) (= h b)
        (ite p p (< (div x 2) y))))) :named n))"""
    words = words.replace("(", " ( ").replace(")", " ) ").split()
    assert len(valid(read(" ".join(words), **FLAGS))) == len(WORLDS)
    for seed in seeds(500):
        rng, changed = Random(seed), list(words)
        at = rng.choice([i for i, word in enumerate(words) if word not in "()"])
        changed[at] = rng.choice(["", "()", "(())", "||", "1", f"({words[at]})", *rng.sample(words, 5)])
        try:
            read(" ".join(changed), **FLAGS)
        except InputError as error:
            assert error.location is not None


@pytest.mark.parametrize(
    "sort",
    [
        "(declare-datatype C ((r) (g) (b)))",
        "(declare-datatypes ((C 0)) (((r) (g) (b))))",
        "(declare-datatypes () ((C r g b)))",
    ],
)
def test_enumerations_give_named_concepts(sort):
    problem = read(f"{sort} (declare-const u C) (declare-const v C) (assert (distinct u v b))", intended="v=r, u=g")
    assert (problem.intended, valid(problem)) == (("g", "r"), {("r", "g"), ("g", "r")})


def test_without_flags_the_bounds_give_the_concepts_and_notes_say_so():
    problem = read(XY + "(assert (and (> x 0) (not (>= x 3)) (or (= y 2) (= 7 y)) p))")
    assert (problem.intended, valid(problem)) == ((1, 2, 0), set(product((1, 2), (2, 7), (1,))))
    assert len(problem.source.notes) == 2


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ({}, "give --concepts"),
        ({"concepts": "a,b"}, "different integers"),
        ({"concepts": "3..1"}, "lower end first"),
        ({"concepts": "0"}, "give --intended"),
        ({"concepts": "0..3", "intended": "0,1"}, "one concept for each of the 3 outputs"),
        ({"concepts": "0..3", "intended": "0,1,2"}, "not a concept of 'p'"),
    ],
)
def test_bad_flags(flags, cause):
    with pytest.raises(InputError, match=cause):
        read(XY, **flags)


def test_the_parser_that_cython_would_compile_is_not_imported():
    code = f"""import sys
from rs_sat.formats.smtlib.reader import File, Options, read
read(File("", {XY + "(define-fun f ((a Int)) Int a) (assert (= (f x) y))"!r}), Options(concepts="0..2"))
sys.exit("pysmt.smtlib.parser" in sys.modules)"""
    subprocess.run([sys.executable, "-c", code], check=True)


def test_pysmt_formulas():
    m = Environment().formula_manager
    x, y, p = m.Symbol("x", INT), m.Symbol("y", INT), m.Symbol("p", BOOL)
    variables = {
        "x": Variable(0, "x", range(-2, 3)),
        "y": Variable(1, "y", range(-2, 3)),
        "p": Variable(2, "p", (0, 1)),
    }
    expr = from_pysmt(m.Iff(p, m.LT(m.Div(x, m.Int(-2)), m.Max(y, m.Times(x, y)))), variables)
    assert all(evaluate(expr, (a, b, c)) == (c == (-(a // 2) < max(b, a * b))) for a, b, c in WORLDS)
    refused = {
        "Boolean formula": m.Plus(x, y),
        "not a variable": m.Symbol("q", BOOL),
        "forall": m.ForAll([x], m.LT(x, y)),
        "may be 0": m.LT(m.Div(x, y), x),
        "REAL": m.LT(m.ToReal(x), m.Real(1)),
    }
    for cause, formula in refused.items():
        with pytest.raises(InputError, match=cause):
            from_pysmt(formula, variables)
    with pytest.raises(InputError, match="sort Real"):
        from_pysmt(Environment().formula_manager.Symbol("x", REAL), variables)


def check_export(problem, total):
    text = dump(problem)
    again = read(text)
    assert [output.name for output in again.outputs] == [output.name for output in problem.outputs]
    assert (again.intended, again.hidden, again.source.notes) == (problem.intended, problem.hidden, ())
    assert valid(again) == valid(problem), text
    assert len(valid(again)) == z3_count(text) == total, text


def test_exported_problems(load, seeds):
    for seed in seeds(80):
        spec = draw.problem(seed, limit=130)
        check_export(load(spec), len(oracle.valid_mappings(spec)))


@pytest.mark.parametrize("architecture", draw.ARCHITECTURES)
def test_exported_tasks(load, seeds, architecture):
    for seed in seeds(12):
        spec = draw.task(seed, architecture, limit=100)
        check_export(lowered(load(spec), Job()), len(oracle.valid_mappings(spec)))


def test_any_name_is_exported():
    names = ["digit(3)", "(0, 1)", "<b>", 'a"b', "a|b", "a_b", "a\\b", "é", "ü", "", " ", "a\nb", "3", "-1",
             "and", "true", "mod", "pi", "let", "_",
             "!", "+", "t!1", "bvadd", "re.all", "@a", ":k", "#x1", "a;b", "select"]  # fmt: skip
    for name in names:
        outputs = Variable(0, name, (name, 0, "other")), Variable(1, "a_b_", (1, name))
        rule = Formula(ops.ne(*map(ops.var, outputs)))
        check_export(Problem(outputs, (0, name), (rule,)), 5)
    outputs = tuple(Variable(i, name, (i,)) for i, name in enumerate(names))
    check_export(Problem(outputs, tuple(range(len(names))), mappings="bijective"), 1)


def test_degenerate_exports():
    a, b, c, d = (Variable(i, "abcd"[i], domain) for i, domain in enumerate([(0, 1), (1, 2), ("x", 0), (0, "x")]))
    check_export(Problem((), ()), 1)
    check_export(Problem((), (), (Formula(ops.FALSE),)), 0)
    check_export(Problem((), (), (Formula(ops.var(a)),), hidden=(a,)), 1)
    check_export(Problem((a,), (5,), hidden=(b,)), 2)
    check_export(Problem((a, b, c, d), (0, 1, "x", 0), groups=((0, 1), (2, 3), ())), 6)
    total_is_c = Formula(ops.eq(ops.add(ops.var(a), ops.var(b)), ops.var(c)))
    check_export(Problem((a, b, c), (0, 1, "x"), (total_is_c,)), 0)


def test_a_shipped_task_keeps_its_count_through_a_file(tmp_path):
    path = tmp_path / "half.smt2"
    path.write_text(rs_sat.export("mnist-half", to="smtlib"))
    assert rs_sat.count_solutions(str(path)).valid == z3_count(path.read_text()) == 3
