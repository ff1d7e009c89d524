"""Our own YAML files: telling a Problem from a Task."""

from __future__ import annotations

from dataclasses import replace

from rs_sat.formats.files import File
from rs_sat.formats.options import Options
from rs_sat.formats.yaml import problem as yaml_problem, task as yaml_task
from rs_sat.formats.yaml.document import Document, is_null
from rs_sat.formats.yaml.nodes import Map
from rs_sat.model.problem import Problem
from rs_sat.model.task import Task

_EITHER = "a Problem (with `outputs` and `concepts`) or a Task (with `slots` and `label`)"


def read(file: File, options: Options) -> Problem | Task:
    doc = Document(file)
    if not isinstance(doc.root, Map):
        raise doc.mismatch(doc.root, _EITHER)
    fields = {name: value for name, (_, value) in doc.entries(doc.root, _EITHER).items()}
    if "format" in fields and doc.resolved(fields["format"], "the format's version") != 1:
        raise doc.mismatch(fields["format"], "format 1", "correct it, or upgrade rs_sat for a newer format")
    described = "description" in fields and not is_null(fields["description"])
    words = " ".join(doc.text(fields["description"], "a description").text.split()) if described else ""
    # The majority decides, so that one misspelt key still gets the right suggestion.
    as_problem, as_task = (len(fields.keys() & keys) for keys in (yaml_problem.KEYS, yaml_task.KEYS))
    if as_problem == as_task and not fields.keys() & {"outputs", "slots"}:
        doc.fields(doc.root, "the file", dict.fromkeys(yaml_problem.KEYS + yaml_task.KEYS))
        raise doc.error(f"expected {_EITHER}; add those keys", doc.root)
    is_problem = as_problem > as_task or (as_problem == as_task and "outputs" in fields)
    model = yaml_problem.read_problem(doc, options) if is_problem else yaml_task.read_task(doc, options)
    return replace(model, source=model.source._replace(description=words))


def description(file: File) -> str:
    doc = Document(file)
    entries = doc.entries(doc.root, _EITHER)
    return " ".join(doc.text(entries["description"][1]).text.split()) if "description" in entries else ""
