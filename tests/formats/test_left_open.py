"""What DIMACS files, class tables and rssgen files leave open about training."""

import pytest

import rs_sat
from rs_sat.errors import InputError
from rs_sat.formats.registry import load

CNF = "p cnf 2 1\n1 2 0\n"
TABLE = "class,furry,swims\ncat,1,0\nduck,0,1\n"
SUM = "symbols: [a, b]\nnum_digits: 2\ndigit_values: [0, 1, 2, 3, 4]\n"
FIGURES = (
    "n_figures: 2\nn_shapes: 1\ncolors: [red, blue]\nshapes: [circle, square]\nsymbols: [s, c]\n"
    "logic: Eq(s, 5)\naggregator_symbols: [p, q]\naggregator_logic: p & q\n"
)
SCENE = "n_samples: 5000\nsymbols: [a, b, c, d]\nlogic: Eq(a, 0)\n"
LISTED = "combinations_in_distribution: "
PER_SLOT, UNKNOWN = ("per-slot", 0), ("unknown", 0)


@pytest.mark.parametrize(
    ("name", "text", "flags", "expected"),
    [
        ("f.cnf", CNF, {}, [("positives", 0)]),
        ("f.cnf", CNF, {"with_negatives": True}, []),
        ("f.cnf", CNF, {"positive_only": True}, []),
        ("t.csv", TABLE, {}, [("learnt", 0)]),
        ("t.csv", TABLE, {"match": "exact"}, []),
        ("g.yml", SUM + "logic: a + b", {}, []),
        ("g.yml", SUM + "logic: a + b\nprop_in_distribution: 0.5", {}, [("sample", 12)]),
        ("g.yml", SUM + "logic: a + b\nprop_in_distribution: 0.5", {"support": "all"}, []),
        ("g.yml", SUM + "logic: [a, b, a + b]", {}, [("sample", 1000)]),
        ("g.yml", SUM + f"logic: a + b\nprop_in_distribution: 0.5\n{LISTED}['01']", {}, []),
        ("g.yml", SUM + f"logic: [a, b]\n{LISTED}['0123']", {}, []),
        ("g.yml", SUM + f"logic: [a, b, a + b]\n{LISTED}['012340']", {}, [UNKNOWN]),
        ("g.yml", "n_digits: 3\nxor_rule: true", {}, [PER_SLOT]),
        ("g.yml", "n_digits: 2000\nxor_rule: true", {}, [("sample", 1000), PER_SLOT]),
        ("g.yml", FIGURES + "sample_size: 1000", {}, [PER_SLOT]),
        ("g.yml", FIGURES + "sample_size: 16", {}, [("sample", 10), PER_SLOT]),  # 16 * (1 - (15/16)**16) is 10.3
        ("g.yml", SCENE, {}, [UNKNOWN]),
        ("g.yml", SCENE + f"{LISTED}[[['red, cube, metal, small']]]", {}, [UNKNOWN, UNKNOWN]),
    ],
)
def test_the_other_readings(tmp_path, name, text, flags, expected):
    (tmp_path / name).write_text(text)
    assert [(each.reading, each.sample_size) for each in load(tmp_path / name, **flags).source.open] == expected


def test_a_class_table_in_memory_leaves_the_match_open():
    assert [each.reading for each in rs_sat.make_class_task([[1, 0], [0, 1]]).source.open] == ["learnt"]
    assert not rs_sat.make_class_task([[1, 0], [0, 1]], match="exact").source.open


def test_dimacs_cannot_be_read_with_and_without_negatives(tmp_path):
    (tmp_path / "f.cnf").write_text(CNF)
    with pytest.raises(InputError, match="contradict"):
        load(tmp_path / "f.cnf", positive_only=True, with_negatives=True)
