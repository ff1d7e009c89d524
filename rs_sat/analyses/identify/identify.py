"""From labels alone: what are the concepts of the items, and which few items should be labelled?"""

from __future__ import annotations

import os
from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, Any, NamedTuple, Unpack

from rs_sat.analyses.command import Call, Command, Input
from rs_sat.analyses.identify.result import Identification
from rs_sat.analyses.options import Options
from rs_sat.analyses.result import Scope
from rs_sat.engines.valid import ValidMappings
from rs_sat.errors import InputError, Location
from rs_sat.formats.items.sources import portable_by_item, portable_examples
from rs_sat.formats.tables.cells import Values
from rs_sat.model.expr import Value
from rs_sat.model.items import Item
from rs_sat.model.task import Task
from rs_sat.options import Option, whole
from rs_sat.runtime.job import Job

if TYPE_CHECKING:
    from rs_sat.analyses.identify.inquiry import Inquiry

SKIP = "<skip>"
"""The answer for an item whose value nobody can tell."""
_ABOUT_SUPPORTS = ("support", "subsample", "annotate", "tolerance", "test", "test_label")


class ItemQuestion(NamedTuple):
    """Asks for the value of an item. `so_far` is the headline of what is known. A `check` is drawn at random."""

    item: Item
    type: str
    values: tuple[Value, ...]
    is_check: bool
    so_far: str

    def value_of(self, answer: object) -> Value:
        return Values(self.values).read(answer, f"the type {self.type}", Location(f"the answer for {self.item}"))


def identify(
    source: Input,
    examples: Any,
    *,
    groups: Any = None,
    features: Any = None,
    clusters: int | None = None,
    known: Any = None,
    checked: Any = None,
    answer: Callable[[Any], object] | None = None,
    **options: Unpack[Options],
) -> Identification:
    """Finds the values of the items that fit the most labels, looks for a rival, and names the item to label next.

    `examples` is a CSV file, a frame, an array with the slots and then the label in each row, or a pair
    `(items, labels)`. The others are files, frames with a column `item`, dicts by item, or arrays by row number.
    `answer` gives the value of an item, or None to stop. It is asked until no rival is found, and then for the check.
    """
    if answer is not None and not callable(answer):
        raise InputError(f"answer must be a function from an item to its value, not {answer!r:.60}")

    def ask(question: ItemQuestion) -> Value | None:
        given = answer(question.item) if answer else None
        return None if given is None else question.value_of(given)

    tables = {"groups": groups, "features": features, "known": known, "checked": checked}
    return inquire(source, examples, ask if answer else None, clusters=clusters, **tables, **options)


def inquire(
    source: Input, examples: Any, ask: Callable[[ItemQuestion], Value | None] | None, **options: Any
) -> Identification:
    """As `identify`, for a caller that wants to see whole questions."""
    columns = {"groups": "group", "features": "features", "known": "value", "checked": "value"}
    tables = {name: portable_by_item(options.pop(name, None), name, column) for name, column in columns.items()}
    clusters = COMMAND.checked(clusters=options.pop("clusters", None))["clusters"]
    if tables["groups"] is not None and tables["features"] is not None:
        raise InputError("--features makes the groups, so --groups cannot be given too; leave one out")
    if clusters and tables["features"] is None:
        raise InputError("--clusters says how many groups to make from --features; give those too")
    for name in _ABOUT_SUPPORTS:
        if options.get(name) is not None:
            raise InputError(
                f"--{name.replace('_', '-')} does not apply to `identify`, whose rows are the examples; leave it out"
            )
    arguments = {"examples": portable_examples(examples), "clusters": clusters, "interactive": ask is not None}
    call = Call(_identify, Identification(), source, options, **arguments, **tables)
    call.reading["rules_only"] = True
    call.answer = ask
    return call.wait()


def _identify(valid: ValidMappings, job: Job, interactive: bool, **given: Any) -> Identification:
    task = valid.model
    if not isinstance(task, Task) or not task.slots:
        raise InputError("`identify` needs the slots and labels of a Task", Location(task.source.name))
    if task.source.chance:
        cause = "`identify` does not take labels that depend on chance, since no row fits or fails for certain"
        raise InputError(cause, Location(task.source.name))
    inquiry = _opened(task, job, **given)
    scope = Scope(tables=(inquiry.examples.use,))

    def tell(result: Identification) -> Identification:
        job.known(result := replace(result, scope=scope))
        return result

    job.progress("finding the values that fit best")
    inquiry.solve(tell)
    result = tell(inquiry.result())
    while interactive:
        is_check = result.status != "ambiguous"
        wanted = inquiry.to_check() if is_check else inquiry.most_telling()
        if not wanted:
            break
        item, kind = wanted[0], inquiry.examples.types[wanted[0]]
        headline = result.summary().headline
        value = job.ask(ItemQuestion(inquiry.examples.items[item], kind, task.types[kind], is_check, headline))
        if value is None:
            break
        if value == SKIP:
            inquiry.skipped.add(item)
        elif is_check:
            inquiry.checked[item] = value
        else:
            inquiry.known[item] = value
            inquiry.solve(tell)
        result = tell(inquiry.result())
    return result


def _opened(
    task: Task, job: Job, examples: Any, groups: Any, features: Any, clusters: int | None, known: Any, checked: Any
) -> Inquiry:
    from rs_sat.analyses.identify.clusters import Grouping, clustered
    from rs_sat.analyses.identify.inquiry import Inquiry
    from rs_sat.formats.items.by_item import read_answers, read_features, read_groups
    from rs_sat.formats.items.examples import read_examples
    from rs_sat.formats.traces.items import read_item_traces

    job.progress("reading the examples")
    task, rows = read_item_traces(examples, task) if task.traces else (task, read_examples(examples, task))
    answers = {
        name: {} if source is None else read_answers(source, rows, task, name)
        for name, source in (("known", known), ("checked", checked))
    }
    grouping = None if groups is None else Grouping(read_groups(groups, rows))
    if features is not None:
        job.progress("clustering the items")
        grouping = clustered(read_features(features, rows), rows, task, clusters, job.seed)
    inquiry = Inquiry(task, rows, grouping, job.seed)
    inquiry.known, inquiry.checked = answers["known"], answers["checked"]
    return inquiry


def _file(help: str) -> Option:
    return Option(help, "FILE", "the name of a file", lambda name: isinstance(name, str | os.PathLike))


_EXAMPLES = _file("a table with the name of an item in the column of each slot, and the label")
COMMAND = Command(
    identify,
    {
        "examples": _EXAMPLES._replace(metavar="EXAMPLES", action="positional"),
        "groups": _file("columns item and group: items that are taken to share a value, such as a model's predictions"),
        "features": _file("a column item and a vector for each, from which the groups are made"),
        "clusters": whole("how many groups to make for each type (default: 4 for each value)", least=1),
        "known": _file("columns item and value: the answers so far"),
        "checked": _file("the same for items drawn at random, which only measure the accuracy"),
    },
)
