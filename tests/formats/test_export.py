"""Ganak and clingo, given only an exported file, find the mappings that brute force finds."""

import json
import re
import subprocess
import sys
from dataclasses import replace

import clingo
import draw
import oracle
import pyganak
import pytest
from in_process import lowered

from rs_sat.formats import registry
from rs_sat.model import ops
from rs_sat.model.expr import Variable
from rs_sat.model.problem import Formula, Problem, Source
from rs_sat.runtime.job import Job


def exported(model, target):
    return registry.dump(lowered(model, Job()), target)


def ganak(text, *extra):
    lines = text.splitlines()
    assert lines[0] == "c t pmc"
    top, total = map(int, lines[1].removeprefix("p cnf ").split())
    (shown,) = [numbers(line.removeprefix("c p show")) for line in lines if line.startswith("c p show")]
    clauses = [numbers(line) for line in lines[2:] if not line.startswith("c ")]
    assert len(clauses) == total
    assert all(row and all(0 < abs(literal) <= top for literal in row) for row in [shown, *clauses])
    counter = pyganak.Counter(verbose=0)
    counter.add_clauses([*clauses, *extra, [top, -top]])
    counter.set_sampling_set(shown)
    return counter.count()


def numbers(line):
    *found, end = map(int, line.split())
    assert end == 0
    return found


def grounded(text):
    """With the flags that the file's first line gives. Any warning, such as one of an undefined operation, fails."""
    messages = []
    flags = ["0", *re.findall("--project", text.splitlines()[0])]
    control = clingo.Control(flags, logger=lambda _, message: messages.append(message))
    control.add(text)
    control.ground([("base", [])])
    assert not messages
    return control


def answer_sets(text):
    control = grounded(text)  # the handle does not keep it alive
    with control.solve(yield_=True) as models:
        return [dict(map(plain, atom.arguments) for atom in model.symbols(shown=True)) for model in models]


def plain(symbol):
    if symbol.type != clingo.SymbolType.Function:
        return symbol.number if symbol.type == clingo.SymbolType.Number else symbol.string
    if symbol.match("escaped", 1):
        return json.loads(f'"{symbol.arguments[0].string}"')
    return int(symbol.arguments[0].string) if symbol.match("integer", 1) else str(symbol)


def in_order(mappings):
    return sorted(repr(sorted(mapping.items())) for mapping in mappings)


def check(model, valid, meant):
    shortcuts = [mapping for mapping in valid if mapping != meant]
    cnf, program = exported(model, "dimacs"), exported(model, "asp")
    assert ganak(cnf) == len(valid)
    assert ganak(cnf, numbers(re.search("add the clause:(.*)", cnf)[1])) == len(shortcuts)
    entries = re.findall(r'(?m)^c literal (-?\d+): ("(?:[^"\\]|\\.)*") = (.*)', cnf)
    legend = {(json.loads(name), json.loads(value)): int(literal) for literal, name, value in entries}
    for mapping in valid[-1:]:
        assert ganak(cnf, *[[legend[pair]] for pair in mapping.items()]) == 1
    assert in_order(answer_sets(program)) == in_order(shortcuts)
    assert in_order(answer_sets(re.sub(r"(?s)% This excludes.*(?=#show)", "", program))) == in_order(valid)
    return program


def check_spec(load, spec):
    return check(load(spec), oracle.valid_mappings(spec), oracle.intended(spec))


def test_random_problems(load, seeds):
    for seed in seeds(80):
        check_spec(load, draw.problem(seed, limit=300))


@pytest.mark.parametrize("architecture", draw.ARCHITECTURES)
def test_random_tasks(load, seeds, architecture):
    for seed in seeds(15):
        check_spec(load, draw.task(seed, architecture, limit=500))


def test_the_outputs_determine_every_bit_of_a_circuit(load, seeds, monkeypatch):
    monkeypatch.setattr("rs_sat.formats.asp.rules.Rules.require", lambda *_: False)
    programs = [check_spec(load, draw.problem(seed, limit=300)) for seed in seeds(40)]
    assert any("bit(" in program for program in programs)


@pytest.mark.parametrize(
    "constraints",
    [
        [],
        ["0 == 1"],
        ["a == 1", "a == 0"],
        ["a == -3", "b == -2", "c == -1"],
        ["a // (abs(b) + 1) == c"],
        ["a % (-1 - abs(b)) == c"],
        ["(a * b) // -2 == (a - c) % 3"],
        ["a - 2 * (b + 1) // 2 - abs(a - abs(b - c)) < -c"],
    ],
)
def test_degenerate_constraints_and_signs(load, constraints):
    program = check_spec(load, {"outputs": ["a", "b", "c"], "concepts": "-3..2", "constraints": constraints})
    assert "bit(" not in program


@pytest.mark.parametrize("scale", [2**14, 2**27, 2**28, 2**29, 2**30, 2**31, 2**32, 2**70])
def test_numbers_never_wrap(load, scale):
    for rule in ["{0} * a + {0} * b + c > {0}", "({0} * a + b) * ({0} * c + 1) > 1", "(a + b * {0}) % (-{0} - 1) < c"]:
        check_spec(load, {"outputs": ["a", "b", "c"], "concepts": "-1..2", "constraints": [rule.format(scale)]})
    concepts = [-scale, 1, scale - 1, scale]
    check_spec(load, {"outputs": ["a", "b"], "concepts": concepts, "constraints": ["a + b > 1 or a == b"]})


def test_no_outputs_and_one_concept():
    check(Problem((), ()), [{}], {})
    check(Problem((), (), (Formula(ops.FALSE),)), [], {})
    hidden = Variable(0, "h", range(3))
    check(Problem((), (), (Formula(ops.ne(ops.var(hidden), ops.TRUE)),), (hidden,)), [{}], {})
    check(Problem((Variable(0, "a", [7]),), (7,)), [{"a": 7}], {"a": 7})


def test_any_name_stays_itself():
    names = ["digit(3)", "digit(03)", "(0, 1)", "<b>", 'say "no"', "a\\", "café", "猫", "not", "f(not)", "X", "_", "3"]
    names += ["", "a\nb", "a\\nb", "a\r\0\u2028", "%* x", "a + -b", "a). #show b. (", "f(4294967296)", "#sup"]
    for name, other in zip(names, names[::-1], strict=True):
        a, b = Variable(0, name, [*names, 3]), Variable(1, other, [name, 3])
        same = Formula(ops.eq(ops.var(a), ops.var(b)), text=name)
        problem = Problem((a, b), (3, 3), (same,), source=Source(notes=(f"{name}\nc p show 1 0\n:- #true.",)))
        check(problem, [{name: value, other: value} for value in b.domain], {name: 3, other: 3})
        assert exported(replace(problem, constraints=()), "dimacs").isascii()


@pytest.mark.parametrize("rule", ["sum({}) == 50", "sum({}) % 7 == 3", "max({}) == 8", "xor({})", "distinct({})"])
def test_long_arithmetic_grounds_to_a_small_program(load, rule):
    names = [f"n{i}" for i in range(20)]
    spec = {"outputs": names, "concepts": "0..19", "constraints": [rule.format(", ".join(names))]}
    program = exported(load(spec), "asp")
    control = grounded(program)
    control.configuration.solve.models = 1
    assert control.solve().satisfiable
    assert "bit(" not in program
    assert control.statistics["problem"]["lp"]["rules"] < 50_000  # of 20 ** 20 mappings


def export(folder, *words):
    command = [sys.executable, "-m", "rs_sat", "export", *words]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=120)
    assert "Traceback" not in done.stderr
    return done


def test_the_suffix_chooses_the_target_unless_it_is_named(tmp_path):
    for words in (["-o", "p.CNF"], ["-o", "p.lp"], ["-o", "p.txt"], ["-o", "other.lp", "--to", "dimacs"]):
        done = export(tmp_path, "four-node", "--mappings", "all", *words)
        assert (done.returncode, done.stdout) == (0, "")
    answer = json.loads(export(tmp_path, "four-node", "--mappings", "all", "--json").stdout)
    assert (answer["to"], answer["output"], answer["text"]) == ("yaml", None, (tmp_path / "p.txt").read_text())
    assert ganak((tmp_path / "p.CNF").read_text()) == ganak((tmp_path / "other.lp").read_text()) == 16
    assert len(answer_sets((tmp_path / "p.lp").read_text())) == 15
    assert ganak(export(tmp_path, "p.txt", "--to", "dimacs", "-o", "-").stdout) == 16


def test_json_names_the_file_that_was_written(tmp_path):
    answer = json.loads(export(tmp_path, "mnist-half", "-o", "half.asp", "--json").stdout)
    assert (answer["to"], answer["output"], answer["text"]) == ("asp", "half.asp", None)
    assert len(answer_sets((tmp_path / "half.asp").read_text())) == 2


@pytest.mark.parametrize("words", [["--to", "xml"], ["-o", "missing/p.lp"]])
def test_bad_flags_write_nothing(tmp_path, words):
    done = export(tmp_path, "four-node", *words)
    assert (done.returncode, done.stdout, list(tmp_path.iterdir())) == (2, "", [])
    assert words[1].split("/")[0] in done.stderr
