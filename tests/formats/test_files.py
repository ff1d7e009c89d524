import io
import json
import random
import subprocess
import sys

import pytest
from ruamel.yaml import YAML

from rs_sat.errors import InputError
from rs_sat.formats import files
from rs_sat.formats.files import File
from rs_sat.formats.registry import load
from rs_sat.formats.yaml.nodes import Map, Places, Scalar
from rs_sat.formats.yaml.parser import parse
from rs_sat.model.evaluate import evaluate

PROBLEM = "outputs: [a, b]\nconcepts: 0..2\n"
TASK = "types: {digit: 0..9}\nslots: {a: digit, b: digit}\nlabel: a + b\n"
LONG = 8000


@pytest.fixture
def read(tmp_path):
    def read(content, **flags):
        (tmp_path / "in.yaml").write_bytes(content if isinstance(content, bytes) else content.encode())
        return load(tmp_path / "in.yaml", **flags)

    return read


def test_a_problem(read):
    problem = read("""
format: 1
description: Lamps
outputs: [top, low]
concepts: [no, red, 3]
intended: {low: 3, top: no}
mappings: bijective
hidden: {spare: -1..1}
define: {dark: top == no}
constraints: [dark or spare > 0, distinct(top, low)]
candidates:
  - {name: one, cost: 2.5, pins: [top]}
  - {name: two, constraint: low != red}
""")
    assert [(v.name, v.domain) for v in problem.variables[1:]] == [("low", ("no", "red", 3)), ("spare", (-1, 0, 1))]
    assert (problem.intended, problem.mappings) == (("no", 3), "bijective")
    assert [evaluate(constraint.expr, ("red", 3, 0)) for constraint in problem.constraints] == [0, 1]
    assert [(c.name, c.cost, len(c.pins)) for c in problem.candidates] == [("one", 2.5, 1), ("two", 1, 0)]


def test_a_task(read):
    task = read("""
types: {digit: 0..9}
slots:
  a: digit
  b: bool[2]
label:
  total: a + sum(b)
  odd: {value: a % 2, when: "b[0]"}
support: [[3, 0, 1], {a: 4, "b[0]": true, "b[1]": 0}, [3, 0, 1]]
annotated: [[3, 0, 1], {world: [4, 1, 0], slots: [b]}]
pins: [digit(3)]
constraints: [digit(1) < digit(2)]
""")
    assert [slot.name for slot in task.slots] == ["a", "b[0]", "b[1]"]
    assert task.rows == ((3, 0, 1), (4, 1, 0))
    assert task.annotated == (((3, 0, 1), (0, 1, 2)), ((4, 1, 0), (1, 2)))
    assert [evaluate(label.value.expr, (3, 0, 1)) for label in task.labels] == [4, 1]
    assert task.labels[1].when.text == "b[0]"
    assert [text.text for text in task.pins + task.constraints] == ["digit(3)", "digit(1) < digit(2)"]


def test_flags_override_the_file(read):
    task = read(TASK + "support: [[1, 2]]", mappings="bijective", architecture="joint", support="all")
    assert (task.mappings, task.architecture, task.support) == ("bijective", "joint", None)
    with pytest.raises(InputError, match="applies to a Task"):
        read(PROBLEM, architecture="joint")


@pytest.mark.parametrize(
    "content",
    [
        TASK + "support:\n- - 1\n  - 2\n- - 3\n  - 4\n",
        TASK + "support:\n- &x [1, 2]\n- *x\n- [3, 4]\n",
        "%YAML 1.2\n---\n" + TASK + "support: &x\n  - [1, 2]\n  - [3, 4]\nannotated: *x\n...\n",
        ("\ufeff" + TASK + "support: [[1,2],[3,4],]").replace("\n", "\r\n"),
        (TASK + "support: [[1, 2], [3, 4]]").encode("utf-16"),
        json.dumps(
            {"types": {"d": "0..9"}, "slots": {"x": "d[2]"}, "label": 1, "support": [[1, 2], [3, 4]]}, indent="\t"
        ),
    ],
)
def test_the_ways_in_which_a_file_is_saved(read, content):
    assert read(content).rows == ((1, 2), (3, 4))


BOMB = "a0: &a0 [x, x, x]\n" + "".join(f"a{i}: &a{i} [*a{i - 1}, *a{i - 1}]\n" for i in range(1, 60))
BLOCK_BOMB = "a0: &a0 [x, x, x]\n" + "".join(f"a{i}: &a{i}\n- *a{i - 1}\n- *a{i - 1}\n" for i in range(1, 60))
FAULTS = [
    ("", "1:1", "empty"),
    ("# nothing\n", "1:1", "expected a Problem"),
    (b"\x89PNG\x00", "1:5", "binary"),
    (b"outputs: [caf\x81]", "1:1", "UTF-8"),
    ("outputs: [a, b\n", "1:10", "close the ["),
    ("slots:\n\ta: bool\n", "2:1", "indent with spaces"),
    (PROBLEM + "---\n" + PROBLEM, "3:1", "second document"),
    (PROBLEM + "constraint: []", "3:1", "did you mean 'constraints'"),
    (PROBLEM + "concepts: 0..3", "3:1", "given twice"),
    (PROBLEM + "format: 2", "3:9", "upgrade"),
    (PROBLEM + "constraints: a == b", "3:14", "expected a list"),
    (PROBLEM + "constraints:\n  - a == bb", "4:10", "did you mean 'b'"),
    (PROBLEM + "constraints:\n  - >\n    a == 1 or\n    b == zz\n", "6:10", "unknown name 'zz'"),
    (PROBLEM + "constraints:\n  - !!python/name:os.system x", "4:5", "tags"),
    (PROBLEM + "intended: [0]", "3:11", "1 concepts for 2 outputs"),
    (PROBLEM + "intended: [0, 7]", "3:15", "not a concept"),
    (PROBLEM + "candidates: [{name: x, pins: [c]}]", "3:31", "unknown output"),
    (PROBLEM + "candidates: [{name: x, cost: -1, pins: [a]}]", "3:30", "0 or more"),
    ("outputs: [a, a]\nconcepts: 0..1", "1:14", "declared twice"),
    ("outputs: [a]\nconcepts: [0.5]", "2:12", "an integer or a name"),
    ("outputs: [a, b]\nconcepts: [0]\nintended: [0, 0]\nmappings: bijective", "4:11", "one-to-one"),
    ("slots: {a: bol}\nlabel: a", "1:12", "did you mean 'bool'"),
    ("slots: {a: bool}", "1:1", "needs the key 'label'"),
    (TASK + "support: [[1, 2], [1]]", "4:19", "1 values for 2 slots"),
    (TASK + "support:\n- - 1\n  - 12\n", "6:5", "not a value of the slot 'b'"),
    (TASK + "support: gone.csv", "4:10", "no file"),
    (TASK + "support: [[1, 2]]\nannotated: [[2, 1]]", "5:13", "not in the support"),
    (TASK + "support: [\n" + "[1, 2],\n" * LONG + "[1, 2] [3, 4]]", f"{LONG + 5}:8", "add a comma"),
    (TASK + "support:\n" + "- [1, 2]\n" * LONG + "---\n", f"{LONG + 5}:1", "second document"),
    ("outputs: [a]\nconcepts: 0..10000000000", "2:11", "over 100,000 values"),
    ("slots: {x: 'bool[100000][100000]'}\nlabel: 1", "1:12", "over 20,000 variables"),
    ("outputs: " + "[" * 200, "1:59", "nested over"),
    (BOMB, "", "aliases stand for"),
    (BLOCK_BOMB, "", "aliases stand for"),
]


@pytest.mark.parametrize(("content", "place", "words"), FAULTS, ids=[words for _, _, words in FAULTS])
def test_a_fault_is_located(read, content, place, words):
    with pytest.raises(InputError) as caught:
        read(content)
    assert f"in.yaml:{place}" in str(caught.value)
    assert words in caught.value.message


def parsed(text):
    def plain(node):
        if isinstance(node, Scalar):
            return node.text
        if isinstance(node, Map):
            return {plain(key): plain(value) for key, value in node.pairs}
        return [plain(item) for item in node.items]

    return plain(parse(Places(File("in.yaml", text))))


def random_yaml(rng):
    words = [0, 1, -2, "a", "no", "a + b", "x[0]", "f(a, b)", "a: b", "it's", "", None, "one\ntwo", "# c"]
    shared = [1, 2]

    def tree(depth):
        kind = rng.randrange(5) if depth else 0
        if kind < 2:
            return rng.choice([*words, shared, shared])
        children = [tree(depth - 1) for _ in range(rng.randrange(4))]
        return children if kind < 4 else dict(zip("pqr", children, strict=False))

    writer, stream = YAML(typ="safe", pure=True), io.StringIO()
    writer.default_flow_style = rng.choice([None, False, False, True])
    writer.dump({"k": tree(3), "l": tree(2)}, stream)
    return stream.getvalue()


def test_the_parser_agrees_with_another_library():
    rng = random.Random(0)
    for _ in range(200):
        text = random_yaml(rng)
        assert parsed(text) == YAML(typ="base", pure=True).load(text), text


def test_surrogate_escapes_are_read_only_between_double_quotes():
    words = ["\U0001f600", "\\ud83d", "\\\U0001f600 \u00e9/"]
    assert parsed(json.dumps(words)) == words
    assert parsed(r"['\ud83d\ude00', \ud83d]  # " + "\x9d") == [r"\ud83d\ude00", r"\ud83d"]


def test_colons_in_names_and_tabs_on_empty_lines():
    assert parsed("a: [x:, :y, ':z,:w']\n\t\nb: x[1:]\n\t") == {"a": ["x:", ":y", ":z,:w"], "b": "x[1:]"}


def test_places_count_characters(read):
    with pytest.raises(InputError, match=r"in\.yaml:2:20"):
        read('# \u00e9\U0001f600\nconcepts: [\u00e9, "\u20ac", 0.5]\noutputs: [a]')


def test_an_everyday_file_needs_no_solver():
    code = "import sys; from rs_sat.formats.registry import load; load('bdd-oia-21'); print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert "rs_sat.formats.yaml.task" in modules
    assert not {"numpy", "pysat"} & set(modules)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("text", ["a,b\n1,°C\n2,µ\n", "€\n", "% é\np.\n", "y_2\n", "Größe;año\n1;café\n"])
def test_short_texts_are_decoded_as_they_were_written(tmp_path, text, encoding):
    (tmp_path / "short.txt").write_bytes(text.encode(encoding))
    assert files.read(str(tmp_path / "short.txt")).text == text
