"""Label functions that are called only where a listed support needs them, and results that are rounded."""

import os
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from importlib import import_module
from itertools import product
from random import Random

import pytest

import rs_sat
from rs_sat.model.fingerprint import fingerprint

DIGITS = {"types": {"digit": range(10)}, "slots": {"x": "digit[8]"}}


@pytest.fixture(autouse=True)
def untraced(monkeypatch):
    """Most of these functions would trace, and then they would not be called at all."""
    monkeypatch.setattr("rs_sat.tuning.TRACED_STEPS", 0)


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


SETTINGS = """
from functools import lru_cache

MODULUS, OPTIONS, UNSET = 1000, {"modulus": 1000}, object()

class Rules:
    modulus = 1000
    def __call__(self, x): return sum(x) % self.modulus

def plain(x, other=UNSET): return sum(x) % MODULUS if other is UNSET else 0
def helped(x): return plain(x)
def from_dict(x): return sum(x) % OPTIONS["modulus"]
@lru_cache
def cached(total): return total % MODULUS
def importing(x):
    import label_settings
    return sum(x) % label_settings.MODULUS
"""
FUNCTIONS = {
    "global": lambda module: module.plain,
    "helper": lambda module: module.helped,
    "dict": lambda module: module.from_dict,
    "class": lambda module: module.Rules(),
    "attribute": lambda module: lambda x: sum(x) % module.MODULUS,
    "cached helper": lambda module: lambda x: module.cached.__wrapped__(sum(x)),
    "import": lambda module: module.importing,
    "partial": lambda module: partial(module.helped),
}
NINE = {
    "types": {"d": range(3)},
    "slots": {"x": "d[9]"},
    "support": [[a] + [b] * 8 for a in range(3) for b in range(3)],
}


@pytest.fixture
def settings(tmp_path, monkeypatch):
    (tmp_path / "label_settings.py").write_text(SETTINGS)
    monkeypatch.syspath_prepend(tmp_path)
    yield import_module("label_settings")
    del sys.modules["label_settings"]


@pytest.mark.parametrize("kind", FUNCTIONS)
def test_workers_and_fingerprints_have_the_settings_that_the_task_was_made_with(settings, kind):
    def made_with(modulus):
        settings.MODULUS = settings.OPTIONS["modulus"] = settings.Rules.modulus = modulus
        return rs_sat.make_task(**NINE, label=FUNCTIONS[kind](settings))

    task, again, other = made_with(2), made_with(2), made_with(500)
    assert fingerprint(task) == fingerprint(again) != fingerprint(other)
    assert rs_sat.count_solutions(task).valid == 4  # 0 and 2 may each be read as either
    with ThreadPoolExecutor() as pool:
        assert pool.submit(rs_sat.count_solutions, task).result().valid == 4
    assert settings.MODULUS == 500


@pytest.mark.parametrize(
    "source",
    [
        "f = lambda x: sum(x) % {}",
        "f = lambda x: sum(v % {} for v in x)",
        "f = lambda x, m={}: sum(x) % m",
        "f = lambda x, *, m={}: sum(x) % m",
        "f = (lambda m: lambda x: sum(x) % m)({})",
        "m = {}\nf = lambda x: sum(x) % m",
        "g = lambda t: t % {}\nf = lambda x: g(sum(x))",
        "import numpy\nm = numpy.array([{}])\nf = lambda x: sum(x) % m[0]",
        "class A:\n @property\n def m(self): return {}\na = A()\nf = lambda x: sum(x) % a.m",
    ],
)
def test_a_constant_changes_the_fingerprint_and_a_line_number_does_not(source):
    def of(text):
        exec(text, names := {"__name__": "__main__"})
        return fingerprint(rs_sat.make_task(**NINE, label=names["f"]))

    assert of(source.format(100)) == of("\n" + source.format(100)) != of(source.format(101))


def test_labels_that_differ_in_the_worker_are_refused():
    caller = os.getpid()
    task = rs_sat.make_task(**NINE, label=lambda x: sum(x) % (2 if os.getpid() == caller else 1000))
    with pytest.raises(rs_sat.InputError, match=r"when the Task was made, but .* in a worker process"):
        rs_sat.verify(task)


@pytest.mark.parametrize("tabulated", [0, 100])
def test_none_under_when_takes_away_one_label_and_no_row(tabulated, seeds, monkeypatch, tmp_path):
    monkeypatch.setattr("rs_sat.tuning.TABULATED_FUNCTION_WORLDS", tabulated)
    worlds = list(product(range(3), repeat=2))
    for seed in seeds(5):
        rng = Random(seed)
        first = {world: rng.choice([0, 1]) for world in worlds}
        second = {world: rng.choice([None, 0, 1]) for world in worlds}
        rows = rng.sample(worlds, 4)
        given = [(a, b) for a, b in rows if a < 2 and second[a, b] is not None]
        valid = sum(
            all(first[t[a], t[b]] == first[a, b] for a, b in rows)
            and all(second[t[a], t[b]] == second[a, b] for a, b in given)
            for t in product(range(3), repeat=3)
        )
        label = {
            "first": lambda a, b, table=first: table[a, b],
            "second": {"value": lambda a, b, table=second: table[a, b], "when": "a < 2"},
        }
        task = rs_sat.make_task(types={"t": range(3)}, slots={"a": "t", "b": "t"}, label=label, support=rows)
        (path := tmp_path / "task.yaml").write_text(rs_sat.export(task))
        assert set(rs_sat.load(path).rows) == set(rows)
        assert rs_sat.count_solutions(task).valid == rs_sat.count_solutions(path).valid == valid


@pytest.mark.parametrize("tabulated", [0, 100])
def test_a_candidate_that_gives_none_takes_away_no_row(tabulated, monkeypatch, tmp_path):
    monkeypatch.setattr("rs_sat.tuning.TABULATED_FUNCTION_WORLDS", tabulated)
    task = rs_sat.make_task(
        types={"t": range(3)},
        slots={"a": "t"},
        label="a == 0",
        support=[[0], [1], [2]],
        candidates=[{"name": "exact", "label": lambda a: a or None}],
    )
    (path := tmp_path / "task.yaml").write_text(rs_sat.export(rs_sat.find_repair(task).repaired))
    assert len(rs_sat.load(path).rows) == 3
    assert rs_sat.count_solutions(path).valid == 1
