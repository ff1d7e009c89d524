"""NeurASP programs, against label functions written in Python and clingo's own answer sets."""

from itertools import product
from math import factorial
from random import Random

import pytest
from asp_programs import answer_sets, random_rules

from rs_sat import count_solutions
from rs_sat.errors import InputError
from rs_sat.formats.registry import load
from rs_sat.lowering.knowledge import Knowledge
from rs_sat.model import ops


def network(images, values):
    return f"img({'; '.join(images)}).\nnn(digit(1,X), {list(values)}) :- img(X).\n"


SUM = "total(U+V) :- digit(0,a,U), digit(0,b,V).\n"
MEMBER = """
member(D,0) :- digit(0,a,U), digit(0,b,V), digit(0,c,W), check(D), D != U, D != V, D != W.
member(D,1) :- check(D), not member(D,0).
"""


def sudoku(box, rules=None):
    n = box * box
    return f"nn(cell({n * n}, board), {list(range(1, n + 1))}).\nat(P/{n}, P\\{n}, V) :- cell(P, board, V).\n" + (
        rules
        or f""":- at(R,C,V), at(R,D,V), C != D.
        :- at(R,C,V), at(S,C,V), R != S.
        :- at(R,C,V), at(S,D,V), R != S, C != D, R/{box} = S/{box}, C/{box} = D/{box}."""
    )


@pytest.fixture
def saved(tmp_path):
    def saved(text, name="p.lp"):
        (path := tmp_path / name).write_text(text)
        return path

    return saved


def labels_of(task):
    """The labels of each world of the support."""
    knowledge = Knowledge(task)
    worlds = product(*[slot.domain for slot in task.slots])
    return {world: knowledge.demand(world) for world in worlds if knowledge.supports(world)}


def brute_force(functions, values, slots):
    worlds = list(product(range(values), repeat=slots))
    return sum(
        all(f(*g) is None or f(*g) == f(*[m[x] for x in g]) for f in functions for g in worlds)
        for m in product(range(values), repeat=values)
    )


@pytest.mark.parametrize(
    ("images", "rules", "flags", "functions"),
    [
        ("ab", SUM, {"label": "total/1"}, [lambda a, b: a + b]),
        ("ab", SUM + "odd(T\\2) :- total(T).", {"label": "odd"}, [lambda a, b: (a + b) % 2]),
        ("ab", SUM, {"label": "total(3)"}, [lambda a, b: int(a + b == 3)]),
        (
            "ab",
            SUM + "big :- total(T), T > 3.",
            {"label": "big/0", "positive_only": True},
            [lambda a, b: a + b > 3 or None],
        ),
        ("ab", SUM + ":- total(2).", {}, [lambda a, b: a + b != 2 or None]),
        ("ab", SUM + ":- total(2).", {"with_negatives": True}, [lambda a, b: int(a + b != 2)]),
        ("ab", SUM + ":- total(2).", {"label": "total/1"}, [lambda a, b: None if a + b == 2 else a + b]),
        ("ab", "q(U/V) :- digit(0,a,U), digit(0,b,V).", {"label": "q/1"}, [lambda a, b: a // b if b else None]),
        ("ab", "s(A,B,(U+V)\\2) :- digit(0,A,U), digit(0,B,V).", {"label": "s(a,b,L)"}, [lambda a, b: (a + b) % 2]),
        ("ab", "s(A,U/2) :- digit(0,A,U).", {"label": "s/2"}, [lambda a, b: a // 2, lambda a, b: b // 2]),
        (
            "ab",
            SUM,
            {"facts": [":- not total(1).", ":- not total(6)"], "positive_only": True},
            [lambda a, b: a + b == 1 or None, lambda a, b: a + b == 6 or None],
        ),
        (
            "abc",
            MEMBER,
            {"label": "member/2", "facts": ["check(0).", "check(2)."]},
            [lambda *g: int(0 in g), lambda *g: int(2 in g)],
        ),
        (
            "ab",
            "1 { k(0..3) } 1. :- k(K), digit(0,a,U), digit(0,b,V), K + U != V.",
            {"label": "k/1"},
            [lambda a, b: b - a if b >= a else None],
        ),
    ],
)
def test_labels_and_counts(saved, images, rules, flags, functions):
    path = saved(network(images, range(4)) + rules)
    worlds = {g: tuple(f(*g) for f in functions) for g in product(range(4), repeat=len(images))}
    task = load(path, **{k: (v,) if isinstance(v, str) else v for k, v in flags.items()})
    assert labels_of(task) == {g: y for g, y in worlds.items() if set(y) != {None}}
    assert count_solutions(path, **flags).valid == brute_force(functions, 4, len(images))


def test_addition_of_one_and_two_digits(saved):
    path = saved(network("ab", range(10)) + "addition(A,B,N) :- digit(0,A,U), digit(0,B,V), N = U + V.")
    result = count_solutions(path, label="addition/3")
    assert result.valid == 1 and "addition(a,b,L)" in load(path, label=("addition/3",)).source.open[0].settle
    rule = "add(10*A + B + 10*C + D) :- digit(0,a,A), digit(0,b,B), digit(0,c,C), digit(0,d,D)."
    path = saved(network("abcd", range(10)) + rule)
    task = load(path, label=("add/1",))
    assert task.support is None and task.labels[0].when is None
    assert all(y == (10 * (g[0] + g[2]) + g[1] + g[3],) for g, y in labels_of(task).items())
    assert count_solutions(path, label="add/1").valid == 1


@pytest.mark.parametrize("positive_only", [False, True])
def test_sudoku(saved, positive_only):
    assert count_solutions(saved(sudoku(3)), positive_only=positive_only).valid == factorial(9)


def test_every_way_to_write_sudoku_gives_one_label(saved):
    units = "u(r(R),R,C; c(C),R,C; b(R/2,C/2),R,C) :- R = 0..3, C = 0..3.\n"
    ways = [
        (None, ()),
        (units + ":- u(U,_,_), V = 1..4, { at(R,C,V) : u(U,R,C) } != 1.", ()),
        (units + "has(U,V) :- u(U,R,C), at(R,C,V). :- u(U,_,_), V = 1..4, not has(U,V).", ()),
        (units + "bad :- u(U,R,C), u(U,S,D), (R,C) < (S,D), at(R,C,V), at(S,D,V). ok :- not bad.", ("ok/0",)),
    ]
    tasks = [load(saved(sudoku(2, rules)), label=label) for rules, label in ways]
    assert len({task.labels[0].value.expr for task in tasks}) == 1
    board, label = [1, 2, 3, 4, 3, 4, 1, 2, 2, 1, 4, 3, 4, 3, 2, 1], Knowledge(tasks[0]).label
    for cell, value in product(range(16), range(1, 5)):
        assert label([*board[:cell], value, *board[cell + 1 :]]) == (board[cell] == value,)


def test_random_programs_have_clingos_labels(saved, seeds):
    inputs = [f"n({i},x,{v})" for i in range(2) for v in range(3)]
    worlds, compared = list(product(range(3), repeat=2)), 0
    for seed in seeds(200):
        rules = random_rules(Random(seed), inputs, choices=seed % 2)
        sets = {world: set() for world in worlds}
        for model in answer_sets(rules + "1 { n(I,x,0..2) } 1 :- I = 0..1."):
            world = tuple(atom.arguments[2].number for atom in sorted(model) if atom.name == "n")
            sets[world].add(frozenset(atom for atom in model if atom.name == "a"))
        path = saved("nn(n(2,x), [0,1,2]).\n" + rules)
        undetermined = any(len(found) > 1 for found in sets.values())
        for label, expected in [((), {g: bool(y) for g, y in sets.items()}), (("a/1",), sets)]:
            try:
                task = load(path, label=label, with_negatives=True)
            except InputError as error:
                if "do not determine" in error.message:
                    assert undetermined, rules
                elif "head cycle" not in error.message:
                    assert len({str(y) for y in expected.values() if not label or any(y)}) <= 1, (rules, error)
                continue
            assert not (label and undetermined), rules
            support = [g for g in worlds if not label or any(sets[g])]
            assert list(labels_of(task)) == support, rules
            knowledge = Knowledge(task)
            for g, p in product(support, worlds):
                assert knowledge.meets(knowledge.demand(g), p) == (expected[g] == expected[p]), rules
            compared += 1
    assert compared > 100


def test_chains_of_functions_have_clingos_labels(saved, seeds):
    terms = ["S+V", "2*S-V", "S*V", "(S+V)\\2", "(S+V)\\3", "S/V", "|S-V|", "(S+V)/2", "S", "(S;V)", "f(S,V)"]
    for seed in seeds(60):
        random = Random(seed)
        rules = "s(0,V) :- n(0,x,V).\n"
        for i in range(1, 5):
            other = random.choice([f"n({i % 3},x,V)"] * 3 + [f"s({random.randrange(i)},V)", "V = 2"])
            guard = random.choice(["", "", "", ", S != V", f", not s({random.randrange(i)},1)"])
            rules += f"s({i},{random.choice(terms)}) :- s({i - 1},S), {other}{guard}.\n"
        rules += "out(S) :- s(4,S).\n"
        expected = {}
        for model in answer_sets(rules + "1 { n(I,x,0..2) } 1 :- I = 0..2."):
            world = tuple(atom.arguments[2].number for atom in sorted(model) if atom.name == "n")
            expected[world] = frozenset(atom for atom in model if atom.name == "out")
        if len(set(expected.values())) > 1:
            task = load(saved("nn(n(3,x), [0,1,2]).\n" + rules), label=("out/1",))
            assert labels_of(task).keys() == {g for g, y in expected.items() if y}, rules
            pairs = {(Knowledge(task).label(g), y) for g, y in expected.items()}
            assert len(pairs) == len(dict(pairs)) == len(set(expected.values())), rules


def test_a_running_sum_is_read_as_a_sum(saved):
    rules = "s(0,0). s(I+1,S+V) :- s(I,S), d(I,x,V). odd(S\\2) :- s(12,S)."
    path = saved(f"nn(d(12,x), {list(range(10))}). {rules}")
    task = load(path, label=("s(12,L)",))
    assert task.labels[0].value.expr is ops.add(*map(ops.var, task.slots)) and task.support is None
    assert count_solutions(path, label="odd/1").valid == 2 * 5**10


def test_networks_are_types(saved):
    text = '#const n = 2. nn(d(n,a,1),[0,1]). nn(op(1,a), % [\n [plus,"x]"]). nn(idle(1,a), [0,1,2]).\n'
    task = load(saved(text + ":- d(0,a,1,V), d(1,a,1,V), op(0,a,plus). :~ op(0,a,plus). [1@2]"))
    assert task.types == {"d": (0, 1), "idle": (0, 1, 2), "op": ("plus", "x]")}
    assert [slot.name for slot in task.slots] == ["d_a_1[0]", "d_a_1[1]", "idle_a", "op_a"]
    assert "network idle" in " ".join(task.source.notes)


SCRIPT = f"""import torch
raise SystemExit
nets = '''{network("ab", range(3))}'''
rules = {{'sum': "{SUM.strip()}", 'odd': r"total((U+V)\\2) :- digit(0,a,U), digit(0,b,V)."}}
"""


@pytest.mark.parametrize(
    ("code", "variables", "label"),
    [
        ("m = NeurASP(nets + rules['sum'], {}, {})", (), 3),
        ("p = nets\np += rules['odd']\ndef main():\n  return neurasp.NeurASP(dprogram=p)", (), 1),
        ("if __name__ == '__main__':\n  p = f\"{nets}{rules['sum']}\"\n  NeurASP(p)\np = ''", (), 3),
        ("NeurASP('\\n'.join([nets, rules['odd']]))", (), 1),
        ("NeurASP(nets + rules[torch.mode])", ("nets", "rules[odd]"), 1),
    ],
)
def test_training_scripts(saved, code, variables, label):
    assert labels_of(load(saved(SCRIPT + code, "t.py"), label=("total/1",), variable=variables))[1, 2] == (label,)


@pytest.mark.parametrize(
    ("code", "words"),
    [
        ("NeurASP(nets + rules[torch.mode])", r"--program N:\n  1: from line 6: 'total\(U\+V.*\n  2: "),
        ("if torch.x:\n  nets += rules['sum']\nNeurASP(nets)", "2: only the lines that all"),
        ("def f(nets):\n  NeurASP(nets)", "only running"),
        ("def f():\n  global nets\n  nets = ''\nf()\nNeurASP(nets)", "only running"),
        ("NeurASP(nets)\nNeurASP(nets + rules['sum'])", "several programs"),
        ("NeurASP(nets + 'a(X\\3) :- X = 1.')", "raw"),
        ("NeurASP(nets + '''\na :- ,.''')", r"t\.py:8: .*syntax error"),
        ("print 1", "not Python"),
        ("", "no call"),
    ],
)
def test_scripts_that_do_not_settle_the_program(saved, code, words):
    with pytest.raises(InputError, match=words):
        load(saved(SCRIPT + code, "t.py"))


@pytest.mark.parametrize(
    ("rules", "flags", "words"),
    [
        (MEMBER, {"label": ("member/2",)}, "check.*--facts"),
        (SUM, {}, "--label"),
        (SUM, {"label": ("totl/1",)}, "total/1"),
        (SUM, {"label": ("total(",)}, "cannot read"),
        (SUM, {"facts": ("a :- ,.",)}, "--facts:1:6"),
        (SUM, {"facts": ('#include "p.lp".',)}, "#include"),
        (SUM, {"facts": ("a(@f()).",)}, "@f"),
        (SUM + "{ total(9) }.", {"label": ("total/1",)}, "do not determine"),
        ("s(U) :- digit(a,0,U).", {}, r"p\.lp:3:9: .*index 0.*digit\(0,a,U\)"),
        ("s(U) :- img(X), not digit(X,0,U), U = 1.", {}, r"index 0.*digit\(0,X,U\)"),
        ("s(U) :- digit(a,I,U).", {}, "index I"),
        (SUM, {"program": 1}, "applies to a script"),
        ("nn(box(a,1), [0,1]).", {}, "older order.*index first"),
        ("nn(box(yolo,a), [0,1]).", {}, "number of outputs"),
        ("nn(box(1,a), [0..3]).", {}, "list each"),
        ("nn(digit(1,z), [0,1]).", {}, "different values"),
        ("nn(box(1,a), [0,1]) :- digit(0,a,1).", {}, "depends on"),
        (":- digit(0,a,_).", {}, "no stable model"),
    ],
)
def test_refusals(saved, rules, flags, words):
    with pytest.raises(InputError, match=words):
        load(saved(network("abc", range(3)) + rules), **flags)
