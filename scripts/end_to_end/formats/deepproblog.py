"""DeepProbLog programs. ProbLog runs the rules on each world, with the networks' values as facts."""

from __future__ import annotations

from itertools import product
from random import Random

from problog import get_evaluatable
from problog.engine import DefaultEngine
from problog.formula import LogicFormula
from problog.logic import Term
from problog.program import PrologString

from scripts.end_to_end.oracle import Problem, World, assignments, labelled_task
from scripts.end_to_end.program import Grammar, Program, Redraw, informative, some

_GRAMMAR = Grammar(
    numbers=["($n + $n)", "($n - $n)", "($n * $v)", "($n + $k)", "($n mod $m)", "abs($n - $k)", "max($n, $n)"],
    comparisons=[
        *["$n =:= $n", "$n =\\= $n", "$n < $n", "$n >= $k", "$v = $v", "member($v, [$k, $k])"],
        "forall(member(Each, [$v, $v]), Each =< $n)",
    ],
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
    # Symbols that meet floats, recursion, facts and the built-ins that need values
    ["A > 0, L is $n / A"],
    ["S is $n, L is floor(S * 0.4)"],
    ["digits([$v, $v, $v], 0, L)"],
    ["S is $n, size(S, L)"],
    ["sort([$v, $v, $k], L)"],
    ["\\+ memberchk($v, [$v, $k]), L is $n"],
    # Several answers in one world
    ["L is $n", "$c, L is $n"],
    ["member(L, [$v, $v, other])"],
    # Aggregates
    ["highest([$v, $v, $k], L)"],
    ["total([$v, $v, $v], L)"],
    # Chance
    ["slip, guess(L)", "\\+ slip, L is $n"],
    ["guess(G), L is ($n + G) mod $m"],
    ["seen($v), L = yes", "TEST, slip, L = yes"],
    ["P is ($n mod 3) / 4, weighted(P), L = yes", "TEST, L = no"],
    ["any_of([$v, $v, $k]), L is $n mod 2"],
]
_HELPERS = """\
:- use_module(library(lists)).
:- use_module(library(aggregate)).
highest(Values, max<V>) :- member(V, Values).
total(Values, sum<V>) :- member(V, Values).
digits([], N, N).
digits([D|Ds], Before, N) :- Next is 4 * Before + D, digits(Ds, Next, N).
size(0, zero).
size(1, one).
size(N, many) :- N > 1.
0.2::slip.
1/4::guess(0); 0.25::guess(1); 1/3::guess(2).
0.5::seen(V) :- V > 0.
P::weighted(P).
0.3::any_of(Values) :- member(_, Values).
"""


def draw(random: Random) -> Program:
    return _lookup_table(random) if random.random() < 0.15 else _on_images(random)


def _on_images(random: Random) -> Program:
    types = {"digit_net": random.choice([[0, 1], [0, 1, 2], [0, 1, 2, 3], [3, 1, 2]]), "flag_net": [0, 1]}
    slots = {"x": "digit_net", "y": "digit_net"} | random.choice([{}, {"z": "digit_net"}, {"z": "flag_net"}])
    predicates = {"digit_net": "digit", "flag_net": "flag"}
    networks = [f"nn({net}, [X], Y, {types[net]}) :: {predicates[net]}(X,Y)." for net in dict.fromkeys(slots.values())]
    if random.random() < 0.3:  # The networks are heads on one encoder.
        networks = [line.replace(" :: ", " :: head_") for line in networks] + ["nn(trunk, [X], E) :: encode(X,E)."]
        networks += [
            f"{predicates[net]}(X,Y) :- encode(X,E), head_{predicates[net]}(E,Y)."
            for net in dict.fromkeys(slots.values())
        ]
    variables, inputs = "ABC"[: len(slots)], ",".join(slots)
    reads = ", ".join(f"{predicates[slots[s]]}({s.upper()},{v})" for s, v in zip(slots, variables, strict=True))

    rules, queries = "", {}
    for name in some(random, ["first", "second", "holds"], random.choice([1, 2])):
        label = "" if name == "holds" else ",L"
        queries[name], test = f"{name}({inputs}{label})", _GRAMMAR.fill("$c", random, variables)
        for body in random.choice(_LABELS if label else [["TEST"], ["TEST"], ["TEST, seen($v)", "$c, slip"]]):
            body = _GRAMMAR.fill(body.replace("TEST", test), random, variables)
            rules += f"{queries[name].replace(inputs, inputs.upper())} :- {reads}, {body}.\n"
    positive_only = "holds" in queries and random.random() < 0.5
    with_negatives = not positive_only and ("holds" in queries or random.random() < 0.5)
    knowledge = DefaultEngine().prepare(PrologString(_HELPERS + rules))

    def label(world: World) -> tuple:
        facts = [f"{predicates[net]}({slot},{value})" for (slot, net), value in zip(slots.items(), world, strict=True)]
        nothing = {"holds": None if positive_only else False}
        return tuple(_answers(knowledge, facts, query) or nothing.get(name) for name, query in queries.items())

    flags = {"query": list(queries.values())} | ({"positive_only": True} if positive_only else {})
    flags |= {"with_negatives": True} if with_negatives else {}
    labels = {world: label(world) for world in product(*[types[net] for net in slots.values()])}
    columns = [[found[i] for found in labels.values()] for i in range(len(queries))]
    by_chance = [any(chance < 1 for found in column for _, chance in found or ()) for column in columns]
    if positive_only and any(by_chance):
        raise Redraw
    shown = []
    for name, column, chance in zip(queries, columns, by_chance, strict=True):
        if with_negatives or chance or name == "holds":
            shown.append(column)
        else:  # Training shows each true answer, and no false one.
            answers = sorted({answer for found in column for answer in found or ()})
            shown += [[answer in (found or ()) or None for found in column] for answer in answers]
    if not shown or not all(map(any, columns)):
        raise Redraw
    task = informative(labelled_task(types, slots, dict(zip(labels, zip(*shown, strict=True), strict=True)).get))
    return Program({"program.pl": "\n".join([*networks, _HELPERS + rules])}, task, flags)


def _lookup_table(random: Random) -> Program:
    """A network on known symbols, whose second call reads what the first one gave."""
    body = _GRAMMAR.fill("L is $n mod 3", random, "ABCD")
    rules = f"run(A,B,L) :- step(A,B,C), step(B,C,D), {body}.\n"
    inputs = list(product([0, 1], repeat=2))
    choices = {f"net({a},{b})": [0, 1] for a, b in inputs}
    knowledge = DefaultEngine().prepare(PrologString(rules))

    def labels(table: dict) -> list:
        facts = [f"step({a},{b},{value})" for (a, b), value in zip(inputs, table.values(), strict=True)]
        return [_answers(knowledge, facts, f"run({a},{b},L)") for a, b in inputs]

    intended = {name: random.choice(values) for name, values in choices.items()}
    right = labels(intended)
    solutions = [table for table in assignments(choices) if labels(table) == right]
    if len(solutions) == 2 ** len(inputs):
        raise Redraw
    flags = random.choice(
        [
            {"query": [f"run({a},{b},L)" for a, b in inputs]},
            {"query": [goal for found in right for goal, _ in found], "positive_only": True},
        ]
    )
    flags["intended"] = random.choice(
        [
            ",".join(f"{name}={value}" for name, value in intended.items()),
            " ".join(f"{name[:-1]},{value})." for name, value in intended.items()),
        ]
    )
    text = "nn(net, [A,B], C, [0,1]) :: step(A,B,C).\n" + rules
    return Program({"program.pl": text}, Problem(choices=choices, intended=intended, solutions=solutions), flags)


def _answers(knowledge, facts: list[str], query: str) -> frozenset[tuple[str, float]]:
    """Each possible answer, with the probability that ProbLog gives it. The query's own inputs are the same in all."""
    database = knowledge.extend()
    for fact in facts:
        database += Term.from_string(fact)
    ground = DefaultEngine().ground(database, Term.from_string(query), label=LogicFormula.LABEL_QUERY)
    if all(key in (LogicFormula.TRUE, LogicFormula.FALSE) for _, key in ground.queries()):
        return frozenset((str(goal), 1.0) for goal, key in ground.queries() if key == LogicFormula.TRUE)
    found = get_evaluatable("ddnnf").create_from(ground).evaluate()
    return frozenset((str(goal), round(chance, 9)) for goal, chance in found.items() if chance > 1e-9)
