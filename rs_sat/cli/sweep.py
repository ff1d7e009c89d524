"""`rs-sat sweep`."""

import os
from argparse import ArgumentParser, Namespace
from functools import partial

import rs_sat
from rs_sat.cli.answer import answer, exit_code
from rs_sat.cli.arguments import add_analysis
from rs_sat.cli.streams import Exit, tell
from rs_sat.errors import InputError
from rs_sat.options import SWEEPING, WORKERS


def configure(parser: ArgumentParser) -> None:
    add_analysis(parser, SWEEPING | WORKERS)
    help = "the CSV file to write, or to go on with (default: sweep.csv)"
    parser.add_argument("-o", "--output", metavar="FILE", default="sweep.csv", help=help)
    parser.add_argument(
        "--plot", metavar="FILE", help="a .png, .svg or .pdf, or 'none' (default: the CSV's name, as .png)"
    )


def run(args: Namespace) -> Exit:
    from rs_sat.api.solving import output_file
    from rs_sat.render.sweeps import PLOT_FORMATS, plot

    picture = args.plot or os.path.splitext(args.output)[0] + ".png"
    form = picture.rpartition(".")[2].lower()
    if picture != "none" and (form not in PLOT_FORMATS or os.path.realpath(picture) == os.path.realpath(args.output)):
        raise InputError("the plot needs a name of its own that ends in .png, .svg or .pdf")
    save = None if picture == "none" else output_file(picture)
    result = answer(partial(rs_sat.sweep, output=args.output), args)
    if save and result.rows and not result.stopped:
        save(plot(result, form))
        tell(f"rs-sat: wrote {args.output} and {picture}")
    if not result.stopped and any(row["status"] == "intended-invalid" for row in result.rows):
        return Exit.INTENDED_INVALID
    return exit_code(result, Exit.STOPPED if any(row["stopped"] for row in result.rows) else None)
