"""`diagnose` against brute force, and its answers as a user reads them."""

import json
from collections import Counter
from itertools import combinations, permutations, product
from random import Random

import draw
import numpy as np
import oracle
import pytest
from in_process import diagnose

import rs_sat
from rs_sat.analyses.diagnose import advice, examine
from rs_sat.engines.valid import ValidMappings
from rs_sat.errors import GaveUp, InputError
from rs_sat.formats.predictions.reader import read_predictions
from rs_sat.formats.predictions.sources import portable
from rs_sat.runtime.job import Job

each_kind = pytest.mark.parametrize("kind", ["problem", *draw.ARCHITECTURES])
SUM = {"types": {"d": "0..2"}, "slots": {"a": "d", "b": "d"}, "label": "a + b"}
PARITY = {"slots": {"x": "bool[4]"}, "label": "xor(x)", "architecture": "per-slot"}


@pytest.fixture(autouse=True)
def repairs_in_this_process(monkeypatch):
    """A process for each of so many small repairs would take most of the time. `rs_sat.diagnose` still starts one."""
    monkeypatch.setattr(examine, "minimum_repair", advice._pins)


def cases(kind, seeds):
    """Specs whose intended mapping is valid, with their valid mappings and a source of chance."""
    for seed in seeds:
        if kind == "problem":
            spec = draw.problem(seed, limit=300)
        else:
            spec = (draw.task if seed % 2 else draw.symmetric_task)(seed, kind, draw.MAPPINGS[seed // 2 % 2], limit=300)
        valid = oracle.valid_mappings(spec)
        if oracle.intended(spec) and oracle.intended(spec) in valid:
            yield spec, valid, Random(seed)


def inputs(spec):
    """What a model can be shown: worlds, or the outputs of a Problem."""
    if not oracle.is_task(spec):
        return oracle.outputs(spec)
    return oracle.support(spec) if oracle.architecture(spec) == "joint" else oracle.worlds(spec)


def predictor(spec):
    return oracle.predictor(spec) if oracle.is_task(spec) else dict.__getitem__


def made_by(spec, parts, shown=None):
    """Exact counts of the rows of a model that takes each row from one of these weighted mappings."""
    rows, predict = Counter(), predictor(spec)
    for (weight, mapping), true in product(parts, inputs(spec) if shown is None else shown):
        rows[true, predict(mapping, true)] += weight
    return rows


def run(model, spec, rows):
    if oracle.is_task(spec):
        titles = [f"{side}_{slot}" for side in ("true", "pred") for slot in oracle.slots(spec)]
        table = [
            dict(zip([*titles, "count"], [*true, *seen, times], strict=True)) for (true, seen), times in rows.items()
        ]
    else:
        table = [{"true": true, "pred": seen, "count": times} for (true, seen), times in rows.items()]
    return diagnose(model, Job(), read_predictions(portable(table), model))


def score(spec, mapping, rows):
    """How many predicted concepts a mapping gives. Under `joint` a concept is a whole world."""
    predict = predictor(spec)
    if oracle.is_task(spec) and oracle.architecture(spec) != "joint":
        return sum(
            n * sum(a == b for a, b in zip(predict(mapping, t), seen, strict=True)) for (t, seen), n in rows.items()
        )
    return sum(n for (true, seen), n in rows.items() if predict(mapping, true) == seen)


def unexplained(spec, mapping, rows):
    predict = predictor(spec)
    return sum(n for (true, seen), n in rows.items() if predict(mapping, true) != seen) / rows.total()


def functions(spec):
    """Whatever a model of this architecture can learn, one-to-one or not."""
    return oracle.all_mappings(spec | {"mappings": "all"})


def rows_of(spec):
    """The training worlds, each as often as it is listed."""
    listed = spec.get("support")
    return list(map(tuple, listed)) if isinstance(listed, list) else oracle.support(spec)


def lacks_values(spec, rows):
    """Whether training shows a value that no prediction does."""
    shown = {true for true, _ in rows}
    if not oracle.is_task(spec):
        return bool(set(oracle.outputs(spec)) - shown)
    if oracle.architecture(spec) == "joint":
        return bool(set(oracle.support(spec)) - shown)
    slots = oracle.slots(spec)
    owners = list(slots.values() if oracle.architecture(spec) in ("shared", "rewired") else slots)
    trained, tested = (
        {x for w in worlds for x in zip(owners, w, strict=True)} for worlds in (oracle.support(spec), shown)
    )
    return bool(trained - tested)


def check(spec, valid, rows, result):
    """What holds for any predictions."""
    meant = oracle.intended(spec)
    majority = "invalid" if result.mapping not in valid else "intended" if result.mapping == meant else "shortcut"
    if majority == "intended" and (round(unexplained(spec, meant, rows), 9) > 0.2 or lacks_values(spec, rows)):
        majority = "inconclusive"
    assert result.status == ("shortcut" if result.mixture else majority)
    assert {"invalid": "not valid"}.get(result.status, result.status) in result.summary().headline.lower()
    assert result.changes == {name: (meant[name], now) for name, now in result.mapping.items() if now != meant[name]}
    if oracle.search_size(spec) <= 1000:
        assert score(spec, result.mapping, rows) == max(score(spec, each, rows) for each in functions(spec))
    assert result.nearest in valid
    assert score(spec, result.nearest, rows) == max(score(spec, each, rows) for each in valid)
    assert result.unexplained == pytest.approx(unexplained(spec, result.mapping, rows))
    assert result.nearest_unexplained == pytest.approx(unexplained(spec, result.nearest, rows))
    assert all(mapping in valid for _, mapping in result.mixture)
    assert not result.mixture or sum(weight for weight, _ in result.mixture) == pytest.approx(1)
    strayed = {name for _, part in result.mixture for name in meant if part[name] != meant[name]}
    if result.status in ("intended", "inconclusive") or (oracle.is_task(spec) and oracle.architecture(spec) == "joint"):
        assert set(result.label_next) == {*result.changes, *result.ties, *result.unseen, *strayed}
    else:
        differing = [{name for name in meant if each[name] != meant[name]} for each in valid if each != meant]
        assert all(names & set(result.repair) for names in differing)
        fewer = combinations(meant, len(result.repair) - 1) if result.repair else ()
        assert not any(all(names & set(pins) for names in differing) for pins in fewer)
        stuck = set(result.changes) - set(result.unseen) if result.status == "invalid" else ()
        assert set(result.label_next) == {*result.repair, *stuck}
    assert len(result.advice) == len(result.label_next)
    if not oracle.is_task(spec):
        return
    wrong, support = oracle.mislabelled(spec, result.mapping), set(oracle.support(spec))
    assert result.mislabelled_rows == sum(world in wrong for world in rows_of(spec))
    assert result.mislabelled_unseen == len(set(wrong) - support) or oracle.architecture(spec) == "joint"
    if oracle.architecture(spec) == "joint" and not wrong and len(inputs(spec)) < len(oracle.worlds(spec)):
        assert result.mislabelled is None
        return
    assert result.mislabelled_worlds == len(wrong)
    examples = {tuple(each.world.values()): tuple(each.predicted.values()) for each in result.mislabelled}
    assert len(examples) == min(5, len(wrong))
    assert all(world in wrong and oracle.apply(spec, result.mapping, world) == seen for world, seen in examples.items())


@each_kind
def test_one_mapping_with_and_without_noise(load, seeds, kind):
    statuses = set()
    for spec, valid, rng in cases(kind, seeds(6)):
        model, every = load(spec), oracle.all_mappings(spec)
        for mapping in (oracle.intended(spec), rng.choice(valid), rng.choice(every)):
            for noise in ([], [(1, rng.choice(every)), (1, rng.choice(every))]):
                rows = made_by(spec, [(98, mapping), *noise])
                check(spec, valid, rows, result := run(model, spec, rows))
                assert made_by(spec, [(1, result.mapping)]) == made_by(spec, [(1, mapping)])
                assert result.mixture == ()
                statuses.add(result.status)
    assert statuses == {"intended", "shortcut", "invalid"}


@each_kind
def test_few_and_erratic_predictions(load, seeds, lowering, kind):
    for spec, valid, rng in cases(kind, seeds(12)):
        model, every, rows = load(spec), oracle.all_mappings(spec), Counter()
        for _ in range(rng.randint(1, 8)):
            rows += made_by(spec, [(rng.choice([1, 1, 2, 10**6]), rng.choice(every))], [rng.choice(inputs(spec))])
        check(spec, valid, rows, run(model, spec, rows))


@each_kind
def test_a_few_rows_of_a_valid_mapping_are_never_invalid_and_never_reassure(load, seeds, kind):
    for spec, valid, rng in cases(kind, seeds(16)):
        mapping, meant = rng.choice(valid), oracle.intended(spec)
        rows = made_by(spec, [(1, mapping)], rng.choices(inputs(spec), k=2))
        check(spec, valid, rows, result := run(load(spec), spec, rows))
        assert result.unexplained == 0
        assert result.status != "invalid"
        if result.status in ("intended", "inconclusive"):
            assert all(mapping[name] == meant[name] for name in meant if name not in result.unseen)


def test_ties_and_unseen_values(load):
    spec = {"outputs": ["p", "q", "r"], "concepts": "0..2", "constraints": ["p != 2", "q == 1"]}
    result = run(load(spec), spec, Counter({("p", 0): 3, ("p", 1): 3, ("q", 1): 1}))
    assert (result.status, result.mapping) == ("shortcut", {"p": 1, "q": 1, "r": 2})
    assert (result.ties, result.unseen, result.label_next) == ({"p": (0, 1)}, ("r",), ("p", "r"))
    result = run(load(spec), spec, Counter({("p", 0): 3, ("p", 2): 3}))
    assert (result.status, result.ties, result.unseen) == ("inconclusive", {"p": (0, 2)}, ("q", "r"))


@pytest.mark.parametrize(("wrong", "status"), [(20, "intended"), (21, "inconclusive")])
def test_noisy_predictions_do_not_clear_a_model(load, wrong, status):
    rows = Counter({((0, 1), (0, 1)): 50, ((2, 2), (2, 2)): 50 - wrong, ((2, 2), (2, 0)): wrong})
    result = run(load(SUM), SUM, rows)
    assert result.status == status
    assert f"{wrong}% of its predictions differ" in result.summary().headline


@pytest.mark.parametrize(
    ("architecture", "untested"),
    [("shared", ("d(1)",)), ("per-slot", ("b(1)",)), ("rewired", ("d(1)",)), ("joint", ("(0, 1)",))],
)
def test_predictions_must_show_the_values_of_the_support_and_no_others(load, architecture, untested):
    spec = SUM | {"label": "a + 3 * b", "support": [[0, 0], [0, 1]], "architecture": architecture}
    result = run(load(spec), spec, Counter({((0, 0), (0, 0)): 9}))
    assert result.untested == untested
    if architecture != "rewired":  # where equal values tie the wirings
        assert result.status == "inconclusive" and "add predictions" in result.to_text()
    result = run(load(spec), spec, Counter({((0, 0), (0, 0)): 9, ((0, 1), (0, 1)): 9}))
    assert (result.status, result.untested) == ("intended", ())


@pytest.mark.parametrize(("swapped", "so_far", "final"), [(10, "unknown", "shortcut"), (1, "intended", "intended")])
def test_a_limit_before_the_search_for_a_mixture_clears_only_a_steady_model(load, monkeypatch, swapped, so_far, final):
    model, job, known = load(SUM | {"types": {"d": "0..1"}, "label": "a == b"}), Job(), []
    predictions = read_predictions(portable([[90, swapped], [swapped, 90]]), model)
    monkeypatch.setattr(job, "known", known.append)
    assert examine.examine(ValidMappings(model, job), job, predictions).status == final
    assert {result.status for result in known if result.mixture is None} == {so_far}


def test_a_search_for_a_mixture_that_gives_up_clears_no_model(load, monkeypatch):
    def give_up(*arguments):
        raise GaveUp

    monkeypatch.setattr(examine, "mixture", give_up)
    result = run(load(SUM), SUM, Counter({((0, 1), (0, 1)): 90, ((0, 1), (1, 0)): 10, ((2, 2), (2, 2)): 9}))
    assert result.status == "inconclusive" and "a mixture with shortcuts is not ruled out" in result.summary().headline


def test_a_renaming_needs_the_same_evidence():
    task = rs_sat.make_task(**SUM, label_layer="learnt")
    assert rs_sat.diagnose(task, ([0, 1, 2], [1, 0, 2])).status == "renaming"
    assert rs_sat.diagnose(task, ([0, 1], [1, 0])).status == "inconclusive"


def test_a_slot_that_copies_no_other_is_a_tie(load):
    spec = SUM | {"architecture": "rewired"}
    result = run(load(spec), spec, Counter({((0, 0), (1, 1)): 1}))
    assert (result.ties, result.unseen, result.unexplained) == ({"a": ("a", "b"), "b": ("a", "b")}, (), 1)


@each_kind
def test_mixtures_of_whole_rows(load, seeds, kind):
    found = 0
    for spec, valid, rng in cases(kind, seeds(20)):
        parts = list(zip((6000, 4000), rng.sample(valid * 2, 2), strict=True))
        rows = made_by(spec, parts)
        if unexplained(spec, parts[0][1], rows) > 0.06:
            check(spec, valid, rows, result := run(load(spec), spec, rows))
            assert made_by(spec, [(w * 10000, part) for w, part in result.mixture]) == pytest.approx(rows, abs=100)
            found += 1
    assert found


@pytest.mark.parametrize("kind", ["problem", "shared", "per-slot", "joint"])
def test_a_blend_with_a_concept_that_no_valid_mapping_uses_is_no_mixture(load, seeds, kind):
    found = 0
    for spec, valid, rng in cases(kind, seeds(20)):
        used = {cell for mapping in valid for cell in mapping.items()}
        if strays := [mapping for mapping in oracle.all_mappings(spec) if not used >= set(mapping.items())]:
            rows = made_by(spec, [(4000, rng.choice(valid)), (3000, rng.choice(valid)), (3000, rng.choice(strays))])
            check(spec, valid, rows, result := run(load(spec), spec, rows))
            assert result.mixture == ()
            found += 1
    assert found


def independently(spec, parts):
    """Each slot of a row comes from its own draw of a mapping."""
    rows = Counter()
    for true in oracle.worlds(spec):
        for drawn in product(parts, repeat=len(true)):
            seen = tuple(oracle.apply(spec, mapping, true)[slot] for slot, (_, mapping) in enumerate(drawn))
            rows[true, seen] += int(np.prod([weight for weight, _ in drawn]))
    return rows


@pytest.mark.parametrize("architecture", ["shared", "per-slot"])
def test_independent_slots_are_a_mixture_only_if_the_labels_survive(load, architecture):
    spec = SUM | {"label": "min(a, 1) + min(b, 1)", "architecture": architecture}
    meant = oracle.intended(spec)
    merged = {name: min(concept, 1) for name, concept in meant.items()}
    rows = independently(spec, [(60, meant), (40, merged)])
    check(spec, oracle.valid_mappings(spec), rows, result := run(load(spec), spec, rows))
    assert (result.status, result.changes) == ("shortcut", {})
    for name in (name for name in meant if meant[name] == 2):
        assert sum(weight for weight, part in result.mixture if part[name] == 1) == pytest.approx(0.4)
        assert name in result.label_next

    spec = PARITY | {"architecture": architecture}
    meant = oracle.intended(spec)
    parts = [(6, meant), (4, {name: 1 - concept for name, concept in meant.items()})]
    assert run(load(spec), spec, independently(spec, parts)).mixture == ()
    whole = run(load(spec), spec, made_by(spec, [(100 * weight, part) for weight, part in parts])).mixture
    assert list(whole) == [(pytest.approx(weight / 10), part) for weight, part in parts]


@pytest.mark.parametrize("architecture", ["rewired", "permuted"])
def test_a_blend_of_wirings_that_loses_labels_is_no_mixture(load, architecture):
    spec = SUM | {"label": "a - b", "architecture": architecture}
    meant = oracle.intended(spec)
    assert run(load(spec), spec, made_by(spec, [(60, meant), (40, meant | {"a": "b", "b": "a"})])).mixture == ()


def test_every_cell_can_be_valid_and_the_blend_no_mixture(load):
    spec = {"outputs": ["p", "q"], "concepts": "0..1", "constraints": ["p != q"]}
    assert run(load(spec), spec, Counter({("p", 0): 0.8, ("p", 1): 0.2, ("q", 0): 0.6, ("q", 1): 0.4})).mixture == ()


def test_a_split_in_one_output_of_many_is_not_noise(load):
    names = [f"o{i}" for i in range(30)]
    spec = {"outputs": names, "concepts": "0..1", "intended": [0] * 30}
    rows = Counter({(name, 0): 1000 for name in names[1:]} | {("o0", 0): 700, ("o0", 1): 300})
    result = run(load(spec), spec, rows)
    assert [(round(weight, 6), part["o0"]) for weight, part in result.mixture] == [(0.7, 0), (0.3, 1)]
    assert (result.status, result.label_next) == ("shortcut", tuple(names))


def test_a_mixture_past_the_limit_is_unknown(load, monkeypatch):
    monkeypatch.setattr("rs_sat.analyses.diagnose.mixture._MOST_COMPONENTS", 1)
    spec = {"outputs": ["p"], "concepts": "0..2"}
    result = run(load(spec), spec, Counter({("p", 0): 400, ("p", 1): 300, ("p", 2): 300}))
    assert result.mixture is None
    assert "unknown" in result.scope.notes[-1]


def test_joint_says_what_it_leaves_out(load):
    spec = SUM | {"types": {"d": "0..99"}, "architecture": "joint", "support": {"where": "a < 50"}}
    result = run(load(spec), spec, Counter({((1, 2), (0, 3)): 3, ((60, 0), (0, 0)): 1}))
    assert (result.status, result.changes["(1, 2)"]) == ("shortcut", ("(1, 2)", "(0, 3)"))
    assert "25% of the predictions are left out" in result.scope.notes[-2]
    assert "only the worlds that the predictions name" in result.scope.notes[-1]
    with pytest.raises(InputError, match="no prediction is for a world"):
        run(load(spec), spec, Counter({((60, 0), (0, 0)): 1}))


def test_a_joint_verdict_does_not_depend_on_the_window(load, seeds, monkeypatch):
    monkeypatch.setattr("rs_sat.limits.JOINT_PAIRS", 81)  # nine worlds are then too many to start with
    statuses = set()
    for rng in map(Random, seeds(40)):
        worlds = list(product(range(3), repeat=2))
        kept = {world: rng.randrange(2) for world in rng.sample(worlds, rng.randint(3, 9))}
        annotated = [{"world": list(world), "slots": ["ab"[slot]]} for world, slot in kept.items()]
        spec = SUM | {"label": "(a + b) % 2", "architecture": "joint", "mappings": "bijective", "annotated": annotated}
        even = worlds[::2]
        true, seen = rng.sample(even, 2)
        images = (dict(zip(even, order, strict=True)) for order in permutations(even))
        valid = any(
            image[true] == seen and all(image[w][slot] == w[slot] for w, slot in kept.items() if w in image)
            for image in images
        )
        statuses.add(status := run(load(spec), spec, Counter({(true, seen): 1})).status)
        assert status == ("shortcut" if valid else "invalid")
    assert statuses == {"shortcut", "invalid"}


def test_a_world_without_a_label_is_never_mislabelled(tmp_path):
    program = "nn(d,[X],Y,[0,1,2]) :: digit(X,Y).\ny(X,Y,A) :- digit(X,A), digit(Y,A), A < 2.\n"
    (path := tmp_path / "task.pl").write_text(program)
    result = rs_sat.diagnose(path, ([0, 1, 2], [1, 1, 1]), query="y(a,b,L)")
    assert (result.mislabelled_worlds, [tuple(w.world.values()) for w in result.mislabelled]) == (1, [(0, 0)])


def test_an_invalid_intended_mapping(load):
    spec = {"outputs": ["p"], "concepts": "0..1", "constraints": ["p == 1"]}
    assert run(load(spec), spec, Counter({("p", 1): 1})).status == "intended-invalid"


@pytest.mark.parametrize("scale", [1e-300, 1e99])
def test_counts_of_any_size_give_the_same_shares(load, scale):
    spec = {"outputs": ["p", "q"], "concepts": "0..1", "constraints": ["p != q"]}
    result = run(load(spec), spec, Counter({("p", 0): 3 * scale, ("p", 1): scale, ("q", 0): 4 * scale}))
    assert (result.status, result.nearest) == ("invalid", {"p": 1, "q": 0})
    assert result.unexplained == pytest.approx(1 / 8)


# As a user reads it

DIGIT_PAIRS = np.array(list(product(range(10), repeat=2)))


def test_the_advice_for_a_shortcut_is_the_minimum_repair():
    shortcuts = rs_sat.enumerate_shortcuts("mnist-evenodd")
    worst = max(shortcuts, key=lambda each: sum(each[f"digit({d})"] != d for d in range(10)))
    result = rs_sat.diagnose("mnist-evenodd", (DIGIT_PAIRS, np.array(list(worst.values()))[DIGIT_PAIRS]))
    repair = rs_sat.find_repair("mnist-evenodd")
    assert (result.status, len(result.changes), len(result.label_next)) == ("shortcut", 10, 2)
    assert (result.label_next, result.advice) == (repair.added, repair.advice)
    assert result.mislabelled_rows == 0 and result.mislabelled_unseen == result.mislabelled_worlds > 0


def test_without_a_quick_repair_the_advice_is_what_the_model_gets_wrong(load, monkeypatch):
    monkeypatch.setattr(examine, "minimum_repair", lambda *_: None)
    spec = {"outputs": ["p", "q"], "concepts": "0..1"}
    result = run(load(spec), spec, Counter({("p", 1): 1, ("q", 1): 1}))
    assert (result.repair, result.label_next) == (None, ("p",)) and "no minimum repair" in result.scope.notes[-1]


def test_merged_values_are_named(load):
    result = run(load(SUM), SUM, made_by(SUM, [(1, {"d(0)": 0, "d(1)": 1, "d(2)": 1})]))
    assert (result.status, result.merged, result.label_next) == ("invalid", (("d(1)", "d(2)"),), ("d(2)",))
    assert (result.concept_accuracy, result.label_accuracy) == pytest.approx((2 / 3, 4 / 9))
    assert "merged values" in result.summary().headline and "5 of 9 training rows" in result.summary().headline
    assert "d(1), d(2) -> 1" in result.to_text()


def test_a_mapping_that_keeps_the_labels_is_not_blamed_for_them(load):
    spec = SUM | {"label": "min(a, 1)", "mappings": "bijective"}
    result = run(load(spec), spec, made_by(spec, [(1, {"d(0)": 0, "d(1)": 1, "d(2)": 1})]))
    assert result.status == "invalid" and "fits the training labels, but is not one-to-one" in result.summary().headline


def test_one_wrong_row_in_ten_thousand_is_a_shortcut_within_a_tolerance(tmp_path):
    (task := tmp_path / "task.json").write_text(json.dumps(SUM))
    (table := tmp_path / "rows.csv").write_text("a,b,count\n0,2,5000\n2,0,4999\n0,0,1\n")
    true = np.array(list(product(range(3), repeat=2)))
    strict = rs_sat.diagnose(task, (true, 2 - true), support=table)
    assert strict.status == "invalid" and "1 of 10,000 training rows" in strict.summary().headline
    assert "--tolerance 1 " in strict.to_text() and "stuck" not in strict.to_text()
    result = rs_sat.diagnose(task, (true, 2 - true), support=table, tolerance=1)
    assert (result.status, result.mislabelled_rows, result.mislabelled_unseen) == ("shortcut", 1, 5)
    assert result.label_next == rs_sat.find_repair(task, support=table, tolerance=1).added


@pytest.mark.parametrize("architecture", draw.ARCHITECTURES)
def test_the_status_within_a_tolerance_is_that_of_brute_force(load, seeds, architecture):
    for seed in seeds(4):
        spec, rng = draw.tolerant_task(seed, architecture, "all"), Random(seed)
        if (meant := oracle.intended(spec)) in (valid := oracle.valid_mappings(spec)) and meant:
            for mapping in (rng.choice(valid), rng.choice(oracle.all_mappings(spec))):
                result = run(load(spec), spec, made_by(spec, [(1, mapping)]))
                assert (result.status == "invalid") == (result.mapping not in valid) and result.unexplained == 0
                assert result.nearest in valid and (mapping not in valid or result.status != "invalid")
