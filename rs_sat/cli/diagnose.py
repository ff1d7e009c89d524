"""`rs-sat diagnose`."""

from argparse import ArgumentParser, Namespace
from functools import partial

import rs_sat
from rs_sat.cli.answer import answer, exit_code
from rs_sat.cli.arguments import add_analysis
from rs_sat.cli.streams import Exit


def configure(parser: ArgumentParser) -> None:
    add_analysis(parser)
    parser.usage = "%(prog)s INPUT PREDICTIONS [options]"
    help = "a CSV file with the columns true_SLOT and pred_SLOT, or a confusion matrix"
    parser.add_argument("predictions", metavar="PREDICTIONS", help=help)


def run(args: Namespace) -> Exit:
    result = answer(partial(rs_sat.diagnose, predictions=args.predictions), args)
    return exit_code(result, None if result.status == "unknown" else Exit.ANSWERED)
