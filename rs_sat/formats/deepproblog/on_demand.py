"""A query that is too large to ground, as a label function that ProbLog runs on just the worlds that are needed."""

from __future__ import annotations

from fractions import Fraction
from random import Random
from typing import Any

from problog.formula import LogicFormula
from problog.logic import is_ground

from rs_sat import tuning
from rs_sat.errors import GaveUp, InputError
from rs_sat.formats.deepproblog.engine import Slot
from rs_sat.formats.deepproblog.labels import label_of
from rs_sat.formats.deepproblog.one_world import WorldEngine
from rs_sat.formats.deepproblog.program import Program
from rs_sat.formats.deepproblog.slots import Slots, word
from rs_sat.formats.deepproblog.training import negatives_shown, shared_inputs
from rs_sat.formats.files import File
from rs_sat.formats.logic.chance import outcome_name
from rs_sat.formats.options import Options
from rs_sat.formats.python.functions import LabelFunction
from rs_sat.formats.unlabelled import with_labelled
from rs_sat.model.expr import Value, Variable
from rs_sat.model.problem import Source
from rs_sat.model.task import Task


class _Runner:
    """The label of the program's only query in one world, given as the values of `slots`."""

    def __init__(
        self, file: File, queries: tuple[str, ...], positive: bool, negatives: bool, slots: tuple[Slot, ...] = ()
    ) -> None:
        self._recipe = (file._replace(path=""), queries, positive, negatives)
        self._positive, self._negatives, self.slots = positive, negatives, slots
        self.program = Program(file, queries)
        self.engine = WorldEngine(self.program)
        self._database = self.engine.prepare(self.program.rules)

    def __reduce__(self) -> tuple[Any, ...]:
        return _Runner, (*self._recipe, self.slots)

    def __call__(self, *world: Value) -> Value | None:
        networks = self.program.networks
        label = self.label({s: networks[s.network].values.index(v) for s, v in zip(self.slots, world, strict=True)})
        if self.engine.doubt or not self.engine.slots.keys() <= set(self.slots):
            cause = "this world calls a further network or tests an unbound variable, which no world tried before did"
            raise InputError(f"{cause}; leave out --support, so that the whole query is ground", self.program.place)
        return label

    def label(self, world: dict[Slot, int]) -> Value | None:
        query, self.engine.world = self.program.queries[0], world
        with self.engine.explaining(f"in the query {query.text}"):
            goal = query.head.with_args(*[None] * query.head.arity)
            answers = self.engine.answers(self._database, goal, LogicFormula())
        if not all(key == LogicFormula.TRUE and is_ground(*args) for args, key in answers):
            raise InputError(f"an answer of {query.text} is not definite; leave out --support", self.program.place)
        if not query.head.args:
            return 1 if answers else None if self._positive else 0
        labels = {label_of(args): Fraction(1) for args, _ in answers}
        if len(labels) > 1 and not self._negatives:  # A function's labels must be kept, so a mapping could add none.
            cause = f"{query.text} has several answers in some world, and is too large to ground"
            remedy = "give --with-negatives if training shows the false answers too, or else leave out --support"
            raise InputError(f"{cause}; {remedy}", self.program.place)
        return outcome_name(labels) if labels else None


def read_on_demand(file: File, options: Options) -> Task:
    """Gives up on chance, lookup tables, several answers and tests of unbound variables, which need the whole query."""
    runner, random = _Runner(file, tuple(options.query), options.positive_only, options.with_negatives), Random(0)
    program, engine = runner.program, runner.engine
    labelled = []
    for _ in range(tuning.TRIED_WORLDS):  # The slots are whatever these worlds call.
        sizes = {slot: len(program.networks[slot.network].values) for slot in engine.slots}
        world = {slot: random.randrange(size) for slot, size in sizes.items()}
        try:
            if runner.label(world) is not None:
                labelled.append(world)
        except InputError:  # Grounding the whole query copes with it, or explains it better.
            raise GaveUp from None
    met = Slots(program)
    met.add(engine.slots)
    calls = met.divided(None)
    if engine.doubt or not labelled or len(calls.perceived) < len(engine.slots):
        raise GaveUp
    runner.slots, query = tuple(engine.slots), program.queries[0]
    slots = tuple(Variable(index, name, call.domain) for index, (name, call) in enumerate(calls.perceived.items()))
    example = tuple(slot.domain[labelled[0].get(call, 0)] for slot, call in zip(slots, runner.slots, strict=True))
    function = LabelFunction(runner, slots, word(str(query.goal.functor), "query"), program.place)
    note = (
        f"{query.text} is too large to ground, so ProbLog runs it on the listed worlds and on what mappings make of "
        "them."
    )
    labels = tuple(function.labels(lambda: [example]))
    left_open = [*calls.open, *shared_inputs(calls.images, is_task=True)]
    if not (query.head.args or options.positive_only or options.with_negatives):
        left_open.append(negatives_shown([query], "positives", [label.name for label in labels]))
    source = Source(notes=(*calls.notes, note), open=tuple(left_open))
    return with_labelled(Task(slots, calls.types, labels, source=source)).widened()
