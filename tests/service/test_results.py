"""A job gives the command line's answer, with its pictures."""

import json
from xml.etree import ElementTree

import pytest
from service_client import NEURASP, PREDICTIONS, PROLOG, SUM, WORLDS, call, command_line, ended, submit

import rs_sat
from rs_sat.formats.catalogue import FORMATS
from rs_sat.service.commands import SERVED as COMMANDS


def both_answers(running, folder, command, name, files, options):
    job = submit(running, {"command": command, "input": name, "files": files}, **options)
    for path, text in files.items():
        (folder / path).parent.mkdir(exist_ok=True)
        (folder / path).write_text(text)
    flags = [value if key in ("predictions", "examples") else f"--{key}={value}" for key, value in options.items()]
    printed = command_line(command, name, *flags, "--json", cwd=folder)
    assert printed.returncode in (0, 1), printed.stderr
    answer = ended(running, job)
    assert (answer["state"], answer["error"]) == ("done", None) and answer["text"]
    return answer["result"], [json.loads(line) for line in printed.stdout.splitlines()]


def untimed(value):
    if isinstance(value, dict):
        return {key: untimed(each) for key, each in value.items() if key != "seconds"}
    return list(map(untimed, value)) if isinstance(value, list) else value


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_gives_the_command_lines_json(shared, tmp_path, command):
    own = {"diagnose": {"predictions": "p.csv"}, "export": {"to": "smtlib"}, "repair": {"strategy": "greedy"}}
    files = {"in/t.yaml": SUM + "support: w.csv\n", "in/w.csv": WORLDS + "2,2\n", "p.csv": PREDICTIONS}
    own["identify"], files["e.csv"] = {"examples": "e.csv"}, "a,b,label\np,p,0\np,q,1\nq,r,3\n"
    result, printed = both_answers(shared, tmp_path, command, "in/t.yaml", files, {"seed": 3} | own.get(command, {}))
    if command == "enumerate":
        assert printed and sorted(map(str, result["shortcuts"])) == sorted(map(str, printed))
        return
    if command == "sample":
        assert len(printed) == 10 and result["samples"] == printed
        return
    if command == "report":
        assert result.pop("html").lower().startswith("<!doctype html>")
    if command == "compare":
        assert "mitigation" in result.pop("table_csv") and "tabular" in result.pop("table_latex")
    if command == "identify":
        assert result.pop("values_csv").startswith("item,value") and result.pop("worlds_csv").startswith("a,b")
    if command == "repair":
        (tmp_path / "repaired.yaml").write_text(result.pop("repaired"))
        assert rs_sat.verify(tmp_path / "repaired.yaml").status == "shortcut-free"
    assert [untimed(result)] == untimed(printed)


@pytest.mark.parametrize(("tolerance", "valid"), [(0, "6"), (1, "15"), ("10%", "15"), (0.05, "6")])
def test_a_job_takes_a_tolerance_and_a_noisy_table(shared, tmp_path, tolerance, valid):
    files = {"t.yaml": SUM + "support: w.csv\n", "w.csv": "a,b,label,count\n0,1,1,1\n1,1,0,4\n0,2,0,4\n1,1,1,1\n"}
    result, printed = both_answers(shared, tmp_path, "count", "t.yaml", files, {"tolerance": tolerance})
    assert (result["valid"], result["rows"], result["noise"]) == (printed[0]["valid"], 10, 1) and result[
        "valid"
    ] == valid


@pytest.mark.parametrize("format", FORMATS)
def test_every_format_gives_the_command_lines_json(shared, tmp_path, format):
    name, text, options = {
        "yaml": ("t.yaml", "\ufeff# é\r\n" + SUM, {"support": "w.csv", "mappings": "all"}),
        "rssgen": ("xor.yml", "n_digits: 3\nxor_rule: true\nsymbols: [a, b, c]\n", {}),
        "asp": ("t.lp", None, {}),
        "neurasp": ("t.lp", NEURASP, {"label": "odd/1"}),
        "deepproblog": ("t.pl", PROLOG, {"query": "odd(x,y,L)"}),
        "smtlib": ("t.smt2", None, {}),
        "dimacs": ("t.cnf", "p cnf 2 2\n1 2 0\n-1 -2 0\n", {"architecture": "permuted"}),
        "classes": ("t.csv", "class,wings,fur\nbird,1,0\ncat,0,1\nbat,1,1\n", {}),
    }[format]
    files = {name: text or rs_sat.export("mnist-half", to=format), "w.csv": WORLDS}
    result, printed = both_answers(shared, tmp_path, "count", name, files, options)
    assert [result] == printed and result["kind"] == "exact"


def test_a_job_takes_a_class_table_and_a_learnt_label_layer(shared, tmp_path):
    files, options = (
        {"t.csv": "class,a,b,c\nx,0,0,1\ny,1,0,0\nz,1,1,0\n"},
        {"format": "classes", "label-layer": "learnt"},
    )
    result, printed = both_answers(shared, tmp_path, "analyse", "t.csv", files, options)
    assert result["needed_slots"] == printed[0]["needed_slots"] == ["b"] and result["renamings"] == "8"


def test_an_error_in_a_file_has_its_place(shared):
    job = {"command": "verify", "input": "t.yaml", "files": {"t.yaml": SUM.replace("a + b", "a + c")}}
    answer = ended(shared, submit(shared, job))
    assert (answer["state"], answer["result"]) == ("failed", None)
    assert (answer["error"]["file"], answer["error"]["line"]) == ("t.yaml", 3) and "'c'" in answer["error"]["message"]


def test_shipped_instances(shared):
    assert call(shared, "GET", "/v1/instances") == (200, rs_sat.list_instances())
    assert "n2 + n4 == 6" in call(shared, "GET", "/v1/instances/mnist-half")[1]
    assert call(shared, "GET", "/v1/instances/none")[0] == 404


# Pictures

SVG = "{http://www.w3.org/2000/svg}"


def filled_cells(picture):
    """Each row's name, with the heading of each filled cell."""
    root = ElementTree.fromstring(picture["svg"])
    assert {node.tag.removeprefix(SVG) for node in root.iter()} <= {"svg", "title", "rect", "text", "g"}
    headings = [node.text for node in root.findall(f"{SVG}text")[1:]]
    return {
        row.find(f"{SVG}text").text: [
            heading
            for heading, cell in zip(headings, row.findall(f"{SVG}rect"), strict=True)
            if cell.get("fill") != "#f3f5f7"
        ]
        for row in root.findall(f"{SVG}g")
    }


def test_the_picture_of_a_diagnosis_shows_the_mapping_with_names_as_text(shared):
    task = 'types: {t: ["<b>", "x&y", z]}\nslots: {a: t, b: t}\nlabel: a == b\n'
    files = {"t.yaml": task, "p.csv": "true_a,true_b,pred_a,pred_b\n<b>,x&y,x&y,<b>\n"}
    job = submit(shared, {"command": "diagnose", "input": "t.yaml", "files": files}, predictions="p.csv")
    [picture] = ended(shared, job)["pictures"]
    assert filled_cells(picture) == {"t(<b>)": ["x&y"], "t(x&y)": ["<b>"], "t(z)": []}


@pytest.mark.parametrize("architecture", ["shared", "per-slot"])
def test_the_pictures_of_a_risk_show_its_frontier_and_its_worst_mapping(shared, architecture):
    job = {"command": "risk", "input": "t.yaml", "files": {"t.yaml": SUM, "w.csv": WORLDS + "2,2\n0,2\n"}}
    answer = ended(shared, submit(shared, job, support="w.csv", tolerance=2, architecture=architecture))
    frontier, (staircase, grid) = answer["result"]["frontier"], answer["pictures"]
    assert len(ElementTree.fromstring(staircase["svg"]).findall(f"{SVG}circle")) == len(frontier)
    assert filled_cells(grid) == {name: [str(concept)] for name, concept in frontier[-1]["mapping"].items()}
