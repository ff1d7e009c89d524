"""What the tests of `diagnose` share: made-up predictions, and what brute force says of them."""

from collections import Counter
from itertools import combinations, product
from random import Random

import draw
import oracle
import pytest
from in_process import diagnose

from rs_sat.analyses.diagnose import advice, examine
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
