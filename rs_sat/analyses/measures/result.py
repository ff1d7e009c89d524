"""What `analyse` finds, and how it is put into words."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from rs_sat.analyses.measures.bounds import bounds_in_words
from rs_sat.analyses.result import Mapping, Status, Summary, Verdict
from rs_sat.engines.engine import Kind
from rs_sat.model.digits import readable
from rs_sat.model.expr import Value
from rs_sat.render.words import TextRow, amount, assignment, hedged, listed, sentence, some, under

Mechanism = Literal["none", "components", "single-orbit", "other"]
_MECHANISMS = {
    "components": "independent components: each one with shortcuts needs labels of its own",
    "single-orbit": "one orbit: every shortcut is the intended mapping with its concepts renamed",
    "other": "neither one orbit of renamings nor independent components",
}


@dataclass(frozen=True)
class Transposition:
    """A valid mapping that stays valid when two concepts change places: the witness that discrimination fails."""

    concepts: tuple[Value, Value]
    mapping: Mapping
    swapped: Mapping


@dataclass(frozen=True, kw_only=True, repr=False)
class Analysis(Verdict):
    """Takemura's measures. A field is None if a limit came first; those named in `bounds` are only lower bounds.

    A generator is a list of cycles of concepts. Of a Task's shortcuts, those in `from_rules` are valid on all worlds,
    and more training worlds would remove those in `from_data`.
    """

    status: Status = "unknown"
    valid: int | None = None
    kind: Kind | None = None
    components: tuple[tuple[str, ...], ...] | None = None
    edges: tuple[tuple[str, str], ...] | None = None  # None also if there are too many
    possible: dict[str, tuple[Value, ...]] | None = None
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

    _counts = ("valid", "automorphisms", "from_rules", "from_data")

    def summary(self) -> Summary:
        headline, rows = super().summary()
        if self.status == "shortcuts" and self.valid:
            headline = sentence(hedged(self.valid - 1, self.kind, "shortcut"))
        return headline, rows if self.status == "intended-invalid" else [*rows, *self.measures()]

    def measures(self) -> Iterator[TextRow]:
        def bound(name: str) -> str:
            return "at least " if name in self.bounds else ""

        if self.from_rules is not None and self.from_data is not None and self.status == "shortcuts":
            yield "fault", _fault(self.from_rules, self.from_data)
        if self.components is not None:
            yield from under("components", some([listed(part) for part in self.components], 12))
        if self.disagreement is not None and self.possible is not None:
            yield "disagreement", f"{len(self.disagreement)} of {amount(len(self.possible), 'output')}"
            yield from under("possible", some([f"{name}: {listed(self.possible[name])}" for name in self.disagreement]))
        if self.ambiguity is not None:
            yield (
                "ambiguity",
                f"{bound('ambiguity')}{self.ambiguity} (the most outputs at which two valid mappings differ)",
            )
        if self.discriminative:
            yield "discriminative", "yes: exchanging two concepts never leaves a valid mapping valid"
        elif swap := self.transposition:
            unused = ", which uses neither," if swap.mapping == swap.swapped else ""
            yield (
                "discriminative",
                f"no: exchanging {swap.concepts[0]} and {swap.concepts[1]} keeps this mapping{unused} valid:",
            )
            yield "", assignment(swap.mapping, " -> ")
        if self.automorphisms is not None:
            yield "automorphisms", bound("automorphisms") + amount(self.automorphisms, "renaming") + " of the concepts"
            cycles = ["".join(f"({' '.join(cycle)})" for cycle in generator) for generator in self.generators or ()]
            yield from under("generators", some(cycles, 12))
        if self.mechanism in _MECHANISMS:
            also = "; they also form one orbit" if self.single_orbit and self.mechanism == "components" else ""
            yield "mechanism", _MECHANISMS[self.mechanism] + also
        if self.query_bounds:
            yield "queries", bounds_in_words(self.query_bounds)
        wanted = ("components", "disagreement", "valid", "ambiguity", "discriminative", "automorphisms")
        if unknown := [name for name in wanted if getattr(self, name) is None]:
            yield "not known", ", ".join(unknown)


def _fault(rules: int, data: int) -> str:
    if not data:
        return "the rules: every shortcut is valid on all worlds, so more data will not help; concept labels will"
    if not rules:
        return "the data: more training worlds would remove every shortcut"
    return f"both: more worlds would remove {amount(data, 'shortcut')}, and none can remove the other {readable(rules)}"
