"""The commands that do more than print an answer: they write files, ask questions or draw a plot."""

from __future__ import annotations

import os
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from rs_sat.analyses.command import Command
from rs_sat.cli.answer import answer, computed, printed, spoken
from rs_sat.cli.arguments import keywords
from rs_sat.cli.streams import tell, write
from rs_sat.errors import Exit, InputError
from rs_sat.formats import files

_TABLES_BY_SUFFIX = {"json": "json", "csv": "csv", "md": "markdown", "tex": "latex"}
_TARGETS_BY_SUFFIX = {"cnf": "dimacs", "dimacs": "dimacs", "lp": "asp", "asp": "asp", "smt2": "smtlib"}
_WHY_NO_REPAIRED_FILE = {
    "repaired": "the repair has too many worlds to list",
    "impossible": "no repair exists",
    "timeout": "no repair was found before the limit",
    "intended-invalid": "the intended mapping is invalid",
}


def _with_output(parser: ArgumentParser, arguments: list[str], help: str, default: str | None = None) -> Namespace:
    parser.add_argument("-o", "--output", metavar="FILE", default=default, help=help)
    return parser.parse_args(arguments)


def _saver(path: str | None) -> Callable[[Any], object]:
    """Checks now, and not after a long computation, that the path can be written. No path means standard output."""
    if path is None or path == "-":
        return write
    files.check_writable(path)
    return partial(files.write, path)


def _suffix(path: str | None) -> str:
    return (path or "").rpartition(".")[2].lower()


def repair(command: Command, parser: ArgumentParser, arguments: list[str]) -> Exit:
    from rs_sat.analyses.export import export

    args = _with_output(parser, arguments, "write the repaired input there, as YAML")
    if args.output is None:
        return answer(command, args)
    if args.output == "-":
        raise InputError("the answer goes to standard output, so -o cannot; name a file")
    save = _saver(args.output)
    code = printed(result := computed(command, args), args)
    if result.stopped == "interrupt":
        tell(f"rs-sat: {args.output} was not written: the work was interrupted")
    elif result.repaired is None and result.plan is not None:
        tell(f"rs-sat: {args.output} was not written: the budget is too small for a repair")
    elif result.repaired is None:
        tell(f"rs-sat: {args.output} was not written: {_WHY_NO_REPAIRED_FILE[result.status]}")
    else:
        save(export(result.repaired))
        tell(f"rs-sat: wrote the repaired input to {args.output}")
    return code


def export(command: Command, parser: ArgumentParser, arguments: list[str]) -> Exit:
    args = _with_output(parser, arguments, "write there, not to standard output")
    save, to = _saver(args.output), keywords(args).get("to") or _TARGETS_BY_SUFFIX.get(_suffix(args.output))
    try:
        result = computed(command, args, to=to)
    except (TimeoutError, MemoryError) as limit:
        tell(f"rs-sat: {limit}; nothing was written")
        return Exit.STOPPED
    if result.stopped:
        raise KeyboardInterrupt
    if save is not write:
        save(result.text)
        result = replace(result, output=args.output, text=None)
    return printed(result, args)


def compare(command: Command, parser: ArgumentParser, arguments: list[str]) -> Exit:
    from rs_sat.studies.compare.tables import FORMS

    help = "the form of the table (default: by the name of the output file, else text)"
    parser.add_argument("--to", choices=["text", *_TABLES_BY_SUFFIX.values()], help=help)
    args = _with_output(parser, arguments, "write there, not to standard output")
    save, form = _saver(args.output), args.to or ("json" if args.json else _TABLES_BY_SUFFIX.get(_suffix(args.output)))
    result = computed(command, args)
    save(FORMS[form](result) if form in FORMS else spoken(result, form == "json"))
    return Exit(result.exit_code())


def report(command: Command, parser: ArgumentParser, arguments: list[str]) -> Exit:
    help = "the page to write, or - for standard output (default: %(default)s)"
    args = _with_output(parser, arguments, help, "report.html")
    save = _saver(args.output)
    result = computed(command, args)
    if result.html:
        save(result.html)
    if args.output != "-":
        printed(result, args)
        tell(f"rs-sat: {'wrote' if result.html else 'did not write'} {args.output}")
    return Exit(result.exit_code())


def sweep(command: Command, parser: ArgumentParser, arguments: list[str]) -> Exit:
    from rs_sat.studies.sweep.plot import PLOT_FORMATS, plot

    help = "a .png, .svg or .pdf, or 'none' (default: the CSV's name, as .png)"
    parser.add_argument("--plot", metavar="FILE", help=help)
    args = _with_output(
        parser, arguments, "the CSV file to write, or to go on with (default: %(default)s)", "sweep.csv"
    )
    picture = args.plot or os.path.splitext(args.output)[0] + ".png"
    same_file = os.path.realpath(picture) == os.path.realpath(args.output)
    if picture != "none" and (_suffix(picture) not in PLOT_FORMATS or same_file):
        raise InputError("the plot needs a name of its own that ends in .png, .svg or .pdf")
    save = None if picture == "none" else _saver(picture)
    code = printed(result := computed(command, args, output=args.output), args)
    if save and result.rows and not result.stopped:
        save(plot(result, _suffix(picture)))
        tell(f"rs-sat: wrote {args.output} and {picture}")
    return code


def labels(command: Command, parser: ArgumentParser, arguments: list[str]) -> Exit:
    from rs_sat.analyses.labels import Question

    parser.add_argument("--interactive", action="store_true", help="answer the queries yourself, one a line")
    if not (args := parser.parse_args(arguments)).interactive:
        return answer(command, args)
    if args.input == "-":
        raise InputError("the answers come from standard input, so the input cannot; name a file")
    ended = False

    def ask(question: Question) -> str | None:
        nonlocal ended
        tell(question.prompt())
        ended = not (line := sys.stdin.readline())
        return None if ended else line.strip()

    code = printed(computed(command, args, progress=None, answer=ask), args)  # progress would spoil the prompts
    if ended:
        tell("rs-sat: the answers ended before one mapping was left")
    return Exit.STOPPED if ended else code


HANDLERS = {handler.__name__: handler for handler in (repair, export, compare, report, sweep, labels)}
