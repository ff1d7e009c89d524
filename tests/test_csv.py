import pytest

from rs_sat.errors import InputError
from rs_sat.formats.registry import load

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
        'image,b,label,a\n"x,\ny",2,3,1\nz,4,,3',
        "\ufeffa,b\r\n1,2\r\n\r\n3,4\r\n,\r\n",
        "a,b\r1,2\r3,4\r",
        "a;b;size, in cm\n1;2;0,5\n3;4;1\n",
        "sep=;\na;b\n1;2\n3;4\n",
        "a\tb\n1\t2\n3\t4\n".encode("utf-16"),
        '\n"A", "B"\n 1 , "2"\n+3,04\n',
        "a,A,b\n1,9,2\n3,9,4\n",
        "a,b,label\n1.0,2.00,3.0\n3.000000000000000000e+00,4E0,7\n",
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
        ("a,b\n1,\n", "2:2", "not a value"),
        ('a,b\n1,"2\n', "2:1", "quotes"),
        ("a,b,label\n1,2,3\n1,2,4\n", "3:3", "row 3 has the label 4, but the knowledge gives 3"),
        ("A,B,Label\n1,2,4\n", "2:3", "the knowledge gives 3"),
        (b"a,b\n1,\xe9\n", "2:3", "UTF-8"),
        (b"PK\x03\x04", "1:3", "binary"),
    ],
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


def test_the_flag_replaces_the_files_support_and_starts_from_the_working_directory(tmp_path, monkeypatch):
    (tmp_path / "tasks").mkdir()
    (tmp_path / "tasks/task.yaml").write_text(SUM + "support: missing.csv\nannotated: [[5, 6]]")
    (tmp_path / "mine.csv").write_text("a,b\n5,6\n")
    (tmp_path / "other.csv").write_text("a,b\n6,5\n")
    monkeypatch.chdir(tmp_path)
    assert load("tasks/task.yaml", support="mine.csv").rows == ((5, 6),)
    with pytest.raises(InputError, match="not in the support"):
        load("tasks/task.yaml", support="other.csv")
