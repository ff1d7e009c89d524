"""The valid mapping, and the mixture of valid mappings, that fit a model's predictions best."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from rs_sat.backends.optimise import best_blend, heaviest
from rs_sat.diagnosis.evidence import Evidence
from rs_sat.joint.window import Window
from rs_sat.model import ops
from rs_sat.model.expr import Value
from rs_sat.model.problem import Assignment
from rs_sat.model.task import World, world_name
from rs_sat.task.search import Search
from rs_sat.task.space import TaskSpace

TOLERANCE = 0.05  # the share of predictions that may be put down to noise
_MOST_COMPONENTS = 200
_MOST_PAIRS_TRIED = 300
_NUDGE = 1e-5

Mixture = list[tuple[float, Assignment]]


def heaviest_valid(search: Search, gains: Sequence[Mapping[Value, float]], seed: int) -> Assignment:
    """The valid mapping with the greatest gain. Ties go towards the intended one."""
    terms = [(search.takes(i, concept), gain) for i, votes in enumerate(gains) for concept, gain in votes.items()]
    nudge = _NUDGE * (max((gain for _, gain in terms), default=0) or 1)
    terms += [(lit, nudge) for lit in search.agrees]
    while True:
        search.candidate()  # passes on what was learnt
        true = heaviest(search.cnf, terms, seed)
        chosen = [lit for i in range(len(gains)) for lit in search.encoder.one_hot[i].equal.values() if lit in true]
        if (found := search.find(chosen)) is not None:
            return found
        search.prefer(chosen)
        search.find()  # the mappings near that one teach more worlds than it did alone


def mixture(search: Search, evidence: Evidence, nearest: Assignment, seed: int) -> Mixture:
    """Valid mappings that explain the predictions together, if no one does alone (Marconato, section 3)."""
    if evidence.unexplained(nearest) <= TOLERANCE:
        return []
    parts = _cover_pairs(search, evidence, nearest) if evidence.pairs else [(1.0, nearest)]
    if parts and evidence.exclusive:
        parts = _blend(search, evidence, [mapping for _, mapping in parts], seed)
    parts = sorted([part for part in parts if part[0] > 1e-6], key=lambda part: -part[0])
    return parts if len(parts) > 1 and parts[0][0] < 1 - TOLERANCE else []


def _cover_pairs(search: Search, evidence: Evidence, nearest: Assignment) -> Mixture:
    """Valid mappings that give nearly every prediction, each with the share that it is the first to give."""
    left, total = dict(evidence.pairs), sum(evidence.pairs.values())
    parts: Mixture = []
    impossible = 0.0
    mapping: Assignment | None = nearest
    for _ in range(_MOST_PAIRS_TRIED):
        if mapping is not None:
            given = [pair for pair in left if evidence.predicted(mapping, pair[0]) == pair[1]]
            parts.append((sum(map(left.pop, given)) / total, mapping))
        if impossible + sum(left.values()) <= TOLERANCE * total:
            return parts
        if impossible > TOLERANCE * total:
            break
        pair = max(left, key=left.__getitem__)
        search.prefer(search.takes(i, concept) for i, concept in enumerate(nearest))
        if (mapping := search.find(_giving(search, *pair))) is None:
            impossible += left.pop(pair)
    return []


def _giving(search: Search, true: World, predicted: World) -> list[int]:
    space = search.space
    if isinstance(space, Window):
        return [search.takes(space.moving.index(true), world_name(predicted))]
    assert isinstance(space, TaskSpace)
    return [
        search.literal(ops.eq(space.layout.predict(true, slot), ops.const(value)))
        for slot, value in enumerate(predicted)
    ]


def _blend(search: Search, evidence: Evidence, mappings: list[Assignment], seed: int) -> Mixture:
    """Column generation: the mixture whose confusion matrix is nearest to the model's, if that is near."""
    seen = [sum(votes.values()) for votes in evidence.votes]
    total = sum(seen)
    observed = {(i, c): times / total for i, votes in enumerate(evidence.votes) for c, times in votes.items() if times}
    while True:
        offers = [{(i, concept): seen[i] / total for i, concept in enumerate(mapping)} for mapping in mappings]
        weights, covered, prices = best_blend(observed, offers)
        if covered > 1 - 1e-6 or len(mappings) > _MOST_COMPONENTS:
            break
        gains = [{c: prices.get((i, c), 0) * seen[i] for c in votes} for i, votes in enumerate(evidence.votes)]
        worth = [sum(gain.get(c, 0) for gain, c in zip(gains, mapping, strict=True)) for mapping in mappings]
        new = heaviest_valid(search, gains, seed)
        if sum(gain.get(c, 0) for gain, c in zip(gains, new, strict=True)) <= max(worth) + 1e-6 * total:
            break
        mappings.append(new)
    # A sample of n predictions misses its own distribution by about the root of cells / n.
    noise = (len(observed) / total) ** 0.5 / 2 if evidence.pairs else 0
    return list(zip(weights, mappings, strict=True)) if covered >= 1 - TOLERANCE - noise else []
