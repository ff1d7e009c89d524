"""Which text of a training script's strings reaches NeurASP. Python itself, running the test's script, says which."""

import json

import pytest

from rs_sat import count_solutions
from rs_sat.errors import InputError
from rs_sat.formats import files
from rs_sat.formats.asp.script import program_of

TRAIN = "def train():\n  NeurASP(p)\n"


def read(tmp_path, code, *variables, candidate=None):
    (path := tmp_path / "train.py").write_text(code)
    return program_of(files.read(str(path)), variables, candidate).text


@pytest.mark.parametrize("variables", [(), ("p",)])
@pytest.mark.parametrize(
    "code",
    [
        "p = 'a.'\nNeurASP(p)\np = 'b.'",
        "p = 'a.'\n" + TRAIN + "train()\np = 'b.'",
        "p = 'a.'\n" + TRAIN + "p += 'b.'\ntrain()\np += 'c.'",
        "p = 'a.'\n" + TRAIN + "p = 'b.'\ntrain()\ntrain()",
        TRAIN + "def main():\n  train()\np = 'a.'\nif __name__ == '__main__':\n  main()\np = 'b.'",
        "def main():\n  p = 'a.'\n  def train():\n    NeurASP(p)\n  train()\n  p = 'b.'\nmain()",
        "p = 'a.'\ndef train():\n  rate = lambda epoch: 1\n  NeurASP(p)\ntrain()\np = 'b.'",
        "class T:\n  def fit(self):\n    NeurASP(p)\np = 'a.'\np += 'b.'\nT().fit()",
        TRAIN + "p = 'a.'\nfor _ in range(2):\n  train()\np = 'b.'",
        "p = ''\nd = {'x': 'a.', 'y': 'b.'}\nfor k in ['y', 'x']:\n  p += d[k]\nNeurASP(p)",
        "p = ''\nd = {'x': 'a.', 'y': 'b.'}\nfor k, v in d.items():\n  if k != 'x':\n    p += v + k\nNeurASP(p)",
        "p = ''\nn = 2\nfor i in range(1, n + 1):\n  for j in (0, 1):\n    p += f'e({i},{2 * j}).'\nNeurASP(p)",
        "l = ['a.']\nfor i, k in enumerate(['b', 'c']):\n  l.append(k + str(i))\np = ' '.join(l)\nNeurASP(p)",
        "p = ''.join('i({}). {{ a({x}) }}.'.format(i, x='b') for i in range(2))\nNeurASP(p)",
        "p = ('\\n %% note\\n a(%d,%s). ' % (1, 'b')).strip()\nNeurASP(p)",
        "mode = 'x'\nif mode == 'y':\n  p = 'a.'\nelse:\n  p = 'b.'\nNeurASP(p)",
    ],
)
def test_a_string_is_read_as_it_is_when_used(tmp_path, code, variables):
    given = []
    exec(code, {"NeurASP": given.append, "__name__": "__main__"})
    assert {read(tmp_path, code, *variables)} == set(given)


@pytest.mark.parametrize(
    "code",
    [
        "p = 'a.'\n" + TRAIN + "train()\np += 'b.'\ntrain()",
        "p = 'a.'\n" + TRAIN + "go = train\np = 'b.'\ngo()\np = 'c.'",
        "p = 'a.'\ngo = lambda: NeurASP(p)\np = 'b.'\ngo()",
        "p = 'a.'\nclass T:\n  def fit(self):\n    NeurASP(p)\nt = T()\nt.fit()\np = 'b.'",
        "p = 'a.'\ndef make():\n  return lambda: NeurASP(p)\ngo = make()\np = 'b.'\ngo()",
        "p = 'a.'\n" + TRAIN + "for _ in range(2):\n  train()\n  p = 'b.'",
        "p = 'a.'\n[NeurASP(p) for p in ['b.']]",
        "p = ''\nfor k in ['a.', 'b.']:\n  p += k\n  if x:\n    break\nNeurASP(p)",
        "p = ''\nl = ['a.']\nl.extend(x)\nfor k in l:\n  p += k\nNeurASP(p)",
        "l = ['a.']\nm = l\nm.append('b.')\nNeurASP(''.join(l))",
        "l = ['a.']\nm = l\nl.append('b.')\nNeurASP(''.join(m))",
        "l = ['a.']\ngrow(l)\nNeurASP(''.join(l))",
        "l = ['a.']\nl[0] = x\nNeurASP(''.join(l))",
        "d = {'p': 'a.'}\nd['q'] = 'b.'\nNeurASP(d[x])",
        "p = 'a.'\nif x:\n  p = open(x).read()\nNeurASP(p)",
        "p = 'a.'\nfrom programs import p\nNeurASP(p)",
        "d = {'p': 'a.'}\ndef more():\n  d['p'] += 'b.'\nmore()\nNeurASP(d['p'])",
        "def main():\n  p = 'a.'\n  def more():\n    nonlocal p\n    p += 'b.'\n  more()\n  NeurASP(p)",
    ],
)
def test_a_string_that_the_order_of_statements_does_not_settle_is_refused(tmp_path, code):
    with pytest.raises(InputError, match="only running"):
        read(tmp_path, code)


def test_a_named_string_is_read_as_it_was_handed_to_a_function(tmp_path):
    assert read(tmp_path, "def train(q):\n  NeurASP(q)\np = 'a.'\ntrain(p)\np += 'b.'", "p") == "a."


@pytest.mark.parametrize("use", ["NeurASP(p)", "train()"])
def test_a_named_string_that_is_used_with_two_texts_is_refused(tmp_path, use):
    with pytest.raises(InputError, match="several programs"):
        read(tmp_path, f"{TRAIN}p = 'a.'\n{use}\np = 'b.'\n{use}", "p")


@pytest.mark.parametrize(
    "code",
    [
        "if x == 0:\n  p = 'a.'\nelif x == 1:\n  p = 'b.'\nelse:\n  p = 'c.'\nNeurASP(p)",
        "p = 'a.'\nif x % 2:\n  p += 'b.'\nif x > 1:\n  p += 'c.'\nNeurASP(p)",
        "NeurASP('a.' + ('b.' if x else 'c.'))",
        "d = {0: 'a.', 1: 'b.'}\nNeurASP('c.' + d[x % 2])",
    ],
)
def test_the_candidates_are_the_texts_that_some_run_gives(tmp_path, code):
    given = []
    for x in range(4):
        exec(code, {"NeurASP": given.append, "x": x})
    number = len(set(given))
    assert {read(tmp_path, code, candidate=i + 1) for i in range(number)} == set(given)
    with pytest.raises(InputError, match=f"(?s)--program N.*  {number}: "):
        read(tmp_path, code)
    with pytest.raises(InputError, match="no candidate"):
        read(tmp_path, code, candidate=number + 1)


def notebook(tmp_path, *cells, name="train.ipynb"):
    listed = [{"cell_type": "markdown", "source": "NeurASP(this) is prose"}]
    listed += [{"cell_type": "code", "source": text.splitlines(keepends=True)} for text in cells]
    (path := tmp_path / name).write_text(json.dumps({"cells": listed, "nbformat": 4}, indent=1))
    return path


@pytest.mark.parametrize("name", ["train.ipynb", "TRAIN.IPYNB", "train.json", "download"])
def test_a_notebook_is_its_code_cells_in_order_without_the_magics(tmp_path, name):
    cells = [
        "!pip install clingo \\\n  torch\n%matplotlib inline\nfiles = !ls\nNeurASP?\nif files:\n  !echo it's here",
        "%%bash\np='not Python' && ls",
        "%%time\np = '''\n% two dice\nnn(pips(2,roll), [0,1,2,3]).\n'''",
        r"p += r'odd((U+V)\2) :- pips(0,roll,U), pips(1,roll,V).'",
        "%time model = NeurASP(p, networks, optimisers)",
    ]
    assert count_solutions(notebook(tmp_path, *cells, name=name), label="odd/1").valid == 2 * 2**4


@pytest.mark.parametrize(
    ("cell", "words"),
    [
        ("x = 1\nNeurASP(p + '''\na :- ,.''')", "train.ipynb, cell 3:3: .*syntax error"),
        ("x = 1\nprint 1", "train.ipynb, cell 3:2:1: this is not Python"),
        ("if x:\n  p = 'a.'\nNeurASP(p)", "1: from cell 3, line 2: 'a.'\n  2: from cell 2, line 1"),
    ],
)
def test_a_place_in_a_notebook_is_a_cell_and_a_line(tmp_path, cell, words):
    with pytest.raises(InputError, match=words):
        count_solutions(notebook(tmp_path, "p = 'nn(d(1,a), [0,1]).'", cell))


@pytest.mark.parametrize("text", ['{"cells": [', "[]", '{"worksheets": []}', '{"cells": [{"cell_type": "code"}]}'])
def test_a_damaged_notebook_is_refused(tmp_path, text):
    (path := tmp_path / "train.ipynb").write_text(text)
    with pytest.raises(InputError, match="save it again"):
        count_solutions(path)
