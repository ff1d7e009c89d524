"""A task with every world listed, as an ASP program and as a CNF."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, product
from math import prod

from .rules import Rule

MOST_WORLDS = 200_000
MOST_CLAUSES = 3_000_000

World = Sequence[int]
Value = tuple[tuple[int, int], ...]  # each possible value with its literal; exactly one of them holds


class TooLarge(Exception):
    """The peer's input is too large to write."""


@dataclass(frozen=True)
class Listed:
    rule: Rule
    architecture: str  # shared, or with slots of one type, rewired or permuted
    sizes: Sequence[int]  # the number of values of each slot
    rows: Callable[[], Sequence[World]] | None = None  # None for all worlds
    types: Sequence[int] | None = None  # None for one type
    bijective: bool = False

    def tables(self) -> Sequence[int]:
        """The table that each slot goes through."""
        return range(len(self.sizes)) if self.architecture == "permuted" else self.types or [0] * len(self.sizes)

    def examples(self) -> Iterator[tuple[World, list[int]]]:
        if self.rows is None and prod(self.sizes) > MOST_WORLDS:
            raise TooLarge
        for world in self.rows() if self.rows else product(*map(range, self.sizes)):
            yield world, self.rule.labels(lambda function, a, b: int(function(a, b)), world)


_REWIRING = (
    "neural(0..slots-1). concept(0..slots-1).\n1 { maps_to(N,C) : concept(C) } 1 :- neural(N).\n#show maps_to/2.\n"
)
_ONE_TO_ONE = ":- concept(C), 2 { maps_to(N,C) : neural(N) }.\n"
_TABLES = "1 { entry(T,N,C) : domain(T,C) } 1 :- domain(T,N).\n#show entry/3.\n"
_ONE_TO_ONE_TABLES = ":- domain(T,C), 2 { entry(T,N,C) : domain(T,N) }.\n"
_READ = "(W,S,V) :- maps_to(S,C), world(W,C,V).\n"


def asp(task: Listed) -> str:
    """Takemura's style: choose one concept for each output, and let each sample rule out the wrong choices."""
    lines = [f"#const slots = {len(task.sizes)}.", task.rule.asp]
    if task.architecture == "rewired":
        lines += [_REWIRING, _ONE_TO_ONE * task.bijective, "value" + _READ]
    else:
        for slot, (table, size) in enumerate(zip(task.tables(), task.sizes, strict=True)):
            lines.append(f"table({slot},{table}). domain({table},0..{size - 1}).")
        source = "world"
        if task.architecture == "permuted":
            lines += [_REWIRING, _ONE_TO_ONE, "read" + _READ]
            source = "read"
        lines += [_TABLES, _ONE_TO_ONE_TABLES * task.bijective]
        lines.append(f"value(W,S,C) :- {source}(W,S,N), table(S,T), entry(T,N,C).")
    for w, (world, labels) in enumerate(task.examples()):
        lines += (f"world({w},{slot},{value})." for slot, value in enumerate(world))
        lines += (f"label({w},{index},{value})." for index, value in enumerate(labels))
    return "\n".join(lines)


class _Circuit:
    """Gates over finite values. Equal gates are shared between worlds, and the inputs determine every gate."""

    def __init__(self) -> None:
        self.top = 0
        self.clauses: list[str] = []
        self.gates: dict[object, Value] = {}

    def add(self, literals: Iterable[int]) -> None:
        if len(self.clauses) >= MOST_CLAUSES:
            raise TooLarge
        self.clauses.append(" ".join(map(str, literals)) + " 0\n")

    def at_most_one(self, literals: Iterable[int]) -> None:
        for a, b in combinations(literals, 2):
            self.add((-a, -b))

    def fresh(self, values: Sequence[int]) -> Value:
        if len(values) == 2:
            self.top += 1
            return (values[0], -self.top), (values[1], self.top)
        literals = range(self.top + 1, self.top + 1 + len(values))
        self.top += len(values)
        self.add(literals)
        self.at_most_one(literals)
        return tuple(zip(values, literals, strict=True))

    def function(self, size: int, one_to_one: bool) -> list[Value]:
        images = [self.fresh(range(size)) for _ in range(size)]
        if one_to_one:
            for column in zip(*images, strict=True):
                self.add(literal for _, literal in column)
                self.at_most_one(literal for _, literal in column)
        return images

    def gate(self, key: object, cases: Iterable[tuple[Sequence[int], int]]) -> Value:
        """The value of whichever case has all its conditions true."""
        if key not in self.gates:
            cases = list(cases)
            self.gates[key] = self.fresh(sorted({value for _, value in cases}))
            literal = dict(self.gates[key])
            for conditions, value in cases:
                self.add([*(-condition for condition in conditions), literal[value]])
        return self.gates[key]

    def op(self, function: Callable[[int, int], int], a: Value, b: Value) -> Value:
        return self.gate((function, a, b), (((p, q), int(function(x, y))) for x, p in a for y, q in b))

    def read(self, source: Value, world: World) -> Value:
        return self.gate((source, tuple(world)), (((p,), world[slot]) for slot, p in source))

    def look_up(self, table: Sequence[Value], key: Value) -> Value:
        return self.gate((key, *table), (((p, q), y) for x, p in key for y, q in table[x]))


def cnf(task: Listed) -> str:
    """countrss's method: one block of clauses for each world. The line `c ind` has the variables of the mapping."""
    circuit, architecture = _Circuit(), task.architecture
    sizes = {} if architecture == "rewired" else dict(zip(task.tables(), task.sizes, strict=True))
    by_name = {name: circuit.function(size, task.bijective) for name, size in sizes.items()}
    tables = [by_name[name] for name in task.tables()] if by_name else []
    one_to_one = task.bijective or architecture == "permuted"
    sources = [] if architecture == "shared" else circuit.function(len(task.sizes), one_to_one)
    counted = " ".join(map(str, range(1, circuit.top + 1)))
    for world, labels in task.examples():
        if architecture == "shared":
            predicted = [table[value] for table, value in zip(tables, world, strict=True)]
        else:
            predicted = [circuit.read(source, world) for source in sources]
            if tables:
                predicted = list(map(circuit.look_up, tables, predicted))
        for value, label in zip(task.rule.labels(circuit.op, predicted), labels, strict=True):
            circuit.add([dict(value)[label]])
    return f"p cnf {circuit.top} {len(circuit.clauses)}\nc ind {counted} 0\n" + "".join(circuit.clauses)
