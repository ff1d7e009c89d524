"""`rs-sat repair`."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

import rs_sat
from rs_sat.cli.answer import answer, exit_code
from rs_sat.cli.arguments import add_analysis
from rs_sat.cli.streams import Exit, tell
from rs_sat.errors import InputError
from rs_sat.options import REPAIRING

if TYPE_CHECKING:
    from rs_sat.model.results import Repair

_NOTHING_TO_WRITE = {
    "repaired": "the repair has too many worlds to list",
    "impossible": "no repair exists",
    "timeout": "no repair was found before the limit",
    "intended-invalid": "the intended mapping is invalid",
}


def configure(parser: ArgumentParser) -> None:
    add_analysis(parser, REPAIRING)
    parser.add_argument("-o", "--output", metavar="FILE", help="write the repaired input there, as YAML")


def run(args: Namespace) -> Exit:
    from rs_sat.api.solving import output_file

    if args.output == "-":
        raise InputError("the answer goes to standard output, so -o cannot; name a file")
    save = None if args.output is None else output_file(args.output)
    result = answer(rs_sat.find_repair, args)
    if save and result.repaired is not None and result.stopped != "interrupt":
        save(rs_sat.export(result.repaired))
        tell(f"rs-sat: wrote the repaired input to {args.output}")
    elif save:
        tell(f"rs-sat: {args.output} was not written: {_why_not(result)}")
    return exit_code(result, Exit.NO_REPAIR if result.status == "impossible" else None)


def _why_not(result: Repair) -> str:
    return "the work was interrupted" if result.stopped == "interrupt" else _NOTHING_TO_WRITE[result.status]
