"""The public functions, as a program uses them."""

import os
import signal
import threading
from importlib import import_module
from itertools import islice, permutations

import psutil
import pytest

import rs_sat
from rs_sat.runtime import forkserver

LAMPS = "outputs: [a, b, c]\nconcepts: [red, amber, green]\nconstraints: ['a != green']\n"
ENDLESS = f"outputs: [{', '.join(f'n{i}' for i in range(21))}]\nconcepts: 0..20\nconstraints: []\n"
PARITY = "slots: {x: 'bool[3]'}\nlabel: xor(x)\n"


@pytest.fixture
def file(tmp_path):
    def write(text):
        path = tmp_path / "input.yaml"
        path.write_text(text)
        return path

    return write


@pytest.fixture(autouse=True)
def no_process_is_left():
    before = set(psutil.Process().children(recursive=True))
    yield
    forkserver.stop()
    assert set(psutil.Process().children(recursive=True)) <= before


def test_every_public_name_resolves_and_stays_what_it_is():
    import_module("rs_sat.count")
    import_module("rs_sat.instances")
    assert [name for name in rs_sat.__all__ if not callable(getattr(rs_sat, name))] == []
    assert not hasattr(rs_sat, "Call")


def test_the_typed_options_are_those_that_are_checked():
    from rs_sat.analyses.options import RUNNING, Options
    from rs_sat.formats.options import READING

    assert set(Options.__annotations__) == {*READING, *RUNNING}


def test_paths_and_loaded_inputs_give_the_same_answers(file):
    path = file(LAMPS)
    problem = rs_sat.load(path)
    assert isinstance(problem, rs_sat.Problem)
    for source in (path, str(path), problem):
        assert rs_sat.count_solutions(source).valid == 18
        assert rs_sat.count_solutions(source, mappings="bijective").shortcuts == 3


def test_options_override_a_loaded_task(file):
    task = rs_sat.load(file(PARITY), architecture="per-slot")
    assert rs_sat.count_solutions(task).valid == 4
    assert rs_sat.verify(task, architecture="shared").status == "shortcut-free"
    assert rs_sat.describe(task, seed=5).scope.seed == 5
    with pytest.raises(rs_sat.InputError, match="already loaded"):
        rs_sat.verify(task, format="yaml")


def test_instances_are_inputs():
    assert "bdd-oia-21" in rs_sat.list_instances()
    assert rs_sat.describe("bdd-oia-21").outputs == 21


@pytest.mark.parametrize(
    "options",
    [
        {"epsilon": 0},
        {"epsilon": float("nan")},
        {"epsilon": float("inf")},
        {"delta": 0},
        {"delta": 1},
        {"cap": -1},
        {"cap": 1.5},
        {"cap": True},
        {"cap": 10**5000},
        {"method": "magic"},
        {"mappings": ["all"]},
        {"architecture": "none"},
        {"support": 3},
        {"time_limit": -1},
        {"time_limit": "1"},
        {"memory_limit": 0},
        {"seed": -1},
        {"progress": "yes"},
        {"cancel": True},
        {"timelimit": 1},
    ],
    ids=lambda options: next(iter(options)),
)
def test_bad_options_are_refused_by_name(options):
    with pytest.raises(rs_sat.InputError, match=next(iter(options))):
        rs_sat.count_solutions("bdd-oia-21", **options)


@pytest.mark.parametrize("source", [None, 3, "no-such-file.yaml"])
def test_a_bad_source_is_an_input_error(source):
    with pytest.raises(rs_sat.InputError):
        rs_sat.verify(source)


def test_enumeration_gives_every_shortcut_and_then_says_so(file):
    shortcuts = rs_sat.enumerate_shortcuts(file(LAMPS), mappings="bijective")
    assert shortcuts.result is None
    found = sorted(tuple(shortcut[name] for name in "abc") for shortcut in shortcuts)
    valid = [row for row in permutations(["red", "amber", "green"]) if row[0] != "green"]
    assert found == sorted(valid[1:])
    assert (shortcuts.result.status, shortcuts.result.listed, shortcuts.result.stopped) == ("shortcuts", 3, None)


def test_batches_go_on_where_iteration_stopped(file):
    shortcuts = rs_sat.enumerate_shortcuts(file(ENDLESS), cap=500)
    first = [tuple(shortcut.values()) for shortcut in islice(shortcuts, 7)]
    rest = [tuple(row) for _, rows in shortcuts.batches() for row in rows]
    assert len({*first, *rest}) == len(first + rest) == 500
    assert (shortcuts.result.listed, shortcuts.result.stopped) == (500, "cap")


def test_closing_an_enumeration_ends_it(file):
    with rs_sat.enumerate_shortcuts(file(ENDLESS), cap=0) as shortcuts:
        assert len(list(islice(shortcuts, 5))) == 5
    assert list(shortcuts) == []
    assert (shortcuts.result.status, shortcuts.result.listed, shortcuts.result.stopped) == ("shortcuts", 5, "interrupt")


def test_dropping_an_enumeration_ends_it(file):
    assert len(next(rs_sat.enumerate_shortcuts(file(ENDLESS), cap=0))) == 21


def test_a_limit_during_loading_gives_unknown(tmp_path):
    never = tmp_path / "never.yaml"
    os.mkfifo(never)
    for analysis in (rs_sat.verify, rs_sat.count_solutions):
        result = analysis(never, time_limit=0.1)
        assert (result.status, result.stopped) == ("unknown", "time")
    with pytest.raises(TimeoutError):
        rs_sat.load(never, time_limit=0.1)


def test_cancelling_returns_what_is_known(file):
    cancel = threading.Event()
    result = rs_sat.count_solutions(
        file(ENDLESS), method="enumerate", cap=0, cancel=cancel, progress=lambda _: cancel.set()
    )
    assert (result.kind, result.stopped) == ("lower-bound", "interrupt")


def test_ctrl_c_carries_what_is_known(file):
    def press(text):
        if text == "analysing":
            signal.default_int_handler(signal.SIGINT, None)

    with pytest.raises(KeyboardInterrupt) as caught:
        rs_sat.count_solutions(file(ENDLESS), method="enumerate", cap=0, progress=press)
    assert isinstance(caught.value, rs_sat.Interrupted)
    result = caught.value.result
    assert (result.kind, result.stopped, result.scope.mappings) == ("lower-bound", "interrupt", "all")


def test_a_repair_can_be_verified_exported_and_read_again(tmp_path):
    repair = rs_sat.find_repair("mnist-evenodd", by="annotations")
    assert (repair.status, repair.cost, repair.optimal) == ("repaired", 2, True)
    assert rs_sat.verify(repair.repaired).status == "shortcut-free"
    (tmp_path / "out.yaml").write_text(rs_sat.export(repair.repaired, mappings="bijective"))
    again = rs_sat.verify(tmp_path / "out.yaml")
    assert (again.status, again.scope.mappings) == ("shortcut-free", "bijective")


@pytest.mark.parametrize(
    ("function", "option", "value"),
    [
        ("find_repair", "strategy", "best"),
        ("find_repair", "by", "pin"),
        ("find_repair", "max_iterations", -1),
        ("export", "to", "pdf"),
    ],
)
def test_bad_options_of_repair_and_export_are_named(function, option, value):
    with pytest.raises(rs_sat.InputError, match=f"{option} must be"):
        getattr(rs_sat, function)("mnist-half", **{option: value})
