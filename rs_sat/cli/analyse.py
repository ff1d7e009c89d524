"""`rs-sat analyse`."""

from argparse import ArgumentParser, Namespace

import rs_sat
from rs_sat.cli.answer import answer, exit_code
from rs_sat.cli.arguments import add_analysis
from rs_sat.cli.streams import Exit


def configure(parser: ArgumentParser) -> None:
    add_analysis(parser)


def run(args: Namespace) -> Exit:
    return exit_code(answer(rs_sat.analyse, args))
