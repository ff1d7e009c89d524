"""What all results have in common: what they are about, and their forms as text, JSON, HTML and an exit code."""

from __future__ import annotations

from dataclasses import asdict, dataclass, field, fields, is_dataclass, replace
from typing import Any, ClassVar, Literal, Self

from rs_sat import __version__
from rs_sat.analyses.summary import SEVERITIES, Severity, Summary as Summary
from rs_sat.errors import Exit
from rs_sat.lowering.architectures import ARCHITECTURES
from rs_sat.model.assumptions import Assumption
from rs_sat.model.digits import READABLE_BELOW, readable
from rs_sat.model.expr import Value, Variable
from rs_sat.model.rows import TableUse
from rs_sat.render.json import FORMAT, decimal
from rs_sat.render.words import TextRow, amount, as_text, listed, percent, under

Status = Literal["shortcut-free", "near-shortcut", "depends", "harmless", "shortcuts", "intended-invalid", "unknown"]
Stop = Literal["time", "memory", "interrupt", "cap"]
Mapping = dict[str, Value]
"""The concept of each output."""
TO_REPAIR: TextRow = (
    "what to do",
    "`repair`, with the same options, finds the least supervision that leaves no shortcut",
)
MEMORISING = (
    ("memorises", "a table can give each unique row its label, whether or not the concepts bear on that label"),
    ("", "so this answer says little about new examples; keep fewer concepts, or add rows until they repeat"),
)

_CHANGE = "the output {output} takes {now} in place of {meant}"
_MAPPINGS = {"all": "all (any function counts)", "bijective": "bijective (only one-to-one mappings count)"}
_UNPRINTED = ("slots", "has_rows", "memorised", "assumptions", "tables")  # JSON does not hold these as they are
_STOPS = {
    "time": "the time limit was reached",
    "memory": "the memory limit was reached",
    "interrupt": "the work was interrupted",
}


@dataclass(frozen=True)
class Scope:
    """What an answer is about."""

    source: str = ""
    input_hash: str = ""  # the SHA-256 of the input's file
    mappings: str = "unknown"
    architecture: str | None = None  # None for a Problem, as is the support
    support: str | None = None  # in words: "8 listed worlds", "all 100 worlds", "the worlds where a < b"
    free_outputs: tuple[str, ...] = ()  # table entries of values that the support never shows
    notes: tuple[str, ...] = ()
    seed: int = 0
    data: str | None = None  # the file that the support was read from
    fingerprint: str | None = None  # a hash of the input as it was understood, with its data and the overriding flags
    label_layer: str | None = None  # None for a Problem
    tolerance: int | None = None  # how many more rows than the intended mapping a valid one may get wrong
    test: str | None = None  # in words, such as "all worlds, with the label a + b"
    slots: tuple[Variable, ...] = field(default=(), repr=False, compare=False)  # to show worlds by name; not in JSON
    has_rows: bool = field(default=False, repr=False, compare=False)  # whether the support is listed; not in JSON
    memorised: float | None = None  # the share of unique rows, if a learnt label table only memorises; not in JSON
    assumptions: tuple[Assumption, ...] = ()  # what the input leaves open; JSON has only what each one assumes
    tables: tuple[TableUse, ...] = ()  # what was made of each table that was read

    @property
    def learns_labels(self) -> bool:
        return self.label_layer == "learnt"

    @property
    def is_one_to_one(self) -> bool:
        """Whether some outputs have to take different concepts."""
        return self.mappings == "bijective" or bool(self.architecture and ARCHITECTURES[self.architecture].permutes)

    def change_in_words(self, output: str, meant: Value, now: Value) -> str:
        words = ARCHITECTURES[self.architecture].change_in_words if self.architecture else _CHANGE
        return words.format(output=output, table=output.partition("(")[0], meant=meant, now=now)

    @property
    def fit_in_words(self) -> str:
        """What a valid mapping does. It completes "a model can ..."."""
        return "fit every training label" if self.tolerance is None else "fit the training labels within the tolerance"

    def rows(self) -> list[TextRow]:
        rows = [("input", self.source)]
        if self.architecture:
            rows.append(("architecture", f"{self.architecture} ({ARCHITECTURES[self.architecture].meaning})"))
        if self.mappings in _MAPPINGS:
            rows.append(("mappings", _MAPPINGS[self.mappings]))
        if self.learns_labels:
            rows.append(("label layer", "learnt (any table from the predicted concepts to the labels may be trained)"))
        if self.support:
            rows.append(("support", f"{self.support}, from {self.data}" if self.data else self.support))
        rows += under("rows read", [table.in_words() for table in self.tables])
        if self.tolerance is not None:
            allowed = amount(self.tolerance, "more row")
            rows.append(("tolerance", f"a valid mapping may get {allowed} wrong than the intended one does"))
        if self.test:
            rows.append(("test", self.test))
        if self.free_outputs:
            rows.append(("free outputs", f"{listed(self.free_outputs)} (the support never shows these values)"))
        rows += under("assumes", [f"{each.assumed}; to settle it, {each.settle}" for each in self.assumptions])
        return rows + under("notes", self.notes)


@dataclass(frozen=True, kw_only=True, repr=False)
class Result:
    """`stopped` names the limit that cut the work short. The rest is then what was known by that time.

    A result with all its defaults stands for "nothing is known yet".
    """

    scope: Scope = Scope()
    stopped: Stop | None = None

    describes_support: ClassVar[bool] = True  # whether the scope is worth the work of examining the support
    with_learnt_layer: ClassVar[bool] = False  # whether the analysis knows that renamings are then no shortcuts
    with_test: ClassVar[bool] = False  # whether it knows that only harmful mappings are then shortcuts
    _counts: ClassVar[tuple[str, ...]] = ()  # the fields that JSON holds as decimal strings
    _names: ClassVar[tuple[str, ...]] = ()  # the fields that hold names of outputs, which may be those of worlds
    _not_in_json: ClassVar[tuple[str, ...]] = ()
    _at_cap: ClassVar[str] = "the cap was reached (--cap 0 lifts it)"

    def summary(self) -> Summary:
        """The answer in words, without what it is about."""
        return self.readable()._summary()

    def _summary(self) -> Summary:
        raise NotImplementedError

    @property
    def severity(self) -> Severity:
        return "neutral"

    @property
    def is_known(self) -> bool:
        """Whether the work got as far as an answer."""
        return not self.stopped

    def within(self, scope: Scope) -> Self:
        """The result as an answer about this scope. Any notes and tables that its work added are kept."""
        tables = tuple(dict.fromkeys((*scope.tables, *self.scope.tables)))
        return replace(self, scope=replace(scope, notes=(*scope.notes, *self.scope.notes), tables=tables))

    @property
    def names_worlds(self) -> bool:
        """Whether the names in this result may be those of worlds."""
        return self.scope.architecture == "joint"

    def readable(self) -> Self:
        """A copy to show to people, in which worlds have the names of their slots."""
        if not self.names_worlds:
            return self
        from rs_sat.render.world_names import with_slot_names

        return replace(self, **with_slot_names({name: getattr(self, name) for name in self._names}, self.scope.slots))

    def about(self) -> list[TextRow]:
        """What the answer is about."""
        return self.scope.rows()

    def in_words(self) -> tuple[str, list[TextRow]]:
        """The headline, and under it the details, why the work stopped, and what the answer is about."""
        summary = self.summary()
        stop = [("stopped", _STOPS.get(self.stopped, self._at_cap))] if self.stopped else []
        return summary.headline, [*summary.rows, *stop, *self.about()]

    def to_text(self) -> str:
        return as_text(*self.in_words())

    def own_json(self) -> dict[str, Any]:
        """One key for each field of the result's own. A result whose keys are irregular overrides this."""
        left_out = ("scope", "stopped", *self._not_in_json)
        found = {each.name: _plain(getattr(self, each.name)) for each in fields(self) if each.name not in left_out}
        return found | {name: decimal(getattr(self, name)) for name in self._counts}

    def to_json(self) -> dict[str, Any]:
        """What `--json` prints."""
        about = {each.name: getattr(self.scope, each.name) for each in fields(Scope) if each.name not in _UNPRINTED}
        about["assumptions"] = [each.assumed for each in self.scope.assumptions]
        about["tables"] = [table.to_json() for table in self.scope.tables]
        ending = {"severity": self.severity, "stopped": self.stopped}
        return {"format": FORMAT, **self.own_json(), **ending, **about, "version": __version__}

    def attachments(self) -> dict[str, Any]:
        """What the command line would write to a file, and the service adds to the JSON."""
        return {}

    def exit_code(self) -> Exit:
        if self.stopped == "interrupt":
            return Exit.INTERRUPTED
        settled = self._settled()
        if settled is not None:
            return settled
        return Exit.STOPPED if self.stopped else Exit.ANSWERED

    def _settled(self) -> Exit | None:
        """The exit code of an answer that stands even if a limit cut its details short."""
        return None

    def _repr_html_(self) -> str:
        from rs_sat.render.html import fragment

        return fragment(*self.in_words())

    def __repr__(self) -> str:
        """One line, whatever the size of the counts and tables."""
        parts = [repr(self.scope.source)]
        for each in fields(self):
            value = getattr(self, each.name)
            if isinstance(value, int) and value >= READABLE_BELOW:
                parts.append(f"{each.name}=~{readable(value)}")
            elif isinstance(value, int | float | str) and (value != each.default or each.name in ("status", "kind")):
                text = repr(value)
                parts.append(f"{each.name}={text if len(text) <= 60 else text[:57] + '...'}")
        return f"{type(self).__name__}({', '.join(parts)})"


@dataclass(frozen=True, kw_only=True, repr=False)
class Verdict(Result):
    """The result of a question that has a meaning only if the intended mapping is valid. Else `violation` says why."""

    status: str = "unknown"
    violation: str | None = None

    @property
    def only_intended(self) -> bool:
        """Whether the input has no shortcut in the strict sense, as it was read."""
        return self.status in ("shortcut-free", "near-shortcut", "depends")

    @property
    def is_known(self) -> bool:
        return self.status not in ("unknown", "timeout")

    @property
    def warnings(self) -> list[str]:
        """Sentences that have to follow the verdict wherever it is shown."""
        share = self.scope.memorised
        return [] if share is None or self.violation else [f"Warning: {memorising_in_words(share)}."]

    @property
    def severity(self) -> Severity:
        severity = SEVERITIES.get(self.status, "neutral")
        return "caution" if severity == "good" and self.warnings else severity

    def summary(self) -> Summary:
        memorises = self.scope.memorised is not None and not self.violation
        return super().summary().plus(warnings=self.warnings, alarms=MEMORISING if memorises else ())

    def with_violation(self, cause: str) -> Self:
        return replace(self, status="intended-invalid", violation=cause)

    def exit_code(self) -> Exit:
        return Exit.INTENDED_INVALID if self.status == "intended-invalid" else super().exit_code()

    def harm_in_words(self) -> TextRow:
        """What it means that there is a shortcut."""
        if self.scope.architecture is None:
            return "harm", "a model can satisfy every constraint and still get concepts wrong"
        fault = "lose concepts" if self.scope.learns_labels else "get concepts wrong"
        fault = "get test labels wrong" if self.scope.test else fault
        return "harm", f"a model can {self.scope.fit_in_words} and still {fault}"

    def _summary(self) -> Summary:
        """The words for the status alone."""
        if self.status == "shortcuts":
            return Summary("There are shortcuts.")
        if self.status == "intended-invalid":
            return Summary(
                "The intended mapping is invalid.",
                cause=under("cause", filter(None, [self.violation])),
                remedy=[("what to do", "correct the input, since shortcuts are measured from the intended mapping")],
            )
        if self.status == "unknown":
            return Summary("Unknown: there may or may not be shortcuts.")
        proviso = ""
        if self.scope.architecture is not None and not self.scope.has_rows:
            which = "every world" if (self.scope.support or "all").startswith("all") else "every world of the support"
            proviso = f" This holds if training shows {which}, and real data can only do worse."
        if self.status == "harmless":
            verdict = f"Harmless: there are shortcuts, but each one gets every test label right.{proviso}"
            return Summary(verdict, harm=[("harm", "none to these labels, though concepts can be wrong")])
        if self.scope.learns_labels:
            assumed = "the network learns a one-to-one mapping, and no such mapping loses anything; try --mappings all"
            rows = [("assumed", assumed)] if self.scope.mappings == "bijective" else []
            renamings = ("renamings", "the concepts may still be learnt under other names, which only labels can fix")
            verdict = f"Shortcut-free: every valid mapping only renames the concepts, and loses none.{proviso}"
            return Summary(verdict, [renamings], notes=rows)
        if self.scope.mappings == "bijective":
            assumed = "the network learns a one-to-one mapping; --mappings all also looks for ones that merge concepts"
            verdict = f"Shortcut-free among one-to-one mappings: only the intended one is valid.{proviso}"
            return Summary(verdict, notes=[("assumed", assumed)])
        return Summary(f"Shortcut-free: only the intended mapping is valid.{proviso}")


def memorising_in_words(share: float) -> str:
    which = "every row is" if share == 1 else f"{percent(share)} of the rows are"
    return f"{which} unique, so a label table only memorises"


def _plain(value: Any) -> Any:
    """The value with each dataclass in it as a dict."""
    if is_dataclass(value) and not isinstance(value, type):
        return asdict(value)
    return [_plain(item) for item in value] if isinstance(value, tuple) else value
