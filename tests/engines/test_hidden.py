"""Hidden variables in Tasks. Brute force gets the same rule with every choice of them written out."""

from itertools import permutations, product
from math import comb, factorial
from random import Random

import in_process
import oracle
import pytest
import repair_oracle

import rs_sat
from rs_sat.engines.group.double_cosets import count_by_patterns
from rs_sat.engines.valid import ValidMappings
from rs_sat.errors import Declined
from rs_sat.formats import registry
from rs_sat.runtime.job import Job

LATIN = """
nn(seen({cells},grid), [blank,{values}]).
at(P/{n},P\\{n},V) :- seen(P,grid,V), V != blank.
1 {{ at(P/{n},P\\{n},1..{n}) }} 1 :- seen(P,grid,blank).
:- at(R,C,V), at(R,D,V), C < D.
:- at(R,C,V), at(S,C,V), R < S.
"""


@pytest.fixture(autouse=True)
def nothing_is_written_out(monkeypatch):
    """Small inputs take the paths of large ones."""
    monkeypatch.setattr("rs_sat.tuning.ENCODED_CALL_CASES", 0)
    monkeypatch.setattr("rs_sat.tuning.ELIMINATION_STEPS", 0)


def twins(seed, architectures=("shared", "per-slot", "rewired", "permuted")):
    """A random Task with hidden variables, and the same one without."""
    rng = Random(seed)
    architecture = rng.choice(architectures)
    size, slots = (4, "abc") if architecture == "shared" else (3, "abc") if architecture == "rewired" else (3, "ab")
    size = 2 if architecture == "joint" else size

    def test():
        x, y = rng.choice(slots), rng.choice("hk")
        forms = [f"{x} != {y}", f"{x} in (0, {y})", f"{x} + h > k", f"({x} + {y}) % 2 == {rng.choice(slots)}", "h < k"]
        return rng.choice([*forms, f"{x} == {y}", f"distinct({x}, h, k)"])

    body = " and ".join(f"({' or '.join(test() for _ in range(rng.choice([1, 1, 2])))})" for _ in range(4))
    outer = rng.choice(["{}", "{}", "not {}", "{} + a % 2"])

    def spec(condition):
        found = {"types": {"t": f"0..{size - 1}"}, "slots": dict.fromkeys(slots, "t"), "architecture": architecture}
        found |= {"label": outer.format(condition), "mappings": Random(seed).choice(["all", "bijective"])}
        worlds = list(map(list, product(range(size), repeat=len(slots))))
        return found | {"support": ["all", {"where": condition}, Random(seed).sample(worlds, 3)][seed % 3]}

    written_out = f"any({body} for h in range({size}) for k in range({size}))"
    return spec(f"exists({body})") | {"hidden": {"h": "t", "k": f"0..{size - 1}"}}, spec(written_out)


def test_counts_verdicts_and_listings_equal_brute_force(load, seeds, lowering):
    for seed in seeds(24):
        spec, plain = twins(seed)
        task, valid = load(spec), oracle.valid_mappings(plain)
        mappings = ValidMappings(task, Job())
        assert (mappings.find_shortcut() is None) == (len(valid) == 1)
        assert in_process.count_by("enumerate", ValidMappings(task, Job()).lowering, Job(), cap=40).valid == min(
            len(valid), 41
        )
        assert mappings.size == (len(valid), "exact")


@pytest.mark.parametrize("architecture", ["shared", "per-slot"])
def test_one_mapping_of_each_pattern_counts_them_all(load, seeds, architecture):
    for seed in seeds(10):
        spec, plain = (each | {"mappings": "all", "support": "all"} for each in twins(seed, [architecture]))
        assert count_by_patterns(load(spec), Job()) == len(oracle.valid_mappings(plain))


def test_patterns_decline_a_narrower_support(load):
    spec = twins(0, ["shared"])[0] | {"mappings": "all", "support": {"where": "a < b"}}
    with pytest.raises(Declined):
        count_by_patterns(load(spec), Job())


def test_blanks_may_be_read_in_place_of_any_digits(tmp_path):
    """A valid mapping keeps the blank, and renames some digits and blanks the others."""
    (tmp_path / "latin.lp").write_text(LATIN.format(cells=16, values="1,2,3,4", n=4))
    counted = rs_sat.count_solutions(tmp_path / "latin.lp", method="group")
    assert counted.valid == sum(comb(4, kept) ** 2 * factorial(kept) for kept in range(5))


def test_repairs_margins_and_joint_counts_equal_brute_force(load, seeds):
    for seed in seeds(6):
        spec, plain = twins(seed, ["shared"])
        assert in_process.repair(load(spec), Job()).cost == repair_oracle.minimum_cost(plain, "pins")
        more = {"support": "all", "tolerance": 6}
        assert rs_sat.count_solutions(load(spec | more)).valid == len(oracle.valid_mappings(plain | more))
        assert rs_sat.risk(load(spec | more)).margin == oracle.margin(oracle.scores(plain | more))
        spec, plain = twins(seed, ["joint"])
        assert rs_sat.count_solutions(load(spec)).valid == len(oracle.valid_mappings(plain))


@pytest.mark.parametrize("target, suffix", [("yaml", "yaml"), ("asp", "lp"), ("smtlib", "smt2")])
def test_an_export_keeps_the_count(load, tmp_path, target, suffix):
    spec, plain = twins(1, ["shared"])
    (path := tmp_path / f"out.{suffix}").write_text(rs_sat.export(load(spec), to=target))
    assert rs_sat.count_solutions(path).valid == len(oracle.valid_mappings(plain))


def test_a_model_counter_gets_the_hidden_choices_written_out_or_declines(load, monkeypatch):
    spec, plain = twins(1, ["shared"])
    assert rs_sat.count_solutions(load(spec), method="ganak").valid == len(oracle.valid_mappings(plain))
    monkeypatch.setattr("rs_sat.limits.EXPORTED_CALL_CASES", 1)
    with pytest.raises(rs_sat.EngineError, match="hidden variables written out"):
        rs_sat.count_solutions(load(spec), method="ganak")


def test_a_condition_that_reads_hidden_variables_needs_no_exists(load):
    spec = {"types": {"t": "0..3"}, "slots": {"a": "t", "b": "t"}, "hidden": {"h": "t[2]"}, "label": "a < h[0] < b"}
    plain = {"types": {"t": "0..3"}, "slots": {"a": "t", "b": "t"}, "label": "a + 1 < b"}
    assert rs_sat.count_solutions(load(spec)).valid == len(oracle.valid_mappings(plain))
    with pytest.raises(rs_sat.InputError, match="the slots do not determine its value"):
        load(spec | {"label": "a + h[0]"})
    with pytest.raises(rs_sat.InputError, match="declare them under `hidden`"):
        load(plain | {"label": "exists(a < b)"})


@pytest.mark.parametrize("with_negatives", [False, True])
def test_filling_the_blanks_of_a_latin_square(tmp_path, with_negatives):
    (path := tmp_path / "latin.lp").write_text(LATIN.format(n=3, cells=9, values="1,2,3"))
    rows = list(permutations((1, 2, 3)))
    squares = [
        sum(each, ()) for each in product(rows, repeat=3) if all(len({*c}) == 3 for c in zip(*each, strict=True))
    ]
    solvable = {world for square in squares for world in product(*[(0, value) for value in square])}
    worlds = list(product(range(4), repeat=9)) if with_negatives else solvable
    expected = sum(
        all((tuple([table[value] for value in world]) in solvable) == (world in solvable) for world in worlds)
        for table in product(range(4), repeat=4)
    )
    task = registry.load(path, with_negatives=with_negatives)
    assert task.hidden_variables
    (again := tmp_path / "latin.yaml").write_text(rs_sat.export(task))
    assert rs_sat.count_solutions(task).valid == rs_sat.count_solutions(again).valid == expected
