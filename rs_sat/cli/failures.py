"""Turns whatever goes wrong in a program into a message and an exit code that cannot be taken for an answer."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress

from rs_sat.cli.streams import tell
from rs_sat.errors import Exit, InputError, RsSatError


def guarded(program: str, run: Callable[[], int]) -> int:
    """The exit code of `run`. After a crash Python's own would be 1, which reads as "there is a shortcut"."""
    try:
        return run()
    except SystemExit:  # the parser's, after help or a mistake in the flags
        raise
    except BaseException as error:
        with suppress(BaseException):  # the message may fail too, or meet a second Ctrl-C
            tell(_message(program, error))
        return _code(error)


def _message(program: str, error: BaseException) -> str:
    if isinstance(error, KeyboardInterrupt):
        return f"{program}: interrupted"
    if isinstance(error, MemoryError):
        return f"{program}: out of memory"
    if isinstance(error, RsSatError):
        return str(error) if error.location else f"{program}: {error}"
    from rs_sat.runtime.job import unexpected

    return f"{program}: {unexpected(error)}"


def _code(error: BaseException) -> Exit:
    if isinstance(error, KeyboardInterrupt):
        return Exit.INTERRUPTED
    if isinstance(error, MemoryError):
        return Exit.STOPPED
    return Exit.BAD_INPUT if isinstance(error, InputError) else Exit.FAILED
