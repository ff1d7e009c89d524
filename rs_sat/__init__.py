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

TYPE_CHECKING = False  # spares the import of `typing`
if TYPE_CHECKING:
    from rs_sat.api.comparing import compare
    from rs_sat.api.explaining import analyse, diagnose, plan_labels
    from rs_sat.api.reporting import report
    from rs_sat.api.solving import (
        Shortcuts,
        count_solutions,
        describe,
        enumerate_shortcuts,
        export,
        find_repair,
        list_instances,
        load,
        make_problem,
        make_task,
        verify,
    )
    from rs_sat.api.sweeping import sweep
    from rs_sat.dispatch import Interrupted
    from rs_sat.errors import EngineError, InputError, RsSatError
    from rs_sat.model.findings import Analysis, Comparison, Diagnosis, LabelPlan, Question, Report
    from rs_sat.model.problem import Problem
    from rs_sat.model.results import Count, Description, Listing, Repair, Verification
    from rs_sat.model.sweeps import Sweep
    from rs_sat.model.task import Task

__version__ = "0.1.0"

# No name here may be that of a submodule (`count`, `instances`, `repair`): importing the module would replace it.
__all__ = [
    "Analysis",
    "Comparison",
    "Count",
    "Description",
    "Diagnosis",
    "EngineError",
    "InputError",
    "Interrupted",
    "LabelPlan",
    "Listing",
    "Problem",
    "Question",
    "Repair",
    "Report",
    "RsSatError",
    "Shortcuts",
    "Sweep",
    "Task",
    "Verification",
    "analyse",
    "compare",
    "count_solutions",
    "describe",
    "diagnose",
    "enumerate_shortcuts",
    "export",
    "find_repair",
    "list_instances",
    "load",
    "make_problem",
    "make_task",
    "plan_labels",
    "report",
    "sweep",
    "verify",
]

_HOMES = (
    "errors",
    "model.problem",
    "model.task",
    "model.results",
    "dispatch",
    "api.solving",
    "model.findings",
    "api.explaining",
    "api.comparing",
    "api.reporting",
    "api.sweeping",
)  # the cheapest first

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        from importlib import import_module

        for home in _HOMES if name in __all__ else ():
            found = getattr(import_module(f"rs_sat.{home}"), name, None)
            if found is not None:
                return found
        raise AttributeError(f"module 'rs_sat' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
