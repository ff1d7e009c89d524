"""Unit propagation and failed-literal probing, which hand a model counter a smaller formula with the same models."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable

from rs_sat import tuning
from rs_sat.sat.cnf import FALSE, TRUE, Cnf


def simplified(cnf: Cnf, assumed: Iterable[int] = (), probes: Iterable[int] = ()) -> Cnf:
    """The formula and the assumed literals. What they force stands as unit clauses, and appears nowhere else."""
    propagator = _Propagator(cnf.whole)
    result = Cnf()
    result.top = cnf.top
    units = [clause[0] for clause in cnf.clauses if len(clause) == 1]
    if not (propagator.fix([*units, *assumed]) and propagator.probe(probes)):
        result.add(FALSE)
        return result
    true = propagator.true
    result.clauses += [[lit] for lit in true if lit != TRUE]
    result.clauses += [[lit for lit in clause if -lit not in true] for clause in cnf.clauses if true.isdisjoint(clause)]
    return result


class _Propagator:
    def __init__(self, clauses: list[list[int]]) -> None:
        self.true: set[int] = set()
        self._steps = 0
        self._containing: defaultdict[int, list[list[int]]] = defaultdict(list)
        for clause in clauses:
            for lit in clause:
                self._containing[lit].append(clause)

    def fix(self, lits: list[int], keep: bool = True) -> bool:
        """Makes the literals and their consequences true. False means a conflict, which changes nothing."""
        true, trail, consistent = self.true, [], True
        while lits and consistent:
            lit = lits.pop()
            consistent = -lit not in true
            if lit in true or not consistent:
                continue
            true.add(lit)
            trail.append(lit)
            self._steps += len(self._containing[-lit])
            for clause in self._containing[-lit]:
                if true.isdisjoint(clause):
                    left = [other for other in clause if -other not in true]
                    if len(left) < 2:
                        lits.append(left[0] if left else -lit)
        if not (keep and consistent):
            true.difference_update(trail)
        return consistent

    def probe(self, variables: Iterable[int]) -> bool:
        """Fixes the negation of each literal that propagates to a conflict, within a budget."""
        most = self._steps + tuning.PROBING_VISITS
        for lit in (sign * variable for variable in variables for sign in (1, -1)):
            if self._steps > most:
                break
            if not self.fix([lit], keep=False) and not self.fix([-lit]):
                return False
        return True
