"""What each output can be under a learnt label layer. A search finds that without listing every constraint."""

from __future__ import annotations

from rs_sat.lowering.lowering import Lowering
from rs_sat.lowering.search import Search
from rs_sat.model.expr import Value


def possible_concepts(lowering: Lowering) -> list[tuple[Value, ...]]:
    """The concepts that each output takes in some valid mapping."""
    search, seen = Search(lowering, near_intended=True), set(enumerate(lowering.intended))
    for output in lowering.outputs:
        for concept in output.domain:
            if (output.index, concept) not in seen:
                seen.update(enumerate(search.find([search.takes(output.index, concept)]) or ()))
    return [tuple([c for c in output.domain if (output.index, c) in seen]) for output in lowering.outputs]
