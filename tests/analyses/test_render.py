"""What results say in words and in JSON."""

import dataclasses
import json
import random
from decimal import Decimal

import pytest

from rs_sat.analyses.count.result import Count
from rs_sat.analyses.enumerate import Listing
from rs_sat.analyses.repair.result import Repair
from rs_sat.analyses.result import Scope
from rs_sat.analyses.show import Description
from rs_sat.analyses.verify import Verification
from rs_sat.engines.engine import Explanation
from rs_sat.model.digits import in_full, readable
from rs_sat.render.json import lines

SCOPE = Scope("t.yaml", "abc", "all", "shared", "8 listed worlds", ("digit(7)",), ("the label is a guess",))


def count(**fields):
    return Count(
        **{"scope": SCOPE, "status": "shortcuts", "valid": 16, "kind": "exact", "method": "structure"} | fields
    )


@pytest.mark.parametrize("bits", [0, 1, 64, 1999, 2000, 2001, 4001, 50_000])
def test_digits_in_full(bits):
    for number in (random.Random(bits).getrandbits(bits), 1 << bits, (1 << bits) - 1, -(3**bits)):
        assert in_full(number) == str(Decimal(number))


def test_readable_numbers():
    assert [readable(n) for n in (0, 5598720, 12341 * 10**60, 10**50 - 1)] == ["0", "5,598,720", "1.234e64", "1.000e50"]


def test_a_million_digits_print_in_full_in_json_and_briefly_elsewhere():
    result = count(valid=10**999_999)
    answer = result.to_json()
    assert answer["valid"] == "1" + "0" * 999_999
    assert answer["shortcuts"] == "9" * 999_999
    assert result.to_text().startswith("About 1.000e999999 shortcuts.")
    assert "valid=~1.000e999999" in repr(result)
    assert "worlds=~" in repr(Description(scope=SCOPE, outputs=1, types={}, slots={}, labels={}, worlds=10**5000))


def test_a_larger_count_is_a_formula():
    result = count(valid=None, formula="2^4000000", log10=1204119.98)
    answer = result.to_json()
    assert [answer[key] for key in ("valid", "shortcuts", "formula", "log10")] == [None, None, "2^4000000", 1204119.98]
    assert "2^4000000" in result.to_text()
    assert "9.550e1204119" in result.to_text()


def test_a_count_says_what_was_counted():
    said = count().to_text()
    assert said.startswith("15 shortcuts.")
    for words in ("intended one included", "exact, by structure", "shared", "8 listed worlds", "digit(7)", "a guess"):
        assert words in said


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"kind": "lower-bound", "stopped": "cap", "method": "enumerate"}, ["At least 15 shortcuts", "cap"]),
        ({"kind": "approximate", "epsilon": 0.8, "delta": 0.2}, ["About 15", "epsilon 0.8", "delta 0.2"]),
        ({"method": "ganak"}, ["exact, by Ganak", "chance of error"]),
        ({"status": "intended-invalid", "violation": "a == 1 fails"}, ["is invalid", "a == 1 fails"]),
        ({"status": "shortcut-free", "valid": 1, "scope": Scope("p", "", "bijective")}, ["one-to-one", "assumed"]),
        (
            {"explanation": Explanation(("0 and 1 swap",), ("2 and 3 merge",), ((4, 5),), True)},
            ["0 and 1", "2 and 3", "(4, 5)"],
        ),
    ],
)
def test_a_count_says_how_much_is_known(fields, words):
    said = count(**fields).to_text()
    assert [word for word in words if word not in said] == []
    assert json.loads(json.dumps(count(**fields).to_json()))["format"] == 1


@pytest.mark.parametrize(
    "result",
    [
        count(status="unknown", valid=1, kind="lower-bound", stopped="time"),
        count(status="unknown", valid=None, kind="lower-bound", stopped="time"),
        Verification(scope=SCOPE, status="unknown", stopped="time"),
        Listing(scope=SCOPE, status="unknown", listed=0, stopped="time"),
        Description(scope=SCOPE, outputs=None, types={}, slots={}, labels={}, stopped="time"),
    ],
)
def test_a_limit_never_reads_as_no_shortcuts(result):
    said = result.to_text()
    assert said.startswith("Unknown")
    assert "time limit" in said
    assert "0 shortcuts" not in said


def test_names_cannot_drive_the_terminal():
    name = "a\x1b[2J\nb\x9b\u202e\ud800"
    said = Verification(scope=SCOPE, status="shortcuts", witness={name: 1}, changes={name: (0, 1)}).to_text()
    assert r"a\x1b[2J\nb\x9b\u202e\ud800" in said


@pytest.mark.parametrize(("names", "rows"), [(("100%", 'é"%s'), [(1, "1"), ("%d\n", -5)]), ((), [()]), (("a",), [])])
def test_json_lines(names, rows):
    assert lines(names, rows) == "".join(json.dumps(dict(zip(names, row, strict=True))) + "\n" for row in rows)


def repair(**fields):
    return Repair(scope=Scope("t.yaml", "", "all"), strategy="minimum", by="pins", **fields)


@pytest.mark.parametrize("optimal", [True, False])
def test_only_a_proved_repair_is_called_minimum(optimal):
    found = {"added": ("a",), "advice": ("label a",), "cost": 2, "lower_bound": 1 + optimal}
    words = repair(status="repaired", optimal=optimal, stopped=None if optimal else "time", **found).to_text()
    assert ("minimum" in words) == optimal != ("no repair costs less than 1" in words)
    assert "minimum" not in repair(status="timeout", stopped="time", lower_bound=1).to_text()


def test_the_json_of_a_repair_has_every_field_but_the_model_and_can_be_read_at_any_cost():
    answer = json.loads(json.dumps(repair(status="repaired", cost=10**5000, lower_bound=0.5).to_json()))
    assert {field.name for field in dataclasses.fields(Repair)} - set(answer) == {"scope", "repaired", "targets"}
    assert (answer["cost"], answer["lower_bound"]) == ("1" + "0" * 5000, 0.5)
