"""Inputs built in Python, against brute force."""

import json
from fractions import Fraction
from itertools import product

import draw
import numpy as np
import oracle
import pandas as pd
import pytest
from pysmt import shortcuts as smt

import rs_sat
from rs_sat.model.expr import postorder

DIGITS = {"types": {"digit": range(4)}, "slots": {"a": "digit", "b": "digit"}}
SPEC = DIGITS | {"types": {"digit": "0..3"}, "label": "a - 2 * b"}
SEEN = [[0, 1], [3, 2]]


def count(model, **options):
    result = rs_sat.count_solutions(model, **options)
    assert result.kind == "exact"
    return result.valid


def expected(spec):
    return len(oracle.valid_mappings(spec))


def as_function(spec):
    def flat(item):
        return [value for part in item for value in flat(part)] if isinstance(item, list) else [item]

    return lambda *slots: oracle.label(spec, tuple(flat(list(slots))))


def test_problems_are_those_of_the_files(seeds):
    for seed in seeds(15):
        spec = draw.problem(seed)
        if oracle.intended(spec) in oracle.valid_mappings(spec):
            assert count(rs_sat.make_problem(**spec)) == expected(spec), spec


def test_tasks_with_text_and_with_functions(seeds):
    for seed in seeds(30):
        spec = draw.task(seed, limit=1000)
        total = expected(spec)
        assert count(rs_sat.make_task(**spec)) == total, spec
        assert count(rs_sat.make_task(**spec | {"label": as_function(spec)})) == total, spec


@pytest.mark.parametrize("architecture", ["shared", "per-slot", "rewired", "joint"])
def test_a_world_without_a_label_is_neither_trained_on_nor_predicted(architecture, tmp_path):
    keys = DIGITS | {"types": {"digit": "0..2"}, "architecture": architecture}
    keys |= {"label": lambda a, b: a // b if b else None}
    spec = keys | {"label": "a // max(b, 1) if b else -1", "support": {"where": "b != 0"}}
    task = rs_sat.make_task(**keys)
    if architecture == "joint":  # each world goes to any that has its label
        labels = [a // b for a in range(3) for b in (1, 2)]
        total = np.prod([labels.count(label) for label in labels])
    else:
        total = expected(spec)
    (tmp_path / "task.yaml").write_text(rs_sat.export(task))
    for source in (task, tmp_path / "task.yaml"):
        assert count(source) == count(source, support="all") == total
    assert count(task, support=[(0, 1)]) == expected(spec | {"support": [[0, 1]]})
    narrowed = rs_sat.make_task(**keys, support={"where": lambda a, b: a == 1})
    assert count(narrowed) == expected(spec | {"support": [[1, 1], [1, 2]]})
    assert count(task, support=[(0, 1), (1, 0)]) == count(task, support=[(0, 1)])
    (tmp_path / "seen.csv").write_text("a,b\n1,0\n")
    with pytest.raises(rs_sat.InputError, match="1 with no label in the knowledge"):
        count(task, support=tmp_path / "seen.csv")


class Tensor:
    def __init__(self, data):
        self.data = data

    def tolist(self):
        return self.data


@pytest.mark.parametrize(
    "label",
    [
        lambda b, a: a - 2 * b,
        lambda first, second: np.int64(first - 2 * second),
        lambda a, b: np.float32(a - 2 * b),
        lambda a, b: Tensor(a - 2 * b),
        lambda a, b: Fraction(a - 2 * b, 3),
        lambda a, b: {(a - 2 * b, "it's")},
        lambda a, b: np.array([a > 2 * b, abs(a - 2 * b)]),
        lambda a, b: {"sign": np.bool_(a > 2 * b), "size": f"n{abs(a - 2 * b)}"},
        {"sign": lambda a, b: a > 2 * b, "size": "abs(a - 2 * b)"},
    ],
)
def test_forms_of_a_label(label, tmp_path):
    task = rs_sat.make_task(**DIGITS, label=label, support=SEEN)
    (tmp_path / "task.yaml").write_text(rs_sat.export(task))
    assert count(task) == count(tmp_path / "task.yaml") == expected(SPEC | {"support": SEEN})


def test_a_function_as_when():
    task = rs_sat.make_task(**DIGITS, label={"value": ["a + b", "a > b"], "when": lambda a, b: a == 1})
    assert count(task) == expected(SPEC | {"label": {"value": ["a + b", "a > b"], "when": "a == 1"}})


def test_the_diagram_is_reduced():
    task = rs_sat.make_task(slots={"x": "bool[12]"}, label=lambda x: sum(x[1:]) % 2)
    assert len(list(postorder([task.labels[0].value.expr]))) < 40
    assert not task.labels[0].value.expr.scope & 1


@pytest.mark.parametrize(
    "support",
    [
        [(0, 1), (3, 2), (0, 1)],
        np.array(SEEN, dtype=float),
        np.array(SEEN).astype(str),
        np.array([(1, 0), (2, 3)], dtype=[("b", int), ("a", int)]),
        Tensor(SEEN),
        [Tensor(row) for row in SEEN],
        [{"b": 1, "a": 0, "label": -2}, {"a": np.int8(3), "b": 2, "label": -1}, {"a": 1, "b": 1}],
        pd.DataFrame(SEEN),
        pd.DataFrame({"file": [*"xyz"], " B": [1, 1, 2], "a": [1, 0, 3], "Label": [None, -2, -1]}, index=[7, 5, 6]),
        pd.DataFrame({"b": [1, 2, 1], "a": [0, 3, 1], "label": [-2, -1, None]}).convert_dtypes(),
        list(pd.DataFrame({"b": [1, 2], "a": [0, 3]}).itertuples()),
    ],
)
def test_forms_of_a_support(support, tmp_path):
    task = rs_sat.make_task(**SPEC, support=support)
    assert task.rows == ((0, 1), (3, 2))
    (tmp_path / "task.yaml").write_text(rs_sat.export(rs_sat.make_task(**SPEC)))
    assert rs_sat.load(tmp_path / "task.yaml", support=support).rows == task.rows


def test_arrays_in_a_support():
    grids = np.array(list(product([0, 1], repeat=4))[3:6]).reshape(3, 2, 2)
    for support in (grids, pd.DataFrame({"x": list(grids)})):
        task = rs_sat.make_task(slots={"x": "bool[2][2]"}, label=lambda x: x[0][1], support=support)
        assert task.rows == ((0, 0, 1, 1), (0, 1, 0, 0), (0, 1, 0, 1))


def test_pysmt_formulas():
    a, b = smt.Symbol("a", smt.INT), smt.Symbol("b", smt.INT)
    spec = {"outputs": ["a", "b", "c"], "concepts": "0..3"}
    problem = rs_sat.make_problem(**spec, constraints=[smt.LT(a, b), "c != 0"])
    assert count(problem) == expected(spec | {"constraints": ["a < b", "c != 0"]})
    digits = [smt.Symbol(f"digit({i})", smt.INT) for i in range(4)]
    total, text = smt.Plus(smt.Times(digits[0], digits[1]), *digits), "`digit(0)` * `digit(1)`"
    text += "".join(f" + `digit({i})`" for i in range(4))
    square = smt.Times(total, total)
    task = rs_sat.make_task(**DIGITS, label="1", constraints=smt.LE(smt.Plus(square, total), smt.Int(42)))
    assert count(task) == expected(SPEC | {"label": "1", "constraints": [f"{text} <= 6"]})
    with pytest.raises(rs_sat.InputError, match=r"constraints\[1\]: the symbol 'b'"):
        rs_sat.make_problem(outputs=["a"], concepts=[0, 1], constraints=["a == 0", smt.LT(a, b)])


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"label": lambda a, b: a // b}, r"label: .*ZeroDivisionError.*\(0, 0\)"),
        ({"label": lambda a, b: a / 2}, r"0.5 for the world \(1, 0\).*round it"),
        ({"label": lambda a, b: [1] * (a + 1)}, "earlier worlds"),
        ({"label": lambda a, b: None}, "None for every world"),
        ({"label": lambda a: a}, "one parameter for each of a, b"),
        ({"label": lambda b, c: b}, "'b' would be given the slot 'a'"),
        ({"label": lambda x: len(json.dumps(x)), "slots": {"x": "digit[11]"}}, "over 1,048,576"),
        ({"label": "a + c"}, "label: .*'c'"),
        ({"define": {"d": lambda a, b: a}}, r"define\['d'\]: a function cannot stand here"),
        ({"types": {"digit": range(10**12)}}, r"types\['digit'\]: .*over 100,000"),
        ({"suport": SEEN}, "did you mean 'support'"),
        ({"support": [(0, 1), (0, 4)]}, "row 1: 4 is not a value of the slot 'b'"),
        ({"support": np.array([[0, 1.5]])}, "row 0: 1.5 is not"),
        ({"support": [(0, 1, 2)]}, "row 0: .*3 values for 2 slots"),
        ({"support": 3}, "expected worlds"),
        ({"support": pd.DataFrame({"a": [None, None], "b": 1})}, "2 with a missing concept"),
        ({"support": pd.DataFrame({"a": [0], "c": 1})}, "no column for the slot 'b'"),
        ({"support": pd.DataFrame([[0, 1, 2]], columns=list("aba"))}, "two columns"),
        ({"support": pd.DataFrame({"a": 0, "b": 1, "label": [-2, 5]})}, "row 1 has the label 5, but .* -2"),
        ({"support": SEEN, "annotated": [[1, 1]]}, r"annotated\[0\]: .*not in the support"),
    ],
)
def test_errors_name_the_place_and_the_cause(keys, message):
    with pytest.raises(rs_sat.InputError, match=message):
        rs_sat.make_task(**SPEC | keys)
