"""`rs-sat count`."""

from argparse import ArgumentParser, Namespace

import rs_sat
from rs_sat.cli.answer import answer, exit_code
from rs_sat.cli.arguments import add_analysis
from rs_sat.cli.streams import Exit
from rs_sat.options import COUNTING, SPLITTING


def configure(parser: ArgumentParser) -> None:
    add_analysis(parser, COUNTING | SPLITTING)


def run(args: Namespace) -> Exit:
    result = answer(rs_sat.count_solutions, args)
    return exit_code(result, Exit.ANSWERED if result.kind == "exact" else None)
