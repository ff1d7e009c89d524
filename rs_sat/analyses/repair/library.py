"""The file's own candidates: several pins at once, a constraint or an auxiliary label, each with a cost."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from fractions import Fraction

from rs_sat.analyses.repair.candidates import Candidates
from rs_sat.analyses.repair.pins import pinned
from rs_sat.engines.valid import ValidMappings
from rs_sat.errors import InputError
from rs_sat.language.unparse import spelt
from rs_sat.lowering.slots import SlotLowering
from rs_sat.lowering.supervision import Outputs, takes
from rs_sat.lowering.worlds import find_world
from rs_sat.model import ops
from rs_sat.model.evaluate import Evaluator
from rs_sat.model.expr import Expr
from rs_sat.model.problem import Assignment, Formula, Label, Problem, Text
from rs_sat.model.task import Task
from rs_sat.runtime.job import Job


class Library(Candidates[int]):
    labels_are_strict = True  # whether an auxiliary label by itself rules out each mapping that changes it

    def __init__(self, valid: ValidMappings, job: Job) -> None:
        super().__init__(valid, job)
        self._entries, self._outputs = self.model.candidates, Outputs(self.lowering.outputs, self.lowering.intended)
        self.listed = range(len(self._entries))
        self._auxiliary: dict[int, SlotLowering] = {}
        conditions = list(map(self._condition, self.listed))
        self._check_intended(conditions)
        self._holds = Evaluator(conditions)
        self._literals = list(map(self.search.literal, conditions))
        for i, lowering in self._auxiliary.items():
            self._literals[i] = self.search.optional(lowering, self._literals[i])

    def _condition(self, candidate: int) -> Expr:
        """What the entry asks of a mapping. Labels whose worlds are found on demand are left to `_auxiliary`."""
        entry = self._entries[candidate]
        formulas = self._outputs.pins(entry.pins)
        formulas += [self._outputs.constraint(entry.constraint)] if entry.constraint else []
        if entry.labels and self.labels_are_strict:
            stated, on_demand = self.valid.extra_labels(entry.labels)
            formulas += stated
            if on_demand is not None:
                self._auxiliary[candidate] = on_demand
        return ops.and_(*[formula.expr for formula in formulas])

    def _check_intended(self, conditions: Sequence[Expr]) -> None:
        base = self.lowering.base
        if base.hidden:
            known = [*map(takes, base.outputs, base.intended), *[constraint.expr for constraint in base.constraints]]
            if find_world(base.variables, [*known, *conditions]) is not None:
                return
            passes = [find_world(base.variables, [*known, condition]) is not None for condition in conditions]
        else:
            passes = list(map(bool, Evaluator(conditions)(base.intended)))
        for entry, passed in zip(self._entries, passes, strict=True):
            if not passed:
                message = f"the intended mapping violates the candidate {entry.name!r}; correct or remove the candidate"
                raise InputError(message, entry.location)
        if base.hidden:
            message = "the intended mapping cannot meet all the candidates with one value of each hidden variable"
            remedy = "give such candidates hidden variables of their own"
            raise InputError(f"{message}; {remedy}", self._entries[0].location)

    def cost(self, candidate: int) -> Fraction:
        return Fraction(str(self._entries[candidate].cost))  # 0.1 means a tenth

    def name(self, candidate: int) -> str:
        return self._entries[candidate].name

    def advice(self, candidate: int) -> str:
        entry = self._entries[candidate]
        parts = [self.lowering.label_advice(self._outputs.index(pin)) for pin in entry.pins]
        if entry.constraint:
            parts.append(f"add the constraint {spelt(self._outputs.constraint(entry.constraint))}")
        parts += [f"also train on the label {spelt(label.value)}" for label in entry.labels]
        title = f"{entry.name} (cost {entry.cost}): "
        return title + "; ".join(parts)

    def applied(self, chosen: Sequence[int]) -> Problem | Task:
        return with_candidates(self.model, chosen)

    def literal(self, candidate: int) -> int:
        return self._literals[candidate]

    def pinned_outputs(self, candidate: int) -> list[int]:
        return [self._outputs.index(pin) for pin in self._entries[candidate].pins]

    def can_repeat(self, candidate: int) -> bool:
        return bool(self._entries[candidate].pins and self.cost(candidate))

    def excluders(self, shortcut: Assignment) -> list[int]:
        return [
            i
            for i, holds in enumerate(self._holds(shortcut))
            if not holds or (i in self._auxiliary and self._auxiliary[i].objection(shortcut) is not None)
        ]

    def _outside_largest(self, chosen: Sequence[int], survives: Callable[[Sequence[int]], bool]) -> list[int]:
        """Extends a choice for as long as a mapping survives it. Every repair holds one of the candidates left out."""
        passed, left_out = list(chosen), []
        for candidate in range(len(self._entries)):
            if candidate in chosen:
                continue
            if survives([*passed, candidate]):
                passed.append(candidate)
            else:
                left_out.append(candidate)
        return left_out


def with_candidates(model: Problem | Task, chosen: Sequence[int]) -> Problem | Task:
    """The input with these entries moved from its library into its constraints and labels."""
    entries, taken = [model.candidates[i] for i in chosen], set(chosen)
    model = pinned(model, [pin for entry in entries for pin in entry.pins])
    model = replace(model, candidates=tuple([entry for i, entry in enumerate(model.candidates) if i not in taken]))
    added = [entry.constraint for entry in entries]
    if isinstance(model, Problem):
        return replace(model, constraints=(*model.constraints, *[c for c in added if isinstance(c, Formula)]))
    labels = _named_apart([*model.labels, *[label for entry in entries for label in entry.labels]])
    return replace(model, labels=labels, constraints=(*model.constraints, *[c for c in added if isinstance(c, Text)]))


def _named_apart(labels: Sequence[Label]) -> tuple[Label, ...]:
    named: dict[str, Label] = {}
    for label in labels:
        while label.name in named:
            label = label._replace(name=label.name + "_")
        named[label.name] = label
    return tuple(named.values())
