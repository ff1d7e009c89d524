"""Which outputs should be labelled, one after another, until one mapping is left? (Takemura, section 4.5 and F.)"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, replace
from random import Random
from typing import Any, Literal, Unpack, get_args

from rs_sat.analyses.command import Call, Command, Input, Section
from rs_sat.analyses.earned import Judgement
from rs_sat.analyses.measures.bounds import bounds_in_words, query_bounds
from rs_sat.analyses.options import Options
from rs_sat.analyses.result import Mapping, Status, Summary
from rs_sat.analyses.status import status_of_search
from rs_sat.engines.engine import Kind
from rs_sat.engines.valid import ValidMappings
from rs_sat.language.unparse import spelt
from rs_sat.lowering.lowering import Lowering
from rs_sat.lowering.supervision import loosely
from rs_sat.model.expr import Value
from rs_sat.model.task import Task
from rs_sat.options import choice
from rs_sat.render.escape import printable
from rs_sat.render.json import decimal
from rs_sat.render.words import (
    amount,
    assignment,
    hedged,
    listed,
    sentence,
    under,
)
from rs_sat.runtime.job import Job

_MOST_CONSTRAINTS_NAMED = 3
_STRATEGIES = {
    "uncertainty": "ask about the output with the most concepts left",
    "greedy": "ask what leaves the fewest mappings on average",
    "random": "ask about the outputs in a random order",
}


Strategy = Literal["uncertainty", "greedy", "random"]


@dataclass(frozen=True)
class Query:
    """An output, the concept that it was labelled with, and how many valid mappings then remain."""

    output: str
    concept: Value
    remaining: int
    kind: Kind = "exact"


@dataclass(frozen=True)
class Question:
    """What an interactive `labels` asks. `complaint` says why the last answer to it could not be taken."""

    output: str
    possible: tuple[Value, ...]
    remaining: int
    kind: Kind = "exact"
    complaint: str | None = None
    occurs: bool = True  # whether any training example shows the output

    def prompt(self) -> str:
        left = hedged(self.remaining, self.kind, "mapping")
        lines = [sentence(self.complaint)] if self.complaint else []
        lines.append(sentence(f"{left} left"))
        if not self.occurs:
            lines.append(f"{self.output} never occurs in training, so no example shows it.")
        lines.append(f"What is the concept of {self.output}? Possible: {listed(self.possible)}")
        return "\n".join(map(printable, lines))


@dataclass(frozen=True, kw_only=True, repr=False)
class LabelPlan(Judgement):
    """`valid` counts the mappings before any query. `mapping` is the one that is left, once there is only one."""

    status: Status = "unknown"
    strategy: str = "uncertainty"
    valid: int | None = None
    kind: Kind | None = None
    query_bounds: tuple[int, int] | None = None
    queries: tuple[Query, ...] = ()
    mapping: Mapping | None = None

    _counts = ("valid",)
    _names = (*Judgement._names, "queries", "mapping")

    def _summary(self) -> Summary:
        if self.status != "shortcuts":
            return super()._summary()
        steps = [
            f"{i}. {q.output} -> {q.concept} leaves {hedged(q.remaining, q.kind, 'mapping')}"
            for i, q in enumerate(self.queries, 1)
        ]
        rows = [("start", hedged(self.valid or 0, self.kind, "valid mapping")), *under("queries", steps)]
        absent = [query.output for query in self.queries if query.output in self.scope.free_outputs]
        if absent:
            remedy = "collect and label such examples, or remove those values from their types"
            rows.append(("never occurs", f"training has no example to label for {listed(absent)}; {remedy}"))
        if self.mapping is not None:
            rows.append(("mapping", assignment(self.mapping, " -> ")))
        rows.append(("strategy", f"{self.strategy} ({_STRATEGIES[self.strategy]}); `repair` may need fewer labels"))
        rows += under("bounds", map(bounds_in_words, filter(None, [self.query_bounds])))
        left = "several mappings are still valid" if self.mapping is None else "one mapping is left"
        return Summary(f"After {amount(len(self.queries), 'concept label')}, {left}.", rows)

    def own_json(self) -> dict[str, Any]:
        queries = [asdict(query) | {"remaining": decimal(query.remaining)} for query in self.queries]
        return super().own_json() | {"queries": queries}


def plan_labels(
    source: Input,
    *,
    strategy: Strategy = "uncertainty",
    answer: Callable[[Question], object] | None = None,
    **options: Unpack[Options],
) -> LabelPlan:
    """Asks for the concepts of outputs, one by one, until only one valid mapping is left.

    The intended mapping answers, unless `answer` does: it returns a concept, or None to stop.
    """
    own = COMMAND.checked(strategy=strategy)
    call = Call(_plan, LabelPlan(**own), source, options, interactive=answer is not None, **own)
    call.answer = answer
    return call.wait()


def _plan(valid: ValidMappings, job: Job, strategy: str, interactive: bool = False) -> LabelPlan:
    lowering, (count, kind), bounds = valid.lowering, valid.size, query_bounds(valid)
    status = status_of_search(bounds[1] > 0)
    plan = LabelPlan(status=status, strategy=strategy, valid=count, kind=kind, query_bounds=bounds)
    unasked = Random(job.seed).sample(range(len(lowering.outputs)), len(lowering.outputs))
    history = [valid.possible()]
    while any(len(each) > 1 for each in valid.possible()):
        job.known(plan)
        job.progress(f"choosing query {len(plan.queries) + 1}")
        output = unasked.pop() if strategy == "random" else _most_telling(valid, strategy)
        concept: Value | None = lowering.intended[output]
        if interactive:
            name, occurs = lowering.outputs[output].name, output not in lowering.never_shown
            question = Question(name, history[-1][output], *valid.size, occurs=occurs)
            concept = _ask(lowering, output, question, history, plan.queries, job)
        if concept is None:
            return replace(plan, stopped="interrupt")
        if len(valid.possible()[output]) > 1:
            valid = valid.given(output, concept)
        history.append(valid.possible())
        plan = replace(plan, queries=(*plan.queries, Query(lowering.outputs[output].name, concept, *valid.size)))
    return replace(plan, mapping=lowering.named(tuple([each[0] for each in valid.possible()])))


def _most_telling(valid: ValidMappings, strategy: str) -> int:
    """The output with the most concepts left, or whose answer leaves the fewest mappings in expectation."""
    varying = [output for output, concepts in enumerate(valid.possible()) if len(concepts) > 1]
    if strategy == "uncertainty":
        return max(varying, key=lambda output: len(valid.possible()[output]))
    return min(varying, key=lambda output: sum(ways * ways for ways in valid.marginals()[output].values()))


def _ask(
    lowering: Lowering,
    output: int,
    question: Question,
    history: Sequence[Sequence[Sequence[Value]]],
    queries: Sequence[Query],
    job: Job,
) -> Value | None:
    """`history` holds the possible concepts before any query and after each."""
    spellings = {
        spell(str(c)): c for spell in (lambda text: loosely(text).lower(), str) for c in lowering.outputs[output].domain
    }
    while (answer := job.ask(question)) is not None:
        concept = spellings.get(str(answer), spellings.get(loosely(str(answer).strip()).lower()))
        if concept in question.possible:
            return concept
        refusal = f"no valid mapping has {question.output} -> {concept}"
        if concept is None:
            complaint = f"{answer!r} is not a concept of {question.output}"
        elif step := next(i for i, possible in enumerate(history) if concept not in possible[output]):
            complaint = f"{refusal} after the answer {queries[step - 1].output} -> {queries[step - 1].concept}"
        else:
            complaint = f"{refusal}, whatever the other answers: {_cause(lowering, output)}"
        question = replace(question, complaint=complaint)
    return None


def _cause(lowering: Lowering, output: int) -> str:
    """Everything that could be to blame. No single constraint need be."""
    written, causes = lowering.base.constraints, ["the constraints"]
    task = lowering.model
    if isinstance(task, Task):
        written = tuple([constraint for constraint in written if constraint.text])
        parts = {"the annotations": task.annotated, "the pins": task.pins, "the constraints": task.constraints}
        causes = ["the training labels", *[name for name, part in parts.items() if part]]
    if any(output in group for group in lowering.base.one_to_one):
        causes.append("being one-to-one")
    involved = [spelt(c, 80) for c in written if c.expr.scope >> output & 1][:_MOST_CONSTRAINTS_NAMED]
    return f"{' and '.join(causes)} rule it out" + (f" (see {'; '.join(involved)})" if involved else "")


COMMAND = Command(
    plan_labels,
    {"strategy": choice("how to choose the next output", *get_args(Strategy))},
    Section("labels", "Valid mappings against concept labels", turn=110, mappings_alone=True),
)
