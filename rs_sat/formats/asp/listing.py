"""A program's text, made safe for clingo, and the place in the user's input of each of its lines."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

from rs_sat.errors import InputError, Location

_TOKEN = re.compile(
    r'(?P<string>"(?:[^\\"\n]|\\["\\n])*")|(?P<block>%\*)|(?P<comment>(?:%|#!)[^\n]*)'
    r"|(?P<word>[A-Za-z0-9_']+)|(?P<bracket>[()\[\]])|(?P<odd>[^ -~\n\t])"
)
_IN_BLOCK = re.compile(r"%\*|\*%|%[^\n]*")
_REFUSED = {
    "#script": "#script is refused, since a file may not run code; write what it computes as rules or facts",
    "#include": "#include is refused, since a file may not open another; paste that file's rules here",
    "#evidence": "#evidence separates observations; give each kind of example with its own --facts",
}
_LARGEST = 2**31 - 1  # clingo's integers have 32 bits.


class Listing(NamedTuple):
    """Program text. `starts` says where each line begins in the input, with no column if that cannot be traced."""

    text: str
    starts: tuple[Location, ...]

    @classmethod
    def of_file(cls, name: str, text: str) -> Listing:
        return cls(text, tuple(Location(name, line, 1) for line in range(1, text.count("\n") + 2)))

    @classmethod
    def joined(cls, listings: Sequence[Listing]) -> Listing:
        return cls("\n".join(each.text for each in listings), sum((each.starts for each in listings), ()))

    def place(self, line: int, column: int) -> Location:
        start = self.starts[min(line, len(self.starts)) - 1]
        return start._replace(column=start.column and start.column + column - 1)

    def place_of(self, offset: int) -> Location:
        return self.place(self.text.count("\n", 0, offset) + 1, offset - self.text.rfind("\n", 0, offset))


def cleaned(listing: Listing) -> Listing:
    """Blanks out comments and writes the `[...]` of each `nn(...)` as a tuple. Lines and columns stay the same."""
    text, pieces, done = listing.text, [], 0
    depth, word = 0, ""  # the depth counts only within nn(...)
    while token := _TOKEN.search(text, done):
        kind, piece, (start, end) = token.lastgroup, token[0], token.span()
        if kind in ("block", "comment"):
            end = _block_end(listing, start) if kind == "block" else end
            piece = re.sub(r"[^\n]", " ", text[start:end])
        elif kind == "odd":
            if not piece.isspace() and piece not in "\ufeff\u200b":
                cause = f"clingo does not take the character {piece!r} here"
                raise InputError(f"{cause}; use ASCII, or put the name in double quotes", listing.place_of(start))
            piece = " "
        elif kind == "word":
            is_decimals = re.fullmatch(r"\d\.", text[max(start - 2, 0) : start])
            if piece.isdigit() and not is_decimals and (len(piece) > len(str(_LARGEST)) or int(piece) > _LARGEST):
                cause = f"clingo would silently wrap this integer, which is over {_LARGEST:,}"
                raise InputError(f"{cause}; use smaller numbers", listing.place_of(start))
            word = piece
        elif kind == "bracket":
            if depth or (piece, word) == ("(", "nn"):
                piece = "(" if piece in "([" else ")"
                depth += 1 if piece == "(" else -1
            word = ""
        pieces += [text[done:start], piece]
        done = end
    result = listing._replace(text="".join(pieces) + text[done:])
    # Strings are searched too: clingo's parser opens files, and after an error it may split strings differently.
    for directive, message in _REFUSED.items():
        at = result.text.find(directive)
        if at >= 0:
            raise InputError(message, result.place_of(at))
    return result


def _block_end(listing: Listing, start: int) -> int:
    """As in clingo, block comments nest, and a line comment within one hides its end."""
    depth = 0
    for mark in _IN_BLOCK.finditer(listing.text, start):
        depth += {"%*": 1, "*%": -1}.get(mark[0], 0)
        if not depth:
            return mark.end()
    raise InputError("this comment never ends; close it with *%", listing.place_of(start))
