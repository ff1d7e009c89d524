import itertools

import pytest

from rs_sat.errors import InputError
from rs_sat.formats.registry import load
from rs_sat.formats.tables.csv_file import CsvTable
from rs_sat.formats.tables.titles import matches

SUM = "types: {digit: 0..9}\nslots: {a: digit, b: digit}\nlabel: a + b\n"


@pytest.fixture
def rows(tmp_path):
    def rows(content, task=SUM):
        (tmp_path / "task.yaml").write_text(task + "support: train.csv\n")
        (tmp_path / "train.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
        return load(tmp_path / "task.yaml").rows

    return rows


@pytest.mark.parametrize(
    "content",
    [
        "a,b\n1,2\n3,4\n1,2\n",
        'image,b,label,a\n"x,\ny",2,3,1\nz,4,7,3',
        "\ufeffa,b\r\n1,2\r\n\r\n3,4\r\n,\r\n",
        "a,b\r1,2\r3,4\r",
        "a;b;size, in cm\n1;2;0,5\n3;4;1\n",
        "sep=;\na;b\n1;2\n3;4\n",
        "a\tb\n1\t2\n3\t4\n".encode("utf-16"),
        '\n"A", "B"\n 1 , "2"\n+3,04\n',
        "a,A,b\n1,9,2\n3,9,4\n",
        "a,b,label\n1.0,2.00,3.0\n3.000000000000000000e+00,4E0,7\n",
        "Pairs of a and b;;\n;;\n B ;A;Label\n2,0;1;3,0\n4,00;3;7\n",
        'The "first, a\nsaved today\na,b\n"1,0",2\n3,4\n',
        ",a,b\n0,1,2\n1,3,4\n",
        "a,b\n1,2,\n3,4,\n",
        "a,b,\n1,2\n  \n3,4\n",
        "a,b\n1,2\na,b\n3,4\n",
        "# a b\n1.0e+00 2.0e+00\n3.0e+00 4.0e+00\n",
        "a|b|label\ntensor(1)|2|3.0\n3|np.int64(4)|7\n",
        "Größe;a;b\n€;1;2\n;3;4\n".encode("cp1252"),
        "a,b\r\n1,2\r\n3,4".encode("utf-16"),
        "名,a,b\n一,1,2\n,3,4".encode("utf-16"),
    ],
)
def test_the_ways_in_which_a_table_is_saved(rows, content):
    assert rows(content) == ((1, 2), (3, 4))


@pytest.mark.parametrize(
    ("content", "place", "words"),
    [
        ("", "1:1", "empty"),
        ("a,b\n", "1:1", "no rows"),
        ("1,2\n3,4\n", "1:1", "no column for the slot 'a'"),
        ("a,b,a\n1,2,3\n", "1:3", "two columns"),
        ("a,b\n1,2\n3\n", "3:2", "1 fields"),
        ("\nsep=,\na,b\n1,10\n", "4:2", "'10' is not a value of the slot 'b'"),
        ("a,b\n1,2.5\n", "2:2", "not a value"),
        ("a;b\n1;2.000\n", "2:2", "not a value"),
        ("a,b\n1,\n", "1:1", "1 with a missing concept"),
        ('a,b\n1,"2\n', "2:1", "quotes"),
        ("a,b,label\n1,2,3\n1,2,4\n", "3:3", "row 3 has the label 4, but the knowledge gives 3"),
        ("A,B,Label\n1,2,4\n", "2:3", "the knowledge gives 3"),
        ("a,b\n1,2\n".encode("utf-16-le"), "1:2", "byte-order mark"),
        (b"a,b\n1,\x81\n", "1:1", "UTF-8"),
        ("a;b\n1;2,000\n", "2:2", "could mean 2 or 2000"),
        ("a;b\n1;2,5\n", "2:2", "not a value"),
        ("a,b\n1,2\n3,0,4\n", "3:3", "3 fields"),
        ("a,b\n3,0,4\n", "2:3", "3 fields"),
        ("1,2\na,b\n3,4\n", "1:1", "move the header"),
        ("Title\n\na;c\n1;2\n", "3:1", "no column for the slot 'b'"),
        ("Title\na,b\n" + "1,2\n" * 3000 + "1,x\n", "3003:2", "not a value"),
        (b"PK\x03\x04", "1:3", "binary"),
    ],
    ids=lambda value: repr(value[:30]),
)
def test_a_fault_is_located(rows, content, place, words):
    with pytest.raises(InputError) as caught:
        rows(content)
    assert f"train.csv:{place}: " in str(caught.value)
    assert words in caught.value.message


def test_arrays_names_truth_values_and_several_labels(rows):
    task = "types: {lamp: [no, red]}\nslots: {x: 'bool[2]', c: lamp}\nlabel: [xor(x), c]\n"
    assert rows('c,x[1],x[0],label\nno,TRUE,false,"(1, no)"\n', task) == ((0, 1, "no"),)
    with pytest.raises(InputError, match=r"gives \(1, no\)"):
        rows("c,x[1],x[0],label\nno,1,0,1 red\n", task)


@pytest.mark.parametrize("header", ["b[1],b[0]", "b_1,b_0", "B1,B0", "b 1, b [0]", "b.1.,b.0."])
def test_spellings_of_an_array(rows, header):
    assert rows(header + "\n1,0\n", "slots: {b: 'bool[2]'}\nlabel: xor(b)\n") == ((0, 1),)


@pytest.mark.parametrize(("header", "words"), [("b1,b2,c", r"no column for the slot 'b\[0\]'"), ("b0,b_0,b1", "two")])
def test_doubtful_array_columns_are_refused(rows, header, words):
    with pytest.raises(InputError, match=words):
        rows(header + "\n1,0,1\n", "slots: {b: 'bool[2]'}\nlabel: xor(b)\n")


def test_a_title_matches_only_one_name():
    assert matches(["c111", "c_11_1", "c12"], ["c[1][11]", "c[1][2]"]) == {"c[1][11]": [0], "c[1][2]": [2]}
    assert matches(["c111"], ["c[1][11]", "c[11][1]"]) == {}
    assert matches(["b_0", "b0"], ["b[0]", "b0"]) == {"b0": [1], "b[0]": [0]}
    assert matches(["-a", "a'", "", "Left Digit"], ["a", "left_digit"]) == {"left_digit": [3]}


def test_names_in_another_case_or_encoding(rows):
    task = "types: {t: [caf\u00e9, up, UP]}\nslots: {c: t}\nlabel: c\n"
    for encoding in ("utf-8", "cp1252"):
        assert rows("c\nup\nUP\nCAFÉ\ncafé".encode(encoding), task) == (("up",), ("UP",), ("café",))
    with pytest.raises(InputError, match="not a value"):
        rows("c\nUp\n", task)


@pytest.mark.parametrize("column", range(4))
def test_columns_named_after_labels_are_checked(rows, column):
    task = "types: {n: 0..49}\nslots: {a: n, b: n}\n"
    task += "label: {total: a + b, gap: {value: a - b, when: a > b}, ends: [a % 2, b // 7]}\n"
    worlds = tuple(itertools.product(range(50), repeat=2))
    table = [[a + b, a - b if a > b else "any", f"{a % 2} {b // 7}", b // 7, a, b] for a, b in worlds]

    def text():
        return "Total,gap,ends,ends_1,a,b\n" + "".join(",".join(map(str, row)) + "\n" for row in table)

    assert rows(text(), task) == worlds
    table[2400][column] = 99
    with pytest.raises(InputError, match=f"train.csv:2402:{column + 1}: row 2402 has the label 99 under"):
        rows(text(), task)


def test_a_table_without_the_wanted_columns_still_has_a_header(tmp_path):
    (tmp_path / "matrix.csv").write_text("Counts\n;0;1\n0;5;1\n1;0;7\n")
    table = CsvTable(str(tmp_path / "matrix.csv"), ["true_a"])
    assert (table.line, table.header, table.find(["true_a"])) == (2, ["", "0", "1"], {})
    assert list(table.rows()) == [(3, ["0", "5", "1"]), (4, ["1", "0", "7"])]


def test_the_flag_replaces_the_files_support_and_starts_from_the_working_directory(tmp_path, monkeypatch):
    (tmp_path / "tasks").mkdir()
    (tmp_path / "tasks/task.yaml").write_text(SUM + "support: missing.csv\nannotated: [[5, 6]]")
    (tmp_path / "mine.csv").write_text("a,b\n5,6\n")
    (tmp_path / "other.csv").write_text("a,b\n6,5\n")
    monkeypatch.chdir(tmp_path)
    assert load("tasks/task.yaml", support="mine.csv").rows == ((5, 6),)
    with pytest.raises(InputError, match="not in the support"):
        load("tasks/task.yaml", support="other.csv")
