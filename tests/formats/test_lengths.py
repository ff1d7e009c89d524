"""Arrays whose length varies. The end-to-end run's format `lengths` checks every command on random files as well."""

import json
from fractions import Fraction
from itertools import product
from random import Random

import numpy as np
import pandas as pd
import pytest

import rs_sat
from rs_sat import InputError, tuning
from rs_sat.formats import registry
from rs_sat.model.lengths import ABSENT
from tests.support import oracle

DIGITS = range(3)
EVERY = [list(x) for n in (1, 2, 3) for x in product(DIGITS, repeat=n)]
ROWS = [[1], [0, 2], [2, 1, 1]]
FILE = "types: {digit: 0..2}\nslots:\n  x: digit[1..3]\nlabel: sum(x) % 2\n"


def make(label="sum(x) % 2", **keys):
    return rs_sat.make_task(**{"types": {"digit": DIGITS}, "slots": {"x": "digit[1..3]"}, "label": label} | keys)


def load(tmp_path, text, **flags):
    (tmp_path / "task.yaml").write_text(text)
    return registry.load(tmp_path / "task.yaml", **flags)


def valid_tables(label, rows):
    seen = [x for x in rows if label(x) is not None]
    return [t for t in product(DIGITS, repeat=3) if all(label([t[v] for v in x]) == label(x) for x in seen)]


def found_tables(task):
    with rs_sat.enumerate_shortcuts(task, cap=0) as shortcuts:
        return sorted([(0, 1, 2), *[tuple(each.values()) for each in shortcuts]])


@pytest.mark.parametrize(
    "rule",
    [
        "x[-1] == x[0]",
        "sum(x[1:]) % 2 + len(x)",
        "[v % 2 for v in x]",
        "[x[-1] > 0, distinct(x)]",
        "x[1] // 2 if len(x) > 1 else 0",
    ],
)
@pytest.mark.parametrize("rows", [None, ROWS])
def test_an_expression_means_what_it_does_at_each_length_also_when_written_again(rule, rows, tmp_path):
    right = valid_tables(lambda x: oracle.evaluate(rule, {"x": x}), rows or EVERY)
    task = make(rule, support=rows)
    assert found_tables(task) == right
    assert found_tables(load(tmp_path, registry.dump(task, "yaml"))) == right


@pytest.mark.parametrize("lazy", [False, True])
def test_a_function_gets_a_list_of_the_examples_length(lazy, monkeypatch, tmp_path):
    def label(x):
        return None if x[0] == len(x) == 2 else (sum(x) + x[-1] * len(x)) % 2

    if lazy:
        monkeypatch.setattr(tuning, "TABULATED_FUNCTION_WORLDS", 0)
        monkeypatch.setattr(tuning, "TRACED_STEPS", 0)
    task = make(label, support=[*ROWS, [2, 0]])
    assert task.is_opaque == lazy
    assert found_tables(task) == found_tables(load(tmp_path, registry.dump(task, "yaml"))) == valid_tables(label, ROWS)
    assert rs_sat.count_solutions(task, support="all").valid == len(valid_tables(label, EVERY))


def test_handwritten_formulas_of_up_to_seven_symbols():
    def value(x):
        if len(x) % 2 == 0 or any(isinstance(symbol, str) != i % 2 for i, symbol in enumerate(x)):
            return None
        total, term = 0, Fraction(x[0])
        for sign, digit in zip(x[1::2], x[2::2], strict=True):
            if sign in "+-":
                total, term = total + term, Fraction(digit if sign == "+" else -digit)
            elif sign == "/" and not digit:
                return None
            else:
                term = term * digit if sign == "*" else term / digit
        return total + term

    def verdict(rows):
        keys = {"types": {"symbol": [*range(10), *"+-*/"]}, "slots": {"x": "symbol[1..7]"}}
        return rs_sat.verify(rs_sat.make_task(**keys, label=value, support=rows))

    random = Random(0)
    lengths = random.choices([1, 3, 5, 7], k=300)
    rows = [[random.choice("+-*/" if i % 2 else range(10)) for i in range(n)] for n in lengths]
    assert verdict(rows).status == "shortcut-free"
    never_divided = verdict([*[x for x in rows if "/" not in x], [7, "/", 1]])  # dividing by 1 is multiplying by it
    assert never_divided.changes == {"symbol(/)": ("/", "*")}


@pytest.mark.parametrize(
    "table",
    [
        ROWS,
        [[x] for x in ROWS],
        [np.array(x) for x in ROWS],
        [{"x": x} for x in ROWS],
        np.array([[1, -1, -1], [0, 2, -100], [2, 1, 1]]),
        pd.DataFrame({"x0": [1, 0, 2], "x1": [None, 2, 1], "x2": [None, None, 1]}),
        pd.DataFrame({"x": ROWS, "label": [1, 0, 0]}),
        "x0,x1,x2,label\n1,,,1\n0,2,NA,0\n2,1,1,0\n",
        "label;x_0;x_1;x_2\r\n1;1\r\n0;0;2,0\r\n0;2;1;1\r\n",
        'x,label\n[1],1\n"[0, 2]",0\n2 1 1,0\n',
        "x\n1\n0 2\n2 1 1\n",
    ],
)
def test_every_form_of_table_gives_the_same_worlds(table, tmp_path):
    if isinstance(table, str):
        (tmp_path / "rows.csv").write_text(table)
        table = tmp_path / "rows.csv"
    listed = load(tmp_path, FILE + "support: [{x: [1]}, [0, 2], {world: {'x[0]': 2, 'x[1]': 1, 'x[2]': 1}}]")
    assert make(support=table).rows == listed.rows == ((1, ABSENT, ABSENT), (0, 2, ABSENT), (2, 1, 1))


def test_rows_with_several_arrays_say_where_each_ends():
    keys = {"slots": {"x": "digit[1..2]", "a": "bool", "y": "digit[1..2]"}, "label": "a"}
    task = make(**keys, support=[([1], 0, [1, 2]), ([1, 0], 1, [2])])
    assert task.rows == ((1, ABSENT, 0, 1, 2), (1, 0, 1, 2, ABSENT))
    assert set(rs_sat.find_repair(task, by="annotations").added) <= {"(1; 0, 1, 2)", "(1, 0, 1, 2)"}
    with pytest.raises(InputError, match="does not say where each array ends"):
        make(**keys, support=[(1, 0, 1, 2)])


@pytest.mark.parametrize(
    ("text", "table", "message"),
    [
        (FILE + "architecture: per-slot", None, "needs the architecture `shared`, not `per-slot`"),
        (FILE + "architecture: joint", None, "needs the architecture `shared`, not `joint`"),
        (FILE + "label_layer: learnt", None, "varying lengths"),
        (FILE.replace("sum(x)", "x[1]"), None, r"index 1 is outside .*where len\(x\) is 1"),
        (FILE.replace("1..3", "0..3"), None, "make it 1 or more"),
        (FILE.replace("1..3", "3..2"), None, "shortest length first"),
        (FILE.replace("1..3", "1..3][2"), None, "only a flat array"),
        (FILE.replace("1..3", "1..2000"), None, "combinations of lengths"),
        (FILE.replace("0..2", "[a, <absent>]"), None, "reserved"),
        (FILE + "hidden:\n  h: digit[1..2]", None, "hidden array cannot vary"),
        (FILE + "support: [{x: [0, 1, 2, 0]}]", None, "x has the length 4 here"),
        (FILE + "support: [{'x[0]': 1, 'x[2]': 1}]", None, r"needs the key 'x\[1\]'"),
        (FILE + "support: [{x: [1, <absent>, 1]}]", None, "is not a value"),
        (FILE, "x0,x1,x2\n1,,2\n", r"rows.csv:2:2: the slot 'x\[1\]' has no value"),
        (FILE, "x0,x1,x2,label\n,,,1\n", "1 with a missing concept"),
        (FILE, "x0,x1,x2,label\n1,1,1,1\n1,1\n", "this row has 2 fields"),
        (FILE, "x0,x1,x2,x3\n1,1,1,1\n", "'x3' lies past the longest x"),
        (FILE, "x,label\n1 1 1 1,0\n", "x has the length 4 here"),
    ],
)
def test_refusals_name_the_cause(text, table, message, tmp_path):
    (tmp_path / "rows.csv").write_text(table or "")
    with pytest.raises(InputError, match=message):
        rs_sat.count_solutions(load(tmp_path, text, support=table and str(tmp_path / "rows.csv")))


def test_padding_is_no_value_seen_and_no_concept():
    task = make("sum(x)", support=[[1], [1, 1], [1, 2, 1]])
    assert rs_sat.count_solutions(task).scope.free_outputs == ("digit(0)",)
    worst = rs_sat.risk(task, tolerance=1).frontier[-1]
    assert (worst.concept_errors, worst.concept_accuracy) == (1, pytest.approx(5 / 6))


def test_outputs_are_linked_only_by_what_a_label_reads_at_that_length():
    assert len(rs_sat.analyse(make("x[-1]")).components) == 3


def one_hot(x):
    return [[0.8 if value == each else 0.1 for each in DIGITS] for value in x]


@pytest.mark.parametrize(
    "predictions",
    [
        (ROWS, [[1], [2, 2], [2, 1, 1]]),
        ([np.array(x) for x in ROWS], [np.array(one_hot(x)) for x in ([1], [2, 2], [2, 1, 1])]),
        (np.array([[1, -1, -1], [0, 2, -1], [2, 1, 1]]), np.array([[1, 0, 0], [2, 2, 0], [2, 1, 1]])),
        (
            np.array([[1, -1, -1], [0, 2, -1], [2, 1, 1]]),
            np.array([one_hot(x) for x in ([1, 0, 0], [2, 2, 0], [2, 1, 1])]),
        ),
        pd.DataFrame({"true_x": ROWS, "pred_x": [[1], [2, 2], [2, 1, 1]]}),
        "true_x,pred_x\n1,1\n0 2,2 2\n2 1 1,2 1 1\n",
    ],
)
def test_diagnose_reads_only_the_places_that_an_example_has(predictions, tmp_path):
    if isinstance(predictions, str):
        (tmp_path / "predictions.csv").write_text(predictions)
        predictions = tmp_path / "predictions.csv"
    found = rs_sat.diagnose(make(), predictions)
    assert (found.status, list(found.mapping.values())) == ("shortcut", [2, 1, 2])
    assert found.concept_accuracy == pytest.approx(5 / 6)


def test_a_mask_marks_no_padding():
    repair = rs_sat.find_repair(make(support=ROWS), by="annotations")
    assert repair.worlds == ((0, 2),)
    assert repair.mask(ROWS).tolist() == [[False] * 3, [True, True, False], [False] * 3]


def test_hidden_variables_see_the_examples_length(tmp_path):
    task = make("sum(x) == 2 * half + len(x)", hidden={"half": range(3)})
    right = valid_tables(lambda x: sum(x) - len(x) in (0, 2, 4), EVERY)
    assert found_tables(task) == found_tables(load(tmp_path, registry.dump(task, "yaml"))) == right


def test_no_answer_shows_padding():
    rows = pd.DataFrame({"x": [[1], [0, 2], [0, 2], [1, 1]], "label": [1, 2, 3, 2], "count": [50, 3, 1, 1]})
    task = make("sum(x)", support=rows, tolerance=1)
    results = [rs_sat.verify(task), rs_sat.risk(task), rs_sat.describe(task), rs_sat.compare(task)]
    results += [rs_sat.find_repair(task, by=by) for by in ("annotations", "examples")]
    for result in results:
        assert "absent" not in result.to_text() + json.dumps(result.to_json())
    assert "absent" not in rs_sat.report(task).html


def test_a_cell_may_hold_a_label_for_each_place_of_its_example():
    assert make("[v % 2 for v in x]", support={"x": ROWS, "label": ["1", "0 0", "0 1 1"]}).table.wrong == {}
    with pytest.raises(InputError, match="row 1 has the label 0 1"):
        make("[v % 2 for v in x]", support={"x": ROWS, "label": ["1", "0 1", "0 1 1"]})
