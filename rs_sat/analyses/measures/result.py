"""What `analyse` finds, and how it is put into words."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from rs_sat.analyses.earned import Judgement
from rs_sat.analyses.measures.bounds import bounds_in_words
from rs_sat.analyses.measures.slot_words import slot_headline, slot_rows
from rs_sat.analyses.result import TO_REPAIR, Mapping, Status, Summary
from rs_sat.engines.engine import Kind
from rs_sat.errors import InputError, RsSatError, suggestion
from rs_sat.lowering.lowering import Lowering
from rs_sat.model.digits import in_full, readable
from rs_sat.model.expr import Value
from rs_sat.render.json import decimal
from rs_sat.render.words import TextRow, amount, assignment, hedged, listed, rounded, sentence, some, under

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

Mechanism = Literal["none", "components", "single-orbit", "other"]
_MECHANISMS = {
    "components": "several components have shortcuts, and labelling the outputs of one settles no other",
    "single-orbit": "one orbit: every shortcut is the intended mapping with its concepts renamed",
    "other": "the outputs that can go wrong are all linked, and some shortcut is more than a symmetry of the concepts",
}
_MOST_LINES = 12


class Head(NamedTuple):
    """An output as a network has it: the table that it is an entry of, if any, and all its concepts in order."""

    output: str
    table: str | None
    concepts: Sequence[Value]


def heads_of(lowering: Lowering) -> tuple[Head, ...]:
    return tuple([Head(each.name, lowering.table_of(each.index), each.domain) for each in lowering.outputs])


@dataclass(frozen=True)
class Transposition:
    """A valid mapping that stays valid when two concepts change places: the witness that discrimination fails."""

    concepts: tuple[Value, Value]
    mapping: Mapping
    swapped: Mapping


@dataclass(frozen=True, kw_only=True, repr=False)
class Analysis(Judgement):
    """Takemura's measures. A field is None if a limit came first; those named in `bounds` are only lower bounds.

    A generator is a list of cycles of concepts. Of a Task's shortcuts, those in `from_rules` are valid on all worlds,
    and more training worlds would remove those in `from_data`. `marginals` gives, for each output, the number of valid
    mappings with each concept of `possible`, and `marginals_kind` says whether those numbers are exact.

    The fields from `renamings` on are for a learnt label layer. `fewest_slots` keep all the labels apart, and
    `others_can_be_lost` tells whether one valid mapping loses all the rest. No valid mapping loses one of the
    `needed_slots` altogether. Under a tolerance, `fewest_slots` keep the label errors within it. Where a label table
    only `memorises`, no slot is called needed for the labels' sake. `omitted` gives the reason for each measure
    that is None.
    """

    status: Status = "unknown"
    valid: int | None = None
    kind: Kind | None = None
    components: tuple[tuple[str, ...], ...] | None = None
    edges: tuple[tuple[str, str], ...] | None = None  # None also if there are too many
    possible: dict[str, tuple[Value, ...]] | None = None
    marginals: dict[str, tuple[int, ...]] | None = None
    marginals_kind: Kind | None = None
    disagreement: tuple[str, ...] | None = None
    ambiguity: int | None = None
    discriminative: bool | None = None
    transposition: Transposition | None = None
    automorphisms: int | None = None
    generators: tuple[tuple[tuple[str, ...], ...], ...] | None = None
    single_orbit: bool | None = None
    mechanism: Mechanism | None = None
    query_bounds: tuple[int, int] | None = None
    from_rules: int | None = None
    from_data: int | None = None
    bounds: tuple[str, ...] = ()
    heads: tuple[Head, ...] = ()
    renamings: int | None = None
    fewest_slots: tuple[str, ...] | None = None
    fewest_slots_optimal: bool | None = None
    fewest_slots_lower_bound: int | None = None
    others_can_be_lost: bool | None = None
    needed_slots: tuple[str, ...] | None = None
    omitted: dict[str, str] | None = None
    slots: tuple[str, ...] = ()

    with_learnt_layer = True
    _counts = ("valid", "automorphisms", "from_rules", "from_data", "renamings")
    _names = ("components", "edges", "possible", "marginals", "disagreement", "transposition", "generators", "heads")
    _not_in_json = (*Judgement._not_in_json, "heads", "slots")
    _at_cap = "the search for the fewest slots took its usual time, and --time-limit gives it more"

    @property
    def shortcuts(self) -> int | None:
        return None if self.valid is None else self.valid - (self.renamings or 1)

    def own_json(self) -> dict[str, Any]:
        found = super().own_json() | {"shortcuts": decimal(self.shortcuts)}
        if self.marginals is not None:
            spelt = {count: in_full(count) for count in set().union(*self.marginals.values())}
            found["marginals"] = {name: [spelt[count] for count in row] for name, row in self.marginals.items()}
        return found

    def shares(self, table: str | None = None, *, exact: bool = True) -> NDArray[np.float64]:
        """Targets for training: entry [i, j] is the share of the valid mappings that give output i its concept j.

        Both are in their declared order, and a row with fewer concepts than others ends in zeros. Given the name of one
        of a Task's tables, row i is for its i-th true value. Estimated marginals are refused unless `exact` is False.
        """
        import numpy as np

        if self.marginals is None or self.possible is None:
            raise RsSatError(
                f"there are no marginals: {self.violation or 'a limit of time, memory or size came first'}"
            )
        if exact and self.marginals_kind != "exact":
            raise RsSatError(
                f"these marginals are not exact ({self.marginals_kind}); pass exact=False to use them anyway"
            )
        heads = [head for head in self.heads if table in (None, head.table)]
        if not heads:
            tables = dict.fromkeys(head.table for head in self.heads if head.table)
            raise InputError(f"there is no table {table!r}; {suggestion(str(table), tables)}")
        found = np.zeros((len(heads), max(len(head.concepts) for head in heads)))
        for row, (output, _, concepts) in zip(found, heads, strict=True):
            counts = dict(zip(self.possible[output], self.marginals[output], strict=True))
            total = sum(counts.values())
            row[: len(concepts)] = [counts.get(concept, 0) / total for concept in concepts]
        return found

    def _summary(self) -> Summary:
        summary = super()._summary()
        if self.status == "intended-invalid":
            return summary
        verdict = summary.verdict
        if self.status == "shortcuts":
            verdict = sentence(hedged(self.shortcuts, self.kind, "shortcut")) if self.shortcuts else verdict
            summary = summary.plus(cause=self._fault_in_words(), remedy=[TO_REPAIR])
        verdict = " ".join(filter(None, [slot_headline(self), verdict]))
        summary = replace(summary, verdict=verdict, facts=[*slot_rows(self), *summary.facts, *self._extent()])
        return summary.plus(cause=list(self._causes()), notes=[*self._theory(), *self._gaps()])

    def measures(self) -> list[TextRow]:
        """The measures alone, without the verdict that follows from them."""
        return [*self._extent(), *self._causes(), *self._theory(), *self._gaps()]

    def _fault_in_words(self) -> list[TextRow]:
        if self.from_rules is None or self.from_data is None:
            return []
        return [("fault", _fault(self.from_rules, self.from_data, self.scope.learns_labels))]

    def _at_least(self, measure: str) -> str:
        return "at least " if measure in self.bounds else ""

    def _extent(self) -> Iterator[TextRow]:
        if self.renamings and self.valid:
            harmless = f"exactly {readable(self.renamings)} of them only rename, and are no shortcuts"
            yield "valid", f"{hedged(self.valid, self.kind, 'mapping')}; {harmless}"
        if self.disagreement is not None and self.possible is not None:
            fault = "another concept, if only by renaming" if self.renamings else "a wrong concept"
            share = f"{len(self.disagreement):,} of {amount(len(self.possible), 'output')}"
            yield (
                "disagreement",
                f"{share} can get {fault}",
            )
            # The renamings of a learnt layer give most outputs every concept, which is not worth a line each.
            anything = self.omitted is not None and all(self.possible[h.output] == h.concepts for h in self.heads)
            lines = some([f"{name}: {listed(self.possible[name])}" for name in self.disagreement])
            yield from under("possible", ["any concept for any output, by renaming"] if anything else lines)
            yield from under("marginals", self._marginals_in_words(self.possible, self.disagreement, anything))
        if self.ambiguity:
            meaning = "the most outputs at which two valid mappings differ"
            yield "ambiguity", f"{self._at_least('ambiguity')}{self.ambiguity} ({meaning})"

    def _marginals_in_words(
        self, possible: dict[str, tuple[Value, ...]], names: Sequence[str], brief: bool
    ) -> list[str]:
        if self.marginals is None or not names:
            return []
        source = f"from {'exact' if self.marginals_kind == 'exact' else 'estimated'} counts"
        if all(len(set(row)) == 1 for row in self.marginals.values()):
            return [] if brief else [f"each possible concept has an equal share of the valid mappings, {source}"]
        rows = [_shares(name, possible[name], self.marginals[name]) for name in names[:_MOST_LINES]]
        more = ["--json has the rest"] * (len(names) > _MOST_LINES)
        return [f"the share of the valid mappings with each concept, {source}:", *rows, *more]

    def _causes(self) -> Iterator[TextRow]:
        if self.mechanism in _MECHANISMS:
            yield "mechanism", self._mechanism_in_words(self.mechanism)
        if self.components is not None and len(self.components) == 1:
            yield "components", "1: the constraints link all the outputs"
        elif self.components is not None:
            title = f"{amount(len(self.components), 'group')} of outputs, with no constraint between the groups:"
            yield from under("components", [title, *some([listed(part) for part in self.components], _MOST_LINES)])

    def _mechanism_in_words(self, mechanism: str) -> str:
        """Being one-to-one draws no edge in the graph, and yet it can tie components together."""
        if mechanism != "components":
            return _MECHANISMS[mechanism]
        words = _MECHANISMS[mechanism]
        if self.scope.is_one_to_one:
            words = "several components have shortcuts, but the mapping is one-to-one, so one label may settle several"
        return words + ("; every shortcut only renames the concepts" if self.single_orbit else "")

    def _theory(self) -> Iterator[TextRow]:
        if self.query_bounds and self.query_bounds[1]:
            yield "queries", bounds_in_words(self.query_bounds)
        if self.discriminative:
            yield "discriminative", "yes: exchanging two concepts never leaves a valid mapping valid"
        elif swap := self.transposition:
            pair = f"{swap.concepts[0]} and {swap.concepts[1]}"
            if swap.mapping == swap.swapped:
                cause = f"a valid mapping uses neither of {pair}, so exchanging them changes nothing"
                yield "discriminative", f"not by the definition, which here is no sign of a shortcut: {cause}"
            else:
                yield "discriminative", f"no: exchanging {pair} keeps this mapping valid:"
                yield "", assignment(swap.mapping, " -> ")
        if self.automorphisms is not None:
            meaning = "the renamings of the concepts that keep all valid mappings valid; changing nothing is one"
            yield "automorphisms", f"{self._at_least('automorphisms')}{rounded(self.automorphisms)} ({meaning})"
            cycles = [
                "; ".join(" <-> ".join(c) if len(c) == 2 else " -> ".join([*c, c[0]]) for c in generator)
                for generator in self.generators or ()
            ]
            yield from under("generators", some(cycles, _MOST_LINES))

    def _gaps(self) -> Iterator[TextRow]:
        wanted = ("components", "disagreement", "valid", "ambiguity", "discriminative", "automorphisms", "marginals")
        if self.omitted is not None:
            by_reason: dict[str, list[str]] = {}
            for name, reason in self.omitted.items():
                by_reason.setdefault(reason, []).append(name)
            yield from under("left out", [f"{', '.join(names)}: {reason}" for reason, names in by_reason.items()])
        elif unknown := [name for name in wanted if getattr(self, name) is None]:
            yield "not known", ", ".join(unknown)


def _shares(output: str, concepts: Sequence[Value], counts: Sequence[int]) -> str:
    if len(set(counts)) == 1:
        return f"{output}: 1/{len(counts)} each"
    total, likeliest = sum(counts), sorted(zip(concepts, counts, strict=True), key=lambda pair: -pair[1])
    return f"{output}: " + ", ".join(some([f"{c} ({100 * count / total:.3g}%)" for c, count in likeliest], 5))


def _fault(rules: int, data: int, learnt: bool) -> str:
    if learnt and not data:
        return "the labels: every shortcut still tells them all apart, so more data will not help; concept labels will"
    if not data:
        return "the rules: every shortcut is valid on all worlds, so more data will not help; concept labels will"
    if not rules:
        return "the data: more training worlds would remove every shortcut"
    return f"both: more worlds would remove {amount(data, 'shortcut')}, and none can remove the other {readable(rules)}"
