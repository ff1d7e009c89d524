"""A missing colon is blamed on the line that lacks it, wherever that is."""

import json
import re

import pytest

import rs_sat
from rs_sat.errors import InputError

TASK = """\
types:  # the kinds of concept

  digit: 0..2
  colour:
    - red
    - green
slots:
  a: digit
  "b": digit
  c: colour
support:
- a: 0
  b: 1
  c: red
- {a: 1, b: 1, c: green}
description: |
  two digits
label: (a + b) % 2
"""
LISTS_FIRST = "outputs:\n  - x\n  - y\nconcepts: [0, 1]\nintended: {x: 0,\n  y: 1}"
FLOW_FIRST = "slots: {a: digit,\n  b: digit}\ntypes: {digit: 0..2}\nlabel: a + b"
JSON = json.dumps({"types": {"digit": "0..2"}, "slots": {"a": "digit", "b": "digit"}, "label": "a + b"}, indent=2)
TEXTS = {"task": TASK, "lists": LISTS_FIRST, "flow": FLOW_FIRST, "json": JSON}
COLONS = [
    pytest.param(text, key.end() - 1, id=f"{name}-{text.count(chr(10), 0, key.end()) + 1}")
    for name, text in TEXTS.items()
    for key in re.finditer(r'(?m)^[ -]*"?\w+"?:', text)
]


def refusal(folder, text):
    (folder / "t.yaml").write_bytes(text.encode())
    with pytest.raises(InputError) as raised:
        rs_sat.load(folder / "t.yaml")
    return raised.value


@pytest.mark.parametrize("name", TEXTS)
def test_the_texts_are_valid_with_all_their_colons(tmp_path, name):
    (tmp_path / "t.yaml").write_text(TEXTS[name])
    assert rs_sat.load(tmp_path / "t.yaml")


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(("text", "at"), COLONS)
def test_each_colon_is_missed_on_its_own_line(tmp_path, text, at, newline):
    error = refusal(tmp_path, ("# é\n" + text[:at] + text[at + 1 :]).replace("\n", newline))
    assert error.location.line == text.count("\n", 0, at) + 2, error
    if "not valid YAML" in error.message:
        assert "a colon is missing" in error.message and error.location.column == at - text.rfind("\n", 0, at)


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("slots:\n  a digit\n  b digit\n  c: digit\n", 2, "a colon is missing after `a`"),
        ("slots:\n  a = digit\n  b: digit\n", 2, "a colon is missing after `a`"),
        ("slots:\n  a:digit\n  b: digit\n", 2, "a space is missing after `a:`"),
        ("slots: {a: bool}\nlabel:a", 2, "a space is missing after `label:`"),
    ],
)
def test_other_slips_at_the_colon(tmp_path, text, line, cause):
    error = refusal(tmp_path, text)
    assert error.location.line == line and cause in error.message


@pytest.mark.parametrize(
    "text",
    [
        "label: a + b\n  support: all\n",
        "slots:\n    a: digit\n  b: digit\n",
        'outputs: [\n  "x"\n  "y"\n]\n',
        '{\n  "label": "a"\n  "slots": {}\n}\n',
        "slots: {a: digit\nlabel: a\n",
        "label: a if b: else c\n",
        "slots:\n\ta: digit\n",
        'label: "a\nb c\n',
    ],
)
def test_other_mistakes_are_not_taken_for_a_missing_colon(tmp_path, text):
    message = refusal(tmp_path, text).message
    assert "not valid YAML" in message and "is missing after" not in message
