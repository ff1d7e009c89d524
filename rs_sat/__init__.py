"""Find, count, list and repair the reasoning shortcuts of a neurosymbolic task.

    >>> import rs_sat
    >>> rs_sat.count_solutions("mnist-half").shortcuts
    2

Glossary:

output     What a network predicts, such as the class that it gives to images of the digit 3.
concept    A value that an output can stand for.
mapping    One concept for each output. With `mappings="bijective"`, only one-to-one mappings count.
valid      Said of a mapping that satisfies the constraints.
intended   The mapping that the network is meant to learn.
shortcut   A valid mapping other than the intended one.
Problem    Outputs, concepts and constraints, given directly.
Task       Slots, the knowledge that labels their worlds, and a support. Its constraints follow from these.
slot       A place in a Task's input that holds one value of a type.
world      One value for each slot.
support    The worlds seen in training.
candidate  Supervision or a constraint that could be added, at a cost.
repair     A set of candidates that leaves no shortcut.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from rs_sat.commands import COMMANDS

if TYPE_CHECKING:  # for editors and type checkers; at run time a name is imported when it is first used
    from rs_sat.analyses.command import Interrupted as Interrupted
    from rs_sat.analyses.count.count import count_solutions as count_solutions
    from rs_sat.analyses.count.result import Count as Count
    from rs_sat.analyses.diagnose.diagnose import diagnose as diagnose
    from rs_sat.analyses.diagnose.result import Diagnosis as Diagnosis
    from rs_sat.analyses.enumerate import (
        Listing as Listing,
        Shortcuts as Shortcuts,
        enumerate_shortcuts as enumerate_shortcuts,
    )
    from rs_sat.analyses.export import export as export
    from rs_sat.analyses.identify.identify import identify as identify
    from rs_sat.analyses.identify.result import Identification as Identification
    from rs_sat.analyses.inputs import (
        list_instances as list_instances,
        load as load,
        make_class_task as make_class_task,
        make_problem as make_problem,
        make_task as make_task,
    )
    from rs_sat.analyses.labels import LabelPlan as LabelPlan, Question as Question, plan_labels as plan_labels
    from rs_sat.analyses.measures.analyse import analyse as analyse
    from rs_sat.analyses.measures.result import Analysis as Analysis
    from rs_sat.analyses.repair.repair import find_repair as find_repair
    from rs_sat.analyses.repair.result import Repair as Repair
    from rs_sat.analyses.risk import Risk as Risk, risk as risk
    from rs_sat.analyses.sample import Samples as Samples, Sampling as Sampling, sample as sample
    from rs_sat.analyses.show import Description as Description, describe as describe
    from rs_sat.analyses.verify import Verification as Verification, verify as verify
    from rs_sat.errors import EngineError as EngineError, InputError as InputError, RsSatError as RsSatError
    from rs_sat.model.problem import Problem as Problem
    from rs_sat.model.task import Task as Task
    from rs_sat.studies.compare.compare import compare as compare
    from rs_sat.studies.compare.result import Comparison as Comparison
    from rs_sat.studies.report.report import report as report
    from rs_sat.studies.report.result import Report as Report
    from rs_sat.studies.sweep.result import Sweep as Sweep
    from rs_sat.studies.sweep.sweep import sweep as sweep

__version__ = "0.1.0"

# No name here may be that of a submodule (`count`, `instances`): importing the module would replace it.
_EXPORTS = {
    "rs_sat.errors": "EngineError InputError RsSatError",
    "rs_sat.model.problem": "Problem",
    "rs_sat.model.task": "Task",
    "rs_sat.analyses.command": "Interrupted",
    "rs_sat.analyses.inputs": "list_instances load make_class_task make_problem make_task",
    **{listed.module: listed.exports for listed in COMMANDS.values()},
}
_HOMES = {name: module for module, names in _EXPORTS.items() for name in names.split()}

if not TYPE_CHECKING:
    __all__ = sorted(_HOMES)

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'rs_sat' has no attribute {name!r}")
        return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return [*_HOMES, "__version__"]
