"""Every form in which predictions can be given."""

import json
import os

import numpy as np
import pandas as pd
import pytest

import rs_sat
from rs_sat.errors import InputError
from rs_sat.formats.predictions.reader import read_predictions
from rs_sat.formats.predictions.sources import portable

BITS = {"slots": {"a": "bool", "b": "bool"}, "label": "xor(a, b)"}
SUM = {"types": {"d": "0..2"}, "slots": {"a": "d", "b": "d"}, "label": "a + b"}
TRUE, PREDICTED = [[0, 1], [0, 1], [2, 2]], [[1, 0], [1, 0], [2, 0]]
WORLDS = {((0, 1), (1, 0)): 2, ((2, 2), (2, 0)): 1}
COLUMNS = {"true_a": [0, 0, 2], "true_b": [1, 1, 2], "pred_a": [1, 1, 2], "pred_b": [0, 0, 0]}
FLAT = pd.DataFrame({"true": np.ravel(TRUE), "pred": np.ravel(PREDICTED)})
MATRIX = [[0, 2, 0], [2, 0, 0], [1, 0, 1]]
CELLS = {("d(0)", 1): 2, ("d(1)", 0): 2, ("d(2)", 0): 1, ("d(2)", 2): 1}


@pytest.fixture
def read(load, tmp_path):
    def read(given, spec=SUM):
        if isinstance(given, str):
            (tmp_path / "predictions.csv").write_text(given)
            given = tmp_path / "predictions.csv"
        found = read_predictions(portable(given), load(spec))
        return found.worlds or found.cells

    return read


@pytest.mark.parametrize(
    "given",
    [
        "true_a,true_b,pred_a,pred_b\n0,1,1,0\n0,1,1,0\n2,2,2,0\n",
        "Run 7\n\nid;Pred B;Pred A;True A;True B;Count\nx;0;1;0;1;2,0\ny;0;2;2.0;2;1\nz;0;0;0;0;0\n",
        '"true_a" "true_b" "pred_a" "pred_b" "Freq"\n"1" 0 1 1 0 2\n"2" 2 2 2 0 1\n',
        pd.DataFrame(COLUMNS).assign(tokens=[[1], [1, 2], []]),
        pd.DataFrame({title: list(np.array(cells)[:, None]) for title, cells in COLUMNS.items()}),
        COLUMNS,
        pd.DataFrame(COLUMNS).value_counts(),
        pd.DataFrame(COLUMNS).set_index("true_a"),
        pd.DataFrame(COLUMNS),
        pd.DataFrame(COLUMNS, index=[7, 3, 5]).astype(float),
        pd.DataFrame(COLUMNS).to_dict("records"),
        (TRUE, PREDICTED),
        (np.array(TRUE), np.array(PREDICTED, dtype=float)),
        (pd.DataFrame(TRUE, columns=["a", "b"]), pd.DataFrame(PREDICTED, columns=["a", "b"])[["b", "a"]]),
    ],
    ids=lambda given: type(given).__name__,
)
def test_forms_of_worlds(read, given):
    assert read(given) == WORLDS


def test_columns_that_hold_arrays(read):
    spec = SUM | {"slots": {"x": "d[2]"}, "label": "sum(x)"}
    assert read({"true_x": np.array(TRUE), "pred_x": np.array(PREDICTED)}, spec) == WORLDS


@pytest.mark.parametrize(
    "given",
    [
        "true,pred\n0,1\n0,1\n1,0\n1,0\n2,2\n2,0\n",
        "count,pred,true\n2,1,d(0)\n2,0,d(1)\n1,0,d(2)\n1,2,d(2)\n",
        ",0,1,2\n0,0,2,0\n1,2,0,0\n2,1,0,1\n",
        "true_a,2,0,1\nd(2),1,1,\nd(0),,,2\nd(1),,2,\n",
        "0,1,2\n0,2,0\n2,0,0\n1,0,1\n",
        "0,2,0\n2,0,0\n1,0,1\n",
        "0,2,0,\n2,0,0,\n1,0,1,\n",
        "0.000,2.000,0.000\n2.000,0.000,0.000\n1.000,0.000,1.000\n",
        "Run 7,,\n0,2,0\n2,0,0\n1,0,1\n",
        "Run 7,,,\n,0,1,2\n0,0,2,0\n1,2,0,0\n2,1,0,1\n",
        "true,0,1,2\n0,0,2,0\n1,2,0,0\n2,1,0,1\n",
        "Run 7,,\ntrue,pred,count\n0,1,2\n1,0,2\n2,0,1\n2,2,1\n",
        "0.0e+00 2.0e+00 0.0e+00\n2 0 0\n1 0 1\n",
        *[f"true,pred,{title}\n0,1,2\n1,0,2\n2,0,1\n2,2,1\n" for title in ("size", "Counts", "n", "Freq", "0")],
        *[f"{titles}\n0,1\n0,1\n1,0\n1,0\n2,2\n2,0\n" for titles in ("y_true,y_pred", "True,Predicted")],
        "true,pred,size\n0,1,big\n0,1,small\n1,0,big\n1,0,big\n2,2,big\n2,0,big\n",
        "true,pred,n\ntensor([0]),\"tensor(1, device='cuda:0')\",2\n1,0,2\n2,0,1\n2,2,1\n",
        pytest.param(f"true,pred,n,image\n0,1,2,{'x' * 200_000}\n1,0,2,\n2,0,1,\n2,2,1,\n", id="long cell"),
        *[f"{corner},0,1,2\n0,0,2,1\n1,2,0,0\n2,0,0,1\n" for corner in ("pred", "y_pred", "pred_a", "Predicted/True")],
        "true \\ pred,0,1,2\n0,0,2,0\n1,2,0,0\n2,1,0,1\n",
        "pred,0,1,2\ntrue,,,\n0,0,2,0\n1,2,0,0\n2,1,0,1\n",
        ",0,1,2,Sum\n0,0,2,0,2\n1,2,0,0,2\n2,1,0,1,2\nSum,3,2,1,6\n",
        pd.crosstab(FLAT["pred"], FLAT["true"]),
        pd.crosstab(FLAT["pred"], FLAT["true"]).rename_axis(index=None),
        pd.crosstab(FLAT["true"], FLAT["pred"], margins=True),
        FLAT.groupby(["pred", "true"]).size(),
        FLAT.groupby(["true", "pred"], as_index=False).size(),
        "True label,Predicted label\n0,1\n0,1\n1,0\n1,0\n2,2\n2,0\n",
        ",Actual,,\n,0,1,2\n0,0,2,1\n1,2,0,0\n2,0,0,1\n",
        ",Predicted,,\n,0,1,2\n0,0,2,0\n1,2,0,0\n2,1,0,1\n",
        FLAT.groupby(["true", "pred"]).size().reset_index(),
        MATRIX,
        np.array(MATRIX),
        pd.DataFrame(MATRIX),
        pd.DataFrame(MATRIX).iloc[::-1],
        pd.crosstab(np.ravel(TRUE), np.ravel(PREDICTED)),
        (np.ravel(TRUE), np.ravel(PREDICTED)),
    ],
    ids=lambda given: type(given).__name__,
)
def test_forms_of_confusion_matrices(read, given):
    assert read(given) == CELLS


def test_a_cross_table_of_truth_values_is_no_list(read):
    spec = {"slots": {"x": "bool[4]"}, "label": "xor(x)", "architecture": "shared"}
    assert read("pred,False,True\nFalse,5,1\nTrue,0,4\n", spec) == read([[5, 0], [1, 4]], spec)
    assert read("true,False,True\nFalse,5,0\nTrue,1,4\n", spec) == read([[5, 0], [1, 4]], spec)


@pytest.mark.parametrize(
    "given", ['true,pred,n\n0,0,"2,500"\n0,1,7\n', "true;pred;Freq\n0;0;2,500\n0;1;7\n", ',0,1\n0,"2,500",7\n1,NaN,\n']
)
def test_thousands_may_be_set_apart(read, given):
    assert read(given) == {("d(0)", 0): 2500, ("d(0)", 1): 7}


@pytest.mark.parametrize("delimiter", ",;\t ")
def test_a_matrix_of_percentages_needs_no_titles(read, delimiter):
    assert read("90%,10%\n25%,75%\n".replace(",", delimiter), BITS) == read([[90, 10], [25, 75]], BITS)


def test_comments_around_a_matrix_are_skipped(read):
    assert read("# run 7, May, seed 1, final\n0 2 0\n# checked\n2\t0 0\n1 0 1\n") == CELLS


def test_a_matrix_can_come_through_a_pipe(load):
    reading, writing = os.pipe()
    os.write(writing, b"0 2 0\n2 0 0\n1 0 1\n")
    os.close(writing)
    with open(reading):
        assert read_predictions(f"/dev/fd/{reading}", load(SUM)).cells == CELLS


def test_a_column_that_numbers_the_rows_holds_no_counts(read):
    assert read({"n": range(30), "true": [0, 1] * 15, "pred": [1] * 30}) == {("d(0)", 1): 15, ("d(1)", 1): 15}


def test_false_may_be_minus_one(read):
    true, predicted = np.array([[-1, 1], [1, 1]]), np.array([[1, -1], [1, 1]])
    for given in ((true, predicted), "true_a,true_b,pred_a,pred_b\n-1,1,1,-1\n1,1,1,1\n"):
        assert read(given, BITS) == {((0, 1), (1, 0)): 1, ((1, 1), (1, 1)): 1}
    for given in ((true.ravel(), predicted.ravel()), ",-1,1\n-1,0,1\n1,1,2\n"):
        assert read(given, BITS) == read([[0, 1], [1, 2]], BITS)
    for given in ("true,pred\n0,1\n-1,1\n", "true,pred\n1,0\n1,-1\n", (true, np.array([[0, 1], [-1, 1]]))):
        with pytest.raises(InputError, match="has -1 here and 0 in another row"):
            read(given, BITS)


def test_a_row_without_scores_is_left_out(read):
    true, gap = np.array([[0, 1], [1, 1]]), np.nan
    for scores in ([[0.2, 0.9], [0.7, gap]], [[[0.8, 0.2], [0.1, 0.9]], [[0.3, 0.7], [gap, gap]]]):
        assert read((true, np.array(scores)), BITS) == {((0, 1), (0, 1)): 1}
    assert read("true_a,true_b,pred_a,pred_b\n1,1,,.7\n0,1,.2,.9\n", BITS) == {((0, 1), (0, 1)): 1}


@pytest.mark.parametrize(
    ("text", "used", "left_out", "ignored"),
    [
        (
            "image,true_a,true_b,pred_a,pred_b,n\nx,0,1,0,1,5\ny,2,2,2,2,1\nz,1,1,0,0,0\nu,1,,0,0,9\nv,1,1,NA,0,9\n",
            2,
            {"a count of 0": 1, "a missing concept": 2},
            ["image"],
        ),
        ("true,pred,split\n0,0,a\n1,1,a\n2,2,b\n,1,b\n", 3, {"a missing concept": 1}, ["split"]),
        (",0,1,2,All\n0,4,0,0,4\n1,0,4,0,4\n2,0,0,4,4\nAll,4,4,4,12\n", 3, {"totals": 1}, ["All"]),
    ],
    ids=["worlds", "concepts", "matrix"],
)
def test_a_diagnosis_says_what_it_made_of_the_table(load, tmp_path, text, used, left_out, ignored):
    (path := tmp_path / "predictions.csv").write_text(text)
    result = rs_sat.diagnose(load(SUM), path)
    (table,) = result.to_json()["tables"]
    assert (table["rows_used"], table["rows_left_out"], table["ignored_columns"]) == (used, left_out, ignored)
    assert result.status == "intended" and f"{used} rows of" in result.to_text()


def test_a_cross_table_can_lack_rows_and_columns(read):
    assert read(",0,2\n1,5,0\n2,0,4\n") == read(pd.crosstab([1] * 5 + [2] * 4, [np.array([0] * 5 + [2] * 4)]))
    assert read(",0,2\n1,5,0\n2,0,4\n") == {("d(1)", 0): 5, ("d(2)", 2): 4}


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ("", "the file is empty"),
        ("true_a,true_b,pred_a,pred_b\n", "there are no predictions"),
        ("true_a,true_b,pred_a\n0,0,0\n", "no column for the slot 'pred_b'"),
        ("true_a,true_b,pred_a,pred_b,pred_b\n0,0,0,0,0\n", "two columns"),
        ("true_a,true_b,pred_a,pred_b\n0,0,0,0.9\n", r"csv:2:4.*'0.9' is not a value of the slot 'b'"),
        ("true_a,true_b,pred_a,pred_b\n0,0,0\n", "3 fields"),
        ("true,pred,count\n0,0,-1\n", "csv:2:3.*not a number of predictions"),
        ("true,pred,count\n0,0,nan\n", r"no row of this table can be used \(1 with an empty count"),
        ("true,pred,count\n0,0,many\n1,1,1\n", "not a number of predictions"),
        ("true;pred;count\n0;0;1,200\n0;1;0,5\n", "could mean 1.2 or 1200"),
        ("true;pred;count\n0;0;1.200\n1;1;30\n", "could mean 1.2 or 1200"),
        ("true,pred,count\n0,0,1e308\n0,1,1e308\n", "csv:2:3.*from 0 to 1e"),
        ("true,pred,size\n0,0,28\n0,0,32\n", "'size' may or may not say how often"),
        ("true,pred,num\n0,0,1\n0,1,2\n1,1,3\n", "'num' may or may not say how often"),
        ("true,pred,Anzahl\n0,0,90\n0,1,2\n", "'Anzahl' may or may not say how often"),
        ("true,pred,num,size\n0,0,9,4\n0,1,2,7\n", "'num' and 'size' could each hold the counts"),
        ("true,y_pred,predicted\n0,0,1\n", "could each be `pred`"),
        ("predicted ->,0,1\n0,1,1\n", "leaves open whether the rows"),
        ("pred vs true,0,1\n0,1,1\n", "leaves open whether the rows"),
        ("true,pred\n1,1,2\n1,0,1\n", "one more field than the header"),
        ("true,pred\n7,0\n", "'7' names no output"),
        (",0,7\n0,1,1\n", "'7' is not a value"),
        (",0,1\n0,1,1\n0,1,1\n", "a second cell"),
        ("5,0,0,0\n0,5,0,0\n0,0,5,0\n0,0,0,5\n", "not a value|a second cell|3 rows"),
        ("5,0,1\n0,5,0\n", "3 rows and 3 columns"),
        ("5,0\n0,5\n1,1\n", "3 rows and 3 columns"),
        ("0,1\n0,5\n1,1\n", "3 rows and 3 columns"),
        (np.eye(2), "3 rows and 3 columns"),
        (np.zeros((3, 3)), "there are no predictions"),
        ([], "there are no predictions"),
        (None, "expected predictions"),
        ((1, 2), "expected predictions"),
        ((TRUE, PREDICTED[1:]), "3 true worlds and 2 predicted"),
        (([[0, 0, 0]], [[0]]), "3 true values and 1 predicted"),
        (([[0, 0, 0]], [[0, 0, 0]]), "3 values for 2 slots"),
        ([{"pred": 0}, {"true": 0}], r"no row of this table can be used \(2 with a missing concept"),
        ("true,pred,count\n0,0,0\n", r"no row of this table can be used \(1 with a count of 0"),
        ({"true": [0], "pred": [0, 1]}, "^predictions.*columns of one length"),
    ],
    ids=lambda value: value if isinstance(value, str) else type(value).__name__,
)
def test_errors(read, given, message):
    with pytest.raises(InputError, match=message):
        read(given)


@pytest.mark.parametrize("architecture", ["rewired", "permuted", "joint"])
def test_a_matrix_of_values_does_not_show_these_mappings(read, architecture):
    with pytest.raises(InputError, match="does not show the mapping"):
        read(np.eye(2), SUM | {"types": {"d": "0..1"}, "architecture": architecture})


def test_the_caller_hands_the_columns_of_a_frame_on_unread():
    frame = pd.DataFrame(COLUMNS)
    assert all(map(np.shares_memory, portable(frame).data, [frame[title].to_numpy() for title in frame]))


def test_through_a_worker(tmp_path):
    (path := tmp_path / "task.json").write_text(json.dumps(SUM))
    result = rs_sat.diagnose(path, pd.DataFrame(COLUMNS))
    assert (result.status, result.nearest_changes) == ("invalid", {})


def test_a_list_with_no_header_is_not_taken_for_a_matrix(tmp_path):
    (tmp_path / "list.csv").write_text("0,1\n0,0\n1,1\n2,2\n3,3\n4,4\n")
    with pytest.raises(InputError, match="may be a list of true and predicted values"):
        read_predictions(str(tmp_path / "list.csv"), rs_sat.load("mnist-half"))
