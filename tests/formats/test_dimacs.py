"""DIMACS tasks, against countrss's counts and against brute force."""

from itertools import product
from math import factorial
from random import Random

import pytest

from rs_sat import count_solutions
from rs_sat.errors import InputError
from rs_sat.formats.registry import load
from rs_sat.lowering.worlds import listed_support
from rs_sat.model import ops


def parity(n):
    return n, [[-v if bit else v for v, bit in enumerate(w, 1)] for w in product((0, 1), repeat=n) if sum(w) % 2 == 0]


AND3 = 3, [[1], [2], [3]]
UNUSED4 = 4, [[1, 2], [-2, 3]]


def written(folder, n, clauses, head=""):
    path = folder / "f.cnf"
    path.write_text(f"{head}p cnf {n} {len(clauses)}\n" + "".join(" ".join(map(str, [*c, 0])) + "\n" for c in clauses))
    return path


@pytest.mark.parametrize(
    ("formula", "flags", "counts"),
    [
        *[(parity(n), {}, [factorial(n) << (n - 1)]) for n in range(3, 11)],
        (AND3, {}, [6]),
        ((3, [[1, 2], [-1, 3]]), {}, [2]),
        (UNUSED4, {}, [8, 4]),
        ((4, [[1, 2], [3, 4]]), {}, [8]),
        ((5, [[1, 2], [3, 4], [-1, -3, 5]]), {}, [2]),
        (parity(3), {"subsample": "0.125"}, [192, 24]),
        (parity(3), {"subsample": "2"}, [96, 24]),
        (parity(3), {"subsample": "0.5"}, [24, 24]),
        (parity(3), {"annotate": "0.125"}, [6, 6]),
        (parity(3), {"annotate": "2"}, [2, 2]),
        (AND3, {"subsample": "0.125"}, [48, 6]),
        (AND3, {"subsample": "0.125", "seed": 2}, [336, 42]),
        (AND3, {"subsample": "2"}, [36, 6]),
        (AND3, {"subsample": "0.5"}, [18, 6]),
        (parity(4), {"subsample": "2"}, [1536, 192]),
        (parity(4), {"subsample": "4"}, [384, 192]),
        (UNUSED4, {"subsample": "4"}, [112, 24]),
    ],
)
def test_countrss_figures(tmp_path, formula, flags, counts):
    for mappings, count in zip(("all", "bijective"), counts, strict=False):
        task = load(written(tmp_path, *formula), architecture="permuted", mappings=mappings, **{"seed": 1, **flags})
        assert count_solutions(task).valid == count


@pytest.mark.parametrize("seed", range(60))
def test_a_projection_holds_where_some_extension_does(tmp_path, seed):
    random = Random(seed)
    clauses = [[random.choice((-1, 1)) * random.randint(1, 6) for _ in range(3)] for _ in range(random.randint(1, 18))]
    worlds = product((0, 1), repeat=6)
    expected = {w[::2] for w in worlds if all(any(w[abs(x) - 1] == (x > 0) for x in c) for c in clauses)}
    path = written(tmp_path, 6, clauses, "c p show 1 3 5 0\n")
    if expected:
        assert set(listed_support(load(path, positive_only=True), 8)) == expected
    else:
        with pytest.raises(InputError, match="no world"):
            load(path, positive_only=True)


@pytest.mark.parametrize(
    "text", ["p cnf 3 1\nx1 2 3 0", "p cnf 3 0\n X -1 2\n-3 0", "p cnf 4 2\nc ind 1 2 3 0\nx1 2 4 0\nx -4 3 0"]
)
def test_an_xor_line_is_a_parity(tmp_path, text):
    (path := tmp_path / "xor.cnf").write_text(text)
    task = load(path)
    assert task.labels[0].value.expr is ops.xor(*map(ops.var, task.slots))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("p cnf 3 2\n1 2\nx1 3 0", "before this XOR line"),
        ("p cnf 3 1\nx1 3", "no closing 0"),
        ("p cnf 3 1\nx1 4 0", "variable 4"),
        (f"p cnf 20 1\nc ind 1 0\nx{' '.join(map(str, range(1, 21)))} 0", "split it"),
    ],
)
def test_xor_lines_that_are_refused(tmp_path, text, words):
    (path := tmp_path / "xor.cnf").write_text(text)
    with pytest.raises(InputError, match=words):
        load(path)
