"""Runs an analysis for the command line, prints its result, and picks the exit code."""

from __future__ import annotations

from argparse import Namespace
from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar, cast

import rs_sat
from rs_sat.cli.arguments import keywords
from rs_sat.cli.progress import Progress
from rs_sat.cli.streams import Exit, write

if TYPE_CHECKING:
    from rs_sat.model.results import Result

R = TypeVar("R", bound="Result")


def answer(analysis: Callable[..., R], args: Namespace) -> R:
    result = computed(analysis, args)
    write(spoken(result, args.json))
    return result


def computed(analysis: Callable[..., R], args: Namespace) -> R:
    """The result of a function of the API or, after Ctrl-C, what it knew."""
    try:
        with Progress() as progress:
            return analysis(args.input, progress=progress, **keywords(args))
    except rs_sat.Interrupted as interrupt:
        return cast(R, interrupt.result)


def spoken(result: Result, as_json: bool) -> str:
    if as_json:
        import json

        from rs_sat.render.json import document

        return json.dumps(document(result)) + "\n"
    from rs_sat.render.text import text

    return text(result)


def exit_code(result: Result, settled: Exit | None = None) -> Exit:
    """`settled` is the code of an answer that stands even if a limit cut its details short."""
    if result.stopped == "interrupt":
        return Exit.INTERRUPTED
    if getattr(result, "status", None) == "intended-invalid":
        return Exit.INTENDED_INVALID
    if settled is not None:
        return settled
    return Exit.STOPPED if result.stopped else Exit.ANSWERED
