import random
from collections import Counter
from itertools import product
from math import factorial, prod

import pytest

from rs_sat.analyses.count.count import count_solutions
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


def exact(name):
    result = count_solutions(name)
    assert result.kind == "exact"
    return int(result.valid)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        # The obstacles permute, as do three triples of turn concepts; the left blockers may read anything.
        ("bdd-oia", factorial(4) * factorial(3) ** 3 * 21**3),
        # Any permutation of colours, shapes and materials, with any table of sizes.
        ("cle4evr", 2 * factorial(3) * 2 * 3**3),
        ("kandinsky", factorial(3) ** 2),
        # The sums leave d and 9 - d, and the products rule out the second.
        ("mnist-math", 1),
        # Adding a repdigit to itself fixes its digit.
        ("multi-digit-addition", 1),
        ("sudoku", factorial(9)),
    ],
)
def test_a_whole_domain_has_its_closed_form(name, expected):
    assert exact(name) == expected


def generated_scenes():
    """The scenes of SDD-OIA, built as its generator draws them. A side is (lane, follow, obstacle, solid line)."""
    usual = [(0, 0, 0, 0), (1, 0, 0, 0), (1, 1, 0, 0), (1, 0, 1, 0), (1, 0, 0, 1), (1, 0, 1, 1)]
    turns = list(product([(1, 0, 0, 0), (1, 1, 0, 0)], [(0, 1, 0, 0), (0, 0, 1, 0)]))
    turns += [pair[::-1] for pair in turns]
    at_most_one = [(0, 0, 0), (1, 0, 0), (0, 1, 0), (0, 0, 1)]
    for (red, green, sign), (car, other, follow), person, rider in product(at_most_one, at_most_one, (0, 1), (0, 1)):
        front = (green, follow, 1 - max(car, person, rider, other), red, sign, car, person, rider, other)
        for sides in [*product(usual, usual), *([] if red or sign else turns)]:
            left, right = ((lane, green, ahead, 1 - lane, *blocks) for lane, ahead, *blocks in sides)
            yield front + left + right


def test_sdd_oia_has_the_generators_scenes():
    task, scenes = load("sdd-oia"), set(generated_scenes())
    per_label = Counter(map(labeller(task), scenes))
    assert [per_label[label] for label in sorted(per_label)] == [64, 48, 48, 16, 960, 592, 592, 240]
    inside = Evaluator([task.support.expr])
    nearby = {(*scene[:i], 1 - scene[i], *scene[i + 1 :]) for scene in sorted(scenes)[::13] for i in range(21)}
    assert all(inside(world)[0] == (world in scenes) for world in scenes | nearby)


def test_sdd_oia_against_a_count_over_sets_of_scenes():
    scenes = list(generated_scenes())
    labels = list(map(labeller(load("sdd-oia")), scenes))
    slots, (stop, _, *turns) = (
        [sum(bit << i for i, bit in enumerate(column)) for column in zip(*rows, strict=True)]
        for rows in (scenes, labels)
    )

    def unions(*choices):
        """In how many ways each set of scenes is the union of one set from each choice."""
        ways = Counter([0])
        for choice in choices:
            longer = Counter()
            for (union, n), chosen in product(ways.items(), choice):
                longer[union | chosen] += n
            ways = longer
        return ways

    def turn_ways(turn):
        allowing = [(on, n) for on, n in unions(*[slots] * 3).items() if on & turn == turn]
        blocking = unions(*[[slot for slot in slots if not slot & turn]] * 3).items()
        return sum(n * m for (on, n), (off, m) in product(allowing, blocking) if on & ~off == turn)

    causes = [slot for slot in slots if not slot & ~stop]
    lights = [red & ~green for red, green in product(slots, slots) if not red & ~green & ~stop]
    assert exact("sdd-oia") == unions(lights, *[causes] * 5)[stop] * prod(map(turn_ways, turns)) * 21**2


def test_bdd_oia_trains_on_the_possible_worlds():
    task, small = load("bdd-oia"), labeller(load("bdd-oia-21"))
    draw, label, inside = random.Random(0), labeller(task), Evaluator([task.support.expr])
    worlds = [front + tuple(draw.choices((0, 1), k=12)) for front in product((0, 1), repeat=9)]
    assert sum(inside(world)[0] for world in worlds) * 2**12 == 835_584
    assert all(label(world) == small(world) for world in worlds)


def test_the_labels_divide_the_worlds_as_rsbench_does():
    cle4evr, kandinsky = load("cle4evr"), load("kandinsky")
    assert Counter(map(labeller(cle4evr), product(*(slot.domain for slot in cle4evr.slots))))[(1,)] == 108
    label = labeller(load("mnist-math"))
    halves = [label(digits * 2) for digits in product(range(10), repeat=4)]
    assert list(map(sum, zip(*halves, strict=True))) == [670, 570]
    label, shapes, (r, y, b) = labeller(kandinsky), kandinsky.slots[0].domain, kandinsky.slots[-1].domain
    # Renaming the shapes keeps the label, so the first can stay fixed. These colours never agree.
    agreeing = 3 * sum(label((shapes[0], *rest, r, r, r, r, y, b, r, r, y))[0] for rest in product(shapes, repeat=8))
    assert 3**18 - (3**9 - agreeing) ** 2 == 202_242_825


def test_sudoku_checks_rows_columns_and_boxes():
    label = labeller(load("sudoku"))
    board = [(3 * row + row // 3 + column) % 9 + 1 for row in range(9) for column in range(9)]
    assert label(board) == (1,)
    assert label([board[1], board[0], *board[2:]]) == (0,)
    assert label([board[9], *board[1:9], board[0], *board[10:]]) == (0,)
    assert label([(row + column) % 9 + 1 for row in range(9) for column in range(9)]) == (0,)
