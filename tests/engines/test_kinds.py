"""A kind of input is one row and one class, and the class may be empty."""

from importlib import import_module
from itertools import islice, product

from rs_sat import load
from rs_sat.engines.kinds import learnt
from rs_sat.engines.valid import ValidMappings
from rs_sat.lowering.lower import KINDS, PROBLEM
from rs_sat.lowering.lowering import Lowering
from rs_sat.runtime.job import Job


def test_each_kind_of_input_has_a_lowering_and_a_class_of_its_own():
    kinds = [PROBLEM, *KINDS]
    classes = {import_module(f"rs_sat.engines.kinds.{kind.name}").KIND for kind in kinds}
    assert len(classes) == len(kinds) and all(issubclass(each, ValidMappings) for each in classes)
    assert all(issubclass(kind.lowering_class(), Lowering) for kind in kinds)


def test_a_kind_that_overrides_nothing_answers_from_its_constraints(monkeypatch, tmp_path):
    class Empty(ValidMappings):
        pass

    monkeypatch.setattr(learnt, "KIND", Empty)
    path = tmp_path / "task.yaml"
    path.write_text("types: {t: 0..3}\nslots: {a: t}\nlabel: a > 1\nlabel_layer: learnt\n")
    valid = {table for table in product(range(4), repeat=4) if not {*table[:2]} & {*table[2:]}}
    shortcuts = {table for table in valid if len({*table}) < 4}

    def fresh():
        return ValidMappings(load(path), Job())

    assert type(fresh()) is Empty
    assert fresh().count()[:2] == (len(valid), "exact")
    assert fresh().find_shortcut().mapping in shortcuts
    assert {mapping for _, run in fresh().shortcuts() for mapping in run} == shortcuts
    assert {*islice(fresh().samples().rows, 20)} <= valid
