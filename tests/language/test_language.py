"""The expression reader: values against Python's own, names, errors and limits."""

import random
from itertools import product

import pytest

from rs_sat.errors import InputError, Location
from rs_sat.language.names import Names, element_names
from rs_sat.language.parse import parse_condition, parse_formula, parse_formulas, read_defines
from rs_sat.language.unparse import unparse
from rs_sat.model.evaluate import Evaluator, evaluate
from rs_sat.model.expr import Variable

START = Location("f.yaml", 3, 5)
COLOURS = ("red", "green", "blue")
DOMAINS = {"a": (-2, 0, 1, 3), "b": (1, 2, 5), "x[0]": (0, 1), "x[1]": (0, 1), "x[2]": (0, 1), "c": COLOURS}


def declare(domains):
    return [Variable(i, name, domain) for i, (name, domain) in enumerate(domains.items())]


def scope(defines=()):
    return Names(declare(DOMAINS), defines)


def refusal(text, names=None):
    with pytest.raises(InputError) as caught:
        parse_formula(text, names or scope(), START)
    return caught.value


# Values


def over_many(function):
    return lambda *args: function(list(args if len(args) > 1 else args[0]))


PYTHON = {
    "sum": over_many(sum),
    "all": over_many(all),
    "any": over_many(any),
    "xor": over_many(lambda values: sum(map(bool, values)) % 2),
    "distinct": over_many(lambda values: len(set(values)) == len(values)),
    "implies": lambda a, b: not a or bool(b),
    **{colour: colour for colour in COLOURS},
}
FORMS = [
    *["N + N", "N - N - N", "N * N", "-N", "+N", "(N) ** 2", "(N) ** 0", "abs(N)", "(N) if (N) else (N)"],
    *["(N) // b", "(N) % b", "(N) % 3", "(N) % -4", "(N) // -2", "(N) // (abs(N) + 1)", "(N) % (-1 - abs(N))"],
    *["(N) < (N)", "(N) <= (N) != (N)", "(N) == (N)", "(N) > (N) >= (N)", "(N) in (1, N, 3)", "(N) not in [L]"],
    *["not (N)", "not not ((N) and (N))", "not ((N) or (N) or (N))", "implies(N, N)", "[N, N] == [N, N]"],
    *["min(N, N)", "max([L])", "sum([L])", "sum(N, N)", "all([L])", "any(N, N)", "xor([L])", "distinct([L])"],
    *["len([L])", "[L][-1]", "(N, N)[1]", "sum([L][::2])", "(N, N) in [(0, 1), (1, 1)]", "sum([L] * 2 + x)"],
    *["(C) == (C)", "(c if (N) else red) != blue", "c in (red, 'blue')", "distinct(C, C, C)"],
    "{'red': N, 'green': N, 'blue': 2}[C]",
]
LISTS = ["N, N, N", "*x[1:], N", "i * (N) for i in range(1, 4)", "v + i for v in x for i in range(3) if i != 1"]
LEAVES = ["a", "b", "x[0]", "x[1]", "x[-1]", "0", "1", "2", "7", "True"]


def random_text(rng, depth, forms=FORMS):
    def filled(letter):
        if letter == "N":
            return f"({random_text(rng, depth - 1)})" if depth > 0 and rng.random() < 0.7 else rng.choice(LEAVES)
        if letter == "C":
            return random_text(rng, depth - 1, ["c", "green", "c if N else blue"])
        return random_text(rng, depth, LISTS) if letter == "L" else letter

    return "".join(map(filled, rng.choice(forms)))


@pytest.mark.parametrize("seed", range(20))
def test_random_expressions_agree_with_python_and_survive_being_written(seed):
    rng = random.Random(seed)
    for _ in range(20):
        text = random_text(rng, 2)
        expr = parse_formula(text, scope()).expr
        defines, (written,) = unparse([expr])
        ours = Evaluator([expr, parse_formula(written, scope(defines)).expr])
        code = compile(text, "<test>", "eval")
        for a, b, *x, c in product(*DOMAINS.values()):
            expected = eval(code, {**PYTHON, "a": a, "b": b, "x": x, "c": c})
            assert ours((a, b, *x, c)) == (expected, expected), text


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a and b", 1),
        ("a or b", 1),
        ("  a +\n b ", 8),
        ("true + false", 1),
        ("c", "green"),
        ("2 ** 1000 * a", 3 << 1000),
        ("sum(i > 0 and x[i - 1] for i in range(4))", 2),
        ("sum(x[i + 1] if i < 2 else 5 for i in range(3))", 6),
        ("sum(u * v for u, v in [(a, b), (1, 2)])", 17),
        ("sum([]) + all([]) + any([]) + xor([]) + distinct([])", 2),
        ("1if a else 2", 1),
    ],
)
@pytest.mark.filterwarnings("error")
def test_values(text, expected):
    assert evaluate(parse_formula(text, scope()).expr, (3, 5, 1, 0, 1, "green")) == expected


def test_conditions_lists_defines_and_mentions():
    names = scope([("rows", "[x[:2], [a, b]]"), ("total", "sum(rows[1])")])
    world = (3, 5, 1, 0, 1, "red")
    assert evaluate(parse_condition("total", names).expr, world) == 1
    assert [evaluate(formula.expr, world) for formula in parse_formulas("rows", names)] == [1, 0, 3, 5]
    assert parse_formula("total - a", names, START)[1:] == ("total - a", START, (0, 1))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("digit(3)", 0),
        ("digit(-1) + digit(1 + 2)", 1),
        ("sum(digit(i) for i in (-1, 3))", 1),
        ("bit[0](1)", 2),
        ("max(bit[i](1) for i in range(2))", 3),
        ("shape(circle)", 4),
        ("shape('circle')", 4),
        ("sum(shape(s) for s in ['circle'])", 4),
        ("digit(three)", 0),
        ("sum(1)", 5),
        ("sum([sum(1), 2])", 7),
        ("`(0, 1)`", 6),
        ("größe", 7),
    ],
)
def test_outputs_of_a_task(text, expected):
    outputs = ["digit(3)", "digit(-1)", "bit[0](1)", "bit[1](1)", "shape(circle)", "sum(1)", "(0, 1)", "größe"]
    names = Names(declare(dict.fromkeys(outputs, range(8))), [("three", "3"), ("circle", "0")])
    assert evaluate(parse_formula(text, names).expr, range(8)) == expected


# Errors


@pytest.mark.parametrize(
    ("text", "culprit", "words"),
    [
        ("a + bb", "bb", "did you mean 'b'"),
        ("c == gren", "gren", "did you mean 'green'"),
        ("c == 'gren'", "'gren'", "did you mean 'green'"),
        ("c in (red, 2)", "c", "can never be 2"),
        ("1 + c", "c", "named value"),
        ("red < c", "red", "named value"),
        ("a == c", "a", "no value in common"),
        ("b // a", "a", "includes 0"),
        ("b % 0", "0", "includes 0"),
        ("1 + a / b", "a", "write //"),
        ("2 ** b", "b", "exponent must be a constant"),
        ("a ** -1", "a", "cannot be negative"),
        ("1 + x[3]", "x", "outside this list of 3"),
        ("x[a]", "a", "must be a constant"),
        ("1 + x", "x", "list where one value"),
        ("a[0]", "a", "one value where a list"),
        ("a = 1", "=", "write =="),
        ("a + (b", "(", "never closed"),
        ("a + 0.5", "0.5", "only integers"),
        ("a + `b", "`", "not closed"),
        ("`a` + 'b", "'", "not closed"),
        ("`a` + `b` + é", "é", "unknown name"),
        ("a # why", "#", "comment"),
        ("1 + summ(x)", "summ", "did you mean 'sum'"),
        ("abs(a, b)", "abs", "takes 1 argument"),
        ("min([])", "min", "at least one"),
        ("sum(v for v in x if v)", "v)", "must be a constant"),
        ("{1: 0, 2: 1}[b]", "b", "can be 5"),
        ("__import__('os')", "_", "unknown function"),
        ("a.real", "a", "attributes"),
        ("lambda: 1", "l", "not part of the language"),
        ("", "", "empty"),
    ],
)
def test_errors_give_the_place_and_the_cause(text, culprit, words):
    error = refusal(text)
    assert words in error.message
    assert error.location == Location("f.yaml", 3, 5 + text.index(culprit))


def test_an_error_on_a_later_line_or_far_into_a_sum():
    assert refusal("a +\n  nope").location == Location("f.yaml", 4, 3)
    assert refusal("a + " * 1000 + "nope").location == Location("f.yaml", 3, 4005)


@pytest.mark.parametrize(
    ("defines", "words"),
    [
        ([("d", "e"), ("e", "1")], "not defined yet"),
        ([("d", "d")], "not defined yet"),
        ([("x", "1")], "already in use"),
    ],
)
def test_bad_defines(defines, words):
    with pytest.raises(InputError, match=words):
        read_defines(scope(defines))


def test_garbled_text_is_read_or_refused():
    rng = random.Random(0)
    pieces = [*"abcx01()[]{},:+-*%<=`'\" \n\\.é\0", " for ", " in ", " if ", " else ", "sum", "red", "range", "not "]
    refused = 0
    for _ in range(2000):
        text = random_text(rng, 0)
        cut = rng.randrange(len(text))
        try:
            parse_formula(text[:cut] + rng.choice(pieces) + text[cut + rng.randrange(3) :], scope(), START)
        except InputError as error:
            assert error.location.line >= 3
            refused += 1
    assert 1000 < refused < 2000


# Limits


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("9**9**9", "bits"),
        ("(a + b) ** 10**9", "bits"),
        ("9" * 5000, "bits"),
        ("sum(range(10**12))", "steps"),
        ("sum([1] * 10**12)", "steps"),
        ("distinct(range(400000))", "steps"),
        ("sum(a for i in range(999) for j in range(999) for k in range(999))", "steps"),
        ("sum(a * i + b * j == 7 for i in range(1000) for j in range(1000))", "steps"),
        ("(" * 1000 + "a" + ")" * 1000, "nested"),
        ("-" * 100_000 + "a", "nested"),
        ("abs(" * 150 + "a" + ")" * 150, "nested"),
        ("a" + " + a" * 300_000, "characters"),
        ("'" + "\\'" * 100_000, "not closed"),
    ],
    ids=lambda value: value[:20],
)
def test_bombs_are_refused(text, words):
    assert words in refusal(text).message


@pytest.mark.parametrize(("first", "step", "words"), [("x", "D + D", "steps"), ("a + b", "D * D", "bits")])
def test_defines_that_double_are_refused(first, step, words):
    defines = [("d0", first), *[(f"d{i + 1}", step.replace("D", f"d{i}")) for i in range(100)]]
    assert words in refusal("1", scope(defines)).message


def test_real_sizes_pass():
    rng = random.Random(0)
    names = Names(declare(dict.fromkeys(element_names("v", [5000]), (0, 1, 2))))
    world = [rng.randrange(3) for _ in range(5000)]
    signs = [rng.choice([1, -1]) for _ in world]
    long_sum = "0" + "".join(f" {'+' if sign > 0 else '-'} v[{i}]" for i, sign in enumerate(signs))
    total = sum(sign * value for sign, value in zip(signs, world, strict=True))
    for text, expected in [
        (long_sum, total),
        (f"max({long_sum}, -9999) - 1", total - 1),
        ("sum(2**i * v[i] for i in range(1000))", sum(value << i for i, value in enumerate(world[:1000]))),
        ("sum(v[i] != v[i + 1] for i in range(1999))", sum(world[i] != world[i + 1] for i in range(1999))),
        ("v[0] + 5 in range(100000)", 1),
    ]:
        assert evaluate(parse_formula(text, names).expr, world) == expected


def test_written_constraints_never_use_up_the_steps_of_a_file():
    names = scope()
    before = names.steps_left
    for text in ["a!=b", "a+b<3", "c in (red,blue)", "(a+b)%2", "implies(x[0],a<b)"]:
        parse_condition(text, names)
        assert names.steps_left > before
        before = names.steps_left
