"""One-to-one mappings over outputs whose domains differ, against brute force."""

from collections import Counter
from itertools import product
from random import Random

import pytest

import rs_sat
from rs_sat.engines.valid import ValidMappings
from rs_sat.runtime.job import Job


def drawn(seed, folder):
    """An SMT-LIB file of integers with ranges of their own, its intended mapping, and its valid one-to-one mappings."""
    random = Random(seed)
    size = random.randint(2, 7)
    intended = random.sample(range(9), size)
    ranges = [range(value - random.randint(0, 2), value + random.randint(1, 2)) for value in intended]
    a, b = sorted(random.sample(range(size), 2), key=intended.__getitem__)
    sorts = [f"(declare-const x{i} Int) (assert (<= {r[0] + 2} x{i} {r[-1] + 2}))" for i, r in enumerate(ranges)]
    path = folder / f"{seed}.smt2"
    path.write_text("\n".join([*sorts, "(declare-const p Bool)", f"(assert (< x{a} x{b}))"]))
    rows = product(*[[value + 2 for value in r] for r in ranges], [0, 1])
    valid = {row for row in rows if len(set(row)) == len(row) and row[a] < row[b]}
    return rs_sat.load(path, intended=[*[value + 2 for value in intended], "true"], mappings="bijective"), valid


def test_every_answer_compares_values(seeds, tmp_path):
    for seed in seeds(8):
        problem, valid = drawn(seed, tmp_path)
        for method in ("auto", "structure", "enumerate", "ganak"):
            assert rs_sat.count_solutions(problem, method=method).valid == len(valid)
        listed = [tuple(mapping.values()) for mapping in rs_sat.enumerate_shortcuts(problem)]
        assert sorted([*listed, problem.intended]) == sorted(valid)
        marginals = [+counts for counts in ValidMappings(problem, Job()).marginals()]
        assert marginals == [Counter(column) for column in zip(*valid, strict=True)]
        distances = (sum(x != y for x, y in zip(one, other, strict=True)) for one in valid for other in valid)
        assert rs_sat.analyse(problem).ambiguity == max(distances)


@pytest.mark.parametrize("to", ["yaml", "asp", "smtlib"])
def test_an_export_keeps_the_count(to, tmp_path):
    problem, valid = drawn(3, tmp_path)
    path = tmp_path / "exported"
    path.write_text(rs_sat.export(problem, to=to))
    assert rs_sat.count_solutions(path, format=to).valid == len(valid)


def test_two_enumerations_share_no_concept(tmp_path):
    path = tmp_path / "six.smt2"
    path.write_text(
        "(declare-datatype Colour ((red) (green) (blue))) (declare-datatype Shape ((box) (ring) (star)))"
        "(declare-const a Colour) (declare-const b Colour) (declare-const c Colour)"
        "(declare-const d Shape) (declare-const e Shape) (declare-const f Shape)"
    )
    assert rs_sat.count_solutions(path, mappings="bijective").valid == 36
    assert rs_sat.analyse(path, mappings="bijective").automorphisms == 36
    assert rs_sat.find_repair(path, mappings="bijective").cost == 4


def test_a_count_of_zero_is_an_internal_error(monkeypatch):
    monkeypatch.setattr("rs_sat.engines.structure.count_by_structure", lambda *args: 0)
    with pytest.raises(rs_sat.EngineError, match="no valid mapping"):
        rs_sat.count_solutions("four-node")
