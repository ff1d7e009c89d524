"""Families on which listing worlds or mappings fails: constraint-only training, thresholds and large domains."""

from __future__ import annotations

import json
import random
from collections.abc import Callable, Iterator, Sequence
from functools import partial, reduce
from itertools import combinations, combinations_with_replacement, pairwise, product
from operator import add, eq, le, lt
from pathlib import Path
from typing import Any

from .contenders import Contender, peers, peers_on, rs_sat_count
from .listed import Listed, World
from .requirements import NARROW, Clause, Lifted
from .rules import Op, Rule
from .run import Case

SECONDS = 8
_LIMIT = ("--time-limit", str(SECONDS - 1))  # so that an estimate or a bound is shown, and not a time-out


def _ours(**keys: object) -> Contender:
    def write(folder: Path) -> Path:
        (folder / "task.yaml").write_text(json.dumps(keys))
        return folder / "task.yaml"

    return rs_sat_count(write, *_LIMIT)


def _either(clause: Clause) -> str:
    return "(" + " or ".join(f"{'not ' if lit < 0 else ''}x[{abs(lit) - 1}]" for lit in clause) + ")"


def _constraint_only(name: str, concepts: int, clauses: Sequence[Clause], narrow: int = NARROW) -> Case:
    rule = " and ".join(map(_either, clauses))
    ours = _ours(slots={"x": f"bool[{concepts}]"}, label=rule, support={"where": rule}, architecture="per-slot")
    lifted = Lifted(concepts, clauses, narrow)
    return Case(name, {"rs_sat": ours, **peers_on(lifted.asp, lifted.cnf)})


def scene(kinds: int, actions: int, places: int) -> list[Clause]:
    """One kind of object, at least one of the three quarters of the actions that suit it, and at least one place."""
    draw, first_place = random.Random(0), kinds + actions + 1
    clauses: list[Clause] = [range(1, kinds + 1), range(first_place, first_place + places)]
    clauses += [(-a, -b) for a, b in combinations(range(1, kinds + 1), 2)]
    suited = [draw.sample(range(kinds + 1, first_place), 3 * actions // 4) for _ in range(kinds)]
    return clauses + [(-kind, *sorted(each)) for kind, each in enumerate(suited, 1)]


def driving(seed: int = 0) -> list[Clause]:
    """The shape of ROAD-R: 243 clauses on 10 agents, 19 actions and 12 places, of which most exclude a pair."""
    draw, agents, actions, places = random.Random(seed), range(1, 11), range(11, 30), range(30, 42)
    clauses: list[Clause] = [agents, (9, 10, *places)]
    clauses += [(-action, *sorted(draw.sample(agents, draw.randint(2, 7)))) for action in actions]
    clauses += [(-place, *sorted(draw.sample(agents, 6))) for place in draw.sample(places, 4)]
    pairs = [*combinations(agents, 2), *draw.sample(list(combinations(actions, 2)), 90)]
    pairs += draw.sample(list(combinations(places, 2)), 35) + draw.sample(list(product(agents, range(11, 42))), 48)
    return clauses + [(-a, -b) for a, b in pairs]


def _rows(rows: int, slots: int, values: int) -> list[World]:
    draw = random.Random(0)
    return [[draw.randrange(values) for _ in range(slots)] for _ in range(rows)]


def _listed(name: str, label: str, task: Listed, where: bool = False) -> Case:
    """With `where`, rs_sat is told only that every row has the label, and the peers get the rows."""
    support = {"where": label} if where else task.rows() if task.rows else "all"
    architecture = "per-slot" if task.types else task.architecture
    types, slots = {"value": f"0..{task.sizes[0] - 1}"}, {"x": f"value[{len(task.sizes)}]"}
    ours = _ours(types=types, slots=slots, label=label, support=support, architecture=architecture)
    return Case(name, {"rs_sat": ours, **peers(task)})


def _per_slot(rule: Rule, slots: int, values: int, rows: Callable[[], Sequence[World]]) -> Listed:
    return Listed(rule, "shared", [values] * slots, rows, types=range(slots))


def _total(op: Op, x: Sequence[Any]) -> Any:
    return reduce(partial(op, add), x)


def _majority(slots: int) -> Rule:
    def passes(total: int, last: int) -> int:
        return total + last > slots // 2

    ones = "#count { S : value(W,S,1) }"
    return Rule(
        lambda op, x: [op(passes, _total(op, x[:-1]), x[-1])],
        f":- label(W,0,1), {ones} <= slots/2.\n:- label(W,0,0), {ones} > slots/2.",
    )


def _relation(function: Callable[[int, int], int], holds: str, fails: str) -> Rule:
    pair = "value(W,0,A), value(W,1,B)"
    return Rule(
        lambda op, x: [op(function, *x)],
        f":- label(W,0,1), {pair}, A {fails} B.\n:- label(W,0,0), {pair}, A {holds} B.",
    )


TOTAL = Rule(lambda op, x: [_total(op, x)], ":- label(W,0,Y), #sum { V,S : value(W,S,V) } != Y.")
# Every row is sorted, so each comparison is a label by itself, and equal ones are shared between rows.
SORTED = Rule(
    lambda op, x: [op(le, a, b) for a, b in pairwise(x)],
    """
next(S,M,N) :- world(W,S,M), world(W,S+1,N).
:- next(S,M,N), entry(S,M,A), entry(S+1,N,B), A > B.
""",
)


def cases() -> Iterator[Case]:
    yield _constraint_only("one of 14 tags, positive only, worlds listed for the peers", 14, [range(1, 15)], narrow=14)
    yield _constraint_only("one of 24 tags, positive only", 24, [range(1, 25)])
    for sizes in ((6, 12, 6), (8, 20, 12), (12, 40, 28)):
        yield _constraint_only(f"scene of {sum(sizes)} concepts, positive only", sum(sizes), scene(*sizes))
    yield _constraint_only("driving rules on 41 concepts, positive only", 41, driving())
    sorted_rows = list(combinations_with_replacement(range(10), 8))
    rule = "all(x[i] <= x[i + 1] for i in range(7))"
    yield _listed("8 sorted digits, positive only", rule, _per_slot(SORTED, 8, 10, lambda: sorted_rows), where=True)
    votes = _per_slot(_majority(24), 24, 2, partial(_rows, 150, 24, 2))
    yield _listed("majority of 24, 150 rows", "sum(x) > 12", votes)
    wired = Listed(_majority(15), "permuted", [2] * 15, partial(_rows, 30, 15, 2))
    yield _listed("majority of 15, permuted, 30 rows", "sum(x) > 7", wired)
    yield _listed("sum of 4 digits, per-slot, 20 rows", "sum(x)", _per_slot(TOTAL, 4, 10, partial(_rows, 20, 4, 10)))
    less = Listed(_relation(lt, "<", ">="), "shared", [30, 30], partial(_rows, 100, 2, 30))
    yield _listed("a < b on 30 values, 100 rows", "x[0] < x[1]", less)
    yield _listed("a == b on 20 values", "x[0] == x[1]", Listed(_relation(eq, "=", "!="), "shared", [20, 20]))
