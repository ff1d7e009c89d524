"""OxiDD within a small address space, and within few nodes."""

import json
import resource
import subprocess
import sys

import pytest

import rs_sat


def any_of(bits):
    """Training sees every world with a true bit. Valid are the intended tables, and any with one constantly true."""
    task = {"slots": {"x": f"bool[{bits}]"}, "label": "any(x)", "support": {"where": "any(x)"}}
    return task | {"architecture": "per-slot"}, 4**bits - 3**bits + 1


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces a limit on the address space")
def test_a_count_fits_into_a_gigabyte_of_address_space(tmp_path):
    task, valid = any_of(20)
    (tmp_path / "task.json").write_text(json.dumps(task))
    ended = subprocess.run(
        [sys.executable, "-m", "rs_sat", "count", tmp_path / "task.json", "--method", "quantify", "--json"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (10**9, 10**9)),
        capture_output=True,
        text=True,
    )
    assert ended.returncode == 0, ended.stderr
    assert json.loads(ended.stdout)["valid"] == str(valid)


def count_a_sum(load):
    """Only the identity keeps every sum of 30 bits. The partial sums are garbage as soon as the next is built."""
    task = load({"slots": {"x": "bool[30]"}, "label": "sum(x)"})
    return rs_sat.count_solutions(task, method="quantify").valid


def test_garbage_does_not_use_up_the_nodes(load, monkeypatch):
    monkeypatch.setattr("rs_sat.tuning.BINARY_DIAGRAM_NODES", 2**12)
    assert count_a_sum(load) == 1


def test_too_few_nodes_give_no_count(load, monkeypatch):
    monkeypatch.setattr("rs_sat.tuning.BINARY_DIAGRAM_NODES", 2**9)
    with pytest.raises(rs_sat.EngineError, match="too large"):
        count_a_sum(load)
