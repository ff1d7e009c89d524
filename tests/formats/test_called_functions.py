"""Label functions that are called only where a listed support needs them, and results that are rounded."""

import threading
from concurrent.futures import ThreadPoolExecutor
from itertools import product
from random import Random

import pytest

import rs_sat

DIGITS = {"types": {"digit": range(10)}, "slots": {"x": "digit[8]"}}


@pytest.fixture(params=["with a table to fall back on", "past the limit"])
def called(request, monkeypatch):
    monkeypatch.setattr("rs_sat.tuning.TABULATED_FUNCTION_WORLDS", 0)
    monkeypatch.setattr("rs_sat.tuning.ENCODED_CALL_CASES", 0)
    if request.param == "past the limit":
        monkeypatch.setattr("rs_sat.limits.FUNCTION_WORLDS", 0)


def test_answers_equal_brute_force(called, seeds, monkeypatch):
    for seed in seeds(8):
        rng = Random(seed)
        monkeypatch.setattr("rs_sat.tuning.WRITTEN_OUT_MAPPINGS", [1, 1000][seed // 2 % 2])
        results = {world: rng.choice([None, (0, "a"), (1, "a"), (1, "b")]) for world in product(range(3), repeat=2)}
        rows = rng.sample([world for world in results if results[world]], 3)
        tables = list(product(range(3), repeat=3))
        mappings = list(product(tables, repeat=2)) if seed % 2 else [(table, table) for table in tables]
        valid = [(s, t) for s, t in mappings if all(results[s[a], t[b]] == results[a, b] for a, b in rows)]
        task = rs_sat.make_task(
            types={"t": range(3)},
            slots={"a": "t", "b": "t"},
            label=lambda a, b, results=results: results[a, b],
            support=rows,
            architecture="per-slot" if seed % 2 else "shared",
        )
        assert task.is_opaque
        assert rs_sat.count_solutions(task).valid == len(valid)
        assert len(list(rs_sat.enumerate_shortcuts(task))) == len(valid) - 1
        assert rs_sat.verify(task).status == ("shortcuts" if len(valid) > 1 else "shortcut-free")
        assert rs_sat.count_solutions(rs_sat.find_repair(task).repaired).valid == 1


def test_a_hundred_million_worlds_take_few_calls(tmp_path):
    def total(x):
        with open(tmp_path / "calls", "a") as calls:
            calls.write(".")
        return sum(x)

    task = rs_sat.make_task(**DIGITS, label=total, support=[[0] * 7 + [digit] for digit in range(9)])
    assert rs_sat.count_solutions(task).valid == 10  # only the 9 is free
    assert len((tmp_path / "calls").read_text()) < 1000
    assert rs_sat.find_repair(task).added == ("digit(9)",)
    for refused in (lambda: rs_sat.verify(task, support="all"), lambda: rs_sat.export(task)):
        with pytest.raises(rs_sat.InputError, match="called on every world"):
            refused()


def test_a_function_reaches_a_worker_that_is_no_fork_or_says_why_not():
    lock, rows = threading.Lock(), [[digit] * 8 for digit in range(10)]
    with ThreadPoolExecutor() as pool:
        task = rs_sat.make_task(**DIGITS, label=lambda x: sum(x), support=rows)
        assert pool.submit(rs_sat.verify, task).result().status == "shortcut-free"
        task = rs_sat.make_task(**DIGITS, label=lambda x: sum(x) + lock.locked(), support=rows)
        with pytest.raises(rs_sat.InputError, match="cannot be pickled"):
            pool.submit(rs_sat.verify, task).result()


def test_a_task_keeps_the_meaning_that_its_function_had_when_it_was_made():
    modulus = 10
    task = rs_sat.make_task(**DIGITS, label=lambda x: x[0] % modulus, support=[[digit] * 8 for digit in range(10)])
    modulus = 2
    assert rs_sat.count_solutions(task).valid == 1


def test_an_error_on_a_predicted_world_names_it():
    task = rs_sat.make_task(**DIGITS, label=lambda x: 6 // x[0], support=[[1] * 8])
    with pytest.raises(rs_sat.InputError, match=r"ZeroDivisionError.* on the world \(0, 0,"):
        rs_sat.count_solutions(task)


@pytest.mark.parametrize("decimals, valid", [(0, 4), (1, 2), (2, 1)])
def test_rounding_decides_which_labels_are_equal(decimals, valid):
    values = [-0.33, -0.31, -0.001, 0.2]
    keys = {"types": {"t": range(4)}, "slots": {"a": "t"}, "label": lambda a: values[a], "decimals": decimals}
    assert rs_sat.count_solutions(rs_sat.make_task(**keys, support={"a": [0], "label": [-0.3301]})).valid == valid * 64
    with pytest.raises(rs_sat.InputError, match=r"row 0 has the label 7\.5"):
        rs_sat.make_task(**keys, support={"a": [0], "label": [7.5]})
