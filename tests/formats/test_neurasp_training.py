"""What NeurASP trains on, and what a program leaves open about that."""

import pytest

from rs_sat import count_solutions, tuning, verify
from rs_sat.errors import InputError
from rs_sat.formats.registry import load

WEAR = """nn(kind(1,i), [sun,rain,snow]).
wear(hat) :- kind(0,i,(sun;snow)).
wear(coat) :- kind(0,i,(rain;snow)).
"""
DIGITS = "nn(d(1,(a;b)), [0,1,2,3,4]).\n"
SUM = DIGITS + "sum(U+V) :- d(0,a,U), d(0,b,V).\n"
NOISY = DIGITS + "sum(U+V) :- d(0,a,U), d(0,b,V), dry. sum(0) :- wet.\n"


@pytest.fixture(params=[tuning.GROUNDED_INSTANCES, 0], ids=["grounded", "direct"])
def read(request, tmp_path, monkeypatch):
    def read(text, *labels, **flags):
        (path := tmp_path / "p.lp").write_text(text)
        return load(path, label=labels, **flags)

    monkeypatch.setattr(tuning, "GROUNDED_INSTANCES", request.param)
    return read


def test_a_mapping_may_add_answers(read):
    assert count_solutions(read(WEAR, "wear/1")).valid == 4  # sun and rain may each become snow
    assert count_solutions(read(WEAR, "wear/1", with_negatives=True)).valid == 1


def test_a_mapping_may_add_a_value_where_there_was_none(read):
    text = "nn(d(1,a), [0,1,2]). out(always,V/2) :- d(0,a,V). out(odd,V) :- d(0,a,V), V = 1."
    assert count_solutions(read(text, "out/2")).valid == 2
    assert count_solutions(read(text, "out/2", with_negatives=True)).valid == 1


@pytest.mark.parametrize(
    ("text", "label", "flags", "words"),
    [
        (SUM, "sum/1", {}, None),
        ("nn(d(2,i), [0,1,2]). sum(U+V) :- d(0,i,U), d(1,i,V).", "sum/1", {}, "--architecture"),
        ("nn(d(1,i), [0,1]). nn(e(1,i), [0,1]). sum(U+V) :- d(0,i,U), e(0,i,V).", "sum/1", {}, "--architecture"),
        (DIGITS + "le :- d(0,a,U), d(0,b,V), U <= V.", "le/0", {}, "--with-negatives"),
        (DIGITS + "le :- d(0,a,U), d(0,b,V), U <= V.", "le/0", {"with_negatives": True}, None),
        (SUM + ":~ d(0,X,V). [V@1,X]", "sum/1", {}, "remove them"),
        (SUM + ":- sum(S), banned(S).", "sum/1", {}, "--facts"),
        (SUM + ":- sum(S), banned(S). #defined banned/1.", "sum/1", {}, None),
        (SUM + ":- sum(S), banned(S).", "sum/1", {"facts": ("banned(3).", "other.")}, None),
        (NOISY + "0.1 wet; 0.9 dry.", "sum/1", {}, None),
    ],
)
def test_what_is_left_open(read, text, label, flags, words):
    task = read(text, label, **flags)
    assert [words in each.settle for each in task.source.open] == ([True] if words else [])
    assert verify(task).status == ("depends" if words else "shortcut-free")


@pytest.mark.parametrize("head", ["add(A,B,U+V)", "add(U+V,A,B)", "add((A,B),U+V)"])
def test_each_tuple_of_inputs_is_tried_alone(read, head):
    [assumption] = read(DIGITS + head + " :- d(0,A,U), d(0,B,V).", "add").source.open
    assert assumption.reading == "labels-alone" and len(assumption.label_groups) == 4


def test_chance(read):
    assert verify(read(NOISY + "@0.0 wet; @0.0 dry.", "sum/1")).status == "depends"
    assert read(SUM + "0.1 wet; 0.9 dry. :- sum(3), wet.").source.open[0].reading == "unknown"
    with pytest.raises(InputError, match=r"chance.*--positive-only"):
        read(NOISY + "0.1 wet; 0.9 dry.", "sum(3)", positive_only=True)


def test_a_true_or_false_label_leaves_nothing_open_if_its_true_examples_are_enough(read):
    text = "nn(d(1,(a;b)), [0,1]). :- d(0,a,1), d(0,b,1). up :- d(0,a,0), d(0,b,1)."
    assert verify(read(text, "up/0")).status == "shortcut-free"
