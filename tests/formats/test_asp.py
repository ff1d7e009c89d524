"""ASP in Takemura's convention, against clingo's own enumeration and closed forms."""

from itertools import product
from math import factorial
from random import Random

import pytest
from asp_programs import answer_sets, random_rules

from rs_sat import count_solutions
from rs_sat.errors import InputError
from rs_sat.formats.registry import load
from rs_sat.lowering.worlds import find_world
from rs_sat.model import ops
from rs_sat.model.evaluate import Evaluator
from rs_sat.model.expr import Op

FUNCTION = "1 { maps_to(N,S) : concept(S) } 1 :- neural(N).\n"
ONTO = "1 { maps_to(N,S) : neural(N) } 1 :- concept(S).\n"


def declared(outputs, concepts=None):
    return f"neural(0..{outputs - 1}). concept(0..{(concepts or outputs) - 1}).\n"


def excluding(*mapping):
    return ":- " + ", ".join(f"maps_to({n},{c})" for n, c in enumerate(mapping)) + ".\n"


@pytest.fixture
def saved(tmp_path):
    def saved(text):
        (path := tmp_path / "p.lp").write_text(text)
        return path

    return saved


def valid_mappings(problem):
    found, holds = set(), Evaluator([constraint.expr for constraint in problem.constraints])
    for mapping in product(*[output.domain for output in problem.outputs]):
        if problem.mappings == "bijective" and len(set(mapping)) < len(mapping):
            continue
        if problem.hidden:
            pins = [ops.eq(ops.var(o), ops.const(c)) for o, c in zip(problem.outputs, mapping, strict=True)]
            valid = find_world(problem.variables, [*pins, *[c.expr for c in problem.constraints]]) is not None
        else:
            valid = all(holds(mapping))
        found |= {mapping} if valid else set()
    return found


def by_clingo(text):
    models = answer_sets(text + "#show maps_to/2.", "--project")
    return {tuple(atom.arguments[1].number for atom in sorted(model) if atom.name == "maps_to") for model in models}


def test_random_programs_have_clingos_mappings(saved, seeds):
    partial = refused = 0
    for seed in seeds(250):
        random = Random(seed)
        outputs, concepts = random.choice([(3, 2), (2, 3), (3, 3)])
        inputs = [f"maps_to({n},{c})" for n in range(outputs) for c in range(concepts)]
        columns = ["", "", ONTO, ONTO[2:]] if outputs <= concepts else [""]
        text = declared(outputs, concepts) + FUNCTION + random.choice(columns) + random_rules(random, inputs)
        text += f":- {random.choice(['', 'not '])}a(0), #true : concept(X); neural(N).\n"
        intended = (0,) * outputs  # a random constraint may happen to name it as well, so it is not compared
        try:
            problem = load(saved(text + excluding(*intended)), intended=",".join("0" * outputs))
        except InputError as error:
            assert "head cycle" in error.message or "no rule maps" in error.message, text
            refused += 1
            continue
        expected = by_clingo(text)
        assert valid_mappings(problem) - {intended} == expected - {intended}, text
        partial += 0 < len(expected) < concepts**outputs
    assert partial > 60 and refused < partial / 2


@pytest.mark.parametrize(
    "rules",
    [
        FUNCTION + "r(0). r(Y) :- r(X), maps_to(X,Y). :- neural(N), not r(N).",
        FUNCTION + "t(X,Y) :- maps_to(X,Y). t(X,Z) :- t(X,Y), t(Y,Z). :- neural(N), not t(N,0).",
        FUNCTION + "win(X) :- maps_to(X,Y), not win(Y). :- not win(0).",
        "r(0). r(Y) :- maps_to(_,Y). 1 { maps_to(N,S) : concept(S) } 1 :- r(N). :- neural(N), not r(N).",
        "maps_to(N,S) : concept(S) :- neural(N). :- maps_to(N,N).",
        "maps_to(N,S) :- neural(N), concept(S), not o(N,S). o(N,S) :- maps_to(N,T), concept(S), S != T.",
        "{ maps_to(N,S) : concept(S), S <= N } = 1 :- neural(N).",
        FUNCTION + ":- maps_to(0,A), maps_to(1,B), maps_to(2,C), A + B != C.",
        FUNCTION + ":- concept(S), not maps_to(_,S).",
        FUNCTION + ":- concept(S), 2 { maps_to(0..2,S) }.",
        FUNCTION + "-p :- maps_to(0,1). p :- maps_to(1,1). :~ maps_to(2,S). [S@1]",
    ],
)
def test_other_ways_to_write_rules(saved, rules):
    text = declared(4) + rules
    expected = by_clingo(text.partition(":~")[0])
    assert expected and valid_mappings(load(saved(text), intended="0..3")) == expected


def test_mappings_are_counted_and_not_answer_sets(saved):
    text = declared(3) + FUNCTION + ONTO + "{ spare(1..5) }. :- maps_to(0,2), not spare(1).\n" + excluding(0, 1, 2)
    assert count_solutions(saved(text)).valid == 6


@pytest.mark.parametrize(
    "rule", [ONTO, "{ maps_to(X,Y) : neural(X) } = 1 :- concept(Y).", ":- concept(S), 2 { maps_to(N,S) }."]
)
def test_the_cardinality_rules_become_the_kind_of_mappings(saved, rule):
    path = saved(declared(21) + FUNCTION + rule + excluding(*range(21)))
    problem = load(path)
    assert (problem.mappings, problem.constraints, problem.hidden) == ("bijective", (), ())
    assert count_solutions(path).valid == factorial(21)
    assert count_solutions(path, mappings="all").valid == 21**21


def test_overriding_the_bijection_keeps_a_separate_demand(saved):
    path = saved(declared(3) + FUNCTION + ONTO + ":- not maps_to(_,2).\n" + excluding(0, 1, 2))
    assert len(valid_mappings(load(path, mappings="all"))) == 27 - 8


def test_pairwise_constraints_become_distinct(saved):
    text = declared(5) + FUNCTION + ":- maps_to(A,S), maps_to(B,S), A < B, B < 4.\n" + excluding(0, 1, 2, 3, 4)
    assert [constraint.expr.op for constraint in load(saved(text)).constraints] == [Op.DISTINCT]


@pytest.mark.parametrize(
    ("rules", "flag", "intended", "valid"),
    [
        (excluding(1, 0), None, (1, 0), 4),
        (excluding(1, 0), "0,1", (0, 1), 4),
        (excluding(1, 0) + excluding(1, 1), "1, 0", (1, 0), 3),
        (excluding(1, 0) + ":- maps_to(0,X), maps_to(1,Y), X + Y > 1.", None, (1, 0), 3),
        (excluding(1, 0) + "both :- maps_to(0,1), maps_to(1,1). :- both.", None, (1, 0), 3),
        ("want(0,1; 1,0). :- maps_to(N,S) : want(N,S).", None, (1, 0), 4),
        ("alt :- maps_to(N,S), N != S. :- not alt.", None, (0, 1), 4),
    ],
)
def test_the_intended_mapping(saved, rules, flag, intended, valid):
    problem = load(saved(declared(2) + FUNCTION + rules), intended=flag)
    assert (problem.intended, len(valid_mappings(problem))) == (intended, valid)


def test_outputs_keep_the_order_written(saved):
    problem = load(
        saved('neural(z; "B c"). neural(f(1,2)). concept(red; green).\n' + FUNCTION), intended="red,green,red"
    )
    assert [output.name for output in problem.outputs] == ["z", "B c", "f(1,2)"]


def test_comments_and_odd_spaces_change_nothing(saved):
    text = "%* é %* #include *% *%\n" + declared(2).replace(" ", "\u00a0") + "% #script @f() \n" + FUNCTION
    assert len(valid_mappings(load(saved(text + excluding(0, 1))))) == 4


@pytest.mark.parametrize(
    ("rules", "words", "line"),
    [
        (FUNCTION + "#script (python)\nraise SystemExit\n#end.", "#script", 3),
        (FUNCTION + '#include "p.lp".', "#include", 3),
        (FUNCTION + 'a("\\q). #include "p.lp".', "#include", 3),
        (FUNCTION + "a(|@ f(1)|).", "@f", 3),
        (FUNCTION + "#const k = @f().", "@f", 3),
        (FUNCTION + "&diff { a } <= 1.", "theory", 3),
        (FUNCTION + "#edge (0,1) : maps_to(0,1).", "#edge", 3),
        (FUNCTION + "#program step(t).", "step", 3),
        (FUNCTION + "a(4294967296).", "wrap", 3),
        (FUNCTION + "a(é).", "character", 3),
        (FUNCTION + "%* open", "never ends", 3),
        (FUNCTION + "a(X) :- not b(X).", "X is unsafe", 3),
        (FUNCTION + "a :- ,.", "syntax error", 3),
        (FUNCTION + "a; b. a :- b. b :- a.", "head cycle", None),
        (FUNCTION + "{ neural(5) }.", "depends on a choice", None),
        (FUNCTION + "{ maps_to(0,7) }.", r"lacks concept\(7\)", None),
        (FUNCTION + ":- maps_to(0,X), maps_to(1,Y), X + Y > 1.", "--intended", None),
        (FUNCTION + excluding(0, 1) + excluding(1, 1), "2 constraints", 4),
        (FUNCTION[2:] + excluding(0, 1), "no concept", None),
        (FUNCTION.replace("} 1", "}") + excluding(0, 1), "several concepts", None),
        ("", "no rule maps", None),
    ],
)
def test_refusals(saved, rules, words, line):
    with pytest.raises(InputError, match=words) as caught:
        load(saved(declared(2) + rules))
    assert caught.value.location.line == line


def test_a_loop_too_large_to_unroll_is_refused(saved, monkeypatch):
    monkeypatch.setattr("rs_sat.limits.UNROLLED_LITERALS", 20)
    with pytest.raises(InputError, match=r"positive loop through r\("):
        load(saved(declared(4) + FUNCTION + "r(0). r(Y) :- r(X), maps_to(X,Y)."), intended="0..3")
