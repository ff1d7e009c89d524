"""A table with a column for each concept, and a row for each class or for each example, as a Task.

`roles` finds the columns of classes, counts and concepts, `concepts` reads their values, and `task` builds the Task.
"""

from __future__ import annotations

from rs_sat.formats.classes.names import with_class_names, with_concept_names
from rs_sat.formats.classes.roles import check_has_classes, sheet_of
from rs_sat.formats.classes.task import task_of
from rs_sat.formats.files import File
from rs_sat.formats.options import Options
from rs_sat.formats.tables.opening import open_table
from rs_sat.model.task import Task


def read(file: File, options: Options) -> Task:
    sheet = sheet_of(open_table(file), options.class_column, options.ignore)
    if options.class_names is not None:
        sheet = with_class_names(sheet, options.class_names)
    if options.concept_names is not None:
        sheet = with_concept_names(sheet, options.concept_names)
    check_has_classes(sheet)
    return task_of(sheet, options.match, options.threshold)
