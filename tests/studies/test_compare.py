"""`compare`: its counts against brute force and Marconato's equations, and its five forms."""

import csv
import io
import json
import subprocess
import sys
from collections import Counter
from dataclasses import replace
from math import factorial, prod
from random import Random

import draw
import learnt_oracle
import oracle
import pytest
import repair_oracle

import rs_sat
from rs_sat.analyses.count.result import Count
from rs_sat.analyses.result import Scope
from rs_sat.studies.compare.result import Cell, Comparison
from rs_sat.studies.compare.tables import as_csv, as_latex, as_markdown

HALF = {"types": {"d": "0..4"}, "slots": {"a": "d", "b": "d"}, "label": "a + b"}
HALF["support"] = [[0, 0], [0, 1], [2, 3], [2, 4]]


def run(*arguments):
    return subprocess.run([sys.executable, "-m", "rs_sat", "compare", *arguments], capture_output=True, text=True)


def written(tmp_path, spec):
    (tmp_path / "input.json").write_text(json.dumps(spec))
    return str(tmp_path / "input.json")


def counts(result):
    assert {cell.count.kind for cell in result.cells} == {"exact"}
    return {cell.mitigation: cell.count.valid for cell in result.cells}


def reconstructing(spec):
    predict, seen = oracle.predictor(spec), oracle.support(spec)
    return [m for m in oracle.valid_mappings(spec) if len({predict(m, world) for world in seen}) == len(seen)]


def brute_force(spec):
    supervised = spec | {"mappings": "all"}
    bare = supervised | {"annotated": [], "pins": []}
    specs = {"none": bare, "bijective": bare | {"mappings": "bijective"}}
    for entry in spec.get("candidates", []):
        specs[f"{'extra task' if 'label' in entry else 'with'} {entry['name']}"] = repair_oracle.extended(bare, [entry])
    if len(extra := [entry for entry in spec.get("candidates", []) if "label" in entry]) > 1:
        specs["all extra tasks"] = repair_oracle.extended(bare, extra)
    found = {name: oracle.valid_mappings(each) for name, each in specs.items()}
    if oracle.is_task(spec):
        found["reconstruction"] = reconstructing(bare)
        found["supervision"] = oracle.valid_mappings(supervised)
        found["supervision + reconstruction"] = reconstructing(supervised)
        if oracle.architecture(spec) != "joint":
            found["learnt label layer"] = list(filter(learnt_oracle.validator(bare), oracle.all_mappings(bare)))
    return {name: len(mappings) for name, mappings in found.items()}


def annotated(spec):
    """With concept labels of its own, so that none are drawn."""
    return {"annotated": [list(world) for world in oracle.support(spec)[:1]]} | spec


@pytest.mark.parametrize("architecture", draw.ARCHITECTURES)
def test_every_cell_of_a_task(architecture, load, seeds):
    for seed in seeds(2):
        spec = annotated(draw.task(seed, architecture, limit=700))
        if seed % 2 == 0:
            spec["candidates"] = draw.library(seed, spec)[:3]
        assert counts(rs_sat.compare(load(spec), architecture=architecture)) == brute_force(spec)


def test_labels_that_only_some_worlds_carry(load, seeds):
    for seed in seeds(4):
        architecture = draw.ARCHITECTURES[seed % 4]
        spec = annotated(draw.symmetric_task(seed, architecture, "all", limit=300))
        assert counts(rs_sat.compare(load(spec), architecture=architecture)) == brute_force(spec)


@pytest.mark.parametrize("listed", [True, False])
@pytest.mark.parametrize("architecture", ["shared", "per-slot", "rewired"])
def test_reconstruction_is_weaker_than_a_bijection(architecture, listed, load):
    spec = {"types": {"d": "0..2"}, "slots": {"a": "d", "b": "d"}, "label": "(a + b) % 2", "architecture": architecture}
    spec["support"] = {"where": "a == b" if architecture == "rewired" else "a < b and a + b != 2"}
    if listed:
        spec["support"] = list(map(list, oracle.support(spec)))
    found = counts(rs_sat.compare(load(spec := annotated(spec)), architecture=architecture))
    assert found == brute_force(spec)
    assert found["reconstruction"] > found["bijective"] or architecture == "shared"


def test_a_slot_with_one_value_need_not_be_read(load):
    spec = {"types": {"one": [7]}, "slots": {"a": "one[2]", "b": "bool"}, "label": "b", "architecture": "rewired"}
    found = counts(rs_sat.compare(load(spec := annotated(spec)), architecture="rewired"))
    assert (found["reconstruction"], found["bijective"]) == (4, 2)


def test_a_shortcut_of_mnist_half_survives_reconstruction(load):
    assert (0, 1, 4, 1, 2) in [tuple(mapping.values()) for mapping in reconstructing(HALF)]
    found = counts(rs_sat.compare(load(HALF), architecture="shared"))
    assert (found["none"], found["reconstruction"], found["bijective"]) == (3, len(reconstructing(HALF)), 1)


def test_every_cell_of_a_problem(load, seeds):
    for seed in seeds(4):
        spec = draw.problem(seed, "bijective", limit=300)
        if oracle.intended(spec) in oracle.valid_mappings(spec):
            spec["candidates"] = draw.library(seed, spec)[:2]
            result = rs_sat.compare(load(spec))
            assert counts(result) == brute_force(spec)
            assert "only the row bijective" in result.to_text()


def test_marconatos_equations_3_5_and_7(load, seeds):
    for seed in seeds(4):
        rng = Random(seed)
        label = rng.choice(["xor(x)", "sum(x)", "x[0] and x[1] or x[2]", "[any(x), x[0] == x[1]]"])
        spec = {"slots": {"x": f"bool[{rng.randint(3, 6)}]"}, "label": label}
        worlds = oracle.worlds(spec)
        spec["annotated"] = list(map(list, rng.sample(worlds, rng.randint(1, len(worlds)))))
        sizes, known = (Counter(oracle.label(spec, w) for w in some) for some in (worlds, spec["annotated"]))
        found = counts(rs_sat.compare(load(spec), architecture="joint"))
        assert found["none"] == prod(n**n for n in sizes.values())
        assert found["reconstruction"] == prod(map(factorial, sizes.values()))
        assert found["supervision"] == prod(n ** (n - known[y]) for y, n in sizes.items())
        assert found["supervision + reconstruction"] == prod(factorial(n - known[y]) for y, n in sizes.items())


def test_the_table_of_parity_and_its_closed_forms():
    result = rs_sat.compare("parity-3")
    assert result.grid()[:2] == [["mitigation", *draw.ARCHITECTURES], ["none", "0", "3", "5", "23", "65,535"]]
    for form in ["none: 4^8", "reconstruction: (4!)^2", "supervision: 4^7", "supervision + reconstruction: 3! * 4!"]:
        assert form in result.to_text()
    for form in (Comparison.to_text, as_markdown, as_latex):
        assert "concept labels to one training world" in form(result)


def test_an_empty_support_has_nothing_to_supervise(load):
    spec = {"slots": {"x": "bool[2]"}, "label": "xor(x)", "support": {"where": "sum(x) > 2"}}
    assert counts(rs_sat.compare(load(spec), architecture="shared")) == brute_force(spec)


def test_a_count_that_is_not_exact_is_marked_in_every_form():
    exact = Count(scope=Scope("t", "", "all"), status="shortcuts", valid=1235, kind="exact", method="ganak")
    kinds = {
        "a": exact,
        "b": replace(exact, kind="approximate"),
        "c": replace(exact, kind="lower-bound"),
        "d": replace(exact, kind="lower-bound", status="unknown", valid=1),
        "e": replace(exact, kind="lower-bound", valid=2 * 10**5000),
        "f": replace(exact, valid=None, log10=1.5e77, formula="2^(5e77)"),
    }
    result = Comparison(scope=exact.scope, cells=tuple(Cell("joint", *item) for item in kinds.items()))
    plain = ["1,234", "~1,234", ">= 1,234", "?", ">= 2.000e5000", "10^(1.5e+77)"]
    assert [line.split(maxsplit=1)[1] for line in result.to_text().splitlines()[2:8]] == plain
    marked = ["1,234", "≈ 1,234", "≥ 1,234", "?", "≥ 2.000e5000", "10^(1.5e+77)"]
    assert [line.split("|")[2].strip() for line in as_markdown(result).splitlines()[2:8]] == marked
    typeset = ["$1{,}234$", r"$\approx 1{,}234$", r"$\geq 1{,}234$", "?", r"$\geq 2.000 \times 10^{5000}$"]
    assert [line[4:-3] for line in as_latex(result).splitlines()[4:10]] == [*typeset, r"$10^{1.5 \times 10^{77}}$"]
    assert "&gt;= 1,234" in result._repr_html_()
    for cells in (result.to_json()["cells"], list(csv.DictReader(io.StringIO(as_csv(result))))):
        assert [(cell["kind"], cell["status"]) for cell in cells] == [(c.kind, c.status) for c in kinds.values()]
        assert cells[4]["valid"] == "2" + "0" * 5000


def test_names_stay_text_in_every_form(load):
    names = ["<b>", "=1+1", "a_b%", "x|y,$"]
    spec = {"outputs": ["p"], "concepts": "0..1", "candidates": [{"name": name, "pins": ["p"]} for name in names]}
    result, rows = rs_sat.compare(load(spec)), [f"with {name}" for name in names]
    assert all(row in result.to_text() for row in rows)
    assert [cell["mitigation"] for cell in result.to_json()["cells"]][2:] == rows
    assert [cell["mitigation"] for cell in csv.DictReader(io.StringIO(as_csv(result)))][2:] == rows
    assert all(f"| with {name} |" in as_markdown(result) for name in ["&lt;b&gt;", "=1+1", r"a\_b%", r"x\|y,\$"])
    escaped = [r"\textless{}b\textgreater{}", "=1+1", r"a\_b\%", r"x\textbar{}y,\$"]
    assert all(f"with {name} & " in as_latex(result) for name in escaped)


@pytest.mark.parametrize(
    ("suffix", "start"),
    [("txt", "Shortcuts"), ("json", "{"), ("csv", "architecture,"), ("md", "| mitigation"), ("tex", r"\begin")],
)
def test_the_name_of_the_file_picks_the_form(suffix, start, tmp_path):
    path = tmp_path / f"table.{suffix}"
    done = run("mnist-half", "-o", str(path))
    assert (done.returncode, done.stdout) == (0, "")
    assert path.read_text().startswith(start)


@pytest.mark.parametrize(("constraint", "code"), [("p == q", 0), ("p != q", 4)])
def test_only_the_input_itself_makes_the_intended_mapping_invalid(constraint, code, tmp_path):
    spec = {"outputs": ["p", "q"], "concepts": "0..1", "intended": [0, 0], "constraints": [constraint]}
    done = run(written(tmp_path, spec), "--to", "markdown")
    assert done.returncode == code
    assert "| bijective | invalid |" in done.stdout


def test_a_limit_never_leaves_an_unmarked_count():
    done = run("sudoku", "--cell-limit", "0.001", "--architecture", "per-slot", "--to", "markdown")
    assert done.returncode == 3
    assert [line.split("|")[2].strip() for line in done.stdout.splitlines()[2:7]] == ["?"] * 5
