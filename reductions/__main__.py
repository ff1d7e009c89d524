"""`python -m reductions sat|set-cover FILE -o PROBLEM.yaml`, with the exit codes of `rs-sat`."""

from __future__ import annotations

import os
import sys
from argparse import Namespace
from collections.abc import Sequence

from reductions import or_library, set_cover, unsat
from rs_sat.cli.arguments import Parser
from rs_sat.cli.failures import guarded
from rs_sat.cli.streams import tell, write
from rs_sat.errors import Exit, InputError, Location
from rs_sat.formats import dimacs_syntax, files


def main(arguments: Sequence[str] | None = None) -> int:
    return guarded("reductions", lambda: _run(_parser().parse_args(arguments)))


def _parser() -> Parser:
    parser = Parser(prog="python -m reductions", description="Turn a hard problem into a Problem file for rs-sat.")
    kinds = parser.add_subparsers(dest="kind", required=True)
    sat = kinds.add_parser("sat", help="a DIMACS formula, whose models become the shortcuts")
    cover = kinds.add_parser("set-cover", help="an OR-Library instance, whose covers become the repairs")
    for kind in (sat, cover):
        kind.add_argument("input", metavar="FILE", help="a file, or - for standard input")
        kind.add_argument("-o", "--output", metavar="PROBLEM.yaml", default="-", help="default: standard output")
    cover.add_argument(
        "--layout", choices=("scp", "rail"), default="scp", help="row by row (the default), or column by column"
    )
    return parser


def _run(args: Namespace) -> Exit:
    file = files.read(args.input)
    paths = (args.input, args.output)
    if "-" not in paths and os.path.isfile(args.output) and os.path.samefile(*paths):
        raise InputError("the Problem would replace its own input; name another file", Location(args.output))
    try:
        if args.kind == "sat":
            formula = dimacs_syntax.parse(file)
            xors = [
                each for line in formula.parities for each in dimacs_syntax.parity_clauses(line, Location(file.name))
            ]
            text = unsat.construct(formula._replace(clauses=(*formula.clauses, *xors), parities=()))
            if formula.projection is not None:
                shown = f"{len(formula.projection):,} of its {formula.variables:,} variables"
                tell(f"note: the shortcuts are the formula's models projected on {shown}, as the file asks")
        else:
            text = set_cover.construct(or_library.parse(file, args.layout))
    except InputError as error:
        raise InputError(error.message, error.location or Location(file.name)) from None
    if args.output == "-":
        write(text)
    else:
        files.write(args.output, text)
    return Exit.ANSWERED


if __name__ == "__main__":
    sys.exit(main())
