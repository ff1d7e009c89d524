"""The mapping, and the valid mapping, that fit a model's predictions best."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from rs_sat.analyses.diagnose.evidence import Evidence, leading
from rs_sat.engines.classes.relaxation import heaviest_by_moves
from rs_sat.lowering.classes.lowering import ClassLowering
from rs_sat.lowering.search import Search
from rs_sat.model.expr import Value
from rs_sat.model.problem import Assignment
from rs_sat.sat.optimise import heaviest

Gains = list[tuple[int, float]]


def majority(search: Search, evidence: Evidence) -> tuple[Assignment, bool]:
    """A mapping with the most votes at every output, and whether it is valid.

    A tie goes to a shortcut before the intended mapping, so that it never reassures. An unseen output changes only if
    validity needs it.
    """
    lowering, cnf = search.lowering, search.cnf
    leaders = [evidence.leaders(output.index) for output in lowering.outputs]
    plain = [was if was in best or not best else best[0] for was, best in zip(lowering.intended, leaders, strict=True)]
    plain[: len(evidence.wiring)] = evidence.wiring
    if all(len(concepts) == 1 for concepts in leaders) and not lowering.base.hidden:
        return tuple(plain), lowering.is_valid(tuple(plain))

    def among(output: int, concepts: Sequence[Value]) -> int:
        return cnf.or_([search.takes(output, concept) for concept in concepts])

    seen = [i for i, concepts in enumerate(leaders[: len(evidence.wiring) or None]) if concepts]
    fits, moves = [among(i, leaders[i]) for i in seen], [-search.agrees[i] for i in seen]
    for (slot, source), table in evidence.through.items():
        if source in leaders[slot]:
            reads = search.takes(slot, source)
            for i, votes in table.items():
                fits.append(cnf.or_([-reads, among(i, leading(votes, lowering.outputs[i].domain))]))
                moves.append(cnf.and_([reads, -search.agrees[i]]))
    conditions = [*fits, cnf.or_(moves)]
    found = search.find(conditions)
    if found is None:
        return tuple(plain), tuple(plain) == lowering.intended
    found = search.shrunk(found, conditions)
    evidence.wire(found)
    return found, True


def nearest_valid(search: Search, evidence: Evidence, seed: int) -> Assignment:
    """The valid mapping that gives the most predicted concepts."""
    if not evidence.through:
        return most_voted(search, evidence.votes, seed)
    gains = [
        (search.cnf.and_([search.takes(*read), search.takes(i, concept)]), times)
        for read, table in evidence.through.items()
        for i, votes in table.items()
        for concept, times in votes.items()
    ]
    return heaviest_valid(search, gains, seed)


def most_voted(search: Search, votes: Sequence[Mapping[Value, float]], seed: int) -> Assignment:
    """The valid mapping whose concepts have the most votes. On a large class table, it may raise GaveUp."""
    if isinstance(search.lowering, ClassLowering) and search.lowering.moves:
        return heaviest_by_moves(search.lowering.moves, votes, seed)
    gains = [(search.takes(i, concept), gain) for i, each in enumerate(votes) for concept, gain in each.items()]
    return heaviest_valid(search, gains, seed)


def heaviest_valid(search: Search, gains: Gains, seed: int) -> Assignment:
    """The valid mapping with the greatest gain. Among equals, one that changes the fewest outputs."""
    choices = [lit for output in search.lowering.outputs for lit in search.encoder.one_hot[output.index].equal.values()]
    while True:
        search.candidate()  # passes on what was learnt
        true = heaviest(search.cnf, gains, seed, search.agrees)
        chosen = [lit for lit in choices if lit in true]
        found = search.find(chosen)
        if found is not None:
            return found
        search.prefer(chosen)
        search.find()  # the mappings near that one teach more worlds than it did alone
