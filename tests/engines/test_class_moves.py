"""Every analysis of a class table against a brute force that tries all the mappings and measures all the distances."""

import itertools
import random
from collections import Counter

import pytest

import rs_sat
from rs_sat import tuning
from rs_sat.analyses.repair.repair import _repair
from rs_sat.engines.classes.count import count_by_moves
from rs_sat.engines.classes.risk import _most_by_distance
from rs_sat.engines.valid import ValidMappings
from rs_sat.formats import registry
from rs_sat.lowering.search import Search
from rs_sat.runtime.job import Job


class Case:
    """A random table, with the errors of each of its mappings."""

    def __init__(self, seed, sizes=None, **fixed):
        draw = random.Random(seed)
        sizes = sizes or draw.choice([[2] * 5, [2] * 5, [2] * 4, [2, 2, 3], [3, 2, 2, 2]])
        worlds = list(itertools.product(*map(range, sizes)))
        self.rows = draw.sample(worlds, draw.randint(2, 4))
        self.counts = [draw.choice([1, 1, 2, 5, 0]) for _ in self.rows[1:]] + [1]
        self.match = fixed.pop("match", draw.choice(["exact", "nearest", "nearest"]))
        self.options = {"mappings": draw.choice(["all", "all", "bijective"]), "tolerance": draw.choice([None, 1, 3])}
        self.options |= fixed
        table = rs_sat.make_class_task(self.rows, match=self.match, counts=self.counts)
        self.task = registry.override(table, **{k: v if v is None else str(v) for k, v in self.options.items()})
        self.domains = [slot.domain for slot in self.task.slots]
        self.intended = tuple(value for domain in self.domains for value in domain)
        self.scores = dict(self._scores())
        self.valid = {m for m, (errors, _) in self.scores.items() if errors <= (self.options["tolerance"] or 0)}

    def _scores(self):
        bijective = self.options["mappings"] == "bijective"
        weights = [min(n, 1) for n in self.counts] if self.options["tolerance"] is None else self.counts
        tables = [itertools.permutations(d) if bijective else itertools.product(d, repeat=len(d)) for d in self.domains]
        for choice in itertools.product(*tables):
            errors = concepts = 0
            for row, weight in zip(self.rows, weights, strict=True):
                seen = [table[d.index(value)] for table, d, value in zip(choice, self.domains, row, strict=True)]
                apart = {other: sum(a != b for a, b in zip(seen, other, strict=True)) for other in self.rows}
                own = apart.pop(row)
                errors += weight * (own > 0 if self.match == "exact" else own >= min(apart.values()))
                concepts += weight * own
            yield tuple(value for table in choice for value in table), (errors, concepts)

    def engine(self):
        return ValidMappings(self.task, Job())

    def changed(self, mapping):
        return {i for i, (was, now) in enumerate(zip(self.intended, mapping, strict=True)) if was != now}


@pytest.mark.parametrize("seed", range(60))
def test_verdict_count_and_listing(seed):
    case = Case(seed)
    found = case.engine().find_shortcut()
    assert found is None if len(case.valid) == 1 else found.mapping in case.valid - {case.intended}
    assert case.engine().count()[:2] == (len(case.valid), "exact")
    listed = [mapping for _, run in case.engine().shortcuts() for mapping in run]
    assert Counter(listed) == Counter(case.valid - {case.intended})
    assert count_by_moves(case.engine().lowering.moves, 0, lambda _: None).valid <= len(case.valid)


@pytest.mark.parametrize("seed", range(100, 130))
def test_the_constraints_allow_just_the_valid_mappings(seed, monkeypatch):
    """Both those that a solver learns one rival at a time, and all of them at once. Odd seeds do without moves."""
    if seed % 2:
        monkeypatch.setattr(tuning, "CLASS_MOVE_CELLS", 0)
    case = Case(seed, sizes=[2, 2, 3] if seed % 3 == 0 else [2] * 4)
    assert set(Search(case.engine().lowering).mappings()) == case.valid
    assert ValidMappings(case.engine().as_problem(), Job()).count().valid == len(case.valid)


@pytest.mark.parametrize("seed", range(200, 225))
def test_a_repair_by_pins_is_a_smallest_one(seed):
    case = Case(seed, sizes=[2, 2, 3] if seed % 2 else [2] * 4)
    needs = [case.changed(mapping) for mapping in case.valid - {case.intended}]
    outputs = range(len(case.intended))
    subsets = (pins for size in range(len(outputs) + 1) for pins in itertools.combinations(outputs, size))
    fewest = next(pins for pins in subsets if all(need.intersection(pins) for need in needs))
    found = _repair(case.engine(), Job())
    pins = {case.engine().lowering.names.index(name) for name in found.added}
    assert (found.cost, found.optimal) == (len(fewest), True)
    assert all(need & pins for need in needs)


@pytest.mark.parametrize("seed", range(300, 312))
def test_a_repair_by_annotations_is_a_smallest_one(seed):
    case = Case(seed, sizes=[2] * 5, match="nearest", mappings="all")
    needs = [case.changed(mapping) for mapping in case.valid - {case.intended}]
    trained = [row for row, count in zip(case.rows, case.counts, strict=True) if count]
    subsets = (rows for size in range(len(trained) + 1) for rows in itertools.combinations(trained, size))
    shown = {rows: {2 * slot + value for row in rows for slot, value in enumerate(row)} for rows in subsets}
    fewest = next((len(rows) for rows in shown if all(need & shown[rows] for need in needs)), None)
    found = _repair(case.engine(), Job(), by="annotations")
    assert found.status == "impossible" if fewest is None else found.cost == fewest


@pytest.mark.parametrize("seed", range(400, 412))
def test_the_frontier_and_the_margin(seed):
    import ortools.sat.python.cp_model  # noqa: F401 (loaded once, for all the entrants)

    tolerance = seed % 4
    case = Case(seed, tolerance=tolerance)
    harmful = {score for score in case.scores.values() if score[1]}
    within = {score for score in harmful if score[0] <= tolerance}
    best = sorted(a for a in within if not any(b != a and b[0] <= a[0] and b[1] >= a[1] for b in within))
    found = case.engine().frontier(lambda _: None)
    assert found.complete and found.margin_proved
    assert [point[:2] for point in found.points if point.extra_errors <= tolerance] == best
    assert all(case.scores[point.mapping] == point[:2] for point in found.points)
    assert found.points[0].extra_errors == min(harmful)[0]


@pytest.mark.parametrize("seed", range(500, 530))
def test_the_bound_from_distances_holds(seed):
    case = Case(seed, tolerance=seed % 3)
    assert _most_by_distance(case.engine().lowering.moves) >= max(case.scores[mapping][1] for mapping in case.valid)


@pytest.mark.parametrize("raced_terms", [0, tuning.CLASS_RACED_TERMS])
def test_samples_reach_every_valid_mapping_and_no_other(raced_terms, monkeypatch):
    monkeypatch.setattr(tuning, "CLASS_RACED_TERMS", raced_terms)
    case = Case(3, sizes=[2] * 4, match="nearest", mappings="all", tolerance=1)
    assert len(case.valid) > 5
    assert set(itertools.islice(case.engine().samples().rows, 30 * len(case.valid))) == case.valid


def nearest_class(rows, world):
    apart = [sum(a != b for a, b in zip(world, row, strict=True)) for row in rows]
    return apart.index(min(apart)) if apart.count(min(apart)) == 1 else None


ROWS = [(0, 0, 0, 1), (1, 1, 1, 0), (1, 0, 0, 0)]
WORLDS = list(itertools.product((0, 1), repeat=4))
TABLES = list(itertools.product(itertools.product((0, 1), repeat=2), repeat=4))


@pytest.mark.parametrize("match", ["exact", "nearest"])
@pytest.mark.parametrize("support", ["all", WORLDS[1::2], ROWS[:2]])
def test_other_supports(match, support):
    def label(world):
        return nearest_class(ROWS, world) if match == "nearest" or world in ROWS else None

    worlds = [world for world in (WORLDS if support == "all" else support) if label(world) is not None]
    valid = sum(all(label(tuple(t[v] for t, v in zip(m, w, strict=True))) == label(w) for w in worlds) for m in TABLES)
    assert rs_sat.count_solutions(rs_sat.make_class_task(ROWS, match=match), support=support).valid == valid


@pytest.mark.parametrize("architecture", ["shared", "rewired", "joint"])
def test_other_architectures(architecture):
    if architecture == "joint":
        valid = 1
        for index in range(len(ROWS)):
            valid *= sum(nearest_class(ROWS, world) == index for world in WORLDS)
    else:
        shared = [[[t[v] for v in row] for row in ROWS] for t in itertools.product((0, 1), repeat=2)]
        rewired = [[[row[s] for s in reads] for row in ROWS] for reads in itertools.product(range(4), repeat=4)]
        images = shared if architecture == "shared" else rewired
        valid = sum([nearest_class(ROWS, world) for world in image] == [0, 1, 2] for image in images)
    task = rs_sat.make_class_task(ROWS, match="nearest")
    assert rs_sat.count_solutions(task, architecture=architecture).valid == valid


def test_a_wide_table_gets_a_lower_bound_and_says_that_it_cannot_be_sampled():
    draw = random.Random(0)
    task = rs_sat.make_class_task([[draw.randrange(2) for _ in range(60)] for _ in range(30)], match="nearest")
    count = rs_sat.count_solutions(task)
    assert (count.status, count.kind) == ("shortcuts", "lower-bound")
    assert 2**30 < count.valid < 4**60
    with pytest.raises(rs_sat.RsSatError, match="too many valid mappings"):
        rs_sat.sample(task).to_array()


def test_a_wide_table_with_no_moves_is_counted_up_to_the_cap():
    draw = random.Random(0)
    task = rs_sat.make_class_task([[draw.randrange(12) for _ in range(30)] for _ in range(40)], match="nearest")
    count = rs_sat.count_solutions(task, mappings="bijective", cap=3)
    assert (count.shortcuts, count.kind) == (3, "lower-bound")


@pytest.mark.parametrize("match", ["exact", "nearest"])
def test_wrong_labels_under_a_tolerance(match):
    rows = [(ROWS[0], 0, 3), (ROWS[0], 2, 1), (ROWS[1], 1, 2), (ROWS[2], 2, 1), (ROWS[2], "none", 1)]

    def errors(tables):
        seen = {world: tuple(table[v] for table, v in zip(tables, world, strict=True)) for world in ROWS}
        labels = {w: nearest_class(ROWS, p) if match == "nearest" or p in ROWS else None for w, p in seen.items()}
        return sum(count for world, label, count in rows if labels[world] != label)

    support = [{"c": list(world), "label": label, "count": count} for world, label, count in rows]
    task, noise = rs_sat.make_class_task(ROWS, match=match), errors([(0, 1)] * 4)
    count = rs_sat.count_solutions(task, support=support, tolerance=2)
    assert count.valid == sum(errors(tables) <= noise + 2 for tables in TABLES)
    margin = min(errors(tables) for tables in TABLES if tables != ((0, 1),) * 4) - noise
    assert rs_sat.risk(task, support=support, tolerance=2).margin == margin
