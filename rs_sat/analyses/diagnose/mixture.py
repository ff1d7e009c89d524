"""Valid mappings that explain a model's predictions together, where no one does alone (Marconato, section 3)."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from rs_sat.analyses.diagnose.evidence import Evidence, TaskEvidence, Votes
from rs_sat.analyses.diagnose.fitting import most_voted
from rs_sat.errors import GaveUp
from rs_sat.lowering.search import Search
from rs_sat.model.predictions import Pair, Pairs
from rs_sat.model.problem import Assignment
from rs_sat.sat.optimise import best_blend

TOLERANCE = 0.05  # the share of predictions that may be put down to noise
_MOST_COMPONENTS = 200
_MOST_SEEDS = 8
_MOST_ROWS, _MOST_REFUSALS = 100, 20
_NEGLIGIBLE = 1e-4

Mixture = list[tuple[float, Assignment]]


def may_be_mixture(evidence: Evidence, found: Assignment) -> bool:
    """A quick test that needs no search. Predictions that fail it are no mixture."""
    # Slots that are drawn independently can have a mixture's confusion matrix, and yet get the labels wrong.
    return not _is_steady(evidence, found) and evidence.keeps_labels(TOLERANCE)


def mixture(search: Search, evidence: Evidence, found: Assignment, nearest: Assignment, seed: int) -> Mixture:
    """Heaviest first; empty if there is none. Raises GaveUp if that takes too many mappings to tell."""
    if not may_be_mixture(evidence, found):
        return []
    if not isinstance(evidence, TaskEvidence) or not evidence.pairs:
        parts = _blend(search, evidence, [nearest], seed)
    elif evidence.exclusive:
        seeds: list[Assignment] = []
        with suppress(GaveUp):  # many mixtures can have one confusion matrix, so those that give whole rows go first
            seeds = _cover(search, evidence, evidence.pairs, nearest, _MOST_SEEDS)
        parts = _blend(search, evidence, seeds or [nearest], seed)
    else:
        parts = _likeliest(
            evidence, evidence.pairs, _cover(search, evidence, evidence.pairs, nearest, _MOST_COMPONENTS)
        )
    parts = sorted([part for part in parts if part[0] > _NEGLIGIBLE], key=lambda part: -part[0])
    total = sum(weight for weight, _ in parts)
    return [(weight / total, mapping) for weight, mapping in parts] if parts and parts[0][0] < 1 - TOLERANCE else []


def _is_steady(evidence: Evidence, found: Assignment) -> bool:
    """Whether one mapping gives nearly everything, at each output: a split in one of many is not noise."""
    if not evidence.exclusive:
        return evidence.unexplained(found) <= TOLERANCE
    return all(max(votes.values(), default=0) >= (1 - TOLERANCE) * sum(votes.values()) for votes in evidence.votes)


def _cover(search: Search, evidence: TaskEvidence, pairs: Pairs, nearest: Assignment, most: int) -> list[Assignment]:
    """Valid mappings that give nearly every row between them; none if too many rows come from no valid mapping."""
    left = np.argsort(-pairs.times, kind="stable")
    spare, mappings = TOLERANCE * pairs.times.sum(), []
    mapping: Assignment | None = nearest
    for _ in range(most):
        if mapping is not None:
            mappings.append(mapping)
            left = left[~evidence.given(mapping)[left]]
        if spare < 0 or not len(left):
            break
        search.prefer(search.takes(i, concept) for i, concept in enumerate(nearest))
        # On a world with no row left, the next mapping has to agree with an earlier one.
        settled = np.flatnonzero(~np.isin(pairs.world_numbers, pairs.world_numbers[left]))
        wanted = pairs.listed(np.concatenate([left[:_MOST_ROWS], settled[:_MOST_ROWS]]))
        mapping = _giving_many(search, evidence, wanted)
        if mapping is None:
            spare, left = spare - pairs.times[left[0]], left[1:]
        elif pairs.times[left].sum() <= spare / 5:
            break
    if spare >= 0 and pairs.times[left].sum() > spare:
        raise GaveUp
    return mappings if spare >= 0 else []


def _giving_many(search: Search, evidence: TaskEvidence, pairs: Sequence[Pair]) -> Assignment | None:
    """A valid mapping that gives the first row and, greedily, others. One row alone leaves most outputs open."""
    conditions, tries = evidence.giving(search, pairs[0]), _MOST_REFUSALS
    mapping = search.find(conditions)
    if mapping is None:
        return None
    kept = [pairs[0]]
    for pair in pairs[1:]:
        if evidence.predicted(mapping, pair[0]) == pair[1]:
            kept.append(pair)
            continue
        conditions += [lit for each in kept for lit in evidence.giving(search, each)]
        kept = []
        better = search.find([*conditions, *evidence.giving(search, pair)])
        if better is not None:
            mapping, kept = better, [pair]
            continue
        tries -= 1
        if not tries:
            break
    return mapping


def _likeliest(evidence: TaskEvidence, pairs: Pairs, mappings: Sequence[Assignment]) -> Mixture:
    """The weights under which the rows are likeliest, by expectation maximisation: mappings can share a row."""
    if not mappings:
        return []
    groups, givers = np.zeros(len(pairs), np.intp), np.zeros((1, 0), bool)  # rows with the same givers form a group
    for mapping in mappings:
        split, groups = np.unique(2 * groups + evidence.given(mapping), return_inverse=True)
        givers = np.column_stack([givers[split // 2], split % 2 == 1])
    given = givers.any(axis=1)
    givers, times = givers[given], np.bincount(groups, pairs.times)[given]
    weights = np.ones(len(mappings))
    for _ in range(500):
        weights *= (times / times.sum() / (givers @ weights)) @ givers
    return list(zip(weights.tolist(), mappings, strict=True))


def _blend(search: Search, evidence: Evidence, mappings: list[Assignment], seed: int) -> Mixture:
    """Column generation: the mixture whose confusion matrix is nearest to the model's, if that is near."""
    seen = [sum(votes.values()) for votes in evidence.votes]
    total = sum(seen)
    observed = {(i, c): times / total for i, votes in enumerate(evidence.votes) for c, times in votes.items()}
    counted = all(times == int(times) for votes in evidence.votes for times in votes.values())
    # A sample of n predictions misses its own distribution by less than about the root of cells / n.
    rows = (
        float(evidence.pairs.times.sum()) if evidence.pairs else total
    )  # the slots of one row need not be independent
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
        new = most_voted(search, gains, seed)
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
