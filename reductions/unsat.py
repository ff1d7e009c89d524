"""UNSAT to shortcut-freeness (Takemura, Theorem 4 and appendix E.1).

The formula gains a fresh variable y and the clause "not y", so that all-true, which the intended mapping encodes, is no
model. Each variable v has the outputs n_v and not_v, for its two literals, and the concepts T_v and F_v. A literal
holds if its output maps to T_v. The clauses bind only under `alt`, which says that the mapping is not the intended one.

With m variables and k clauses there are 2(m + 1) outputs, as many concepts, and 3(m + 1) + k + 1 constraints.
Beyond the paper: variables outside the formula's projection, if it has one, become hidden variables.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from reductions.problem_file import check_size
from rs_sat.formats.dimacs_syntax import Dimacs
from rs_sat.formats.yaml import spelling as spell
from rs_sat.model.expr import Value


def construct(formula: Dimacs) -> str:
    """The text of the Problem file."""
    shown = shown_variables(formula)
    check_size(2 * (len(shown) + 1), formula.variables - len(shown))
    hidden = sorted(set(range(1, formula.variables + 1)).difference(shown))
    pairs = [*shown, "y"]

    holds = {v: f"n_{v} == T_{v}" for v in shown} | {-v: f"not_{v} == T_{v}" for v in shown}
    holds |= {v: f"x_{v} == 1" for v in hidden} | {-v: f"x_{v} == 0" for v in hidden}
    clauses = [[holds[literal] for literal in clause] for clause in formula.clauses] + [["not_y == T_y"]]

    constraints = []
    for v in pairs:
        # Bijectivity implies the third. Stating it keeps the theorem true under `--mappings all`.
        constraints += [f"n_{v} in (T_{v}, F_{v})", f"not_{v} in (T_{v}, F_{v})", f"n_{v} != not_{v}"]
    constraints += [f"implies(alt, {' or '.join(clause) or 0})" for clause in clauses]
    alt = " or ".join(f"n_{v} == F_{v} or not_{v} == T_{v}" for v in pairs)

    lines = [
        "# Each shortcut is a model of a CNF formula, in which variable v is true if n_v maps to T_v.",
        "format: 1",
        f"outputs: {spell.row(f'{sign}_{v}' for v in pairs for sign in ('n', 'not'))}",
        f"concepts: {spell.row(f'{truth}_{v}' for v in pairs for truth in 'TF')}",
        "mappings: bijective",
        *spell.section("hidden", (f"x_{v}: 0..1" for v in hidden)),
        *spell.section("define", [f"alt: {alt}"]),
        *spell.section("constraints", (f"- {constraint}" for constraint in constraints)),
    ]
    return "\n".join([*lines, ""])


def shown_variables(formula: Dimacs) -> Sequence[int]:
    return range(1, formula.variables + 1) if formula.projection is None else formula.projection


def to_shortcut(formula: Dimacs, model: Mapping[int, bool]) -> dict[str, Value]:
    """The mapping that encodes an assignment. It is a shortcut exactly if the assignment is a model."""
    mapping: dict[str, Value] = {}
    for v, true in [*((str(v), model[v]) for v in shown_variables(formula)), ("y", False)]:
        mapping[f"n_{v}"], mapping[f"not_{v}"] = (f"T_{v}", f"F_{v}") if true else (f"F_{v}", f"T_{v}")
    return mapping


def to_model(formula: Dimacs, shortcut: Mapping[str, Value]) -> dict[int, bool]:
    """The assignment that a shortcut encodes."""
    return {v: shortcut[f"n_{v}"] == f"T_{v}" for v in shown_variables(formula)}
