"""The reductions against brute force of their source problems, and the laws of repair."""

import random
from dataclasses import replace
from itertools import combinations, product

import pytest
from in_process import count_by, repair, shortcuts_of, verify

from reductions import or_library, set_cover, sharp_sat, unsat
from reductions.__main__ import main
from reductions.problem_file import load
from reductions.set_cover import SetCover
from rs_sat.errors import InputError
from rs_sat.formats import dimacs_syntax
from rs_sat.formats.dimacs_syntax import Dimacs
from rs_sat.formats.files import File
from rs_sat.lowering.lowering import Lowering
from rs_sat.runtime.job import Job


def random_formula(seed):
    rng = random.Random(seed)
    size = rng.randint(1, 6)
    literals = [sign * v for v in range(1, size + 1) for sign in (1, -1)]
    clauses = tuple(tuple(rng.choices(literals, k=rng.randint(1, 3))) for _ in range(rng.randint(1, 3 * size)))
    shown = tuple(sorted(rng.sample(range(1, size + 1), rng.randint(0, size))))
    return Dimacs(size, clauses, None if seed % 4 else shown)


FORMULAS = {
    "no variables": Dimacs(0, ()),
    "no clauses": Dimacs(3, ()),
    "an empty clause": Dimacs(2, ((1, 2), ())),
    "tautologies": Dimacs(2, ((1, -1), (2, -2, 1))),
    "only all-true": Dimacs(3, ((1,), (2,), (3,))),
    "a contradiction": Dimacs(1, ((1,), (-1,))),
    "unused variables": Dimacs(5, ((2, -4),)),
    "an empty projection": Dimacs(2, ((1, 2),), ()),
    **{f"seed {seed}": random_formula(seed) for seed in range(40)},
}


def models_of(formula):
    shown = range(1, formula.variables + 1) if formula.projection is None else formula.projection
    return {
        tuple((v, bits[v - 1]) for v in shown)
        for bits in product((False, True), repeat=formula.variables)
        if all(any(bits[abs(literal) - 1] == (literal > 0) for literal in clause) for clause in formula.clauses)
    }


@pytest.mark.parametrize("formula", FORMULAS.values(), ids=FORMULAS)
def test_shortcut_free_exactly_if_unsatisfiable(formula):
    models, verdict = models_of(formula), verify(load(unsat.construct(formula)), Job())
    assert verdict.status == ("shortcuts" if models else "shortcut-free")
    assert not models or tuple(unsat.to_model(formula, verdict.witness).items()) in models


@pytest.mark.parametrize("mappings", ["bijective", "all"])
@pytest.mark.parametrize("formula", FORMULAS.values(), ids=FORMULAS)
def test_shortcuts_and_models_correspond(formula, mappings):
    models, space = models_of(formula), Lowering(replace(load(sharp_sat.construct(formula)), mappings=mappings))
    shortcuts = [space.named(mapping) for mapping in shortcuts_of(space, Job())]
    assert sorted(tuple(sharp_sat.to_model(formula, s).items()) for s in shortcuts) == sorted(models)
    assert all(sharp_sat.to_shortcut(formula, dict(model)) in shortcuts for model in models)
    assert sharp_sat.to_model_count(count_by("ganak", space, Job()).valid) == len(models)


def test_the_count_is_exact_past_the_cap():
    formula = Dimacs(60, tuple((v, -v - 1, v + 2) for v in range(1, 60, 3)))
    assert count_by("ganak", Lowering(load(sharp_sat.construct(formula))), Job()).valid == sharp_sat.to_valid_count(
        7**20
    )


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_a_formula_gives_the_size_that_the_proof_claims(seed):
    formula = random_formula(seed)
    problem, pairs = load(unsat.construct(formula)), formula.variables + 1
    assert len(problem.outputs) == len(problem.outputs[0].domain) == 2 * pairs
    assert len(problem.constraints) == 3 * pairs + len(formula.clauses) + 1
    assert sum(c.text.count("==") for c in problem.constraints) == sum(map(len, formula.clauses)) + 1


def random_cover(seed):
    rng = random.Random(seed)
    size, sets = rng.randint(2, 6), rng.randint(1, 7)
    members = tuple(tuple(sorted(rng.sample(range(1, size + 1), rng.randint(1, size - 1)))) for _ in range(sets))
    return SetCover(size, members, tuple(rng.randint(1, 9) if seed % 2 else 1 for _ in members))


COVERS = {
    "a universe of one": SetCover(1, ((1,), (1,)), (3, 2)),
    "a universe of one, uncovered": SetCover(1, ((),), (1,)),
    "an empty universe": SetCover(0, ((),), (1,)),
    "an uncovered element": SetCover(3, ((1,), (1, 2)), (1, 1)),
    "no sets": SetCover(2, (), ()),
    "free and fractional sets": SetCover(3, ((1,), (2, 3), (), (1, 2, 3)), (0, 1.5, 1, 2)),
    **{f"seed {seed}": random_cover(seed) for seed in range(30)},
}


def covers_of(instance):
    numbers = range(1, len(instance.sets) + 1)
    return {
        chosen: sum(instance.costs[j - 1] for j in chosen)
        for size in range(len(numbers) + 1)
        for chosen in combinations(numbers, size)
        if len({i for j in chosen for i in instance.sets[j - 1]}) == instance.elements
    }


@pytest.mark.parametrize("instance", COVERS.values(), ids=COVERS)
def test_minimum_repair_is_the_cheapest_cover(instance):
    covers, problem = covers_of(instance), load(set_cover.construct(instance))
    assert (len(problem.outputs), problem.constraints) == (instance.elements, ())
    minimum, greedy = (repair(problem, Job(), strategy=strategy) for strategy in ("minimum", "greedy"))
    assert minimum.status == greedy.status == ("repaired" if covers else "impossible")
    if covers:
        assert minimum.optimal
        assert minimum.cost == covers[tuple(set_cover.to_cover(minimum.added))] == min(covers.values())
        assert minimum.cost <= greedy.cost == covers[tuple(set_cover.to_cover(greedy.added))]


@pytest.mark.parametrize("seed", range(6))
def test_exactly_the_covers_are_repairs(seed):
    instance = random_cover(seed)
    covers, text = covers_of(instance), set_cover.construct(instance)
    pins = {candidate.name: candidate.pins for candidate in load(text).candidates}
    assert len(pins) == len(instance.sets)
    for chosen in combinations(range(1, len(pins) + 1), min(2, len(pins))):
        added = [f"{pin.text} == {int(pin.text[2:]) - 1}" for name in set_cover.to_repair(chosen) for pin in pins[name]]
        verdict = verify(load(f"{text}constraints: [{', '.join(added)}]\n"), Job())
        assert (verdict.status == "shortcut-free") == (chosen in covers)


@pytest.mark.parametrize("strategy", ["greedy", "random"])
@pytest.mark.parametrize("mappings", ["all", "bijective"])
@pytest.mark.parametrize("seed", range(10))
def test_theorem_3_each_pin_lowers_the_count_and_keeps_the_intended_mapping(seed, mappings, strategy):
    rng, names, intended = random.Random(seed), "abcd", (0, 1, 2, 3)
    sums = [(*rng.sample(range(4), 2), rng.randint(2, 4)) for _ in range(rng.randint(0, 3))]
    constraints = ", ".join(f"({names[i]} + {names[j]}) % {m} == {(i + j) % m}" for i, j, m in sums)
    problem = load(f"outputs: [a, b, c, d]\nconcepts: 0..3\nmappings: {mappings}\nconstraints: [{constraints}]\n")
    valid = [f for f in product(range(4), repeat=4) if all((f[i] + f[j]) % m == (i + j) % m for i, j, m in sums)]
    valid = [f for f in valid if mappings == "all" or len(set(f)) == 4]
    result = repair(problem, Job(), strategy=strategy)
    for step in result.trace:
        before, pinned = len(valid), names.index(step.added)
        valid = [f for f in valid if f[pinned] == intended[pinned]]
        assert len(valid) < before
    assert valid == [intended]
    assert verify(result.repaired, Job()).status == "shortcut-free"  # which an invalid intended mapping is not
    assert repair(problem, Job()).cost <= result.cost == len(result.trace)


def test_dimacs_is_read_as_published():
    text = "c first\nc ind 3 0\n p  cnf 5 3 \n1\n -2 0 2 3\nc between\n0 0\nc p show 1 3 0\n%\n0"
    assert dimacs_syntax.parse(File("f", text)) == Dimacs(5, ((1, -2), (2, 3), ()), (1, 3), ("first", "between"))
    assert dimacs_syntax.parse(File("f", "p cnf 1 0\nc p show 0")).projection == ()
    assert dimacs_syntax.parse(File("f", "p cnf 1 0\nc ind is a word")).projection is None


def test_both_layouts_of_or_library_are_read():
    instance = SetCover(3, ((1, 2), (2, 3)), (4, 2.5))
    assert or_library.parse(File("f", "# note\n 3 2\n4\n2.5 1 1 2\n2 1\n1 2")) == instance
    assert or_library.parse(File("f", "3 2\n4 2 1 2\n2.5 2 3 2\n"), "rail") == instance


@pytest.mark.parametrize(
    ("reader", "text", "message"),
    [
        (dimacs_syntax, "1 2 0", "f:1:1: expected `p cnf"),
        (dimacs_syntax, "c only", "no header"),
        (dimacs_syntax, "p cnf 2 1\n1 -3 0", "f:2:3: variable 3"),
        (dimacs_syntax, "p cnf 2 2\n1 0", "declares 2 clauses and the file has 1"),
        (dimacs_syntax, "p cnf 2 1\n1 2", "f:2:1: the last clause"),
        (dimacs_syntax, "p cnf 2 1\n1 x 0", "f:2:3: 'x'"),
        (dimacs_syntax, "p cnf 2 0\np cnf 2 0", "second header"),
        (dimacs_syntax, "p cnf 2 0\n%\n1 0", "f:3:1: this follows"),
        (dimacs_syntax, "p cnf 2 0\nc p weight 1 0.5 0", "weights"),
        (dimacs_syntax, "c ind 3 0\np cnf 2 0", "f:1:7: variable 3"),
        (or_library, "1 2\n1 1\n1 3", "f:3:3: row 1 names column 3"),
        (or_library, "1 1\n-1\n1 1", "f:2:1: expected the cost"),
        (or_library, "2 1\n1\n1 1", "ends before the number of columns of row 2"),
        (or_library, "1 1\n1\n1 1 7", "f:3:5: '7' follows"),
    ],
)
def test_bad_input_names_its_place(reader, text, message):
    with pytest.raises(InputError, match=message):
        reader.parse(File("f", text))


def test_the_command_writes_a_problem_or_leaves_the_files_alone(tmp_path, capsys):
    source, target = tmp_path / "input", tmp_path / "problem.yaml"
    source.write_text("1 1 5 1 1")
    assert main(["set-cover", str(source)]) == 0
    assert load(capsys.readouterr().out).candidates[0].cost == 5
    source.write_text("p cnf 2 1\n1 2 0\n")
    assert main(["sat", str(source), "-o", str(source)]) == 2
    assert main(["sat", str(source), "-o", str(target)]) == 0
    source.write_text("p cnf 999999999999 0\n")
    assert main(["sat", str(source), "-o", str(target)]) == 2
    assert target.read_text() == unsat.construct(Dimacs(2, ((1, 2),)))
