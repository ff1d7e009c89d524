"""DeepProbLog programs. ProbLog runs the rules on each world, with the networks' values as facts."""

from __future__ import annotations

from random import Random

from problog.engine import DefaultEngine
from problog.logic import Constant, Term
from problog.program import PrologString

from scripts.end_to_end.oracle import World, labelled_task
from scripts.end_to_end.program import Grammar, Program, informative, some

_GRAMMAR = Grammar(
    numbers=["($n + $n)", "($n - $n)", "($n * $v)", "($n + $k)", "($n mod $m)", "abs($n - $k)", "max($n, $n)"],
    comparisons=["$n =:= $n", "$n =\\= $n", "$n < $n", "$n >= $k", "$v = $v", "member($v, [$k, $k])"],
    connectives=["($c, $c)", "($c ; $c)", "\\+ ($c)"],
)

# In a body, the variables already hold the networks' values. TEST is one condition, wherever it occurs.
_LABELS = [
    ["L is $n + $v"],
    ["$c, L is $n"],
    ["$v > 0, L is $n // max($v, 1)"],
    ["TEST, L = yes", "\\+ (TEST), L = no"],
    ["TEST, L is $n", "\\+ (TEST), $c, L = other"],
    ["S is $n, L = pair(S, $v)"],
    ["sum_list([$v, $v, $k], L)"],
]


def draw(random: Random) -> Program:
    types = {"digit_net": random.choice([[0, 1], [0, 1, 2], [0, 1, 2, 3], [3, 1, 2]]), "flag_net": [0, 1]}
    slots = {"x": "digit_net", "y": "digit_net"} | random.choice([{}, {"z": "digit_net"}, {"z": "flag_net"}])
    predicates = {"digit_net": "digit", "flag_net": "flag"}
    networks = [f"nn({net}, [X], Y, {types[net]}) :: {predicates[net]}(X,Y)." for net in dict.fromkeys(slots.values())]
    variables, inputs = "ABC"[: len(slots)], ",".join(slots)
    reads = ", ".join(f"{predicates[slots[s]]}({s.upper()},{v})" for s, v in zip(slots, variables, strict=True))

    rules, queries = [":- use_module(library(lists))."], {}
    for name in some(random, ["first", "second", "holds"], random.choice([1, 2])):
        label = "" if name == "holds" else ",L"
        queries[name], test = f"{name}({inputs}{label})", _GRAMMAR.fill("$c", random, variables)
        for body in random.choice(_LABELS) if label else ["TEST"]:
            body = _GRAMMAR.fill(body.replace("TEST", test), random, variables)
            rules.append(f"{queries[name].replace(inputs, inputs.upper())} :- {reads}, {body}.")
    positive_only = "holds" in queries and random.random() < 0.5

    engine = DefaultEngine()
    knowledge = engine.prepare(PrologString("\n".join(rules)))

    def label(world: World) -> tuple:
        database = knowledge.extend()
        for (slot, net), value in zip(slots.items(), world, strict=True):
            database += Term(predicates[net], Term(slot), Constant(value))
        return tuple(answer(name, database) for name in queries)

    def answer(name: str, database) -> object:
        if name == "holds":
            return bool(engine.query(database, Term(name, *map(Term, slots)))) or (None if positive_only else False)
        found = engine.query(database, Term(name, *map(Term, slots), None))
        return frozenset(str(arguments[-1]) for arguments in found) or None

    flags = {"query": list(queries.values())} | ({"positive_only": True} if positive_only else {})
    task = informative(labelled_task(types, slots, label))
    return Program({"program.pl": "\n".join(networks + rules) + "\n"}, task, flags)
