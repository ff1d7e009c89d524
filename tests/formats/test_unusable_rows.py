"""Rows that supervise nothing are left out and counted, and tables are read as they are distributed."""

import random
from itertools import product

import numpy as np
import pandas as pd
import pytest

import rs_sat
from rs_sat.errors import InputError
from rs_sat.formats import registry
from rs_sat.formats.tables.counts import whole_count
from rs_sat.formats.tables.memory import snapshot
from rs_sat.formats.tables.opening import open_table

SUM = "types: {digit: 0..4}\nslots: {a: digit, b: digit}\nlabel: a + b\n"
AND = "slots: {a: bool, b: bool}\nlabel: a and b\narchitecture: per-slot\n"
DIVISION = "types: {d: 0..2}\nslots: {a: d, b: d}\nlabel: a // max(b, 1) if b > 0 else -1\nlabelled: b > 0\n"


@pytest.fixture
def load(tmp_path):
    def loaded(task, table=None, **flags):
        (tmp_path / "task.yaml").write_text(task)
        if isinstance(table, str):
            (tmp_path / "rows.csv").write_text(table)
            flags["support"] = str(tmp_path / "rows.csv")
        elif table is not None:
            flags["support"] = snapshot(table, "support")
        return registry.load(tmp_path / "task.yaml", **flags)

    return loaded


def test_rows_that_supervise_nothing_are_left_out_and_positions_stay(load, tmp_path):
    text = "photo,a,b,target,n\np,4,4,,3\nq,1,2,9,0\nr,,2,2,1\ns,2,3,5,7\nt,3,3,NaN,1\nu,0,1,2,2\nv,2,2,4,\n"
    from_file = load(SUM, text, tolerance="0")
    from_frame = load(SUM, pd.read_csv(tmp_path / "rows.csv"), tolerance="0")
    for task in (from_file, from_frame):
        assert task.table.counts == {(2, 3): 7, (0, 1): 2}
        assert task.table.positions == {(2, 3): 3, (0, 1): 5}
        assert task.table.wrong_positions == {((0, 1), ((0, 2),)): 5}
        assert (task.table.use.used, task.table.use.ignored_columns) == (2, ("photo",))
        reasons = {"an empty label": 2, "a count of 0": 1, "a missing concept": 1, "an empty count": 1}
        assert dict(task.table.use.left_out) == reasons


def test_an_answer_says_what_it_made_of_the_table(load):
    result = rs_sat.count_solutions(load(SUM, "a,b,label,photo\n0,0,0,p\n0,1,1,q\n2,3,5,r\n2,4,6,s\n1,2,,t\n"))
    (table,) = result.to_json()["tables"]
    assert result.valid == 3
    assert (table["rows_used"], table["rows_left_out"], table["ignored_columns"]) == (
        4,
        {"an empty label": 1},
        ["photo"],
    )
    assert "1 left out (1 with an empty label); columns ignored: photo" in " ".join(result.to_text().split())


def test_an_array_leaves_out_a_row_with_nan(load):
    assert load(SUM, np.array([[0, np.nan], [1, 2]])).table.positions == {(1, 2): 1}


def test_a_listed_row_has_the_knowledges_label_unless_its_own_is_empty(load):
    task = load(SUM + "support: [{a: 0, b: 0, count: 0}, {a: 0, b: 1, label: null}, [2, 2], {a: 1, b: 2, count: 2}]")
    assert task.table.positions == {(2, 2): 2, (1, 2): 3}
    assert task.rows == ((2, 2), (1, 2))


def test_a_row_with_only_some_labels_does_not_supervise_the_others(load):
    task = load("slots: {a: bool, b: bool}\nlabel: {p: a, q: b}\n", "a,b,p,q\n0,1,0,\n1,1,1,1\n0,0,,\n")
    assert task.rows == ((1, 1),)
    assert dict(task.table.use.left_out) == {"only some of the labels": 1, "an empty label": 1}


@pytest.mark.parametrize("text", ["a,b,label\n0,1,\n", "a,b,count\n0,1,0\n", "a,b\n0,\n"])
def test_a_table_with_no_usable_row_is_an_error(load, text):
    with pytest.raises(InputError, match="no row of this table can be used"):
        load(SUM, text)


@pytest.mark.parametrize("title", ["label", "Target", "y", "labels", "class"])
def test_labels_are_checked_under_their_usual_titles(load, title):
    with pytest.raises(InputError, match="the knowledge gives 3"):
        load(SUM, f"a,b,{title}\n1,2,4\n")


def test_a_slot_comes_before_a_usual_title(load):
    task = load("types: {d: 0..4}\nslots: {n: d, y: d}\nlabel: n + y\n", "n,y\n0,1\n")
    assert task.rows == ((0, 1),)


def test_a_column_n_that_numbers_the_rows_holds_no_counts(load):
    task = load(SUM, "n,a,b\n" + "".join(f"{n},{n // 5},{n % 5}\n" for n in range(8)))
    assert (len(task.rows), task.table.counts, task.table.use.ignored_columns) == (8, {}, ("n",))


def test_thousands_are_read_and_survive_an_export(load):
    assert [whole_count(text) for text in ("2,500", "2 500", "1.002.500", "2.500", "2,5")] == [
        2500,
        2500,
        1002500,
        None,
        None,
    ]
    task = load(SUM, 'a,b,Freq\n0,1,"2,500"\n')
    assert load(rs_sat.export(task)).table.counts == {(0, 1): 2500}


def test_case_is_folded_only_where_no_value_matches_exactly(load):
    task = load("types: {t: [c, C, o]}\nslots: {x: t}\nlabel: x\n", "x,label\nc,C\nC,C\nO,O\n", tolerance="0")
    assert task.table.wrong == {(("c",), ((0, "C"),)): 1}


def test_a_label_where_the_knowledge_gives_none_contradicts_it(load):
    text = "a,b,label,count\n0,1,0,5\n1,0,1,900\n2,0,,1\n2,0,-1,1\n"
    with pytest.raises(InputError, match=r"gives no label .* 900 such rows"):
        load(DIVISION, text)
    task = load(DIVISION, text, tolerance="0")
    assert dict(task.table.use.left_out) == {"no label in the knowledge": 2}
    assert load(rs_sat.export(task)).table == task.table


@pytest.mark.parametrize("seed", range(4))
def test_under_a_tolerance_such_a_label_is_noise(load, seed):
    draw = random.Random(seed)
    rows = [(1, 0, 1, 3), *[(*draw.choices(range(3), k=3), draw.randint(1, 3)) for _ in range(5)]]
    task = load(DIVISION, "a,b,label,count\n" + "".join(",".join(map(str, row)) + "\n" for row in rows), tolerance="1")

    def errors(f):
        return sum(count for a, b, label, count in rows if f[b] == 0 or f[a] // f[b] != label)

    assert rs_sat.count_solutions(task).valid == sum(
        errors(f) <= errors(range(3)) + 1 for f in product(range(3), repeat=3)
    )


@pytest.mark.parametrize(
    "text",
    [
        "photo,a,b,label\n1.jpg,1,-1,-1\n2.jpg,-1,1,-1\n",
        "2\na b \n1.jpg  1 -1\n2.jpg -1  1\n",
        "a\tb\n1 0\n0\t1\n",
        "a b\n1\t0\n0 \t 1\n",
        "# the columns are a b\na,b\n# first\n1,0\n#second\n0,1\n",
        "# a,b\n1,0\n0,1\n",
    ],
)
def test_files_as_they_are_distributed(load, text):
    assert load(AND, text).rows == ((1, 0), (0, 1))


def test_a_comment_that_mentions_the_slots_is_no_header(load):
    with pytest.raises(InputError, match=r"rows\.csv:2:1: no column for the slot 'a'"):
        load(SUM, "# a and b are digits\n0 1\n2 3\n")


@pytest.mark.parametrize("text", ["a,b\n1,1\n0,1\n-1,1\n", "a,b,label\n0,0,0\n0,1,-1\n"])
def test_minus_one_beside_zero_is_refused(load, text):
    with pytest.raises(InputError, match="has -1 here and 0 in another row"):
        load(AND, text)


@pytest.mark.parametrize(
    ("text", "header", "first"),
    [
        ("1 0 1\n0 1 1\n", None, ["1", "0", "1"]),
        ("black bear\t1 0\nfox\t0 1\n", None, ["black bear", "1", "0"]),
        ("1\tzebra\t1 0\n2\tpolar bear\t0 1\n3\tfox\t1 1\n", None, ["1", "zebra", "1", "0"]),
        ("Animals\nname;p;q\nfox;0;1\nowl;1;1\n", ["name", "p", "q"], ["fox", "0", "1"]),
        ("2\np q\n1.jpg 1 -1\n2.jpg -1 1\n", ["", "p", "q"], ["1.jpg", "1", "-1"]),
        ("# p q\n1 0\n0 1\n", ["p", "q"], ["1", "0"]),
    ],
)
def test_the_cells_show_whether_there_is_a_header(tmp_path, text, header, first):
    (tmp_path / "table.txt").write_text(text)
    table = open_table(str(tmp_path / "table.txt"))
    assert (table.header if table.has_header else None) == header
    assert [column[0] for column in table.whole().columns] == first


def test_an_annotated_world_with_a_count_of_zero_keeps_its_concept_labels(load):
    task = load(SUM.replace("0..4", "0..2") + "annotated: [[1, 1]]\nsupport: [[0, 2], {world: [1, 1], count: 0}]\n")
    assert rs_sat.count_solutions(task).valid == 3
