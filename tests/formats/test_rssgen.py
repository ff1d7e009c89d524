"""rssgen files, against label functions written in Python."""

from fractions import Fraction
from itertools import product

import pytest

from rs_sat import count_solutions
from rs_sat.errors import InputError
from rs_sat.formats import rssgen
from rs_sat.formats.files import File
from rs_sat.formats.options import Options
from rs_sat.model.expr import MEANING, Op


def read(text):
    return rssgen.read(File("g.yml", text), Options())


def mnist(logic, more=""):
    return read(f"num_digits: 2\ndigit_values: [1, 2, 4, 5]\nsymbols: [a, b]\nlogic: {logic}\n{more}")


def value(expr, world):
    if expr.op is Op.TABLE:
        slot, results = expr.data
        return results[slot.domain.index(world[slot.index])]
    return MEANING[expr.op]([value(arg, world) for arg in expr.args], expr.data) if expr.args else expr.data


@pytest.mark.parametrize(
    ("logic", "function"),
    [
        ("a / (b - 3) + 0.5 * b", lambda a, b: a / (b - 3) + b / 2),
        ("a // (b - 3) + a % (b - 3)", lambda a, b: a // (b - 3) + a % (b - 3)),
        ("a ** (b - 2) - a ** 2", lambda a, b: a ** (b - 2) - a**2),
        ("(a > b) >> Xor(Eq(a / b, 2), ~(b >= 2))", lambda a, b: a <= b or (a == 2 * b) != (b < 2)),
    ],
)
def test_labels_group_the_worlds_as_python_does(logic, function):
    label = mnist(logic).labels[0].value.expr
    pairs = {(value(label, w), function(*map(Fraction, w))) for w in product((1, 2, 4, 5), repeat=2)}
    assert len(pairs) == len({ours for ours, _ in pairs}) == len({theirs for _, theirs in pairs})


@pytest.mark.parametrize(
    ("logic", "cause"),
    [
        ("a ^ b", "power"),
        ("a == b", "Eq"),
        ("open('x').read()", "not part"),
        ("a / (b - 2)", "divisor"),
        ("9 ** 9 ** 9", "bits"),
        ("a & b", "truth value"),
        ("a + c", "declared"),
    ],
)
def test_refusals_name_the_line(logic, cause):
    with pytest.raises(InputError, match=f"g.yml:4:.*{cause}"):
        mnist(logic)


def test_each_equation_has_its_own_digits():
    task = mnist("[a + b, a * b]", 'combinations_in_distribution: ["1245", "1249"]')
    assert task.rows == ((1, 2, 4, 5),)
    assert [value(label.value.expr, task.rows[0]) for label in task.labels] == [3, 20]


def test_xor():
    text = "n_digits: 3\nxor_rule: yes\nsymbols: [a]\nlogic: a\nprop_in_distribution: 0.5\n"
    assert [value(read(text).labels[0].value.expr, w) for w in [(1, 1, 0), (0, 1, 0)]] == [0, 1]
    assert "does not determine the support" in read(text).source.notes[1]
    with pytest.raises(InputError, match="quotes"):
        read(text + "combinations_in_distribution: [010]")


def test_kandinsky_binds_the_shape_first():
    task = read(
        "n_figures: 2\nn_shapes: 1\ncolors: [red, blue]\nshapes: [circle, square]\nsymbols: [s, c]\n"
        "logic: Eq(s, 5) & Eq(c, 1)\naggregator_symbols: [p, q]\naggregator_logic: p & ~q\n"
        'combinations_in_distribution: [[["red, circle"], ["blue, square"]]]'
    )
    assert task.rows == (("circle", "red", "square", "blue"),)
    assert value(task.labels[0].value.expr, task.rows[0]) == 1


def test_clevr():
    task = read("n_samples: 9\nsymbols: [a, b, c, d, e, f, g, h]\nlogic: Eq(a, e) & Eq(b, f) & Eq(c, g)")
    assert count_solutions(task).valid == 648


def test_numbers_may_be_quoted():
    task = read('num_digits: "2"\ndigit_values: ["3", 4]\nsymbols: [a, b]\nlogic: a + b')
    assert [slot.domain for slot in task.slots] == [(3, 4), (3, 4)]
