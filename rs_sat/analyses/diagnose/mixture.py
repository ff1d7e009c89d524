"""Valid mappings that explain a model's predictions together, where no one does alone (Marconato, section 3)."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress

from rs_sat.analyses.diagnose.evidence import Evidence, Pair, Votes
from rs_sat.analyses.diagnose.fitting import gains_of, heaviest_valid
from rs_sat.errors import GaveUp
from rs_sat.lowering.joint import JointLowering
from rs_sat.lowering.search import Search
from rs_sat.lowering.task import TaskLowering
from rs_sat.model import ops
from rs_sat.model.problem import Assignment
from rs_sat.model.task import world_name
from rs_sat.sat.optimise import best_blend

TOLERANCE = 0.05  # the share of predictions that may be put down to noise
_MOST_COMPONENTS = 200
_MOST_SEEDS = 8
_MOST_ROWS, _MOST_REFUSALS = 100, 20
_NEGLIGIBLE = 1e-4

Mixture = list[tuple[float, Assignment]]


def mixture(search: Search, evidence: Evidence, learnt: Assignment, nearest: Assignment, seed: int) -> Mixture:
    """Heaviest first; empty if there is none. Raises GaveUp if that takes too many mappings to tell."""
    if _is_steady(evidence, learnt) or not _keeps_labels(evidence):
        return []
    if evidence.exclusive:
        seeds: list[Assignment] = []
        with suppress(GaveUp):  # many mixtures can have one confusion matrix, so those that give whole rows go first
            seeds = _cover(search, evidence, nearest, _MOST_SEEDS) if evidence.pairs else []
        parts = _blend(search, evidence, seeds or [nearest], seed)
    else:
        parts = _likeliest(evidence, _cover(search, evidence, nearest, _MOST_COMPONENTS))
    parts = sorted([part for part in parts if part[0] > _NEGLIGIBLE], key=lambda part: -part[0])
    total = sum(weight for weight, _ in parts)
    return [(weight / total, mapping) for weight, mapping in parts] if parts and parts[0][0] < 1 - TOLERANCE else []


def _is_steady(evidence: Evidence, learnt: Assignment) -> bool:
    """Whether one mapping gives nearly everything, at each output: a split in one of many is not noise."""
    if not evidence.exclusive:
        return evidence.unexplained(learnt) <= TOLERANCE
    return all(max(votes.values(), default=0) >= (1 - TOLERANCE) * sum(votes.values()) for votes in evidence.votes)


def _keeps_labels(evidence: Evidence) -> bool:
    """Slots that are drawn independently can have a mixture's confusion matrix, and yet get the labels wrong."""
    if not isinstance(evidence.lowering, TaskLowering | JointLowering):
        return True
    knowledge = evidence.lowering.knowledge
    rows = [(*pair, times) for pair, times in evidence.pairs.items() if knowledge.supports(pair[0])]
    lost = sum(times for true, predicted, times in rows if not knowledge.meets(knowledge.demand(true), predicted))
    return lost <= TOLERANCE * sum(times for *_, times in rows)


def _cover(search: Search, evidence: Evidence, nearest: Assignment, most: int) -> list[Assignment]:
    """Valid mappings that give nearly every row between them; none if too many rows come from no valid mapping."""
    left = dict(sorted(evidence.pairs.items(), key=lambda item: -item[1]))
    spare, mappings = TOLERANCE * sum(left.values()), []
    mapping: Assignment | None = nearest
    for _ in range(most):
        if mapping is not None:
            mappings.append(mapping)
            for pair in evidence.given(mapping, left):
                del left[pair]
        if spare < 0 or not left:
            break
        search.prefer(search.takes(i, concept) for i, concept in enumerate(nearest))
        # On a world with no row left, the next mapping has to agree with an earlier one.
        open_worlds = {true for true, _ in left}
        settled = [pair for pair in evidence.pairs if pair[0] not in open_worlds]
        if (mapping := _giving_many(search, evidence, [*list(left)[:_MOST_ROWS], *settled[:_MOST_ROWS]])) is None:
            spare -= left.pop(next(iter(left)))
        elif sum(left.values()) <= spare / 5:
            break
    if spare >= 0 and sum(left.values()) > spare:
        raise GaveUp
    return mappings if spare >= 0 else []


def _giving_many(search: Search, evidence: Evidence, pairs: Sequence[Pair]) -> Assignment | None:
    """A valid mapping that gives the first row and, greedily, others. One row alone leaves most outputs open."""
    conditions, tries = _giving(search, pairs[0]), _MOST_REFUSALS
    if (mapping := search.find(conditions)) is None:
        return None
    kept = [pairs[0]]
    for pair in pairs[1:]:
        if evidence.given(mapping, [pair]):
            kept.append(pair)
            continue
        conditions += [lit for each in kept for lit in _giving(search, each)]
        kept = []
        if (better := search.find([*conditions, *_giving(search, pair)])) is not None:
            mapping, kept = better, [pair]
        elif not (tries := tries - 1):
            break
    return mapping


def _giving(search: Search, pair: Pair) -> list[int]:
    lowering, (true, predicted) = search.lowering, pair
    if isinstance(lowering, JointLowering):
        return [search.takes(lowering.moving.index(true), world_name(predicted))]
    assert isinstance(lowering, TaskLowering)
    return [
        search.literal(ops.eq(lowering.layout.predict(true, slot), ops.const(value)))
        for slot, value in enumerate(predicted)
    ]


def _likeliest(evidence: Evidence, mappings: Sequence[Assignment]) -> Mixture:
    """The weights under which the rows are likeliest, by expectation maximisation: mappings can share a row."""
    givers: dict[Pair, list[int]] = defaultdict(list)
    for index, mapping in enumerate(mappings):
        for pair in evidence.given(mapping, evidence.pairs):
            givers[pair].append(index)
    groups: dict[tuple[int, ...], float] = defaultdict(float)
    for pair, indices in givers.items():
        groups[tuple(indices)] += evidence.pairs[pair]
    weights, total = [1.0] * len(mappings), sum(groups.values())
    for _ in range(500):
        shares = [0.0] * len(mappings)
        for group, times in groups.items():
            together = sum(weights[index] for index in group)
            for index in group:
                shares[index] += times / total * weights[index] / together
        weights = shares
    return list(zip(weights, mappings, strict=True))


def _blend(search: Search, evidence: Evidence, mappings: list[Assignment], seed: int) -> Mixture:
    """Column generation: the mixture whose confusion matrix is nearest to the model's, if that is near."""
    seen = [sum(votes.values()) for votes in evidence.votes]
    total = sum(seen)
    observed = {(i, c): times / total for i, votes in enumerate(evidence.votes) for c, times in votes.items()}
    counted = all(times == int(times) for votes in evidence.votes for times in votes.values())
    # A sample of n predictions misses its own distribution by less than about the root of cells / n.
    rows = sum(evidence.pairs.values()) or total  # the slots of one row need not be independent
    sizes = [min(n, rows) if counted else 0 for n in seen]
    chance = [(len(votes) / n) ** 0.5 if n else 0 for votes, n in zip(evidence.votes, sizes, strict=True)]
    allowed = TOLERANCE + sum(share * n for share, n in zip(chance, seen, strict=True)) / total / 2
    while True:
        offers = [{(i, concept): seen[i] / total for i, concept in enumerate(mapping)} for mapping in mappings]
        weights, covered, prices = best_blend(observed, offers)
        parts = list(zip(weights, mappings, strict=True))
        missed = [_missed(votes, i, parts) for i, votes in enumerate(evidence.votes)]
        if all(share <= _NEGLIGIBLE + min(luck / 2, TOLERANCE) for share, luck in zip(missed, chance, strict=True)):
            return parts
        gains = [{c: prices[i, c] * seen[i] / total for c in votes} for i, votes in enumerate(evidence.votes)]
        new = heaviest_valid(search, gains_of(search, gains), seed)
        *old, worth = (sum(gain.get(c, 0) for gain, c in zip(gains, each, strict=True)) for each in [*mappings, new])
        room = worth - max(old)  # no mixture covers more than this beyond what is covered now
        if covered + room < 1 - allowed:
            return []
        if room <= _NEGLIGIBLE / len(seen):
            break
        if len(mappings) >= _MOST_COMPONENTS:
            raise GaveUp
        mappings.append(new)
    used = {cell for mapping in mappings for cell in enumerate(mapping)}
    stray = sum(share for cell, share in observed.items() if cell not in used)  # chance does not explain these
    near = all(share <= TOLERANCE + luck for share, luck in zip(missed, chance, strict=True))
    return parts if near and stray <= TOLERANCE else []


def _missed(votes: Votes, output: int, parts: Mixture) -> float:
    """The share of an output's votes that a mixture does not account for."""
    total = sum(votes.values())
    return sum(
        max(0, times / total - sum(weight for weight, mapping in parts if mapping[output] == concept))
        for concept, times in votes.items()
    )
