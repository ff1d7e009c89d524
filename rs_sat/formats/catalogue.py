"""The formats that can be read and written, and how a file's name and content tell which one it has."""

from __future__ import annotations

import os
import re
from typing import NamedTuple

from rs_sat.errors import InputError, Location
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
    "classes": Format(
        "class table",
        "a class table",
        "classes",
        ("threshold", "class_column", "ignore", "class_names", "concept_names"),
    ),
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
}
_ANY_KEY = re.compile(r"""(?m)^[^\S\n]*(?:[{\[]|["']?[\w ]+["']?:(?!\S))""")
_ENDS_IN_TWO_NUMBERS = re.compile(r"(?:^|[\s,;|])[-+.]*[0-9][-+.e0-9]*[\s,;|]+[-+.]*[0-9][-+.e0-9]*[\s,;|]*$")


def is_notebook(file: File) -> bool:
    return file.name.lower().endswith(".ipynb") or bool(_NOTEBOOK.match(file.text))


def detect(file: File) -> str:
    if file.name.lower().endswith(_TABLE_SUFFIXES):
        return "classes"
    suffix = os.path.splitext(file.name)[1].lower()
    if suffix in _BY_SUFFIX:
        return _BY_SUFFIX[suffix]
    if is_notebook(file):
        return "neurasp"
    text, possible, default = file.text[:1_000_000], list(_SIGNS), None
    if suffix in _YAML_SUFFIXES:
        possible, default = ["yaml", "rssgen"], "yaml"
    elif suffix in _LOGIC_SUFFIXES:
        text = re.sub(r"(?s)%\*.*?\*%|%[^\n]*", "", file.text)[:1_000_000]
        possible, default = ["deepproblog", "neurasp", "asp"], _LOGIC_SUFFIXES[suffix]
    found = next((name for name in possible if re.search(_SIGNS[name], text)), default)
    if found:
        return found
    if _has_rows_of_numbers(text):
        return "classes"
    if _ANY_KEY.search(text):  # the YAML reader can then say which key is wrong
        return "yaml"
    known = ", ".join(f"{each.name} ({name})" for name, each in FORMATS.items())
    cause = f"this file is in none of the formats that rs_sat reads, which are {known}"
    raise InputError(f"{cause}; if it is one of them, name it with --format", Location(file.name, 1, 1))


def _has_rows_of_numbers(text: str) -> bool:
    """Whether at least half of the first lines look like rows of a table. The others may be titles and a header."""
    lines = [line[-100:] for line in text.splitlines()[:100] if line.strip()]
    rows = [line for line in lines if _ENDS_IN_TWO_NUMBERS.search(line)]
    return bool(rows) and 2 * len(rows) >= len(lines)
