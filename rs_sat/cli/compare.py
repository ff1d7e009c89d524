"""`rs-sat compare`."""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable

import rs_sat
from rs_sat.cli.answer import computed, exit_code, spoken
from rs_sat.cli.arguments import add_analysis
from rs_sat.cli.streams import Exit, write
from rs_sat.options import COMPARING

_BY_SUFFIX = {"json": "json", "csv": "csv", "md": "markdown", "tex": "latex"}


def configure(parser: ArgumentParser) -> None:
    add_analysis(parser, COMPARING)
    help = "the form of the table (default: by the name of the output file, else text)"
    parser.add_argument("--to", choices=["text", *_BY_SUFFIX.values()], help=help)
    parser.add_argument("-o", "--output", metavar="FILE", help="write there, not to standard output")


def run(args: Namespace) -> Exit:
    from rs_sat.api.solving import output_file
    from rs_sat.render.tables import FORMS

    path = None if args.output == "-" else args.output
    save: Callable[[str], object] = write if path is None else output_file(path)
    form = args.to or ("json" if args.json else _BY_SUFFIX.get((path or "").rpartition(".")[2].lower(), "text"))
    result = computed(rs_sat.compare, args)
    save(FORMS[form](result) if form in FORMS else spoken(result, form == "json"))
    if any(cell.count.status == "intended-invalid" and cell.mitigation == "none" for cell in result.cells):
        return Exit.INTENDED_INVALID
    return exit_code(result)
