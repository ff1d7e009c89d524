"""Class tables as they are published and saved, in files and in memory."""

import numpy as np
import pandas as pd
import pytest

import rs_sat
from rs_sat.errors import InputError
from rs_sat.formats import registry
from rs_sat.model.classes import class_table_of
from rs_sat.model.fingerprint import fingerprint

ROWS = ((1, 0, 1), (0, 0, 1), (1, 1, 0))
NAMES, TITLES = ("zebra", "polar bear", "walé"), ["furry", "big paws", "swims"]
NUMBERS, UNTITLED = (0, 1, 2), ["c[0]", "c[1]", "c[2]"]
NAMED = "class,furry,big paws,swims\nzebra,1,0,1\npolar bear,0,0,1\nwalé,1,1,0\n"


@pytest.fixture
def read(tmp_path):
    def read(text, name="table.csv", **options):
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return registry.load(tmp_path / name, **options)

    return read


def understood(task):
    return class_table_of(task).names, [slot.name for slot in task.slots], task.rows


@pytest.mark.parametrize(
    ("text", "names", "titles"),
    [
        ("1 0 1\n0 0 1\n1 1 0\n", NUMBERS, UNTITLED),
        ("  1  0  1 \r\n\r\n  0  0  1 \r\n  1  1  0", NUMBERS, UNTITLED),
        ("1.000000000000000000e+00 0.0 1\n0 0 1\n1 1 0\n", NUMBERS, UNTITLED),
        ("# made in May\n1,0,1\n0,0,1\n1,1,0\n", NUMBERS, UNTITLED),
        ("0,1,2\n1,0,1\n0,0,1\n1,1,0\n", NUMBERS, UNTITLED),
        (",0,1,2\n0,1,0,1\n1,0,0,1\n2,1,1,0\n", NUMBERS, UNTITLED),
        ("# a b c\n1 0 1\n0 0 1\n1 1 0\n", NUMBERS, ["a", "b", "c"]),
        ("furry,big paws,swims\nTrue,False,True\nFalse,False,True\nTrue,True,False\n", NUMBERS, TITLES),
        ("zebra\t1\t0\t1\npolar bear\t0\t0\t1\nwalé\t1\t1\t0\n", NAMES, UNTITLED),
        (NAMED, NAMES, TITLES),
        (NAMED.encode("cp1252"), NAMES, TITLES),
        (NAMED.encode("utf-16"), NAMES, TITLES),
        (NAMED.replace("class", "animal"), NAMES, TITLES),
        (NAMED.replace("class", ""), NAMES, TITLES),
        (NAMED.replace("class,", ""), NAMES, TITLES),
        ("\ufeffOur animals;;;\n;;;\n" + NAMED.replace(",", ";").replace("1", "1,0"), NAMES, TITLES),
        ("".join(f",{line},\n" for line in NAMED.splitlines()), NAMES, TITLES),
        ('"furry" "big paws" "swims"\n"zebra" 1 0 1\n"polar bear" 0 0 1\n"walé" 1 1 0\n', NAMES, TITLES),
        ("id,furry,big paws,swims,Class Name\n7,1,0,1,zebra\n8,0,0,1,polar bear\n9,1,1,0,walé\n", NAMES, TITLES),
        (NAMED.replace("swims", "label"), NAMES, ["furry", "big paws", "label"]),
        (NAMED.replace("class", "animal").replace("swims", "category"), NAMES, ["furry", "big paws", "category"]),
        (NAMED.replace("0", "-1"), NAMES, TITLES),
        ("x,y,n\n1,0,1\n0,0,1\n1,1,0\n", NUMBERS, ["x", "y", "n"]),
        ("     1\tzebra\t1 0 1\n     2\tox\t0 0 1\n     3\tbat\t1 1 0\n", ("zebra", "ox", "bat"), UNTITLED),
    ],
)
def test_the_ways_to_save_one_table(read, text, names, titles):
    task = read(text, "table.txt", format="classes")
    assert understood(task) == (names, titles, ROWS)
    assert (task.architecture, set(task.slot_types)) == ("per-slot", {"bool"})


def test_the_format_is_detected(read):
    assert read(NAMED).rows == read("1 0 1\n0 0 1\n1 1 0\n", "predicate-matrix-binary.txt").rows == ROWS


def test_values_and_counts(read):
    task = read("name,colour,legs,tail,tame,Count\na,Red,4,0,no,10\nb,blue,2,0,no,1\nc,red,0,0,NO,30\n")
    assert [slot.domain for slot in task.slots] == [("Red", "blue"), (0, 2, 4), (0, 1), ("no", "yes")]
    assert task.table.counts == {("Red", 4, 0, "no"): 10, ("Red", 0, 0, "no"): 30}
    assert "legs (3)" in task.source.notes[-1]
    assert [slot.domain for slot in read("1 -1\n1 1\n", format="classes").slots] == [(0, 1), (0, 1)]
    assert [slot.domain for slot in read("1 -1\n-1 1\n1 0\n").slots] == [(-1, 1), (-1, 0, 1)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (NAMED + "horse,1,0,1\n", r"csv:5:1: the classes 'zebra' and 'horse' have the same row"),
        ("1 0\n0 1\n1 0\n", "the classes 0 and 2 have the same row"),
        (NAMED.replace("class", "animal") + "zebra,0,0,0\n", "'animal' could hold the classes or a concept"),
        (NAMED.replace("class", "animal").replace("swims", "label"), "'animal' and 'label' could each hold the class"),
        ("-1.00 12.34\n39.25 1.39\n", r"csv:1:2|csv:2:1: the concept 'c\[0\]' has the continuous value 39.25"),
        (NAMED.replace("bear,0", "bear,.5"), "csv:3:2: the concept 'furry' has the continuous value .5"),
        (NAMED.replace("bear,0", "bear,"), "csv:3:2: the concept 'furry' has no value"),
        (NAMED.replace("bear,0", "bear,O"), "csv:3:2: the concept 'furry' has numbers, and also 'O'"),
        ("1 x 0 1\n0 0 1 1\n1 1 0 0\n", "csv:1:2: .* has numbers, and also 'x'"),
        ("1 0 1\n0 0\n1 1 0\n", "csv:2:3: this row has 2 fields and line 1 has 3"),
        (NAMED.replace("swims", "furry"), "csv:1:4: two columns are called 'furry'"),
        (NAMED + "Total,2,1,2\n", "csv:5:1: this row looks like the totals"),
        ("class,furry\n", "a header but no rows"),
        ("zebra\nhorse\n", "no concepts"),
    ],
)
def test_faults_are_named(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_tables_in_memory_are_read_as_files_are(read):
    frame = pd.DataFrame(ROWS, NAMES, TITLES)
    for task in (
        rs_sat.make_class_task(frame),
        rs_sat.make_class_task(frame.reset_index(names="class")),
        rs_sat.make_class_task(frame.astype(bool).to_dict("list"), classes=NAMES),
        rs_sat.make_class_task(np.array(ROWS, float), classes=np.array(NAMES), concepts=TITLES),
    ):
        assert fingerprint(task) == fingerprint(read(NAMED))
    assert understood(rs_sat.make_class_task(ROWS)) == (NUMBERS, UNTITLED, ROWS)
    assert rs_sat.make_class_task(frame.assign(count=[1, 1, 4])).table.counts == {ROWS[2]: 4}


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        (np.array([[0.2, 1], [1, 0]]), {}, "table, row 0: .* continuous value 0.2"),
        (np.array([[np.nan, 1], [1, 0]]), {}, "table, row 0: .* has no value"),
        (np.zeros((2, 2, 2)), {}, "row 0"),
        ([1, 0], {}, "several values in each row"),
        ([], {}, "several values in each row"),
        (ROWS, {"classes": ["a"]}, "classes: give a list of 3"),
        (ROWS, {"counts": [1, -1, 2]}, "not a number of rows"),
        (ROWS, {"match": "closest"}, "exact, nearest"),
    ],
)
def test_faults_in_memory_are_named(table, options, message):
    with pytest.raises(InputError, match=message):
        rs_sat.make_class_task(table, **options)


@pytest.mark.parametrize("match", ["exact", "nearest"])
@pytest.mark.parametrize("text", [NAMED, "1 0 2\n1 1 0\n", "class,a,b,count\n7,x,0,3\nno,y,0,1\n0.5,x,1,0\n", "0\n1\n"])
def test_yaml_keeps_the_table_and_a_repair_of_it(read, text, match):
    task = read(text, match=match)
    assert fingerprint(read(registry.dump(task, "yaml"), "again.yaml")) == fingerprint(task)
    repaired = read(registry.dump(rs_sat.find_repair(task).repaired, "yaml"), "repaired.yaml")
    assert class_table_of(repaired) == class_table_of(task)
    assert rs_sat.verify(repaired).status == "shortcut-free"


def test_match_overrides_a_task_file_and_applies_to_nothing_else():
    assert rs_sat.verify("animals").status == "shortcuts"
    exact = rs_sat.verify("animals", match="exact")
    assert exact.status == "shortcut-free"
    assert "the class goat (1 row)" in exact.to_text() and "--match nearest" not in exact.to_text()
    with pytest.raises(InputError, match="--match applies to a class table"):
        rs_sat.verify("mnist-xor", match="nearest")


def test_diagnose_finds_the_lost_classes_and_the_nearest_valid_mapping(tmp_path):
    rows = [(0, 0, 0, 0, 0), (1, 1, 1, 1, 1)]
    lines = [",".join(f"{side}_c{i}" for side in ("true", "pred") for i in range(5))]
    lines += ["0,0,0,0,0,1,1,1,0,0"] * 3 + ["0,0,0,0,0,1,1,0,0,0", "1,1,1,1,1,1,1,1,1,1"]
    (tmp_path / "predictions.csv").write_text("\n".join(lines))
    found = rs_sat.diagnose(rs_sat.make_class_task(rows, match="nearest"), tmp_path / "predictions.csv")
    assert (found.status, found.mislabelled_rows, found.label_accuracy) == ("invalid", 1, 0.4)
    assert set(found.nearest_changes) == {"c[0](0)", "c[1](0)"}
