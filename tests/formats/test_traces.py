"""Traces against the textbook meaning of LTLf, and against trying every mapping."""

from random import Random

import pytest
from trace_oracle import SYMBOLS, TABLES, TRACES, drawn, holds, table_of, text

import rs_sat
from rs_sat.model.evaluate import evaluate


def task_of(rule, symbols=SYMBOLS, **more):
    return rs_sat.make_task(types={"s": list(symbols)}, slots={"at": "s"}, temporal=rule, **more)


@pytest.mark.parametrize("seed", range(40))
def test_the_automaton_has_the_textbook_meaning(seed):
    formula = drawn(Random(seed), 3)
    automaton = task_of(text(formula)).traces.automaton
    for trace in TRACES:
        *_, output = automaton.run(evaluate(automaton.letter.expr, (symbol,)) for symbol in trace)
        assert output == (holds(formula, trace),), trace


@pytest.mark.parametrize("seed", range(12))
def test_counts_match_trying_every_mapping(seed, tmp_path):
    random = Random(seed)
    formula = drawn(random, 2)
    label, listed = {trace: holds(formula, trace) for trace in TRACES}, random.sample(TRACES, 6)

    def errors(table, traces, every=False):
        def wrong(trace):
            return label[trace] != label[tuple(map(table.get, trace))]

        return sum(any(wrong(t[:n]) for n in range(1 if every else len(t), len(t) + 1)) for t in traces)

    task, support = task_of(text(formula)), table_of(listed)
    assert rs_sat.count_solutions(task).valid == sum(not errors(table, TRACES) for table in TABLES)
    for supervised, tolerance in [("last", None), ("every", None), ("last", 1)]:
        valid = [table for table in TABLES if errors(table, listed, supervised == "every") <= (tolerance or 0)]
        given = rs_sat.load(task, support=support, supervised=supervised, tolerance=tolerance)
        (tmp_path / "again.yaml").write_text(rs_sat.export(given))
        counted = rs_sat.count_solutions(tmp_path / "again.yaml", test="all")
        assert (counted.valid, counted.harmful) == (len(valid), sum(errors(table, TRACES) > 0 for table in valid))
    worst = max(sum(table[s] != s for s in support["at"]) for table in valid)
    assert rs_sat.risk(task, support=support, tolerance=1).frontier[-1].concept_errors == worst


@pytest.mark.parametrize(
    ("rule", "valid"),
    [
        ("F a & F b", 54),
        ("F a & F b & F c", 24),
        ("F(a & F b)", 27),
        ("F(a & F b) & F c", 4),
        ("F a & F b & G !c", 8),
        ("F a & F b & G !c & G !d", 8),
        ("F(a & F b) & G !c", 4),
        ("F(a & F b) & G !c & G !d", 4),
    ],
)
def test_the_published_counts(rule, valid):
    assert rs_sat.count_solutions(task_of(rule, "abcde")).valid == valid


@pytest.mark.parametrize(
    ("rule", "says"),
    [
        ("a U b U c", "brackets"),
        ("F (a & ", "not the end"),
        ("F d", "not an atom"),
        ("GF a", "space"),
        ("a b", "cannot follow"),
        ("F at", "not true or false"),
        ("F(a & " + "X " * 30 + "b)", "too large"),
    ],
)
def test_a_faulty_formula_is_refused_with_its_cause(rule, says):
    with pytest.raises(rs_sat.InputError, match=says):
        task_of(rule)


def test_wrong_labels_need_a_tolerance(tmp_path):
    path = tmp_path / "traces.csv"
    path.write_text("Trace;At;Label\n1;a;1\n1;b;1\n2;c;1\n")
    with pytest.raises(rs_sat.InputError, match="the rule gives 0"):
        rs_sat.verify(task_of("F a"), support=path)
    noisy = rs_sat.load(task_of("F a"), support=path, tolerance=0)
    path.with_suffix(".yaml").write_text(rs_sat.export(noisy))
    assert rs_sat.risk(path.with_suffix(".yaml")).noise == 1


def test_a_rare_trace_makes_a_near_shortcut_that_repairs_remove():
    support = table_of(["ab", "c", "ba", "cb", "ac"]) | {"count": [300, 300, 300, 300, 300, 1, 1, 1, 1]}
    task = rs_sat.load(task_of("F(a & F b)"), support=support)
    assert rs_sat.verify(task).status == "near-shortcut"
    for by in ("pins", "examples"):
        assert rs_sat.verify(rs_sat.find_repair(task, by=by).repaired).status == "shortcut-free"


def test_a_witness_comes_with_a_shortest_trace_and_the_report_draws_the_automaton():
    task = rs_sat.load(task_of("F(a & F b)"), support=table_of(["ab", "c"]))
    assert len(rs_sat.verify(task).mislabelled.world) == 2
    assert "The minimal automaton" in rs_sat.report(task).html


@pytest.mark.parametrize("supervised", ["last", "every"])
def test_identify_takes_traces_of_items(supervised):
    traces, formula = Random(0).sample(TRACES, 60), ("F", ("&", ("a",), ("X", ("b",))))
    table = table_of(traces)
    labels = [holds(formula, t[: n + 1] if supervised == "every" else t) for t in traces for n in range(len(t))]
    truth = {f"i{number}": symbol for number, symbol in enumerate(table["at"])}
    groups = {item: f"g{symbol}" for item, symbol in truth.items()}
    examples = table | {"at": list(truth), "label": list(map(int, labels))}
    assert rs_sat.identify(task_of(text(formula)), examples, groups=groups, supervised=supervised).values == truth


def test_arrays_share_a_length(tmp_path):
    slots = {"big": "bool[1..3]", "red": "bool[len(big)]"}
    task = rs_sat.make_task(slots=slots, label="sum(b and not r for b, r in zip(big, red))")
    (tmp_path / "scene.yaml").write_text(rs_sat.export(task))
    assert rs_sat.describe(tmp_path / "scene.yaml").worlds == 4 + 16 + 64
    assert rs_sat.count_solutions(tmp_path / "scene.yaml").valid == 1
