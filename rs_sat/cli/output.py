"""The file that -o names. All that could be wrong with it is found before the work starts."""

from __future__ import annotations

import os
from collections.abc import Container
from contextlib import ExitStack

from rs_sat.cli.streams import write
from rs_sat.errors import InputError, Location
from rs_sat.formats import files

_SUFFIXES = {
    "yaml": ("yaml", "yml"),
    "dimacs": ("cnf", "dimacs"),
    "asp": ("lp", "asp"),
    "smtlib": ("smt2", "smt"),
    "json": ("json",),
    "csv": ("csv",),
    "markdown": ("md",),
    "latex": ("tex",),
    "html": ("html", "htm"),
}
_OTHER_SUFFIXES = ("tsv", "xls", "xlsx", "parquet", "npy", "npz", "pl", "py", "png", "svg", "pdf", "gz", "zip")
_FORMS = {each: form for form, suffixes in _SUFFIXES.items() for each in suffixes} | {s: s for s in _OTHER_SUFFIXES}


class Output(ExitStack):
    """Where text of this form goes. Inside the `with`, an input that is the same file is refused as it is opened.

    `path` is None for standard output.
    """

    def __init__(self, path: str | None, form: str) -> None:
        super().__init__()
        self.path = None if path == "-" else path
        if self.path is not None:
            files.check_writable(self.path)
            check_name(self.path, form)
            self.enter_context(files.reserved(self.path))

    def save(self, text: str | bytes) -> None:
        if self.path is not None:
            files.write(self.path, text)
        else:
            assert isinstance(text, str)
            write(text)


def suffix(path: str | None) -> str:
    return os.path.splitext(path or "")[1][1:].lower()


def form_of(path: str | None, forms: Container[str]) -> str | None:
    """The form that the name of the file stands for, if it is one of these."""
    form = _FORMS.get(suffix(path))
    return form if form in forms else None


def check_name(path: str, form: str) -> None:
    """Refuses a name that stands for another form. A name that stands for none, such as out.txt, may hold any."""
    if _FORMS.get(suffix(path), form) != form:
        fitting = _SUFFIXES.get(form, ("txt",))[0]
        cause = f"the output is {form}, which does not belong in a .{suffix(path)} file"
        raise InputError(f"{cause}; give a name that ends in .{fitting}", Location(path))
