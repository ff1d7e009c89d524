"""Flags, made from the declarations of options, and the way back from flags to the API's keywords."""

from __future__ import annotations

from argparse import ArgumentParser, ArgumentTypeError, Namespace, RawDescriptionHelpFormatter, _ActionsContainer
from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from typing import Any, NoReturn

from rs_sat.cli.streams import columns, tell, write
from rs_sat.errors import Exit
from rs_sat.options import Option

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


def add_options(group: _ActionsContainer, options: Mapping[str, Option], defaults: Mapping[str, Any] = {}) -> None:
    for name, option in options.items():
        help = option.help if defaults.get(name) is None else f"{option.help} (default: {defaults[name]})"
        settings: dict[str, Any] = {"help": help.replace("%", "%%"), "metavar": option.metavar}
        if option.action == "positional":
            group.add_argument(_OPTION + name, **settings)
        elif option.metavar is not None:
            if option.action == "store":
                settings["type"] = partial(_parse, option)
            elif option.action == "store_true":
                del settings["metavar"]
            flag = "--" + name.replace("_", "-")
            group.add_argument(flag, dest=_OPTION + name, action=option.action, default=None, **settings)


def keywords(args: Namespace) -> dict[str, Any]:
    """The options that were given."""
    given = {name: value for name, value in vars(args).items() if value is not None}
    return {name.removeprefix(_OPTION): value for name, value in given.items() if name.startswith(_OPTION)}


def _parse(option: Option, text: str) -> object:
    with suppress(ValueError):
        value = option.convert(text)
        if option.accepts(value):
            return value
    raise ArgumentTypeError(f"must be {option.wanted}, not {text!r:.60}")
