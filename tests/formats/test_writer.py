import random
from dataclasses import fields, replace
from itertools import product

import pytest

from rs_sat.errors import InputError
from rs_sat.formats.registry import instances, load
from rs_sat.formats.yaml.writer import dump
from rs_sat.model import ops
from rs_sat.model.evaluate import evaluate
from rs_sat.model.expr import Variable
from rs_sat.model.problem import Candidate, Formula, Label, Problem, Source, Text
from rs_sat.model.task import Annotation, Task

AWKWARD = [
    *["no", "<b>", "=1+1", "null", "true", "3", "0..9", "a: b", "a #b", "it's", '"', "\\", "`", "é", "😀", "[", "*a"],
    *["if", "sum", "a,b", "x[1]", "1e3", "~", "-", "bool", "value", "when", "world", "slots", "a" * 1500],
]


@pytest.fixture
def read(tmp_path):
    def read(text):
        (tmp_path / "model.yaml").write_text(text, encoding="utf-8")
        return load(tmp_path / "model.yaml")

    return read


def meaning(part):
    """A model without its texts and locations. Equal expressions are one object."""
    if isinstance(part, Problem | Task):
        return {f.name: meaning(getattr(part, f.name)) for f in fields(part) if f.name not in ("source", "defines")}
    if isinstance(part, Formula | Text):
        return part[0]
    if isinstance(part, Candidate):
        return meaning(part[:-1])
    return tuple(map(meaning, part)) if isinstance(part, tuple) else part


def valid(problem, candidates=()):
    conditions = [*problem.constraints, *(candidate.constraint for candidate in candidates)]
    return {
        values[: len(problem.outputs)]
        for values in product(*(variable.domain for variable in problem.variables))
        if all(len({values[i] for i in group}) == len(group) for group in problem.one_to_one)
        and all(evaluate(condition.expr, values) for condition in conditions)
    }


@pytest.mark.parametrize("name", [name for name, _ in instances()])
def test_an_instance_survives(read, name):
    model = load(name)
    again = read(dump(model))
    assert meaning(again) == meaning(model)
    assert again.defines == model.defines
    assert dump(again) == dump(model)


def test_every_part_of_a_task_survives_in_the_users_words(read):
    task = read("""
types: {digit: 0..9, lamp: [no, 3, -1]}
slots:
  cell: digit[2][2]
  light: lamp
define:
  total: >
    sum(x for row in cell
        for x in row)
label:
  value: {value: total % 3, when: light == no}
  when: cell[0][0] * 1
support: {where: total < 30}
annotated: [[1, 2, 3, 4, no], {world: [0, 0, 0, 0, -1], slots: ["cell[1]"]}]
architecture: per-slot
mappings: bijective
pins: [light(no), "cell[0][0](3)"]
constraints: [light(3) != no]
candidates:
  - {name: "a: b", cost: 1e-7, label: [total, light]}
  - {name: 7, pins: [light(3)], constraint: light(3) == 3, label: total}
  - {name: nothing, pins: []}
""")
    text = dump(task)
    assert meaning(read(text)) == meaning(task)
    assert read(text).defines == task.defines
    for kept in ("digit: 0..9", "cell: digit[2][2]", "cell[0][0] * 1", "where: total < 30"):
        assert kept in text


def test_the_labels_of_a_comprehension_are_written_out(read):
    task = read("slots: {x: 'bool[3]'}\nlabel: '[x[i] + x[i + 1] for i in range(2)]'\nsupport: []")
    assert meaning(read(dump(task))) == meaning(task)


@pytest.mark.parametrize("name", AWKWARD, ids=lambda name: ascii(name[:9]))
def test_an_awkward_name_survives_in_every_place(read, name):
    values = (name, "other")
    a, b = Variable(0, name, values), Variable(1, "b", values)
    formula = Formula(ops.or_(ops.eq(ops.var(a), ops.var(b)), ops.eq(ops.var(a), ops.const(name))))
    problem = Problem((a, b), values, (formula,), candidates=(Candidate(name, 2, (Text(name),)),))
    again = read(dump(problem))
    assert (again.outputs, again.intended, valid(again)) == (problem.outputs, values, valid(problem))
    assert meaning(again.candidates) == meaning(problem.candidates)

    kind = "kind" if name == "bool" else name
    task = Task((a, b), (kind, kind), (Label(name, formula),), (values,), (Annotation(values, (0,)),))
    again = read(dump(task))
    assert meaning(replace(again, labels=())) == meaning(replace(task, labels=()))
    assert again.labels[0].name == name
    for world in product(values, repeat=2):
        assert evaluate(again.labels[0].value.expr, world) == evaluate(formula.expr, world)


def test_slots_keep_their_order_when_an_array_is_scattered(read):
    names = ["x[1]", "x[0]", "y[0]", "world", "y[1]", "slots"]
    slots = tuple(Variable(i, name, (0, 1)) for i, name in enumerate(names))
    task = Task(slots, ("bool",) * 6, (), annotated=(Annotation((0,) * 6, (3,)),))
    assert meaning(read(dump(task))) == meaning(task)


@pytest.mark.parametrize("seed", range(40))
def test_outputs_with_different_domains_keep_their_valid_mappings(read, seed):
    rng = random.Random(seed)
    domains = [rng.sample(range(1, 5), 2), rng.sample(range(-2, 4), 3), ["red", 1], [0, 1]]
    variables = tuple(Variable(i, f"v{i}", domain) for i, domain in enumerate(domains))
    a, b, colour, spare = map(ops.var, variables)
    arithmetic = ops.le(ops.add(rng.choice([ops.floordiv, ops.mod, ops.mul])(b, a), spare), ops.const(rng.randrange(2)))
    problem = Problem(
        variables[:3],
        tuple(domain[0] for domain in domains[:3]),
        (Formula(ops.or_(arithmetic, ops.eq(colour, a))),),
        variables[3:],
        mappings=rng.choice(["all", "bijective"]),
        candidates=(Candidate("less", constraint=Formula(ops.lt(b, a))),),
        groups=rng.choice([None, ((0, 1),)]),
    )
    again = read(dump(problem))
    assert again.intended == problem.intended
    assert valid(again) == valid(problem)
    assert valid(again, again.candidates) == valid(problem, problem.candidates)


def test_a_readers_notes_become_comments():
    problem = replace(load("four-node"), source=Source(notes=("assumed\noutputs: []",)))
    assert dump(problem).startswith("# assumed\n# outputs: []\n")


@pytest.mark.parametrize(("name", "domain", "cause"), [("a\nb", (0,), "printable"), ("a", (3, "3"), "spelt alike")])
def test_what_a_file_cannot_hold_is_refused(name, domain, cause):
    with pytest.raises(InputError, match=cause):
        dump(Problem((Variable(0, name, domain),), domain[:1]))
