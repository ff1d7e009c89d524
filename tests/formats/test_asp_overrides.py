"""An ASP Problem means the same whenever a flag is given, and after it is exported and read again."""

import pytest

import rs_sat
from rs_sat.errors import InputError
from rs_sat.formats.registry import dump, load, override

CHOICE = "1 { maps_to(N,S) : concept(S) } 1 :- neural(N).\n"
THREE = "neural(a;b;c). concept(0..2).\n" + CHOICE + ":- maps_to(a,0), maps_to(b,1), maps_to(c,2).\n"
DEMAND = ":- not maps_to(_,0).\n"
AT_MOST = "{ maps_to(N,S) : neural(N) } 1 :- concept(S).\n"


@pytest.fixture
def saved(tmp_path):
    def saved(text, name="problem.lp"):
        (tmp_path / name).write_text(text)
        return tmp_path / name

    return saved


def valid(model):
    return rs_sat.count_solutions(model).valid


@pytest.mark.parametrize("target", ["asp", "yaml"])
@pytest.mark.parametrize(
    ("rules", "free"),
    [
        (AT_MOST + DEMAND, 27 - 8),
        ("1 " + AT_MOST + DEMAND, 27 - 8),
        ("1 " + AT_MOST, 27),
        (AT_MOST + ":- concept(S), not maps_to(_,S).", 6),
        (":- maps_to(N,S), maps_to(M,S), N < M.", 6),
    ],
)
def test_mappings_may_be_given_at_any_time(saved, rules, free, target):
    path = saved(THREE + rules)
    again = saved(dump(load(path), target), "again")
    for mappings, right in [("all", free), ("bijective", 6)]:
        assert valid(load(path, mappings=mappings)) == right
        assert valid(override(load(path), mappings=mappings)) == right
        assert valid(override(load(again, format=target), mappings=mappings)) == right


def test_compare_keeps_a_demand_without_the_bijection(saved):
    assert [cell.count.valid for cell in rs_sat.compare(saved(THREE + AT_MOST + DEMAND)).cells] == [19, 6]


def test_a_conditional_literal_is_no_list(saved):
    text = "neural(a;b). concept(0..1).\n" + CHOICE + ":- maps_to(a,1).\n:- maps_to(N,0) : neural(N).\n"
    assert valid(load(saved(text), intended="0,1")) == 1
    assert valid(load(saved(text + ":- maps_to(a,0), maps_to(b,1)."))) == 1


@pytest.mark.parametrize("outputs", ["[p]", "[p, q]"])
def test_an_export_with_one_concept_reads_back(saved, outputs):
    zeros = outputs.replace("p", "0").replace("q", "0")
    problem = load(saved(f"outputs: {outputs}\nconcepts: [0]\nintended: {zeros}\nconstraints: []\n", "one.yaml"))
    again = load(saved(dump(problem, "asp")))
    assert (again.intended, valid(again)) == (problem.intended, 1)


@pytest.mark.parametrize("flag", ["1,0", "a=1,b=0", "b=0, a=1"])
def test_the_intended_flag_may_name_the_outputs(saved, flag):
    text = "neural(a;b). concept(0..1). 1 { maps_to(N,S) : concept(S) } 1 :- neural(N)."
    assert load(saved(text), intended=flag).intended == (1, 0)


def test_the_intended_mapping_may_list_a_fact(saved):
    text = "neural(a;b). concept(0..1). maps_to(a,0). 1 { maps_to(b,0..1) } 1. :- maps_to(a,0), maps_to(b,1)."
    problem = load(saved(text))
    assert (problem.intended, valid(problem)) == ((0, 1), 2)


@pytest.mark.parametrize("rules", ["p(1..200).", "p(1..2000000000).", "p(X) :- X = 1..200."])
def test_too_many_rules_are_refused_with_the_file_named(saved, monkeypatch, rules):
    monkeypatch.setattr("rs_sat.limits.GROUND_RULES", 100)
    with pytest.raises(InputError) as refusal:
        load(path := saved(THREE + rules))
    assert refusal.value.message.startswith("the program grounds to over 100 rules")
    assert refusal.value.location.file.endswith(path.name)


def test_exported_constraints_do_not_turn_into_a_setting(saved):
    limits = [f"(p == {v}) + (q == {v}) + (r == {v}) <= 1" for v in range(3)]
    problem = load(saved(f"outputs: [p, q, r]\nconcepts: 0..2\nintended: [0, 1, 2]\nconstraints: {limits}\n", "p.yaml"))
    assert valid(load(saved(dump(problem, "asp")), mappings="all")) == 6
