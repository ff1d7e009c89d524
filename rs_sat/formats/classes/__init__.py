"""A table with a row for each class and a column for each concept, as a Task."""

from __future__ import annotations

from rs_sat.errors import Location
from rs_sat.formats.classes.sheet import sheet_of
from rs_sat.formats.classes.task import task_of
from rs_sat.formats.files import File
from rs_sat.formats.options import Options
from rs_sat.formats.tables.grid import read_grid
from rs_sat.model.task import Task


def read(file: File, options: Options) -> Task:
    sheet = sheet_of(read_grid(file), lambda line, column: Location(file.name, line, column + 1))
    return task_of(sheet, options.match)
