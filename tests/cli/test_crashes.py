"""A crash never ends with 0 or 1, which are answers."""

import subprocess
import sys

import pytest

SCRIPT = """
import runpy, sys
from rs_sat.cli import arguments
from rs_sat.errors import EngineError, InputError

class Unspeakable(Exception):
    def __str__(self):
        raise TypeError

def crash(*_):
    {crash}

arguments.Parser.parse_args = crash
runpy.run_module({module!r}, run_name="__main__")
"""


@pytest.mark.parametrize("module", ["rs_sat", "rs_sat.count", "reductions"])
@pytest.mark.parametrize(
    ("crash", "code", "said"),
    [
        ("raise Unspeakable", 5, "internal error: Unspeakable"),
        ("raise GeneratorExit", 5, "internal error: GeneratorExit"),
        ("raise EngineError(ValueError())", 5, ""),
        ("raise InputError(InputError('nested'))", 2, ""),
        ("sys.stderr.close(); raise KeyError", 5, ""),
    ],
)
def test_a_crash_has_its_own_exit_code_even_if_it_cannot_be_told(module, crash, code, said):
    script = SCRIPT.format(module=module, crash=crash)
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, timeout=60)
    assert done.returncode == code
    assert said in done.stderr
    assert "Traceback" not in done.stderr
