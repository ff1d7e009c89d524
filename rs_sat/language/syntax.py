"""From the text of an expression to Python's syntax tree, and from a place in that tree back to the user's file."""

from __future__ import annotations

import ast
import re
from bisect import bisect_right
from contextlib import nullcontext
from warnings import catch_warnings

from rs_sat import limits
from rs_sat.errors import InputError, Location

TOO_DEEP = f"the expression is nested over {limits.EXPRESSION_DEPTH} levels deep; move parts of it to `define`"

_TERMS_PER_BRACKET = 300  # A longer sum gets extra brackets, since Python's parser recurses on each term.
_TOKEN = r"""`(?:[^`]|``)+`|"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|\w+|[^ \t]"""
_ENDS_A_SUM = {*",:<>=!)]}", "and", "or", "not", "in", "is", "if", "else", "for"}
_SPECIAL = re.compile(r"[`#\n]|^[ \t]")
_WARNED = re.compile(r"\\|[0-9.][a-z]")  # Python prints warnings about odd escapes and about `1if`


class Excerpt(str):
    """Text that looks different in its file, because of folded lines or escapes. `raw` is how it looks there."""

    raw: str


def locate(text: str, start: Location | None, offset: int) -> Location | None:
    """Where `text[offset]` is, given where the text starts."""
    if start is None or start.line is None or start.column is None:
        return start
    if isinstance(text, Excerpt):
        found = -1
        for character in "".join(text[: offset + 1].split()):
            found = max(found, text.raw.find(character, found + 1))
        text, offset = text.raw, max(found, 0)
    breaks = text.count("\n", 0, offset)
    column = offset - text.rfind("\n", 0, offset) if breaks else start.column + offset
    return Location(start.file, start.line + breaks, column)


class Syntax:
    """One expression, parsed. Python reads a one-line copy in which placeholders stand for awkward names."""

    def __init__(self, text: str, location: Location | None) -> None:
        self.text = text
        self.location = location
        self.spelling: dict[str, str] = {}  # the name behind each placeholder
        self._anchors = [(0, 0)]  # offsets at which the copy and the text line up
        self._copy = text
        if len(text) > limits.EXPRESSION_CHARACTERS:
            raise self._error(f"the expression is over {limits.EXPRESSION_CHARACTERS:,} characters long; split it", 0)
        if not text.strip():
            raise self._error("the expression is empty; write one or remove the entry", 0)
        if len(text) > _TERMS_PER_BRACKET or not text.isascii() or _SPECIAL.search(text):
            self._copy = self._rewritten()
        self.tree = self._parsed()

    def plain_text(self, node: ast.expr) -> str | None:
        """The text of a node. None if it may hold placeholders, or if Python's offsets in bytes do not fit it."""
        return self._copy[node.col_offset : node.end_col_offset] if self._copy.isascii() and not self.spelling else None

    def error(self, message: str, node: ast.expr) -> InputError:
        in_copy = len(self._copy.encode()[: node.col_offset].decode(errors="ignore"))  # Python counts bytes
        return self._error(message, self._original(in_copy))

    def _error(self, message: str, offset: int) -> InputError:
        if self.location is None:
            message += f" (in {self.text[:60]!r})"
        return InputError(message, locate(self.text, self.location, offset))

    def _original(self, offset: int) -> int:
        in_copy, in_text = self._anchors[bisect_right(self._anchors, offset, key=lambda pair: pair[0]) - 1]
        return in_text + offset - in_copy

    def _parsed(self) -> ast.expr:
        try:
            with catch_warnings(action="ignore") if _WARNED.search(self._copy) else nullcontext():
                return ast.parse(self._copy, mode="eval").body
        except (RecursionError, MemoryError):
            raise self._error(TOO_DEEP, 0) from None
        except ValueError:
            raise self._error("the expression holds a character that is not text; remove it", 0) from None
        except SyntaxError as error:
            offset = self._original(error.offset - 1) if error.offset else len(self.text.rstrip())
            raise self._error(_explained(error.msg, self._copy), offset) from None

    def _rewritten(self) -> str:
        pieces: list[str] = []
        done = length = 0
        for start, end, new in self._edits():
            pieces += [self.text[done:start], new]
            length += start - done + len(new)
            done = end
            self._anchors.append((length, done))
        return "".join([*pieces, self.text[done:]])

    def _edits(self) -> list[tuple[int, int, str]]:
        """Lists the start, end and new text of each edit. In a long sum, `a - b` becomes `a +(0 - b)`."""
        text = self.text
        first = len(text) - len(text.lstrip())
        edits = [(0, first, "")]
        prefix = "_" * (max(map(len, re.findall("_+", text)), default=0) + 1)
        terms = [0]  # of the sum that is open within each bracket
        after_operand = False
        for match in re.compile(_TOKEN).finditer(text, first):
            token, (start, end) = match[0], match.span()
            if token == "\n":
                edits.append((start, end, " "))
                continue
            if token == "#":  # YAML folds lines, so a comment could swallow the rest of the expression
                raise self._error("a comment cannot stand inside an expression; move it above the entry", start)
            if token == "`":
                raise self._error("this backtick is not closed; write a name as `name`", start)
            if token in ("'", '"'):
                raise self._error("this quote is not closed; write a named value as 'name'", start)
            if token in _ENDS_A_SUM:
                if terms[-1] >= _TERMS_PER_BRACKET:
                    edits.append((start, start, ")"))
                terms[-1] = 0
                if token in (")", "]", "}") and len(terms) > 1:
                    terms.pop()
            elif token in ("(", "[", "{"):
                terms.append(0)
            elif token in ("+", "-") and after_operand:
                terms[-1] += 1
                if terms[-1] % _TERMS_PER_BRACKET == 0:
                    edits.append((start, start, "+(0" if terms[-1] == _TERMS_PER_BRACKET else ")+(0"))
            elif token[0] == "`" or (token.isidentifier() and not token.isascii()):  # Python would normalise it
                placeholder = f"{prefix[:200]}{len(self.spelling)}"
                self.spelling[placeholder] = token[1:-1].replace("``", "`") if token[0] == "`" else token
                edits += [(start, start, " " if start > first else ""), (start, end, f"{placeholder} ")]
            after_operand = token[-1] in ")]}`'\"" or (token not in _ENDS_A_SUM and token not in "+-*/%([{~")
        if terms[0] >= _TERMS_PER_BRACKET:
            edits.append((len(text), len(text), ")"))
        return edits


def _explained(complaint: str, text: str) -> str:
    if "too many nested" in complaint:
        return TOO_DEEP
    if "integer string conversion" in complaint:
        return f"this number has over {limits.INTEGER_BITS:,} bits; use a smaller one"
    if re.search(r"&&|\|\||!(?!=)", text):
        remedy = "write `and`, `or` and `not`"
    elif re.search(r"[-=]>", text):
        remedy = "write implies(a, b), or >= for a comparison"
    elif re.search(r"(?<![=!<>])=(?!=)", text):
        remedy = "write == to compare"
    else:
        remedy = "expressions follow Python's syntax, with backticks around a name that is not an identifier"
    return f"cannot read the expression: {re.split('[.;] ', complaint)[0]}; {remedy}"
