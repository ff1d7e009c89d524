"""The commands that do more than print an answer: they write files, ask questions or draw a plot."""

from __future__ import annotations

import os
import sys
from argparse import ArgumentParser, Namespace
from dataclasses import replace

from rs_sat.analyses.command import Command
from rs_sat.cli.answer import answer, computed, printed, spoken
from rs_sat.cli.arguments import keywords
from rs_sat.cli.output import Output, check_name, form_of, suffix
from rs_sat.cli.streams import tell
from rs_sat.errors import Exit, InputError

_TABLES = ("json", "csv", "markdown", "latex")
_TARGETS = ("dimacs", "asp", "smtlib", "yaml")
_WHY_NO_REPAIRED_FILE = {
    "repaired": "the repair has too many worlds to list",
    "impossible": "no repair exists",
    "timeout": "no repair was found before the limit",
    "intended-invalid": "the intended mapping is invalid",
}


def _with_output(parser: ArgumentParser, arguments: list[str], help: str, default: str | None = None) -> Namespace:
    parser.add_argument("-o", "--output", metavar="FILE", default=default, help=help)
    return parser.parse_args(arguments)


def repair(command: Command, parser: ArgumentParser, arguments: list[str]) -> Exit:
    from rs_sat.analyses.export import export

    args = _with_output(parser, arguments, "write the repaired input there, as YAML")
    if args.output is None:
        return answer(command, args)
    if args.output == "-":
        raise InputError("the answer goes to standard output, so -o cannot; name a file")
    with Output(args.output, "yaml") as output:
        result = computed(command, args)
    code = printed(result, args)
    if result.stopped == "interrupt":
        tell(f"rs-sat: {args.output} was not written: the work was interrupted")
    elif result.repaired is None and result.plan is not None:
        tell(f"rs-sat: {args.output} was not written: the plan leaves shortcuts")
    elif result.repaired is None:
        tell(f"rs-sat: {args.output} was not written: {_WHY_NO_REPAIRED_FILE[result.status]}")
    else:
        output.save(export(result.repaired))
        tell(f"rs-sat: wrote the repaired input to {args.output}")
    return code


def export(command: Command, parser: ArgumentParser, arguments: list[str]) -> Exit:
    args = _with_output(parser, arguments, "write there, not to standard output")
    named = form_of(args.output, _TARGETS)  # --to may overrule a name that stands for another of its forms
    to = keywords(args).get("to") or named or "yaml"
    try:
        with Output(args.output, named or to) as output:
            result = computed(command, args, to=to)
    except (TimeoutError, MemoryError) as limit:
        tell(f"rs-sat: {limit}; nothing was written")
        return Exit.STOPPED
    if result.stopped:
        raise KeyboardInterrupt
    if output.path is not None:
        output.save(result.text)
        result = replace(result, output=args.output, text=None)
    return printed(result, args)


def compare(command: Command, parser: ArgumentParser, arguments: list[str]) -> Exit:
    from rs_sat.studies.compare.tables import FORMS

    help = "the form of the table (default: by the name of the output file, else text)"
    parser.add_argument("--to", choices=["text", *_TABLES], help=help)
    args = _with_output(parser, arguments, "write there, not to standard output")
    named = form_of(args.output, _TABLES)
    form = args.to or ("json" if args.json else named) or "text"
    with Output(args.output, named or form) as output:
        result = computed(command, args)
    output.save(FORMS[form](result) if form in FORMS else spoken(result, form == "json"))
    return Exit(result.exit_code())


def report(command: Command, parser: ArgumentParser, arguments: list[str]) -> Exit:
    help = "the page to write, or - for standard output (default: %(default)s)"
    args = _with_output(parser, arguments, help, "report.html")
    with Output(args.output, "html") as output:
        result = computed(command, args)
    if result.html:
        output.save(result.html)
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
    if picture != "none" and (suffix(picture) not in PLOT_FORMATS or same_file):
        raise InputError("the plot needs a name of its own that ends in .png, .svg or .pdf")
    check_name(args.output, "csv")  # the sweep itself refuses a file that holds anything but its own rows
    with Output(None if picture == "none" else picture, suffix(picture)) as output:
        result = computed(command, args, output=args.output)
    code = printed(result, args)
    if output.path is not None and result.rows and not result.stopped:
        output.save(plot(result, suffix(picture)))
        tell(f"rs-sat: wrote {args.output} and {picture}")
    return code


def labels(command: Command, parser: ArgumentParser, arguments: list[str]) -> Exit:
    from rs_sat.analyses.labels import Question

    parser.add_argument("--interactive", action="store_true", help="answer the queries yourself, one a line")
    args = parser.parse_args(arguments)
    if not args.interactive:
        return answer(command, args)
    if args.input == "-":
        raise InputError("the answers come from standard input, so the input cannot; name a file")
    ended = False

    def ask(question: Question) -> str | None:
        nonlocal ended
        tell(question.prompt())
        line = sys.stdin.readline()
        ended = not line
        return None if ended else line.strip()

    code = printed(computed(command, args, progress=None, answer=ask), args)  # progress would spoil the prompts
    if ended:
        tell("rs-sat: the answers ended before one mapping was left")
    return Exit.STOPPED if ended else code


def identify(command: Command, parser: ArgumentParser, arguments: list[str]) -> Exit:
    from rs_sat.cli import identify as identifying

    return identifying.identify(command, parser, arguments)


HANDLERS = {handler.__name__: handler for handler in (repair, export, compare, report, sweep, labels, identify)}
