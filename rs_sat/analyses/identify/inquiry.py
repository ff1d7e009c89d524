"""One inquiry into some items: what the labels and the answers so far show, and which item to ask about next."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from rs_sat import definitions
from rs_sat.analyses.identify.accuracy import accuracy_at_least
from rs_sat.analyses.identify.clusters import Grouping
from rs_sat.analyses.identify.result import Identification, Rival
from rs_sat.engines.identify.puzzle import Puzzle
from rs_sat.engines.identify.rules import rules_for
from rs_sat.engines.identify.search import Found, search
from rs_sat.formats.tables.cells import Values
from rs_sat.model.columns import Column
from rs_sat.model.expr import Value
from rs_sat.model.items import NO_ITEM, Examples, Item
from rs_sat.model.task import Task

_MOST_ASKED = 5  # items that one answer proposes while there are rivals


class Inquiry:
    """`known` and `checked` hold answers by the position of the item. Nobody could tell those `skipped`."""

    def __init__(self, task: Task, examples: Examples, grouping: Grouping | None, seed: int) -> None:
        self.examples, self._task, self._seed = examples, task, seed
        self.known: dict[int, Value] = {}
        self.checked: dict[int, Value] = {}
        self.skipped: set[int] = set()
        self._is_grouped = grouping is not None
        names, self._distances = grouping or Grouping(examples.items)
        numbers: dict[tuple[str, Item], int] = {}  # a model gives the same names to the values of different types
        self._group_of = np.array(
            [numbers.setdefault(key, len(numbers)) for key in zip(examples.types, names, strict=True)]
        )
        self._groups = list(numbers)
        types = task.types
        self._domains = [types[kind] for kind, _ in self._groups]
        self._rules = rules_for(task, examples.labels)
        # Each slot has one more group, whose only value is that of being past the end of an array.
        absent = len(numbers) + np.arange(len(task.slots))[:, None]
        self._shows = np.where(examples.shows == NO_ITEM, absent, self._group_of[examples.shows])
        self._own = self._own_values()
        self._hints = np.zeros((0, len(numbers) + len(task.slots)), np.int64)

    def _own_values(self) -> Column | None:
        """If every group has the name of a value, as a model's predictions do, the assignment that believes them."""
        readers = {kind: Values(domain) for kind, domain in self._task.types.items()}
        values = [readers[kind].get(name) for kind, name in self._groups] if self._is_grouped else [None]
        if None in values:
            return None
        places = [domain.index(value) for domain, value in zip(self._domains, values, strict=True)]
        return np.array(places + [0] * len(self._task.slots))

    def _puzzle(self) -> Puzzle:
        """A group with known items takes their commonest value."""
        sizes, kinds = self._rules.sizes, list(self._task.types)
        allowed = np.arange(max(sizes)) < np.array([*map(len, self._domains), *[0] * len(sizes)])[:, None]
        allowed[len(self._groups) + np.arange(len(sizes)), np.array(sizes) - 1] = True
        for group, votes in self._votes(self.known).items():
            most = max(votes.values())
            allowed[group, : len(self._domains[group])] = [votes[value] == most for value in self._domains[group]]
        types = np.array([kinds.index(kind) for kind, _ in self._groups] + [-1] * len(sizes))
        return Puzzle(self._rules, self._shows, self.examples.label_of, self.examples.counts, allowed, types)

    def _votes(self, answers: dict[int, Value]) -> dict[int, Counter[Value]]:
        votes: dict[int, Counter[Value]] = {}
        for item, value in answers.items():
            votes.setdefault(int(self._group_of[item]), Counter())[value] += 1
        return votes

    def solve(self, on_the_way: Callable[[Identification], object]) -> None:
        """Searches again. What the last search found is tried first."""
        self._solved = self._puzzle()
        hints = self._hints if self._own is None else np.vstack([self._own, self._hints])

        def so_far(found: Found) -> None:
            self._found = found
            result = self.result()
            on_the_way(result if result.rival else replace(result, status="unknown", ask=(), accuracy_at_least=None))

        self._found = search(self._solved, hints, self._seed, so_far)
        self._hints = np.vstack([self._found.best, self._found.rivals])

    def result(self) -> Identification:
        found, examples, items = self._found, self.examples, self.examples.items
        of_groups = [domain[place] for domain, place in zip(self._domains, found.best.tolist(), strict=False)]
        values = [self.known.get(item, of_groups[group]) for item, group in enumerate(self._group_of.tolist())]
        rows_fit = self._rows_fit(found.best[None])[0]
        trusted = self._share_of_rows(rows_fit) == 1
        trusted[list(self.known)] = True
        measuring = {item: value for item, value in self.checked.items() if item not in self.known}
        right = sum(values[item] == value for item, value in measuring.items())
        used = {(kind, value) for (kind, _), value in zip(self._groups, of_groups, strict=True)}
        names = self._group_names()
        mixed = {names[group]: tuple(votes) for group, votes in self._votes(self.checked | self.known).items()}
        result = Identification(
            status="checked" if measuring else "unchecked",
            rows=self._solved.rows,
            fit=found.fit,
            optimal=found.optimal,
            rivals_ruled_out=found.exhaustive and not len(found.rivals),
            values=dict(zip(items, values, strict=True)),
            fits=dict(zip(items, trusted.tolist(), strict=True)),
            groups=dict(zip(names, of_groups, strict=True)),
            unused={
                kind: tuple([value for value in domain if (kind, value) not in used])
                for kind, domain in self._task.types.items()
            },
            mixed={name: answers for name, answers in mixed.items() if len(answers) > 1},
            renaming=self._renaming(names, of_groups),
            impossible_rows=int(examples.counts[~self._rules.can_fit[examples.label_of]].sum()),
            known={items[item]: value for item, value in self.known.items()},
            checked={items[item]: value for item, value in measuring.items()},
            checked_right=right,
            is_grouped=self._is_grouped,
            types=self._task.types,
            item_types=tuple(examples.types),
            fitting_worlds=self._worlds(rows_fit),
        )
        if len(found.rivals):
            ask = tuple([items[item] for item in self.most_telling()])
            return replace(result, status="ambiguous", rival=self._rival(names), rivals=len(found.rivals), ask=ask)
        if measuring:
            return replace(result, accuracy_at_least=accuracy_at_least(right, len(measuring)))
        return replace(result, ask=tuple([items[item] for item in self.to_check()]))

    def _group_names(self) -> list[Item]:
        types = Counter(name for _, name in self._groups)
        return [name if types[name] == 1 else f"{kind}: {name}" for kind, name in self._groups]

    def _renaming(self, names: list[Item], of_groups: list[Value]) -> dict[Item, Value] | None:
        if self._own is None:
            return None
        return {
            names[group]: value for group, value in enumerate(of_groups) if self._own[group] != self._found.best[group]
        }

    def _rival(self, names: list[Item]) -> Rival:
        puzzle, best, rival = self._solved, self._found.best, self._found.rivals[:1]
        changed = np.flatnonzero(rival[0] != best)
        changed = changed[np.argsort(-puzzle.sizes[changed], kind="stable")].tolist()
        groups = {names[group]: self._domains[group][rival[0, group]] for group in changed}
        return Rival(int(puzzle.fit(rival)[0]), int(puzzle.apart(rival, best)[0]) / puzzle.pairs, groups)

    def _rows_fit(self, assignments: Column) -> Column:
        return self._rules.fits([assignments[:, groups] for groups in self._shows], self.examples.label_of)

    def _share_of_rows(self, of_rows: Column) -> Column:
        """For each item, the mean of this over the rows that show it."""
        shows, size = self.examples.shows, len(self.examples.items)
        present = shows != NO_ITEM
        totals = np.bincount(shows[present], np.broadcast_to(of_rows, shows.shape)[present], size)
        shares: Column = totals / np.bincount(shows[present], minlength=size)
        return shares

    def _worlds(self, rows_fit: Column) -> dict[tuple[Value, ...], int]:
        """The worlds of the rows that fit, with their counts."""
        places = self._found.best[self._shows[:, rows_fit]]
        columns = [
            np.array(slot.domain, object)[each].tolist() for slot, each in zip(self._task.slots, places, strict=True)
        ]
        worlds: Counter[tuple[Value, ...]] = Counter()
        for world, count in zip(zip(*columns, strict=True), self.examples.counts[rows_fit].tolist(), strict=True):
            worlds[world] += count
        return dict(worlds)

    def most_telling(self) -> list[int]:
        """Of each large group on which the rivals disagree most, the item likeliest to have the group's value."""
        can_ask = np.ones(len(self._group_of), bool)
        can_ask[[*self.known, *self.skipped, *self.checked]] = False
        typical = self._share_of_rows(
            self._rows_fit(np.vstack([self._found.best, self._found.rivals[:3]])).mean(axis=0)
        )
        if self._distances is not None:
            typical = (typical > 0) - self._distances / (1 + self._distances.max())
        weight = self._solved.sizes * (np.bincount(self._group_of[can_ask], minlength=len(self._solved.sizes)) > 0)
        left, asked = np.vstack([self._found.best, self._found.rivals]), list[int]()
        while len(left) > 1 and len(asked) < _MOST_ASKED:
            agreement = np.mean([(left == each).mean(axis=0) for each in left], axis=0)
            group = int((weight * (1 - agreement)).argmax())
            if not weight[group] or agreement[group] == 1:
                break
            asked.append(int(np.where(can_ask & (self._group_of == group), typical, -np.inf).argmax()))
            left = left[left[:, group] == left[0, group]]  # the next question is for when the best one proves right
        return asked

    def to_check(self) -> list[int]:
        """The items that are still wanted for the check, drawn by the seed from those whose value was not given."""
        order = np.random.default_rng(self._seed).permutation(len(self._group_of)).tolist()
        wanted = definitions.CHECKED_ITEMS - len(self.checked.keys() - self.known.keys())
        answered = {*self.known, *self.checked, *self.skipped}
        return [item for item in order if item not in answered][: max(wanted, 0)]
