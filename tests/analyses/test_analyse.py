"""Every measure of `analyse`, and Takemura's theorems about them, against brute force."""

from collections import Counter
from itertools import combinations, count, permutations, product
from math import factorial, prod
from random import Random

import draw
import oracle
import pytest
from in_process import analyse, shares

from rs_sat.analyses.measures.bounds import fewest_queries
from rs_sat.analyses.measures.graph import constraint_graph
from rs_sat.engines.valid import ValidMappings
from rs_sat.lowering.lower import lower
from rs_sat.runtime.job import Job

KINDS = list(product(draw.ARCHITECTURES, draw.MAPPINGS))
MOST_RENAMINGS = 6000

# The definitions. A renaming is a dict from a point, which is a set's name and a concept, to a concept.


def concept_sets(spec):
    """The name of each output's set of concepts, and all the points."""
    by_table = oracle.is_task(spec) and oracle.architecture(spec) != "joint"
    type_of = oracle.slots(spec) if by_table else {}

    def set_of(output):
        if not by_table:
            return ""
        owner = output.split("(")[0]
        return type_of.get(owner, owner) if "(" in output else f"slots of {type_of[output]}"

    owner = {output: set_of(output) for output in oracle.outputs(spec)}
    return owner, {owner[output]: concepts for meant, concepts, _ in oracle.tables(spec) for output in meant}


def renamed(mapping, renaming, owner):
    return {output: renaming.get((owner[output], concept), concept) for output, concept in mapping.items()}


def key(mapping):
    return tuple(mapping.values())


def generated(generators, sets):
    """The group of these cycles of names, each element as the images of the points in order."""
    points = [(name, concept) for name, concepts in sets.items() for concept in concepts]
    plain = [len(sets) == 1 or name.startswith("slots of") for name, _ in points]
    place = {str(c) if plain[i] else f"{name}({c})": i for i, (name, c) in enumerate(points)}
    moves = [
        {place[a]: place[b] for cycle in generator for a, b in zip(cycle, cycle[1:] + cycle[:1], strict=True)}
        for generator in generators
    ]
    group, news = set(), {tuple(range(len(points)))}
    while news:
        group |= news
        news = {tuple(move.get(i, i) for i in element) for element in news for move in moves} - group
    return {tuple(points[i][1] for i in element) for element in group}


def check_symmetries(spec, valid, result):
    (owner, sets), keys = concept_sets(spec), set(map(key, valid))
    swaps = [{(name, a): b, (name, b): a} for name in sets for a, b in combinations(sets[name], 2)]
    kept = [(m, image) for swap in swaps for m in valid if key(image := renamed(m, swap, owner)) in keys]
    assert result.discriminative == (not kept)
    assert (result.transposition is None) == (not kept)
    if witness := result.transposition:
        a, b = witness.concepts
        images = [
            renamed(witness.mapping, {(name, a): b, (name, b): a}, owner) for name in sets if {a, b} <= {*sets[name]}
        ]
        assert a != b and witness.swapped in images
        assert witness.mapping in valid and witness.swapped in valid
        assert (witness.mapping != witness.swapped) == any(m != image for m, image in kept)

    if prod(factorial(len(concepts)) for concepts in sets.values()) > MOST_RENAMINGS:
        return
    points = [(name, concept) for name, concepts in sets.items() for concept in concepts]
    every = (dict(zip(points, sum(parts, ()), strict=True)) for parts in product(*map(permutations, sets.values())))
    group = [each for each in every if all(key(renamed(m, each, owner)) in keys for m in valid)]
    assert result.automorphisms == len(group)
    assert generated(result.generators, sets) == set(map(key, group))
    assert result.single_orbit == ({key(renamed(oracle.intended(spec), each, owner)) for each in group} == keys)


def check_components(spec, valid, result):
    """They partition the outputs, no edge leaves one, and unless mappings are one-to-one they are independent."""
    assert sorted(sum(result.components, ())) == sorted(oracle.outputs(spec))
    assert all(any({*edge} <= {*part} for part in result.components) for edge in result.edges or ())
    if not any(one_to_one for _, _, one_to_one in oracle.tables(spec)):
        assert prod(len({tuple(m[o] for o in part) for m in valid}) for part in result.components) == len(valid)


def check(spec, model):
    valid, result = oracle.valid_mappings(spec), analyse(model, Job())
    assert result.status == oracle.status(spec, valid)
    if result.status == "intended-invalid":
        assert result.violation and result.valid is None and shares(model, Job()).counts is None
        return
    assert (result.valid, result.kind) == (len(valid), "exact")
    assert not result.bounds

    uses = {output: Counter(m[output] for m in valid) for output in oracle.outputs(spec)}
    assert {output: sorted(each) for output, each in result.possible.items()} == {o: sorted(uses[o]) for o in uses}
    varying = {output for output in uses if len(uses[output]) > 1}
    assert set(result.disagreement) == varying
    grid = shares(model, Job())
    assert grid.valid == len(valid) and {output: +Counter(each) for output, each in grid.counts.items()} == uses

    cells, widest = [frozenset(m.items()) for m in valid], 0
    for first in cells:
        if (widest := max(widest, *[len(first - second) for second in cells])) == len(varying):
            break
    assert result.ambiguity == widest

    concepts = max((len(each) for meant, each, _ in oracle.tables(spec) if meant), default=0)
    assert result.query_bounds == (next(q for q in count() if concepts**q >= len(valid)), len(varying))

    check_components(spec, valid, result)
    check_symmetries(spec, valid, result)
    apart = sum(not varying.isdisjoint(part) for part in result.components) > 1
    by_orbit = "single-orbit" if result.single_orbit else "other"
    assert result.mechanism == ("none" if not varying else "components" if apart else by_orbit)

    if not oracle.is_task(spec):
        assert result.from_rules is None and result.from_data is None
    elif oracle.architecture(spec) != "joint":
        strict = {key: part for key, part in spec.items() if key != "tolerance"}
        everywhere = sum(map(oracle.validator(strict | {"support": "all"}), valid))
        assert (result.from_rules, result.from_data) == (everywhere - 1, len(valid) - everywhere)


@pytest.mark.parametrize("mappings", draw.MAPPINGS)
def test_problems(mappings, load, seeds):
    for seed in seeds(5):
        check(spec := draw.problem(seed, mappings, limit=300), load(spec))


@pytest.mark.parametrize("mappings", draw.MAPPINGS)
def test_problems_with_hidden_variables(mappings, load, seeds):
    specs = (draw.problem(f"hidden {seed}", mappings, limit=300) for seed in seeds(10))
    for spec in [spec for spec in specs if "hidden" in spec]:
        check(spec, load(spec))


@pytest.mark.parametrize(("architecture", "mappings"), KINDS)
def test_tasks(architecture, mappings, lowering, load, seeds):
    for seed in seeds(1):
        check(spec := draw.task(f"{lowering} {seed}", architecture, mappings, limit=800), load(spec))


@pytest.mark.parametrize(("architecture", "mappings"), KINDS)
def test_symmetric_tasks(architecture, mappings, lowering, load, seeds):
    for seed in seeds(1):
        check(spec := draw.symmetric_task(f"{lowering} {seed}", architecture, mappings, limit=800), load(spec))


@pytest.mark.parametrize(("architecture", "mappings"), [kind for kind in KINDS if kind[0] != "joint"])
def test_groups_on_all_worlds_with_pins_and_annotations(architecture, mappings, load, seeds):
    grouped = 0
    for seed in seeds(1):
        spec, rng = draw.symmetric_task(f"group {seed}", architecture, mappings, limit=800), Random(seed)
        spec |= {"support": "all", "pins": [], "annotated": [], "constraints": []}
        note = {"world": list(rng.choice(oracle.worlds(spec))), "slots": [rng.choice(list(oracle.slots(spec)))]}
        for extra in ({}, {"pins": [rng.choice(oracle.outputs(spec))]}, {"annotated": [note]}):
            check(spec | extra, model := load(spec | extra))
            grouped += ValidMappings(model, Job()).group is not None
    assert grouped


@pytest.mark.parametrize(
    "limits",
    [
        {"tuning.GROUP_MARGINAL_UNITS": 0, "tuning.TRANSPOSITION_TRIES": 0},
        {"tuning.FOLLOW_UP_UNITS": 0, "tuning.GROUP_MARGINAL_UNITS": 0, "tuning.MARGINAL_COSETS": 0},
        {"tuning.FOLLOW_UP_UNITS": 0, "tuning.GROUP_MARGINAL_UNITS": 0, "tuning.MARGINALS_BY_LISTING": 0},
    ],
)
def test_the_methods_that_large_inputs_fall_back_on(limits, load, seeds, monkeypatch):
    for name, limit in limits.items():
        monkeypatch.setattr(f"rs_sat.{name}", limit)
    for seed in seeds(1):
        check(spec := draw.problem(f"fall back {seed}", "bijective", limit=300), load(spec))
        check(spec := draw.symmetric_task(seed, "shared", "bijective", limit=120), load(spec))


@pytest.mark.parametrize("mappings", draw.MAPPINGS)
def test_more_worlds_remove_a_joint_shortcut_only_by_crowding_it_out(mappings, load):
    spec = {"slots": {"x": "bool[2]"}, "label": "x[0]", "architecture": "joint", "mappings": mappings}
    partly = {"label": {"y": {"value": "x[0]", "when": "x[0] == 1"}}}
    for each in (spec, spec | partly):
        result = analyse(load(seen := each | {"support": [[0, 0]]}), Job())
        valid, lasting = oracle.valid_mappings(seen), {m["(0, 0)"] for m in oracle.valid_mappings(each)}
        expected = (len(lasting) - 1, len(valid) - len(lasting))
        unknown = mappings == "bijective" and each != spec
        assert (result.from_rules, result.from_data) == ((None, None) if unknown else expected)


# The constraint graph


def graph_of(outputs, scopes):
    edges = {frozenset(pair) for scope in scopes for pair in combinations(scope & set(outputs), 2)}
    parts = [{output} for output in outputs]
    for scope in scopes:
        parts = [p for p in parts if not p & scope] + [scope.union(*[p for p in parts if p & scope])]
    return {frozenset(part & set(outputs)) for part in parts} - {frozenset()}, edges


def found_graph(model):
    graph = constraint_graph(space := lower(model))

    def named(sets):
        return None if sets is None else {frozenset(space.outputs[i].name for i in each) for each in sets}

    return named(graph.components), named(graph.edges)


def test_the_graph_of_a_problem_joins_what_a_constraint_names(load, seeds):
    for seed in seeds(60):
        spec, rng = draw.problem(seed) | {"concepts": "0..5", "hidden": {"h0": "0..1", "h1": "0..2"}}, Random(seed)
        spec.pop("intended", None)
        scopes = [set(rng.sample([*spec["outputs"], "h0", "h1"], rng.randint(1, 3))) for _ in range(rng.randint(0, 4))]
        spec["constraints"] = [f"{' + '.join(sorted(scope))} >= {rng.choice([0, 1])}" for scope in scopes]
        assert found_graph(load(spec)) == graph_of(spec["outputs"], scopes)


@pytest.mark.parametrize("architecture", draw.ARCHITECTURES[:4])
def test_the_graph_of_a_task_has_a_constraint_for_each_world_and_label(architecture, load, seeds, monkeypatch):
    for seed in seeds(15):
        spec, rng = draw.symmetric_task(seed, architecture, "all", limit=10**9), Random(seed)
        type_of = oracle.slots(spec)
        reads = [rng.sample(list(type_of), rng.randint(1, min(3, len(type_of)))) for _ in range(2)]
        whens = ["1", f"{rng.choice(list(type_of))} == 1"]
        spec |= {"pins": [], "annotated": [], "constraints": []}
        spec["label"] = {f"y{i}": {"value": " + ".join(reads[i]), "when": whens[i]} for i in range(2)}

        def outputs(slot, true, type_of=type_of):
            if architecture in ("shared", "per-slot"):
                return {f"{type_of[slot] if architecture == 'shared' else slot}({true[slot]})"}
            entries = {f"{slot}({true[peer]})" for peer in true if type_of[peer] == type_of[slot]}
            return {slot} | (entries if architecture == "permuted" else set())

        scopes = [
            set().union(*[outputs(slot, dict(zip(type_of, world, strict=True))) for slot in slots])
            for world in oracle.support(spec)
            for slots, when in zip(reads, whens, strict=True)
            if oracle.evaluate(when, oracle.names_in(spec, world))
        ]
        components, edges = graph_of(oracle.outputs(spec), scopes)
        assert found_graph(model := load(spec)) == (components, edges)
        with monkeypatch.context() as patch:
            patch.setattr("rs_sat.analyses.measures.graph.MOST_NODES_WITH_EDGES", 0)
            assert found_graph(model) == (components, None)


# The theorems


def test_the_theorems_on_bijections_between_as_many_concepts_as_outputs(load, seeds):
    statuses = set()
    for seed in seeds(15):
        drawn = (draw.problem(f"square {seed} {i}", "bijective", limit=3125) for i in count())
        spec = next(
            each
            for each in drawn
            if 2 < len(each["outputs"]) == len(oracle.domain(each["concepts"]))
            and oracle.validator(each)(oracle.intended(each))
        )
        valid, result, meant = oracle.valid_mappings(spec), analyse(load(spec), Job()), oracle.intended(spec)
        statuses.add(result.status)
        # Theorem 1
        assert result.discriminative or len(valid) > 1
        # Theorem 2's upper bound
        assert [m for m in valid if all(m[o] == meant[o] for o in result.disagreement)] == [meant]
        assert result.query_bounds[0] <= result.query_bounds[1] == len(result.disagreement)
        # Proposition 1
        assert (len(valid) == 1) == (result.ambiguity == 0) == (not result.disagreement)
        assert result.ambiguity <= len(result.disagreement) <= len(meant)
        # The group acts freely, so every orbit has its order. Proposition 2 is the case of order 1.
        owner, sets = concept_sets(spec)
        points = [("", concept) for concept in sets[""]]
        group = [dict(zip(points, images, strict=True)) for images in generated(result.generators, sets)]
        assert {len({key(renamed(m, each, owner)) for each in group}) for m in valid} == {result.automorphisms}
        assert len(valid) % result.automorphisms == 0
        assert result.single_orbit == (result.automorphisms == len(valid))
    assert statuses == {"shortcuts", "shortcut-free"}


def test_discrimination_is_not_sufficient(load):
    rules = ["b == (a + 1) % 3", "c == (b + 1) % 3"]
    spec = {"outputs": ["a", "b", "c"], "concepts": "0..2", "mappings": "bijective", "constraints": rules}
    result = analyse(load(spec), Job())
    assert (result.valid, result.discriminative, result.automorphisms, result.mechanism) == (3, True, 3, "single-orbit")


def test_theorem_1_needs_as_many_concepts_as_outputs(load):
    result = analyse(load({"outputs": ["a"], "concepts": "0..2", "constraints": ["a == 0"]}), Job())
    assert (result.status, result.discriminative, result.transposition.concepts) == ("shortcut-free", False, (1, 2))


def test_the_lower_query_bound_is_exact_where_floats_are_not():
    assert [fewest_queries(5**400 + more, "exact", 5) for more in (-1, 0, 1)] == [400, 400, 401]
    assert fewest_queries(5**400, "approximate", 5) == 1
