"""`rs-sat export`."""

import json
from argparse import ArgumentParser, Namespace

import rs_sat
from rs_sat.cli.arguments import add_analysis, keywords
from rs_sat.cli.progress import Progress
from rs_sat.cli.streams import Exit, tell, write
from rs_sat.options import EXPORTING


def configure(parser: ArgumentParser) -> None:
    add_analysis(parser, EXPORTING)
    parser.add_argument("-o", "--output", metavar="FILE", help="write there, not to standard output")


def run(args: Namespace) -> Exit:
    from rs_sat.api.solving import output_file
    from rs_sat.render.json import FORMAT

    path, options = None if args.output == "-" else args.output, keywords(args)
    save = None if path is None else output_file(path)
    options.setdefault("to", _BY_SUFFIX.get((path or "").rpartition(".")[2].lower(), "yaml"))
    try:
        with Progress() as progress:
            text = rs_sat.export(args.input, progress=progress, **options)
    except (TimeoutError, MemoryError) as limit:
        tell(f"rs-sat: {limit}; nothing was written")
        return Exit.STOPPED
    if save:
        save(text)
    if args.json:
        write(
            json.dumps({"format": FORMAT, "to": options["to"], "output": path, "text": None if save else text}) + "\n"
        )
    elif not save:
        write(text)
    return Exit.ANSWERED


_BY_SUFFIX = {"cnf": "dimacs", "dimacs": "dimacs", "lp": "asp", "asp": "asp", "smt2": "smtlib"}
