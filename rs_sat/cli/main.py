"""Parses the command line and runs one command."""

from __future__ import annotations

import gc
import os
import sys
from collections.abc import Sequence
from typing import NoReturn

from rs_sat import __version__
from rs_sat.cli.arguments import Parser
from rs_sat.cli.failures import guarded
from rs_sat.cli.streams import write
from rs_sat.commands import COMMANDS
from rs_sat.errors import Exit, suggestion

_OF_THE_TOOL = {"serve": "run the analysis service and its web page", "instances": "list the shipped instances"}
_SUMMARIES = {name: listed.summary for name, listed in COMMANDS.items()} | _OF_THE_TOOL

_EPILOG = """\
Try 'rs-sat count bdd-oia-21', or 'rs-sat COMMAND --help' for a command's options.

exit codes: 0 answered, 1 verify found a shortcut or no repair exists, 2 bad usage or input,
3 a limit stopped the answer, 4 the intended mapping is invalid, 5 an engine failed, 130 interrupted"""


def main(arguments: Sequence[str] | None = None) -> int:
    sys.set_int_max_str_digits(0)  # concepts are unbounded integers
    return guarded("rs-sat", lambda: _run(list(sys.argv[1:] if arguments is None else arguments)))


def _run(arguments: list[str]) -> int:
    if arguments and arguments[0] in _SUMMARIES:
        return _run_command(*arguments)
    commands = "".join(f"\n  {name:12}{summary}" for name, summary in _SUMMARIES.items())
    description = f"Find, count and repair reasoning shortcuts.\n\ncommands:{commands}"
    parser = Parser(prog="rs-sat", usage="rs-sat COMMAND [INPUT] [options]", description=description, epilog=_EPILOG)
    parser.add_argument("--version", action="store_true", help="print the version and exit")
    if arguments and not arguments[0].startswith("-"):
        parser.error(f"unknown command {arguments[0]!r}; {suggestion(arguments[0], _SUMMARIES)}")
    if not parser.parse_args(arguments).version:
        parser.error(f"a command is needed: {', '.join(_SUMMARIES)}")
    write(f"rs-sat {__version__}\n")
    return Exit.ANSWERED


def _run_command(name: str, *arguments: str) -> int:
    """Imports only this command, to keep the start quick."""
    parser = Parser(prog=f"rs-sat {name}", description=_SUMMARIES[name].capitalize() + ".")
    if name in _OF_THE_TOOL:
        from rs_sat.cli import instances, serve

        module = serve if name == "serve" else instances
        module.configure(parser)
        return int(module.run(parser.parse_args(arguments)))
    from rs_sat.cli.answer import add_flags, answer
    from rs_sat.cli.special import HANDLERS

    add_flags(parser, command := COMMANDS[name].load())
    if name in HANDLERS:
        return HANDLERS[name](command, parser, list(arguments))
    return answer(command, parser.parse_args(arguments))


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
