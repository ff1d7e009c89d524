"""How many concept labels it takes to leave one valid mapping (Takemura, Theorem 2)."""

from __future__ import annotations

from rs_sat.engines.engine import Kind
from rs_sat.engines.valid import ValidMappings
from rs_sat.render.words import amount


def query_bounds(valid: ValidMappings) -> tuple[int, int]:
    """How many labels any strategy may need, and how many always suffice: one for each output that can vary."""
    concepts = max((len(output.domain) for output in valid.lowering.outputs), default=0)
    return fewest_queries(*valid.size, concepts), sum(len(each) > 1 for each in valid.possible())


def fewest_queries(count: int, kind: Kind, concepts: int) -> int:
    """The least q with concepts^q >= count. An estimate proves no more than that there are two mappings."""
    queries, reach = 0, 1
    while reach < (min(count, 2) if kind == "approximate" else count):
        queries, reach = queries + 1, reach * concepts
    return queries


def bounds_in_words(bounds: tuple[int, int]) -> str:
    """The lower bound only counts mappings, so the true need may be higher, and that of one known mapping lower."""
    enough = amount(bounds[1], "concept label")
    need = f"between {bounds[0]:,} and {enough}" if bounds[0] < bounds[1] else enough
    return f"singling out an unknown valid mapping takes {need} at worst (Takemura, Theorem 2)"
