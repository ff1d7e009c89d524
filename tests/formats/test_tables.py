"""A table gives the same support from a file as from memory, in every spelling."""

import numpy as np
import pandas as pd
import pytest

import rs_sat

TASK = {"types": {"colour": ["red", "green"], "d": range(4)}, "slots": {"a": "colour", "b": "d[2]"}, "label": "sum(b)"}
WORLDS = (("red", 1, 2), ("green", 3, 0))
SPELLINGS = {
    "underscores": {"a": ["red", "green"], "b_0": [1, 3], "b_1": [2, 0]},
    "capitals": {"A": ["Red", " GREEN"], "B0": [1.0, 3.0], "b[1]": ["2", "0"], "Label": [3, 3.0]},
    "lists": {"a": ["red", "green"], "b": [[1, 2], [3, 0]]},
    "arrays": {"a": ["red", "green"], "b": [np.array([1, 2]), np.array([3, 0])], "label": [np.array([3])] * 2},
    "tensors": {"a": ["red", "green"], "b0": ["tensor([1])", "tensor(3, device='cuda:0')"], "b1": [2, 0]},
    "printed tensors": {"a": ["red", "green"], "b": ["tensor([1, 2], device='cuda:0')", "tensor([3, 0])"]},
    "a long cell": {"image": ["x" * 300_000, ""], "a": ["red", "green"], "b0": [1, 3], "b1": [2, 0]},
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_a_file_a_frame_and_records_agree(spelling, tmp_path):
    frame = pd.DataFrame(SPELLINGS[spelling])
    if spelling == "arrays":
        frame.assign(label=3).to_csv(tmp_path / "rows.csv")
    else:
        frame.to_csv(tmp_path / "rows.csv")
    for table in (tmp_path / "rows.csv", frame, frame.to_dict("records"), SPELLINGS[spelling]):
        assert rs_sat.make_task(**TASK, support=table).rows == WORLDS


def test_the_row_names_of_r_have_no_title(tmp_path):
    (tmp_path / "rows.txt").write_text('"a" "b0" "b1"\n"1" "red" 1 2\n"2" "green" 3 0\n')
    assert rs_sat.make_task(**TASK, support=tmp_path / "rows.txt").rows == WORLDS


def test_an_array_of_the_wrong_shape_is_refused_at_its_cell(tmp_path):
    (tmp_path / "rows.csv").write_text('a,b\nred,"[1, 2]"\nred,"[1, 2, 3]"\n')
    with pytest.raises(rs_sat.InputError, match=r"rows.csv:3:2: .* shape of the array 'b'"):
        rs_sat.make_task(**TASK, support=tmp_path / "rows.csv")
