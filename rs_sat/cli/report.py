"""`rs-sat report`."""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable

import rs_sat
from rs_sat.cli.answer import computed, exit_code, spoken
from rs_sat.cli.arguments import add_analysis
from rs_sat.cli.streams import Exit, tell, write


def configure(parser: ArgumentParser) -> None:
    add_analysis(parser)
    help = "the page to write, or - for standard output (default: report.html)"
    parser.add_argument("-o", "--output", metavar="FILE", default="report.html", help=help)


def run(args: Namespace) -> Exit:
    from rs_sat.api.solving import output_file

    save: Callable[[str], object] = write if args.output == "-" else output_file(args.output)
    result = computed(rs_sat.report, args)
    if result.html:
        save(result.html)
    if args.output != "-":
        write(spoken(result, args.json))
        tell(f"rs-sat: {'wrote' if result.html else 'did not write'} {args.output}")
    return exit_code(result, Exit.ANSWERED if result.html and result.status != "unknown" else None)
