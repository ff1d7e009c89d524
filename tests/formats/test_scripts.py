"""Which text of a training script's strings reaches NeurASP. Python itself, running the test's script, says which."""

import pytest

from rs_sat.errors import InputError
from rs_sat.formats import files
from rs_sat.formats.asp.script import program_of

TRAIN = "def train():\n  NeurASP(p)\n"


def read(tmp_path, code, *variables):
    (path := tmp_path / "train.py").write_text(code)
    return program_of(files.read(str(path)), variables).text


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
    with pytest.raises(InputError, match="several texts"):
        read(tmp_path, f"{TRAIN}p = 'a.'\n{use}\np = 'b.'\n{use}", "p")
