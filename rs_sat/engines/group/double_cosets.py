"""Counting by one mapping of each kind, where values can be exchanged at will and a single check is costly.

On a support of all the worlds that have a label, two valid mappings in a row are valid too. So swapping values of one
*block*, before a mapping or after it, never changes whether it is valid. What is left of a table is its *pattern*: how
many values of each block it merges into one concept, and in which block that concept lies.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice, product
from math import factorial, prod

from rs_sat import tuning
from rs_sat.errors import Declined
from rs_sat.lowering.architectures import layout_of
from rs_sat.lowering.checker import Prover
from rs_sat.lowering.knowledge import Knowledge
from rs_sat.model.expr import Value
from rs_sat.model.features import decline_unlisted
from rs_sat.model.task import Task
from rs_sat.runtime.job import Job

FEATURES = frozenset({"per-slot", "support", "labelled"})

Changes = dict[int, Value]
Block = list[int]
"""The outputs of values of one table, any two of which can be swapped."""
Fibre = tuple[int, ...]
"""How many values of each block are read as one concept."""
Pattern = tuple[tuple[Fibre, ...], ...]
"""For each block, the fibres of its values in falling order."""


def count_by_patterns(task: Task, job: Job) -> int:
    """Raises Declined if the support is narrower, or if there are too many patterns."""
    decline_unlisted(task, FEATURES)
    if not task.keeps_every_label:
        raise Declined("patterns need a support of all the worlds that have a label")
    job.progress("finding the values that can be swapped")
    knowledge, layout = Knowledge(task), layout_of(task)
    prover, intended = Prover(knowledge, layout, knowledge.condition), layout.intended

    def is_valid(changes: Changes) -> bool:
        mapping = tuple([changes.get(output, concept) for output, concept in enumerate(intended)])
        return prover.any_mislabelled(mapping) is None

    tables = []
    for users in layout.tables.values():
        blocks: list[Block] = []
        for output in layout.entries[users[0]].values():
            swappable = (each for each in blocks if is_valid({output: intended[each[0]], each[0]: intended[output]}))
            if block := next(swappable, None):
                block.append(output)
            else:
                blocks.append([output])
        sizes = tuple(map(len, blocks))
        patterns = islice(_patterns(sizes, sizes), tuning.PATTERNS + 1)
        tables.append([(_table(pattern, blocks, intended), _tables_with(pattern, sizes)) for pattern in patterns])
        if prod(map(len, tables)) > tuning.PATTERNS:
            raise Declined("too few values can be swapped")
    job.progress("checking one mapping of each pattern")
    return sum(
        prod(alike for _, alike in choice)
        for choice in product(*tables)
        if is_valid({output: concept for table, _ in choice for output, concept in table.items()})
    )


def _patterns(unread: Fibre, sizes: Sequence[int]) -> Iterator[Pattern]:
    """Every way to share the unread values among the concepts of blocks of these sizes."""
    if not sizes:
        yield ()
        return
    for share in _fibres_within(unread) if sizes[1:] else [unread]:
        for fibres in _partitions(share, sizes[0], share):
            for rest in _patterns(_minus(unread, share), sizes[1:]):
                yield fibres, *rest


def _partitions(share: Fibre, concepts: int, highest: Fibre) -> Iterator[tuple[Fibre, ...]]:
    if not any(share):
        yield (share,) * concepts
    elif concepts:
        for first in _fibres_within(share) if concepts > 1 else [share]:
            if any(first) and first <= highest:
                yield from ((first, *rest) for rest in _partitions(_minus(share, first), concepts - 1, first))


def _fibres_within(most: Fibre) -> Iterator[Fibre]:
    return product(*[range(size + 1) for size in most])


def _minus(whole: Fibre, part: Fibre) -> Fibre:
    return tuple([a - b for a, b in zip(whole, part, strict=True)])


def _table(pattern: Pattern, blocks: Sequence[Block], intended: Sequence[Value]) -> Changes:
    """One table with this pattern."""
    unread, table = list(map(iter, blocks)), {}
    for block, fibres in zip(blocks, pattern, strict=True):
        for concept, fibre in zip(block, fibres, strict=True):
            for outputs, taken in zip(unread, fibre, strict=True):
                table.update(dict.fromkeys(islice(outputs, taken), intended[concept]))
    return table


def _tables_with(pattern: Pattern, sizes: Sequence[int]) -> int:
    """The ways to hand out each block's fibres to its concepts, times the ways to fill them with values."""
    orders = prod(map(factorial, sizes))
    equal_fibres = prod(factorial(times) for fibres in pattern for times in Counter(fibres).values())
    within_fibres = prod(factorial(taken) for fibres in pattern for fibre in fibres for taken in fibre)
    return (orders // equal_fibres) * (orders // within_fibres)
