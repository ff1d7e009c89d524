"""Parses the command line and runs one command."""

from __future__ import annotations

import gc
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

from rs_sat import __version__
from rs_sat.cli.arguments import Parser
from rs_sat.cli.failures import guarded
from rs_sat.cli.streams import Exit, write
from rs_sat.errors import suggestion

COMMANDS = {
    "verify": "decide whether there is a shortcut, and show one",
    "count": "count the shortcuts",
    "enumerate": "list the shortcuts as JSON Lines",
    "repair": "find the cheapest supervision that leaves no shortcut",
    "show": "say how an input was understood",
    "analyse": "measure the valid mappings, and say whether data or rules are at fault",
    "labels": "plan which concepts to label",
    "diagnose": "find the mapping that a trained model learnt",
    "compare": "count under every architecture and mitigation",
    "report": "write every analysis as one HTML page",
    "sweep": "count or repair over a grid of supports, annotations, architectures and seeds",
    "serve": "run the analysis service and its web page",
    "export": "write an input as DIMACS, ASP, SMT-LIB or YAML",
    "instances": "list the shipped instances",
}

_EPILOG = """\
Try 'rs-sat count bdd-oia-21', or 'rs-sat COMMAND --help' for a command's options.

exit codes: 0 answered, 1 verify found a shortcut or no repair exists, 2 bad usage or input,
3 a limit stopped the answer, 4 the intended mapping is invalid, 5 an engine failed, 130 interrupted"""


def main(arguments: Sequence[str] | None = None) -> int:
    sys.set_int_max_str_digits(0)  # concepts are unbounded integers
    return guarded("rs-sat", lambda: _run(list(sys.argv[1:] if arguments is None else arguments)))


def _run(arguments: list[str]) -> int:
    if arguments and arguments[0] in COMMANDS:
        name = arguments[0]
        command = import_module(f"rs_sat.cli.{name}")  # only this one, to keep the start quick
        parser = Parser(prog=f"rs-sat {name}", description=COMMANDS[name].capitalize() + ".")
        command.configure(parser)
        return int(command.run(parser.parse_args(arguments[1:])))
    commands = "".join(f"\n  {name:12}{summary}" for name, summary in COMMANDS.items())
    description = f"Find, count and repair reasoning shortcuts.\n\ncommands:{commands}"
    parser = Parser(prog="rs-sat", usage="rs-sat COMMAND [INPUT] [options]", description=description, epilog=_EPILOG)
    parser.add_argument("--version", action="store_true", help="print the version and exit")
    if arguments and not arguments[0].startswith("-"):
        parser.error(f"unknown command {arguments[0]!r}; {suggestion(arguments[0], COMMANDS)}")
    if not parser.parse_args(arguments).version:
        parser.error(f"a command is needed: {', '.join(COMMANDS)}")
    write(f"rs-sat {__version__}\n")
    return Exit.ANSWERED


def launch(*command: str) -> NoReturn:
    """`main` as a whole process. Collecting garbage on the way in and freeing it on the way out would take a tenth of a
    small count's time."""
    gc.set_threshold(50_000)
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # or NumPy's threads would send every call through the fork server
    try:
        code = main([*command, *sys.argv[1:]])
    finally:
        gc.freeze()
    sys.exit(code)
