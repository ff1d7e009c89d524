"""The list of commands. The command line, the Python API, the service and the report all follow from it.

It holds the names of modules, because importing them all would take longer than a small count.
"""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from rs_sat.analyses.command import Command


class Listed(NamedTuple):
    """The module whose `COMMAND` declares a command, its line of help, and the public names that it adds."""

    module: str
    summary: str
    exports: str = ""

    def load(self) -> Command:
        command: Command = import_module(self.module).COMMAND
        return command


COMMANDS = {
    "verify": Listed(
        "rs_sat.analyses.verify", "decide whether there is a shortcut, and show one", "verify Verification"
    ),
    "count": Listed("rs_sat.analyses.count.count", "count the shortcuts", "count_solutions Count"),
    "enumerate": Listed(
        "rs_sat.analyses.enumerate", "list the shortcuts as JSON Lines", "enumerate_shortcuts Shortcuts Listing"
    ),
    "sample": Listed(
        "rs_sat.analyses.sample", "draw valid mappings uniformly, as JSON Lines", "sample Samples Sampling"
    ),
    "repair": Listed(
        "rs_sat.analyses.repair.repair", "find the cheapest supervision that leaves no shortcut", "find_repair Repair"
    ),
    "risk": Listed(
        "rs_sat.analyses.risk", "prove how wrong the concepts can be when the labels are right", "risk Risk"
    ),
    "show": Listed("rs_sat.analyses.show", "say how an input was understood", "describe Description"),
    "analyse": Listed(
        "rs_sat.analyses.measures.analyse",
        "measure the valid mappings, and say whether data or rules are at fault",
        "analyse Analysis",
    ),
    "labels": Listed("rs_sat.analyses.labels", "plan which concepts to label", "plan_labels LabelPlan Question"),
    "diagnose": Listed(
        "rs_sat.analyses.diagnose.diagnose", "find the mapping that a trained model learnt", "diagnose Diagnosis"
    ),
    "identify": Listed(
        "rs_sat.analyses.identify.identify",
        "find the concepts of items from their labels alone, and say which few to label",
        "identify Identification",
    ),
    "compare": Listed(
        "rs_sat.studies.compare.compare", "count under every architecture and mitigation", "compare Comparison"
    ),
    "report": Listed("rs_sat.studies.report.report", "write every analysis as one HTML page", "report Report"),
    "sweep": Listed(
        "rs_sat.studies.sweep.sweep",
        "count or repair over a grid of supports, annotations, architectures and seeds",
        "sweep Sweep",
    ),
    "export": Listed("rs_sat.analyses.export", "write an input as DIMACS, ASP, SMT-LIB or YAML", "export"),
}
