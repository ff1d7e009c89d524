"""Whole domains whose counts have closed forms, with their slots declared in a shuffled order."""

from itertools import product
from math import factorial as fact
from random import Random

import pytest
from in_process import count_by

from rs_sat.lowering.task import TaskLowering
from rs_sat.model import ops
from rs_sat.model.equations import eliminated
from rs_sat.model.evaluate import Evaluator
from rs_sat.model.expr import Variable
from rs_sat.runtime.job import Job


def number(start, digits, base=10):
    return f"sum(x[{start} + i] * {base}**i for i in range({digits}))"


def family(slots, values, label, architecture, **rest):
    names = [f"s{i}" for i in range(slots)]
    declared = Random(slots).sample(names, slots)
    return {
        "types": {"t": list(range(values))},
        "slots": dict.fromkeys(declared, "t"),
        "define": {"x": f"[{', '.join(names)}]"},
        "label": label,
        "architecture": architecture,
        **rest,
    }


EQUAL_HALVES = "all(x[i] == x[len(x) // 2 + i] for i in range(len(x) // 2))"
FAMILIES = {
    "majority": (family(31, 2, "sum(x) > 15", "permuted"), fact(31)),
    "threshold": (family(30, 2, "sum(x) >= 7", "rewired"), fact(30)),
    "weighted threshold": (family(18, 2, "sum(x[:6]) + 2 * sum(x[6:]) >= 15", "rewired"), fact(6) * fact(12)),
    "or of ands": (family(32, 2, "any(all(x[4*i : 4*i + 4]) for i in range(8))", "permuted"), fact(4) ** 8 * fact(8)),
    "equal words": (family(24, 2, EQUAL_HALVES, "permuted"), 4**12 * fact(12)),
    "equal numerals": (family(8, 10, EQUAL_HALVES, "per-slot"), fact(10) ** 4),
    "all equal": (family(12, 6, "all(y == x[0] for y in x)", "permuted"), fact(12) * fact(6)),
    "all different": (family(5, 7, "distinct(x)", "permuted"), fact(5) * fact(7)),
    # Only reading the slots backwards with the values reversed.
    "sorted": (family(8, 6, "all(x[i] <= x[i + 1] for i in range(7))", "permuted"), 2),
    # At each place, a and b may become 9 - b and 9 - a.
    "less than": (family(12, 10, f"{number(0, 6)} < {number(6, 6)}", "permuted"), 2**6),
    # Each slot may be shifted, if the shifts add up to 0.
    "sum modulo 5": (family(12, 5, "sum(x) % 5", "per-slot"), 5**11),
    "sum modulo 3 of digits": (family(20, 10, "sum(x) % 3", "shared"), 4**4 * 3**3 * 3**3),
    "maximum": (family(15, 10, "max(x)", "permuted"), fact(15)),
    "product of numbers": (family(4, 10, f"{number(0, 2)} * {number(2, 2)}", "rewired"), 2),
    "product of digits": (family(6, 5, " * ".join(f"x[{i}]" for i in range(6)), "rewired"), fact(6)),
    "inner product": (family(20, 2, "xor(x[i] and x[10 + i] for i in range(10))", "rewired"), 2**10 * fact(10)),
    "multiplexer": (family(11, 2, f"any({number(0, 3, 2)} == i and x[3 + i] for i in range(8))", "permuted"), 2**3 * 6),
    "parity of light words": (family(20, 2, "xor(x)", "rewired", support={"where": "sum(x) <= 10"}), fact(20)),
    "pinned parity": (family(30, 2, "xor(x)", "rewired", pins=["s3", "s17", "s29"]), fact(27)),
}


@pytest.mark.parametrize("name", FAMILIES)
def test_the_group_gives_the_closed_form(name, load):
    spec, expected = FAMILIES[name]
    assert count_by("group", TaskLowering(load(spec)), Job()).valid == expected


def test_random_rows_of_a_parity_leave_the_even_flips(load):
    random = Random(0)
    rows = [[random.randrange(2) for _ in range(40)] for _ in range(500)]
    space = TaskLowering(load(family(40, 2, "xor(x)", "per-slot", support=rows)))
    assert count_by("group", space, Job()).valid == 2**39


@pytest.mark.parametrize("modulus", [0, 2, 3, 4, 6])
def test_elimination_keeps_the_solutions(modulus, seeds):
    shortened = 0
    for seed in seeds(20):
        random = Random(seed)
        variables = [Variable(i, f"v{i}", random.choice([(0, 1), (1, 2, 3), (-1, 0, 4)])) for i in range(5)]
        planted = [random.choice(variable.domain) for variable in variables]
        conditions = []
        for _ in range(random.randint(2, 8)):
            terms = [ops.table(v, random.choices(range(3), k=len(v.domain))) for v in variables[: seed % 3]]
            total = ops.linear((random.randint(1, 5), term) for term in [*terms, *map(ops.var, variables)])
            total = ops.mod(total, ops.const(modulus)) if modulus else total
            conditions.append(ops.eq(total, ops.const(Evaluator([total])(planted)[0] + (random.random() < 0.05))))
        after = eliminated(conditions)
        shortened += set(after) != set(conditions)
        old, new = Evaluator(conditions), Evaluator(after)
        assert all(all(old(values)) == all(new(values)) for values in product(*[v.domain for v in variables]))
    assert shortened
