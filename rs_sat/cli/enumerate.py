"""`rs-sat enumerate`. Stdout holds the shortcuts and nothing else; how the list ended goes to stderr."""

import os
from argparse import ArgumentParser, Namespace
from contextlib import suppress

import rs_sat
from rs_sat.cli.answer import exit_code
from rs_sat.cli.arguments import add_analysis, keywords
from rs_sat.cli.progress import Progress
from rs_sat.cli.streams import Exit, tell, write
from rs_sat.options import LISTING


def configure(parser: ArgumentParser) -> None:
    add_analysis(parser, LISTING)


def run(args: Namespace) -> Exit:
    from rs_sat.render.json import lines
    from rs_sat.render.text import text

    progress = Progress()
    shortcuts = rs_sat.enumerate_shortcuts(args.input, progress=progress, **keywords(args))
    with suppress(KeyboardInterrupt), progress, shortcuts:
        for names, rows in shortcuts.batches():
            if os.isatty(1):
                progress.close()  # the lines themselves now show it
            if not write(lines(names, rows)):
                return Exit.ANSWERED
    result = shortcuts.result
    assert result is not None
    if result.stopped or result.status == "intended-invalid" or not args.json:
        tell(text(result))
    return exit_code(result, Exit.ANSWERED if result.stopped == "cap" else None)
