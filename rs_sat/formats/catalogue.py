"""The formats that can be read and written, and how a file's name and content tell which one it has."""

from __future__ import annotations

import os
import re
from typing import NamedTuple

from rs_sat.formats.files import File


class Format(NamedTuple):
    """`reader` is a module of this package, whose `read` takes a File and Options. `flags` are its own options."""

    name: str
    title: str
    reader: str
    flags: tuple[str, ...] = ()


FORMATS = {
    "yaml": Format("YAML", "a Problem or Task file", "yaml.reader"),
    "rssgen": Format("rssgen", "an rssgen file", "rssgen"),
    "asp": Format("ASP", "ASP in Takemura's convention", "asp.takemura", ("intended",)),
    "neurasp": Format(
        "NeurASP",
        "a NeurASP program",
        "asp.neurasp",
        ("label", "facts", "variable", "program", "positive_only", "with_negatives"),
    ),
    "deepproblog": Format(
        "DeepProbLog",
        "a DeepProbLog program",
        "deepproblog.reader",
        ("query", "label_values", "positive_only", "with_negatives", "intended"),
    ),
    "smtlib": Format("SMT-LIB", "SMT-LIB", "smtlib.reader", ("concepts", "intended")),
    "dimacs": Format("DIMACS", "DIMACS", "dimacs", ("positive_only", "with_negatives")),
    "classes": Format("class table", "a class table", "classes"),
}

WRITERS = {"yaml": "yaml.writer", "dimacs": "dimacs_writer", "asp": "asp.writer", "smtlib": "smtlib.writer"}
"""Modules of this package, whose `dump` gives a file's text. All but the first take only a Problem."""

_BY_SUFFIX = {".py": "neurasp", ".smt2": "smtlib", ".smt": "smtlib", ".cnf": "dimacs", ".dimacs": "dimacs"}
_TABLE_SUFFIXES = (".csv", ".tsv")
_LOGIC_SUFFIXES = {".pl": "deepproblog", ".pro": "deepproblog", ".problog": "deepproblog", ".lp": "asp", ".asp": "asp"}
_YAML_SUFFIXES = (".yaml", ".yml", ".json")
_KEY = r"""(?m)(^[^\S\n]*|[{,]\s*)["']?(%s)["']?\s*:(?![-:])"""
_NOTEBOOK = re.compile(r'\s*\{(?=.*?"cell_type"\s*:)(?=.*?"nbformat"\s*:)', re.DOTALL)
_SIGNS = {
    "yaml": _KEY % "outputs|slots",
    "rssgen": _KEY % "symbols|logic|xor_rule|combinations_in_distribution|n_digits",
    "dimacs": r"(?mi)^[^\S\n]*p\s+w?cnf\s",
    "smtlib": r"(?m)^[^;\n]*\(\s*(set-logic|declare-const|declare-fun|assert)\s",
    "deepproblog": r"\bnn\s*\([^.]*\)\s*::",
    "neurasp": r"\b(nn|npp)\s*\(\s*\w+\s*\(",
    "asp": r"\bmaps_to\s*\(",
    "classes": r"\A\s*[-+]?[0-9][-+.e0-9]*[ \t,;]+[-+]?[0-9][-+.,;e0-9\s]*\Z",
}


def is_table(name: str, format: str | None = None) -> bool:
    """Whether the file is known to be a class table before it is read."""
    return format == "classes" if format else name.lower().endswith(_TABLE_SUFFIXES)


def is_notebook(file: File) -> bool:
    return file.name.lower().endswith(".ipynb") or bool(_NOTEBOOK.match(file.text))


def detect(file: File) -> str:
    if is_table(file.name):
        return "classes"
    suffix = os.path.splitext(file.name)[1].lower()
    if suffix in _BY_SUFFIX:
        return _BY_SUFFIX[suffix]
    if is_notebook(file):
        return "neurasp"
    text, possible, default = file.text, list(_SIGNS), "yaml"
    if suffix in _YAML_SUFFIXES:
        possible = ["yaml", "rssgen"]
    elif suffix in _LOGIC_SUFFIXES:
        text = re.sub(r"(?s)%\*.*?\*%|%[^\n]*", "", text)
        possible, default = ["deepproblog", "neurasp", "asp"], _LOGIC_SUFFIXES[suffix]
    return next((name for name in possible if re.search(_SIGNS[name], text[:1_000_000])), default)
