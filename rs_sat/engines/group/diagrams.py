"""The decision diagram of one label over all worlds, from which classes and colours are read."""

from __future__ import annotations

from functools import lru_cache

from rs_sat.diagrams.budget import Budget
from rs_sat.diagrams.compile import whole_diagram
from rs_sat.diagrams.diagram import Diagram
from rs_sat.errors import GaveUp
from rs_sat.model.expr import Expr, Variable
from rs_sat.model.presolve import presolve


@lru_cache(maxsize=32)
def label_diagram(slots: tuple[Variable, ...], label: Expr, units: float) -> Diagram | None:
    """The diagram, or None if building it takes more than `units` of work."""
    try:
        return whole_diagram(presolve(slots, []), Budget(units), [label])
    except GaveUp:
        return None
