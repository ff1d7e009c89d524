"""The declarations of the commands, options and formats, in a form from which a client can build its controls."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from rs_sat.commands import COMMANDS
from rs_sat.formats.catalogue import FORMATS
from rs_sat.formats.options import READING
from rs_sat.options import Option, as_float
from rs_sat.service.answers import file_options
from rs_sat.service.commands import LIMITS, SERVED
from rs_sat.service.schema import Declarations, DeclaredCommand, DeclaredFormat, DeclaredOption, Kind
from rs_sat.service.settings import Settings

# These names would say too little beside a control. Any other name is its own label.
_LABELS = {
    "support": "Training rows",
    "cap": "Most to list",
    "by": "Repair by",
    "to": "Export as",
    "cell_limit": "Time for each cell",
    "label": "Label predicate",
    "variable": "Script variable",
    "program": "Program number",
    "ignore": "Columns to ignore",
}
_SUFFIXES = {
    "yaml": ".yaml",
    "rssgen": ".yml",
    "asp": ".lp",
    "neurasp": ".lp",
    "deepproblog": ".pl",
    "smtlib": ".smt2",
    "dimacs": ".cnf",
    "classes": ".csv",
}


def declarations(settings: Settings) -> Declarations:
    commands = [
        DeclaredCommand(
            name=name,
            label=name.capitalize(),
            summary=COMMANDS[name].summary,
            options=_declared(command.options, command.defaults),
        )
        for name, command in SERVED.items()
    ]
    formats = [
        DeclaredFormat(
            name=name, label=known.name, title=known.title, suffix=_SUFFIXES.get(name, ""), options=list(known.flags)
        )
        for name, known in FORMATS.items()
    ]
    most = {"time_limit": settings.time_limit, "memory_limit": settings.memory_limit}
    return Declarations(
        commands=commands,
        reading=_declared(READING, {}),
        limits=_declared(LIMITS, most),
        formats=formats,
        max_body=settings.max_body,
    )


def _declared(options: Mapping[str, Option], defaults: Mapping[str, Any]) -> list[DeclaredOption]:
    found, files = [], file_options(options)
    for name, option in options.items():
        if not option.served or option.metavar is None:
            continue
        kind, required = "file" if name in files else _kind(option), option.action == "positional"
        takers = [format for format, known in FORMATS.items() if name in known.flags and options is READING]
        found.append(
            DeclaredOption(
                name=name,
                flag=None if required else "--" + name.replace("_", "-"),
                label=_LABELS.get(name, name.replace("_", " ").capitalize()),
                help=option.help,
                kind=kind,
                choices=option.metavar.strip("{}").split(",") if kind == "choice" else None,
                default=defaults.get(name),
                required=required,
                placeholder="" if kind == "choice" else option.metavar,
                formats=takers or None,
            )
        )
    return found


def _kind(option: Option) -> Kind:
    if (option.metavar or "").startswith("{"):
        return "choice"
    kinds: dict[object, Kind] = {
        "store_true": "switch",
        "append": "list",
        int: "whole",
        float: "number",
        as_float: "number",
    }
    return kinds.get(option.action) or kinds.get(option.convert, "text")
