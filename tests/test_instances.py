from itertools import product

import pytest

from rs_sat.errors import InputError
from rs_sat.formats.registry import instances, load
from rs_sat.model.evaluate import Evaluator
from rs_sat.model.problem import Problem

OUR_SAMPLES = {"mnist-math-4": 1, "bdd-oia-21": 8, "sdd-oia-21": 8, "cle4evr-8": 4, "kandinsky-8": 2}


def labeller(task):
    return Evaluator([label.value.expr for label in task.labels])


def valid(model):
    """The valid mappings of a Problem, or of a Task with one shared table, by backtracking."""
    if isinstance(model, Problem):
        holds = Evaluator([constraint.expr for constraint in model.constraints])
        return [values for values in product(*(output.domain for output in model.outputs)) if all(holds(values))]
    label, domain = labeller(model), model.slots[0].domain
    worlds = model.rows or list(product(domain, repeat=len(model.slots)))
    tables = [()]
    for value in domain:
        due = [(world, label(world)) for world in worlds if max(world) == value]
        longer = ((*table, image) for table in tables for image in domain)
        tables = [table for table in longer if all(label([table[v] for v in world]) == y for world, y in due)]
    return tables


@pytest.mark.parametrize(
    ("name", "shortcuts", "bijective"),
    [("mnist-xor", 1, 1), ("mnist-half", 2, 0), ("four-node", 15, 7), ("successor-mod-3", 2, 2)],
)
def test_the_published_counts(name, shortcuts, bijective):
    found = valid(load(name))
    assert len(found) - 1 == shortcuts
    assert sum(len(set(mapping)) == len(mapping) for mapping in found) - 1 == bijective


def test_the_published_counts_of_evenodd():
    task = load("mnist-evenodd")
    label = labeller(task)
    assert all(label((a, b)) == (a + b,) and a % 2 == b % 2 for a, b in task.rows)
    halves = [  # no pair joins an even digit to an odd one
        [
            images
            for images in product(range(10), repeat=5)
            if all(images[a // 2] + images[b // 2] == a + b for a, b in pairs)
        ]
        for pairs in ([row for row in task.rows if row[0] % 2 == parity] for parity in (0, 1))
    ]
    found = [even + odd for even, odd in product(*halves)]
    assert (len(found) - 1, sum(len(set(mapping)) == 10 for mapping in found) - 1) == (35, 1)


@pytest.mark.parametrize("name", OUR_SAMPLES)
def test_a_row_with_our_samples_has_the_papers_size_and_says_so(name):
    task = load(name)
    (values,) = task.types.values()
    assert len(task.slots if task.architecture == "rewired" else values) == int(name.rpartition("-")[2])
    assert len(task.rows) == OUR_SAMPLES[name]
    assert dict(instances())[name].endswith(("samples are ours", "sample is ours"))


def test_the_driving_samples_cover_what_their_comments_say():
    bdd, sdd = load("bdd-oia-21"), load("sdd-oia-21")
    assert all(map(any, zip(*bdd.rows, strict=True)))
    assert all(labeller(bdd)(world)[-1] for world in bdd.rows)
    assert len(set(map(labeller(sdd), sdd.rows))) == 8


def test_the_driving_rules_divide_the_worlds_as_rsbench_does():
    label = labeller(load("bdd-oia-21"))
    fronts = [label(front + (0,) * 12) for front in product((0, 1), repeat=9)]
    possible = [labels[:2] for labels in fronts if labels[-1]]
    assert [possible.count(decision) for decision in ((0, 1), (1, 0), (0, 0))] == [196, 7, 1]
    sides = [label((0,) * 9 + side + side) for side in product((0, 1), repeat=6)]
    assert (sum(labels[2] for labels in sides), sum(labels[3] for labels in sides)) == (56, 7)


def test_parity_is_marconatos_task():
    task = load("parity-3")
    assert (task.architecture, task.support) == ("joint", None)
    assert all(labeller(task)(world) == (sum(world) % 2,) for world in product((0, 1), repeat=3))


def test_every_instance_is_described_and_a_near_name_is_suggested():
    assert all(description for _, description in instances())
    with pytest.raises(InputError, match="did you mean 'four-node'"):
        load("fournode")
