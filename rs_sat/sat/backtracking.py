"""Counting models one by one with clingo's solver, which backtracks from each and so needs no clause to block it."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from rs_sat.sat.cnf import Cnf


def visit_models(cnf: Cnf, projected: Sequence[int], go_on: Callable[[], bool]) -> None:
    """Calls `go_on` once for each model that differs on the projected variables, until it returns False."""
    import clingo

    # The default configuration is for logic programs. On plain clauses, `frumpy` was up to four times as fast.
    control = clingo.Control(["0", "--project", "--enum-mode=bt", "--configuration=frumpy", "--warn=none"])
    with control.backend() as backend:
        atoms = [0, *[backend.add_atom() for _ in range(cnf.top)]]
        backend.add_rule(atoms[1:], choice=True)
        for clause in cnf.whole:
            backend.add_rule([], [-atoms[lit] if lit > 0 else atoms[-lit] for lit in clause])
        backend.add_project([atoms[variable] for variable in projected])
    control.solve(on_model=lambda _: go_on())
