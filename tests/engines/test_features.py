"""No engine or lowering answers for an input that has a feature which it does not list."""

import subprocess
import sys
from dataclasses import dataclass, fields
from pathlib import Path

import pytest

import rs_sat
from rs_sat.engines.engine import CountSettings
from rs_sat.engines.group.budget import GroupBudget
from rs_sat.engines.group.solve import find_symmetry
from rs_sat.engines.joint.count import count_joint
from rs_sat.engines.joint.pins import fewest_pins, has_closed_form
from rs_sat.engines.racing import ENGINES
from rs_sat.engines.risk.by_knapsack import by_knapsack
from rs_sat.engines.risk.by_search import by_search
from rs_sat.engines.risk.by_solver import by_solver
from rs_sat.engines.risk.margins import Margins
from rs_sat.errors import Declined
from rs_sat.lowering.lower import KINDS, lower
from rs_sat.model.features import features_of
from rs_sat.runtime.job import Job

PARITY = {"slots": {"x": "bool[3]"}, "label": "xor(x)", "architecture": "per-slot"}
PROBLEM = {"outputs": ["a", "b"], "concepts": "0..1"}


@dataclass(frozen=True, repr=False)
class FutureTask(rs_sat.Task):
    dropout: int = 0


@dataclass(frozen=True, repr=False)
class FutureProblem(rs_sat.Problem):
    dropout: int = 0


def with_new_field(model, dropout=1):
    kind = FutureTask if isinstance(model, rs_sat.Task) else FutureProblem
    return kind(**{field.name: getattr(model, field.name) for field in fields(model)}, dropout=dropout)


def test_a_field_is_a_feature_once_it_is_set(load):
    task = load(PARITY | {"pins": ["x[0](1)"], "mappings": "bijective"})
    assert features_of(with_new_field(task, 0)) == {"per-slot", "pins", "bijective"}
    assert features_of(with_new_field(task)) == {"per-slot", "pins", "bijective", "dropout"}


@pytest.mark.parametrize("name", ENGINES)
def test_every_engine_declines_it(name, load):
    suitable = {"bounded": {"tolerance": 0}, "linear": {"pins": ["x[0](0)", "x[1](0)"]}}
    lowering = lower(load(PARITY | suitable.get(name, {})))
    assert ENGINES[name].count(lowering, CountSettings(), Job()).valid == (1 if name == "linear" else 4)
    lowering.model = with_new_field(lowering.model)
    with pytest.raises(Declined, match="dropout"):
        ENGINES[name].count(lowering, CountSettings(), Job())
    with pytest.raises(Declined, match="dropout"):
        find_symmetry(lowering, GroupBudget(), Job())


@pytest.mark.parametrize("more", [{}, {"constraints": ["`(0, 0, 0)` != '(0, 1, 1)'"]}])
@pytest.mark.parametrize("closed_form", [count_joint, fewest_pins])
def test_the_closed_forms_decline_it_and_constraints_too(closed_form, more, load):
    task = load(PARITY | {"architecture": "joint"} | more)
    task = task if more else with_new_field(task)
    assert not has_closed_form(task)
    with pytest.raises(Declined, match="constraints" if more else "dropout"):
        closed_form(task)


@pytest.mark.parametrize("spec", [PROBLEM, PARITY, PARITY | {"architecture": "joint"}])
def test_every_lowering_declines_it_and_every_analysis_refuses_it_by_name(spec, load):
    model = with_new_field(load(spec))
    with pytest.raises(Declined, match="dropout"):
        lower(model)
    for analysis in (rs_sat.verify, rs_sat.count_solutions, rs_sat.find_repair, rs_sat.analyse, rs_sat.export):
        with pytest.raises(rs_sat.InputError, match="does not handle `dropout`"):
            analysis(model)


def check_that_readers_of_rows_decline(path):
    """Runs in a process in which `TaskLowering`, and nothing else, has been taught the new field."""
    task = rs_sat.load(path)
    strict = lower(with_new_field(task.strict()))
    assert ENGINES["enumerate"].count(strict, CountSettings(), Job()).valid == 4

    for kind in KINDS:
        assert ("dropout" in kind.lowering_class().features) == (kind.name in ("plain", "tested")), kind.name
    lowering = lower(task)
    lowering.model = with_new_field(task)
    for name in ("bounded", "group", "quantify"):
        with pytest.raises(Declined, match="dropout"):
            ENGINES[name].count(lowering, CountSettings(), Job())
    for engine in (by_search, by_solver, by_knapsack):
        with pytest.raises(Declined, match="dropout"):
            engine(lowering, Job())
    with pytest.raises(Declined, match="dropout"):
        Margins(1e6).nearest(lowering.model)
    for analysis in (rs_sat.verify, rs_sat.count_solutions):
        with pytest.raises(rs_sat.InputError, match="does not handle `dropout`"):
            analysis(lowering.model)


def test_a_field_that_only_the_plain_lowering_lists_is_declined_by_all_that_read_rows(tmp_path):
    """A list that is made from another is made on import, so the field is added before anything else is imported."""
    path = tmp_path / "task.yaml"
    path.write_text("slots: {x: 'bool[3]'}\nlabel: xor(x)\narchitecture: per-slot\ntolerance: 0\n")
    program = (
        "import runpy, sys; from rs_sat.lowering.task import TaskLowering; TaskLowering.features |= {'dropout'}; "
        "runpy.run_path(sys.argv[1])['check_that_readers_of_rows_decline'](sys.argv[2])"
    )
    subprocess.run([sys.executable, "-c", program, __file__, path], check=True, cwd=Path(__file__).parents[2])
