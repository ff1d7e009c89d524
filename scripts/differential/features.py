"""Checks of what a file of rules does not show: label functions, tests and traces."""

from __future__ import annotations

import ast
import json
from collections.abc import Callable
from random import Random
from typing import Any
from unittest.mock import patch

import oracle
import trace_oracle
from in_process import count

import rs_sat
from rs_sat import tuning
from rs_sat.formats import registry
from rs_sat.runtime.job import Job
from scripts.differential.case import Case, NotApplicable, Spec, expect

# Each statement returns a wrong label if it finds that the value `v` is no plain number or text.
TELLING = [
    "if type(v) not in (int, str): return 0",
    "if not isinstance(v, int | str): return 0",
    "if v.__class__ not in (int, str): return 0",
    "if 'object' in repr(v) or 'Stand' in str(v): return 0",
    "if numpy.array([v]).dtype == object: return 0",
    "if hasattr(v, '__dict__') or hasattr(v, '__slots__'): return 0",
    "if not hasattr(v, 'bit_length') and not hasattr(v, 'upper'): return 0",
    "if not isinstance(v, numbers.Integral | str): return 0",
    "if copy.copy(v) is not v: return 0",
    "try: json.dumps(v)\n    except TypeError: return 0",
    "match v:\n        case int() | str(): pass\n        case _: return 0",
]


def traced_function(case: Case) -> None:
    """The label as Python. A trace is not checked against calls here, so that the fallback hides none of its faults."""
    _expect_count_with(case, "pass")


def telling_function(case: Case) -> None:
    _expect_count_with(case, _random(case).choice(TELLING))


def _expect_count_with(case: Case, statement: str) -> None:
    spec = case.spec
    if not oracle.is_task(spec) or "tolerance" in spec or case.status == "intended-invalid":
        raise NotApplicable("it takes a Task without a tolerance, whose intended mapping is valid")
    rules = list(spec["label"].values()) if isinstance(spec["label"], dict) else spec["label"]
    rules = rules if isinstance(rules, list) else [rules]
    if not all(isinstance(rule, str) for rule in rules) or "when" in spec["label"]:
        raise NotApplicable("a function has no `when`")
    with patch.multiple(tuning, TABULATED_FUNCTION_WORLDS=0, TRACED_CHECKS=0):
        task = rs_sat.make_task(**{**spec, "label": _function(spec, rules, statement), "support": _support(spec)})
    expect("the count", count(task, Job()).valid, len(case.valid))


def _support(spec: Spec) -> Any:
    """A trace is always checked on listed rows, which would hide its faults as well. A condition has none."""
    names, worlds = list(oracle.slots(spec)), oracle.support(spec)
    if oracle.architecture(spec) == "joint" or not worlds:
        return spec.get("support", "all")
    tests = [" and ".join(f"{name} == {value!r}" for name, value in zip(names, w, strict=True)) for w in worlds]
    return {"where": " or ".join(tests)}


def _function(spec: Spec, rules: list[str], statement: str) -> Callable[..., Any]:
    lines = [f"def label({', '.join(spec['slots'])}):", f"v = {next(iter(oracle.slots(spec)))}", statement]
    lines += [f"{name} = {text}" for name, text in spec.get("define", {}).items()]
    lines.append(f"return [{', '.join(f'*as_list({rule})' for rule in rules)}]")
    source = "import copy, json, numbers, numpy\n" + "\n    ".join(lines)
    values = [value for written in spec.get("types", {}).values() for value in oracle.domain(written)]
    names = {name: function for name, function in oracle.FUNCTIONS.items() if name != "__builtins__"}
    names |= {value: value for value in values if isinstance(value, str)}
    names["as_list"] = lambda value: value if isinstance(value, list) else [value]
    exec(compile(ast.fix_missing_locations(oracle.Dialect().visit(ast.parse(source))), "<label>", "exec"), names)
    return names["label"]


def with_a_test(case: Case) -> None:
    """One slot's value serves as the label in deployment, on a few worlds."""
    spec, random = case.spec, _random(case)
    if not oracle.is_task(spec) or case.status == "intended-invalid" or not oracle.support(spec):
        raise NotApplicable("it takes a Task with some worlds, whose intended mapping is valid")
    worlds = random.choices(oracle.support(spec) if oracle.architecture(spec) == "joint" else oracle.worlds(spec), k=3)
    place, slot = random.choice(list(enumerate(oracle.slots(spec))))
    path = case.folder / "tested.json"
    path.write_text(json.dumps(spec | {"test": worlds, "test_label": slot}))
    harmful = sum(any(oracle.apply(spec, each, w)[place] != w[place] for w in worlds) for each in case.valid)
    found = count(registry.load(str(path)), Job())
    expect("the valid and the harmful mappings", (found.valid, found.harmful), (len(case.valid), harmful))


def traces(case: Case) -> None:
    """A formula of its own, on all traces and on a few."""
    random = _random(case)
    formula = trace_oracle.drawn(random, 2)
    label = {trace: trace_oracle.holds(formula, trace) for trace in trace_oracle.TRACES}
    keys = {"types": {"s": list(trace_oracle.SYMBOLS)}, "slots": {"at": "s"}, "temporal": trace_oracle.text(formula)}
    few = random.sample(trace_oracle.TRACES, 4)
    for seen, support in ((trace_oracle.TRACES, "all"), (few, trace_oracle.table_of(few))):
        valid = sum(all(label[t] == label[tuple(map(table.get, t))] for t in seen) for table in trace_oracle.TABLES)
        expect(f"the count of {keys['temporal']}", count(rs_sat.make_task(**keys, support=support), Job()).valid, valid)


def _random(case: Case) -> Random:
    return Random(json.dumps(case.spec))
