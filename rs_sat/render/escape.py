"""Users' names are data: in no output may they move a cursor, start a formula or become markup."""

import re

_LATEX = {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "|": r"\textbar{}"}
_LATEX |= {"<": r"\textless{}", ">": r"\textgreater{}", "[": "{[}", "]": "{]}", "*": "{*}"}
_LATEX |= {special: "\\" + special for special in "&%$#_{}"}


def printable(text: str) -> str:
    """The text with each control character written as its escape."""
    return text if text.isprintable() else "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def csv_cell(text: str) -> str:
    """Spreadsheets run a cell that starts like a formula, unless an apostrophe comes first."""
    return "'" * text.lstrip().startswith(("=", "+", "-", "@")) + printable(text)


def markdown(text: str) -> str:
    entities = printable(text).replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    return re.sub(r"[\\`*_\[\]|~$]", r"\\\g<0>", entities)


def latex(text: str) -> str:
    return "".join(_LATEX.get(character, character) for character in printable(text))
