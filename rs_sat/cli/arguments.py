"""Flags, made from the tables in `rs_sat.options`, and the way back from flags to the API's keywords."""

from __future__ import annotations

from argparse import ArgumentParser, ArgumentTypeError, Namespace, RawDescriptionHelpFormatter, _ActionsContainer
from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from typing import Any, NoReturn

from rs_sat.cli.streams import Exit, columns, tell, write
from rs_sat.options import READING, RUNNING, Option

_OPTION = "option:"  # marks the parsed arguments that are keywords of the API


class Parser(ArgumentParser):
    def __init__(self, **settings: Any) -> None:
        # Given a width, argparse does not import shutil. An abbreviation would break when a flag is added.
        formatter = partial(RawDescriptionHelpFormatter, width=min(columns(1), 120) - 2, max_help_position=28)
        super().__init__(formatter_class=formatter, allow_abbrev=False, **settings)

    def print_help(self, file: object = None) -> None:
        write(self.format_help())

    def error(self, message: str) -> NoReturn:
        tell(f"{self.prog}: {message}\nSee '{self.prog} --help'.")
        raise SystemExit(Exit.BAD_INPUT)


def add_analysis(parser: ArgumentParser, own: Mapping[str, Option] | None = None) -> None:
    """Adds the input, the command's own options and those of every analysis."""
    parser.usage = "%(prog)s INPUT [options]"
    parser.add_argument(
        "input", metavar="INPUT", help="a file, - for standard input, or a name from 'rs-sat instances'"
    )
    parser.add_argument("--json", action="store_true", help="answer in JSON")
    add_options(parser, own or {})
    add_options(parser.add_argument_group("reading the input (flags override the file)"), READING)
    add_options(parser.add_argument_group("limits and seed"), RUNNING)


def add_options(group: _ActionsContainer, options: Mapping[str, Option]) -> None:
    for name, option in options.items():
        settings: dict[str, Any] = {"dest": _OPTION + name, "help": option.help, "action": option.action}
        if option.metavar:
            settings |= {
                "type": str if option.action == "append" else partial(_parse, option),
                "metavar": option.metavar,
            }
        if option.metavar is not None:
            group.add_argument("--" + name.replace("_", "-"), default=None, **settings)


def keywords(args: Namespace) -> dict[str, Any]:
    """The options that were given."""
    given = {name: value for name, value in vars(args).items() if value is not None}
    return {name.removeprefix(_OPTION): value for name, value in given.items() if name.startswith(_OPTION)}


def _parse(option: Option, text: str) -> object:
    with suppress(ValueError):
        if option.accepts(value := option.convert(text)):
            return value
    raise ArgumentTypeError(f"must be {option.wanted}, not {text!r:.60}")
