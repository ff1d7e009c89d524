"""Worlds with no label stay outside the support, whichever reader found them and whatever widens it."""

from itertools import product

import pytest

import rs_sat
from rs_sat.errors import InputError
from rs_sat.formats import registry
from rs_sat.formats.python.values import label_value
from rs_sat.model.fingerprint import fingerprint
from rs_sat.model.task import world_name

ASP = "img(x;y). nn(d(1,X),[0,1,2]) :- img(X).\n"
PROLOG = "nn(d,[X],Y,[0,1,2]) :: digit(X,Y).\n"
SLOTS = "types: {d: [0, 1, 2]}\nslots: {d_x: d, d_y: d}\n"
RULES = {
    "division": {
        "neurasp": ASP + "y(A/B) :- d(0,x,A), d(0,y,B), B > 0.",
        "deepproblog": PROLOG + "y(X,Y,L) :- digit(X,A), digit(Y,B), B > 0, L is A // B.",
        "yaml": SLOTS + "label: d_x // max(d_y, 1) if d_y > 0 else -1\nlabelled: d_y > 0",
        "python": lambda a, b: a // b if b else None,
    },
    "twins": {
        "neurasp": ASP + "y(A) :- d(0,x,A), d(0,y,A), A < 2.",
        "deepproblog": PROLOG + "y(X,Y,A) :- digit(X,A), digit(Y,A), A < 2.",
        "yaml": SLOTS + "label: d_x if d_x == d_y and d_x < 2 else -1\nlabelled: d_x == d_y and d_x < 2",
        "python": lambda a, b: a if a == b < 2 else None,
    },
}
FLAGS = {"neurasp": {"label": "y/1"}, "deepproblog": {"query": "y(x,y,L)"}, "yaml": {}}
WORLDS = list(product(range(3), repeat=2))


@pytest.fixture
def saved(tmp_path):
    def saved(text, name="input"):
        (path := tmp_path / name).write_text(text)
        return path

    return saved


@pytest.fixture(params=product(RULES["twins"], ["read", "exported"]), ids="-".join)
def loaded(request, saved):
    reader, route = request.param

    def loaded(rule):
        given = RULES[rule][reader]
        if reader == "python":
            task = rs_sat.make_task(types={"d": range(3)}, slots={"a": "d", "b": "d"}, label=given)
        else:
            task = rs_sat.load(saved(given), format=reader, **FLAGS[reader])
        return task if route == "read" else rs_sat.load(saved(registry.dump(task, "yaml"), "export.yaml"))

    return loaded


def test_no_support_holds_them(loaded, saved):
    task = loaded("division")
    header = ",".join(slot.name for slot in task.slots)
    table = saved("\n".join([header, *[f"{a},{b}" for a, b in WORLDS]]), "all.csv")
    for flags in ({"support": "all"}, {"support": table}, {"support": WORLDS}, {"support": "all", "subsample": "100%"}):
        result = rs_sat.count_solutions(task, architecture="joint", **flags)
        assert result.valid == 3**3 * 2**2  # three worlds have the label 0, two have 1, and one has 2
        uses = [(use.used, use.left_out) for use in result.scope.tables]
        assert uses == ([] if flags["support"] == "all" else [(6, (("no label in the knowledge", 3),))])
    with pytest.raises(InputError, match="1 with no label in the knowledge"):
        rs_sat.count_solutions(task, support=[(1, 0)])


def test_no_analysis_trains_on_them(loaded):
    task = loaded("twins")
    assert rs_sat.find_repair(task, by="examples").status == "impossible"
    assert rs_sat.find_repair(task, by="annotations", support="all").status == "impossible"
    analysis = rs_sat.analyse(task)
    assert (analysis.from_rules, analysis.from_data) == (2, 0)
    verdict = rs_sat.verify(task)
    assert verdict.status == "shortcuts" and verdict.mislabelled is None
    repair = rs_sat.find_repair(task, by="pins", support=[(0, 0)])
    assert repair.repaired.widened().condition.expr is task.has_label


def test_a_label_that_hides_them_is_refused(saved):
    with pytest.raises(InputError, match="is not `labelled`, yet has the label of"):
        rs_sat.load(saved(SLOTS + "label: d_x // max(d_y, 1)\nlabelled: d_y > 0"))


def test_a_function_exported_without_the_key_keeps_them_out(saved):
    label = """label: {value: "'yes' if d_y > 0 else '<no label>'", when: d_y > 0}\nsupport: {where: d_y > 0}"""
    assert rs_sat.count_solutions(saved(SLOTS + label), support="all", architecture="joint").valid == 6**6


@pytest.mark.parametrize(
    ("text", "reading"),
    [
        (RULES["division"]["neurasp"], {"format": "neurasp", "label": ("y/1",)}),
        (ASP + ":- d(0,x,1).", {"format": "neurasp"}),
        (RULES["division"]["deepproblog"], {"format": "deepproblog", "query": ("y(x,y,L)",)}),
        (RULES["division"]["yaml"] + "\nsupport: [[1, 0], [1, 1]]", {}),
        ("p cnf 2 1\n1 2 0\n", {"positive_only": True}),
        ("n_digits: 2\nxor_rule: true\ncombinations_in_distribution: ['01', '11']", {}),
    ],
)
def test_a_flag_means_the_same_at_loading_and_later(saved, text, reading):
    path = saved(text)
    first = registry.load(path, **reading)
    table = saved(",".join(slot.name for slot in first.slots) + "\n0,0\n0,1\n1,1\n", "some.csv")
    for support, architecture, subsample in product([None, "all", table], [None, "joint"], [None, "1"]):
        flags = {"support": support, "architecture": architecture, "subsample": subsample}
        at_once, later = registry.load(path, **reading, **flags), registry.override(first, **flags)
        assert (fingerprint(at_once), at_once.source.notes) == (fingerprint(later), later.source.notes)


def test_neurasp_trains_only_towards_a_stable_model(saved):
    path = saved("nn(on(4,panel), [yes,no]).\n:- #count{I : on(I,panel,yes)} > 2.", "budget.lp")
    assert rs_sat.count_solutions(path).valid == rs_sat.count_solutions(path, support="all").valid == 2
    assert rs_sat.count_solutions(path, with_negatives=True).valid == 1
    with pytest.raises(InputError, match="contradict"):
        rs_sat.load(path, with_negatives=True, positive_only=True)


def test_dimacs_names_the_reading_for_a_semantic_loss(saved):
    path = saved("p cnf 2 1\n1 2 0\n")
    result = rs_sat.verify(path)
    assert result.status == "depends" and "--positive-only" in result.summary().headline
    assert rs_sat.verify(path, positive_only=True, support="all").status == "shortcuts"


def test_the_two_zeros_differ_in_problog(saved):
    path = saved(PROLOG + "f(X,Y,L) :- digit(X,A), digit(Y,B), L is 0.5*(A-B)*(A+B-2).")
    result = rs_sat.count_solutions(path, query="f(x,y,L)")
    assert result.valid == 1 and any("-0.0" in note for note in result.scope.notes)


def test_different_sets_are_different_labels():
    sets = [{1}, {(1,)}, {"1"}, {((1,),)}, {(1, 2)}, {1, 2}, {((1, 2), 3)}, {(1, (2, 3))}, {frozenset({1})}, {"{1}"}]
    assert len({*map(label_value, sets)} - {None}) == len(sets)
    assert label_value({1.0, (True, 2)}) == label_value({(1, 2), 1})


def test_every_world_has_a_name_of_its_own():
    values = ["a", "a, a", "'a", "a'", "'a, a'", "a,", " a"]
    assert len({world_name(world) for world in product(values, repeat=3)}) == len(values) ** 3
    assert world_name((1, "dark red", "(1,2)")) == "(1, dark red, (1,2))"
    keys = {"types": {"t": ["a", "a, a"]}, "slots": {"x": "t", "y": "t"}, "label": "x == y", "architecture": "joint"}
    assert len(list(rs_sat.enumerate_shortcuts(rs_sat.make_task(**keys)))) == 2**4 - 1
    assert rs_sat.count_solutions(rs_sat.make_task(**keys, pins=["(a, 'a, a')"])).valid == 2**3
    assert rs_sat.find_repair(rs_sat.make_task(**keys)).cost == 4


def test_a_shortcut_mislabels_a_labelled_world_outside_a_listed_support():
    keys = {"types": {"d": range(3)}, "slots": {"a": "d", "b": "d"}, "support": [[1, 1]]}
    wrong = rs_sat.verify(rs_sat.make_task(**keys, label=lambda a, b: a // b if b else None)).mislabelled
    assert wrong.world["b"] != 0 and wrong.label != wrong.predicted_label


def test_a_when_that_holds_on_every_labelled_world_does_not_stop_a_joint_repair_by_examples(tmp_path):
    def repair(rules):
        (path := tmp_path / "task.yaml").write_text("slots: {a: bool, b: bool}\nsupport: [[1, 1]]\n" + rules)
        return rs_sat.find_repair(path, by="examples", architecture="joint", mappings="bijective")

    assert repair("label: {y: {value: a and b, when: a and b}}\nlabelled: a and b\n").cost == 0
    assert repair("label: {y: {value: a or b, when: a or b}}\nlabelled: a or b\n").status == "impossible"
    with pytest.raises(rs_sat.InputError, match="does not take a bijective `joint` Task with `when`"):
        repair("label: {y: {value: a or b, when: a}}\n")
