"""SMT-LIB text as nested lists. pysmt's tokenizer keeps no places, and takes `|3|` for 3 and `|(|` for a bracket."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from rs_sat import limits
from rs_sat.errors import InputError, Location
from rs_sat.formats.files import File

_TOKEN = re.compile(r'\n|;[^\n]*|\|[^|]*\||"[^"]*"(?:"[^"]*")*|[^\s()|";]+|\S')
_INTEGER = re.compile(r"[-+]?[0-9]+")


class Form(NamedTuple):
    """A word, or a list in brackets. `text` is as written, and empty for a list."""

    text: str
    items: list[Form]
    at: Location

    @property
    def name(self) -> str:
        """`|x|` and `x` are the same symbol."""
        return self.text.strip("|")

    @property
    def is_symbol(self) -> bool:
        return self.text[:1] not in '0123456789"#:'

    def error(self, message: str) -> InputError:
        return InputError(message, self.at)

    def symbol(self) -> str:
        if not self.is_symbol:
            raise self.error("expected a name here; one that starts with a digit needs bars, as in |1st|")
        return self.name

    def parts(self, usage: str, total: int | None = None) -> list[Form]:
        if self.text or total not in (None, len(self.items)):
            raise self.error(f"this is not well formed; write it as {usage}")
        return self.items


def integer(text: str, at: Location | None) -> int | None:
    if not _INTEGER.fullmatch(text):
        return None
    if len(text) > limits.INTEGER_BITS // 3:
        raise InputError(f"this number has over {limits.INTEGER_BITS:,} bits; use a smaller one", at)
    return int(text)


def forms(file: File) -> Iterator[Form]:
    """The commands, and the comments between them. Nothing is read ahead, so any text may follow `(exit)`."""
    unclosed: list[Form] = []
    line, line_start = 1, 0
    for match in _TOKEN.finditer(file.text):
        text = match[0]
        at = Location(file.name, line, match.start() - line_start + 1)
        if "\n" in text:
            line, line_start = line + text.count("\n"), match.start() + text.rindex("\n") + 1
        if text == "\n" or (text[0] == ";" and unclosed):
            continue
        if text in ("|", '"'):
            raise InputError(f"this {text} is never closed; add the other one", at)
        if text == "(":
            unclosed.append(Form("", [], at))
            continue
        if text == ")" and not unclosed:
            raise InputError("this bracket closes nothing; remove it", at)
        form = unclosed.pop() if text == ")" else Form(text, [], at)
        if unclosed:
            unclosed[-1].items.append(form)
        else:
            yield form
    if unclosed:
        raise unclosed[0].error("this bracket is never closed; add a `)` at the end of the command")
