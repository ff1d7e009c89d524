"""Which outputs should be labelled, one after another, until one mapping is left? (Takemura, section 4.5 and F.)"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from random import Random

from rs_sat.analysis.inquiry import Inquiry, query_bounds
from rs_sat.analysis.subject import Model, scope_of, violation
from rs_sat.language.unparse import spelt
from rs_sat.lowering.joint import JointLowering
from rs_sat.lowering.lowering import Lowering, TaskLowering
from rs_sat.lowering.supervision import loosely
from rs_sat.model.expr import Value
from rs_sat.model.findings import LabelPlan, Query, Question
from rs_sat.runtime.job import Job

_MOST_CONSTRAINTS_NAMED = 3


def plan_labels(model: Model, job: Job, *, strategy: str = "uncertainty", interactive: bool = False) -> LabelPlan:
    """The intended mapping answers, unless the caller does. An answer of None ends the questions."""
    job.known(plan := LabelPlan(scope=scope_of(model, job), status="unknown", strategy=strategy))
    inquiry = Inquiry(model, job)
    lowering = inquiry.lowering
    if cause := violation(lowering):
        return replace(plan, status="intended-invalid", violation=cause)
    valid, kind = inquiry.count
    concepts = max((len(output.domain) for output in lowering.outputs), default=0)
    bounds = query_bounds(valid, kind, concepts, sum(len(each) > 1 for each in inquiry.possible))
    plan = replace(
        plan, status="shortcuts" if bounds[1] else "shortcut-free", valid=valid, kind=kind, query_bounds=bounds
    )
    unasked = Random(job.seed).sample(range(len(lowering.outputs)), len(lowering.outputs))
    history = [inquiry.possible]
    while any(len(each) > 1 for each in inquiry.possible):
        job.known(plan)
        job.progress(f"choosing query {len(plan.queries) + 1}")
        output = unasked.pop() if strategy == "random" else _most_telling(inquiry, strategy)
        concept: Value | None = lowering.intended[output]
        if interactive:
            concept = _ask(
                lowering,
                output,
                Question(lowering.outputs[output].name, history[-1][output], *inquiry.count),
                history,
                plan.queries,
                job,
            )
        if concept is None:
            return replace(plan, stopped="interrupt")
        if len(inquiry.possible[output]) > 1:
            inquiry = inquiry.given(output, concept)
        history.append(inquiry.possible)
        plan = replace(plan, queries=(*plan.queries, Query(lowering.outputs[output].name, concept, *inquiry.count)))
    return replace(plan, mapping=lowering.named(tuple([each[0] for each in inquiry.possible])))


def _most_telling(inquiry: Inquiry, strategy: str) -> int:
    """The output with the most concepts left, or whose answer leaves the fewest mappings in expectation."""
    varying = [output for output, concepts in enumerate(inquiry.possible) if len(concepts) > 1]
    if strategy == "uncertainty":
        return max(varying, key=lambda output: len(inquiry.possible[output]))
    return min(varying, key=lambda output: sum(ways * ways for ways in inquiry.marginals[output].values()))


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
    if isinstance(lowering, TaskLowering | JointLowering):
        task = lowering.task
        written = tuple([constraint for constraint in written if constraint.text])
        causes = ["the training labels"] + ["the annotations"] * bool(task.annotated)
        causes += ["the pins"] * bool(task.pins) + ["the constraints"] * bool(task.constraints)
    causes += ["being one-to-one"] * any(output in group for group in lowering.base.one_to_one)
    involved = [spelt(c, 80) for c in written if c.expr.scope >> output & 1][:_MOST_CONSTRAINTS_NAMED]
    return f"{' and '.join(causes)} rule it out" + (f" (see {'; '.join(involved)})" if involved else "")
