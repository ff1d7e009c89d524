"""A Python script or a Jupyter notebook as one syntax tree, with the place in the user's file of each of its lines."""

from __future__ import annotations

import ast
import json
import re
import warnings
from collections.abc import Iterator
from typing import NamedTuple

from rs_sat.errors import InputError, Location
from rs_sat.formats.catalogue import is_notebook
from rs_sat.formats.files import File

# These cell magics run the rest of their cell as Python. The others hand it to a shell, a file or another language.
_PYTHON_CELL = re.compile(r"\s*%%(time|timeit|capture|prun|debug)\b")
_TIMED = re.compile(r"%(time|prun)\s+")
_MAGIC = re.compile(r"(\s*)(?:[%!?].*|[\w.]+\?\??\s*|(?:pip|cd|ls|conda|mkdir|cat) .*)")
_CAPTURED = re.compile(r"(\s*[\w., ]+=)\s*[%!].*")


class Code(NamedTuple):
    """`lines` has the place of each line of the tree."""

    tree: ast.Module
    lines: list[Location]

    def at(self, node: ast.expr | ast.stmt | ast.arg | ast.alias) -> Location:
        return self.lines[node.lineno - 1]._replace(column=node.col_offset + 1)


def code_of(file: File) -> Code:
    """A notebook's code cells are taken from top to bottom, as `Run all` takes them."""
    code, notebook = Code(ast.Module([], []), []), is_notebook(file)
    for name, text in _code_cells(file) if notebook else [(file.name, file.text)]:
        lines = re.split(r"\r\n?|\n", text)
        code.tree.body.extend(ast.increment_lineno(_parsed(name, lines, notebook), len(code.lines)).body)
        code.lines.extend(Location(name, number) for number in range(1, len(lines) + 1))
    return code


def _code_cells(file: File) -> Iterator[tuple[str, str]]:
    """The name and the text of each cell of Python. Cells of every kind are numbered, from 1."""
    try:
        cells = [(cell["cell_type"], "".join(cell["source"])) for cell in json.loads(file.text)["cells"]]
    except json.JSONDecodeError as error:
        place = Location(file.name, error.lineno, error.colno)
        raise InputError(f"this notebook is not JSON: {error.msg}; save it again from Jupyter", place) from None
    except (KeyError, TypeError, ValueError):
        cause = "this is not a notebook of format 4, whose `cells` each have a `cell_type` and a `source`"
        raise InputError(f"{cause}; save it again from Jupyter", Location(file.name)) from None
    for number, (kind, text) in enumerate(cells, 1):
        if kind == "code" and (not text.lstrip().startswith("%%") or _PYTHON_CELL.match(text)):
            yield f"{file.name}, cell {number}", text


def _parsed(name: str, lines: list[str], magics: bool) -> ast.Module:
    """Only a line that Python rejects is taken for a magic, since an ASP comment in a string starts with % too."""
    while True:
        try:
            with warnings.catch_warnings(action="ignore"):  # `X\9` is an invalid escape, and usual here
                return ast.parse("\n".join(lines))
        except (SyntaxError, ValueError) as error:
            line, column = getattr(error, "lineno", None), getattr(error, "offset", None)
            if not (magics and line and line <= len(lines) and _replace_magic(lines, line - 1)):
                message = f"this is not Python 3: {error.args[0]}; correct it, or give a .lp file"
                raise InputError(message, Location(name, line, column)) from None


def _replace_magic(lines: list[str], index: int) -> bool:
    """Puts Python that assigns the same names in place of IPython's own syntax. False if the line has none."""
    line = lines[index]
    if _TIMED.search(line) and not line.lstrip().startswith("%%"):
        lines[index] = _TIMED.sub("", line, count=1)
        return True
    if found := _CAPTURED.fullmatch(line):
        lines[index] = f"{found[1]} shell()"
    elif found := _MAGIC.fullmatch(line):
        lines[index] = f"{found[1]}pass"
    while found and line.endswith("\\") and (index := index + 1) < len(lines):
        line, lines[index] = lines[index], ""
    return bool(found)
