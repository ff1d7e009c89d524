"""Runs a declared command and prints its answer. Most commands need nothing more from the command line."""

from __future__ import annotations

import json
import os
from argparse import ArgumentParser, Namespace
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from rs_sat.analyses.command import Command, Interrupted
from rs_sat.analyses.options import RUNNING
from rs_sat.analyses.result import Result
from rs_sat.cli.arguments import add_options, keywords
from rs_sat.cli.progress import Progress
from rs_sat.cli.streams import tell, write
from rs_sat.errors import Exit
from rs_sat.formats.catalogue import FORMATS
from rs_sat.formats.options import READING
from rs_sat.options import Option
from rs_sat.render.json import lines

if TYPE_CHECKING:
    from rs_sat.analyses.stream import Stream


def add_flags(parser: ArgumentParser, command: Command) -> None:
    """Adds the input, the command's own options and those of every analysis."""
    more = [f"{option.metavar} " for option in command.options.values() if option.action == "positional"]
    parser.usage = f"%(prog)s INPUT {''.join(more)}[options]"
    help = "a file, - for standard input, or a name from 'rs-sat instances'"
    parser.add_argument("input", metavar="INPUT", help=help)
    parser.add_argument("--json", action="store_true", help="answer in JSON")
    add_options(parser, command.options, command.defaults)
    by_readers: dict[str, dict[str, Option]] = {}
    for name, option in READING.items():
        readers = ", ".join(known.name for known in FORMATS.values() if name in known.flags)
        by_readers.setdefault(readers, {})[name] = option._replace(help=option.help.removeprefix(f"{readers}: "))
    for readers, options in by_readers.items():
        title = f"reading {readers}" if readers else "reading any input (flags override the file)"
        add_options(parser.add_argument_group(title), options)
    add_options(parser.add_argument_group("limits and seed"), RUNNING)


def answer(command: Command, args: Namespace) -> Exit:
    with Progress() as progress:
        found = _called(command, args, progress=progress)
        if not isinstance(found, Result):
            return _streamed(found, args, progress)
    return printed(found, args)


def computed(command: Command, args: Namespace, **more: Any) -> Any:
    """What the command's function returns or, after Ctrl-C, what it knew."""
    with Progress() as progress:
        return _called(command, args, **{"progress": progress, **more})


def _called(command: Command, args: Namespace, **more: Any) -> Any:
    try:
        return command.function(args.input, **(keywords(args) | more))
    except Interrupted as interrupt:
        return interrupt.result


def printed(result: Result, args: Namespace) -> Exit:
    write(spoken(result, args.json))
    return result.exit_code()


def spoken(result: Result, as_json: bool) -> str:
    return json.dumps(result.to_json()) + "\n" if as_json else result.to_text()


def _streamed(stream: Stream[Any], args: Namespace, progress: Progress) -> Exit:
    """Stdout holds the mappings and nothing else. How the list ended goes to stderr."""
    with suppress(KeyboardInterrupt), stream:
        for names, rows in stream.batches():
            if os.isatty(1):
                progress.close()  # the lines themselves now show it
            if not write(lines(names, rows)):
                return Exit.ANSWERED
    progress.close()
    end = stream.result
    assert end is not None
    if end.stopped or end.violation or not args.json:
        tell(end.to_text())
    return Exit(end.exit_code())
