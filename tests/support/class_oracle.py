"""Random class tables as users write them, and their valid mappings by brute force. Nothing here uses rs_sat."""

from functools import cached_property
from itertools import product
from operator import ne

import learnt_oracle
import oracle


class Table:
    """`reading` is `exact`, `nearest`, `learnt`, or `examples` for a learnt layer on a row for each example."""

    def __init__(self, rng, reading):
        self.reading, self.names = reading, list("abcd")[: rng.choice([2, 3, 3, 4])]
        worlds = list(product([0, 1], repeat=len(self.names)))
        self.rows = [(f"k{i}", world, rng.choice([1, 1, 2, 5])) for i, world in enumerate(rng.sample(worlds, 4))]
        del self.rows[rng.randint(2, 4) :]
        if reading == "examples":  # the first world has two classes, and the first class may have several worlds
            self.rows += [("k1", self.rows[0][1], 1), ("k0", rng.choice(worlds), 2)]
        self.tolerance = rng.choice([0, 1, 3] if reading == "examples" else [None, None, 0, 1, 3])
        self.spec = {
            "slots": dict.fromkeys(self.names, "bool"),
            "label": "'k0'",  # each row gives its own
            "architecture": "per-slot",
            "mappings": rng.choice(["all", "all", "bijective"]),
            "support": [{"world": list(world), "label": name, "count": count} for name, world, count in self.rows],
        }
        self.is_learnt = reading in ("learnt", "examples")

    @property
    def text(self):
        lines = [("class", *self.names, "count"), *[(name, *world, count) for name, world, count in self.rows]]
        return "".join(",".join(map(str, line)) + "\n" for line in lines)

    @property
    def options(self):
        options = {"format": "classes", "architecture": "per-slot", "mappings": self.spec["mappings"]}
        options |= {"label_layer": "learnt"} if self.is_learnt else {"match": self.reading}
        return options if self.tolerance is None else options | {"tolerance": str(self.tolerance)}

    @cached_property
    def valid(self):
        most = self.tolerance or 0
        if self.is_learnt:
            return [mapping for mapping, extra, _ in learnt_oracle.scores(self.spec)[1] if extra <= most]
        return [mapping for mapping in oracle.all_mappings(self.spec) if self._errors(mapping) <= most]

    @cached_property
    def shortcuts(self):
        if self.is_learnt:
            return [mapping for mapping in self.valid if not learnt_oracle.renames(self.spec, mapping)]
        return [mapping for mapping in self.valid if mapping != oracle.intended(self.spec)]

    def _errors(self, mapping):
        errors = 0
        for name, world, count in self.rows:
            predicted = oracle.apply(self.spec, mapping, world)
            distances = {other: sum(map(ne, predicted, row)) for other, row, _ in self.rows}
            own = distances.pop(name)
            errors += count * (own > 0 if self.reading == "exact" else own >= min(distances.values()))
        return errors


READINGS = ("exact", "nearest", "learnt", "examples")
