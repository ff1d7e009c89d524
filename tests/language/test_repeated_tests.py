"""A comparison that is remembered by its text means the same as one that is read afresh."""

from rs_sat.language.names import Names
from rs_sat.language.parse import parse_formula
from rs_sat.model.expr import Variable

DOMAINS = {"a": (0, 1, 2), "b": (0, 1, 2), "é": (0, 1, 2), "a b": (0, 1, 2), "c": ("red", "rød", "rød2")}
VARIABLES = [Variable(index, name, domain) for index, (name, domain) in enumerate(DOMAINS.items())]
TEXTS = [
    "a == 1",
    "b == 1 or a == 1",
    "any(a == 1 for a in [b])",
    "sum(a == i for i in (0, 2))",
    "`a b` == 1",
    "`b` == 1",
    "é == 1",
    "c == 'rød' or a == 2 or b == 0",
    "c == 'rød2' or a == 1 or b == 0",
    "a < 2 < 3",
]


def test_the_order_of_reading_changes_nothing():
    for texts in (TEXTS, TEXTS[::-1]):
        names = Names(VARIABLES)
        for text in texts * 2:
            assert parse_formula(text, names) == parse_formula(text, Names(VARIABLES)), text
        assert "a == 1" in names.tests


def test_a_define_that_hides_a_named_value_changes_later_tests():
    names = Names(VARIABLES, [("early", "c == red"), ("red", "'rød'")])
    assert parse_formula("c == red", names).expr is parse_formula("c == 'rød'", names).expr
    assert parse_formula("early", names).expr is parse_formula("c == 'red'", names).expr
