"""A command is one module and one line in a list. Its flags, JSON, job and section of the report follow."""

import ast
import json
import subprocess
import sys
from pathlib import Path

import pytest

import rs_sat
from rs_sat.commands import COMMANDS

MODULE = """
from dataclasses import dataclass

from rs_sat.analyses.command import Call, Command, Section
from rs_sat.analyses.result import Summary, Verdict
from rs_sat.options import whole


@dataclass(frozen=True, kw_only=True, repr=False)
class Settled(Verdict):
    outputs: int | None = None

    _counts = ("outputs",)

    def _summary(self):
        return Summary(f"{self.outputs} outputs are settled.")


def settled(source, *, within=1, **options):
    return Call(_settled, Settled(), source, options, **COMMAND.checked(within=within)).wait()


def _settled(valid, job, within):
    return Settled(status="shortcuts", outputs=sum(len(concepts) <= within for concepts in valid.possible()))


COMMAND = Command(settled, {"within": whole("the most concepts left")}, Section("settled", "Settled outputs", 90))
"""
PROGRAM = """
import json
from rs_sat.commands import COMMANDS, Listed
COMMANDS["settled"] = Listed("settled", "count the outputs that no shortcut changes")

import rs_sat
from rs_sat.cli.main import main
from rs_sat.service.answers import answer
from rs_sat.service.commands import accepted
main(["settled", "mnist-half", "--within", "3", "--json"])
print(json.dumps(answer("settled", "mnist-half", accepted("settled", {"within": 1}, 60, 1000))))
print(json.dumps(rs_sat.report("mnist-half").html))
main(["settled", "--help"])
"""


def test_a_new_command_reaches_the_command_line_the_service_and_the_report(tmp_path):
    (tmp_path / "settled.py").write_text(MODULE)
    done = subprocess.run([sys.executable, "-c", PROGRAM], cwd=tmp_path, capture_output=True, text=True, check=True)
    printed, (served, text, _), page = map(json.loads, done.stdout.splitlines()[:3])
    assert (printed["outputs"], printed["source"], served["outputs"]) == ("5", "mnist-half", "2")
    assert printed["fingerprint"] == served["fingerprint"]
    assert text.startswith("2 outputs are settled.")
    assert "<h2>Settled outputs</h2>" in page and "2 outputs are settled." in page
    assert "the most concepts left (default: 1)" in done.stdout


def test_editors_see_every_public_name():
    tree = ast.parse(Path(rs_sat.__file__).read_text())
    seen = {name.asname for node in ast.walk(tree) if isinstance(node, ast.ImportFrom) for name in node.names}
    assert seen - {None} == set(rs_sat.__all__)


@pytest.mark.parametrize("name", COMMANDS)
def test_a_job_loads_neither_numpy_nor_the_pictures_before_it_needs_them(name):
    code = f"import sys, rs_sat.service.worker, {COMMANDS[name].module}; print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert COMMANDS[name].module in modules
    assert not {"numpy", "rs_sat.service.pictures"} & set(modules)
