"""ASP programs in Takemura's convention. clingo says which mappings have an answer set."""

from __future__ import annotations

from random import Random

import clingo

from scripts.end_to_end.oracle import Problem, assignments
from scripts.end_to_end.program import Grammar, Program, intended_among, some

GRAMMAR = Grammar(
    numbers=["($n + $n)", "($n - $n)", "($n * $v)", "($n + $k)", "($n \\ $m)", "($n / $m)", "|$v - $k|"],
    comparisons=["$n = $n", "$n != $n", "$n < $n", "$n > $k", "$n = $k"],
)

# PAIR stands for a body that binds U and V to the concepts of two outputs, and ONE and TWO for those outputs.
_RULES = [
    ":- PAIR, $c.",
    ":- PAIR, $c, $c.",
    "good :- PAIR, $c. :- not good.",
    ":- maps_to(ONE,U), not fine(U). fine(U) :- PAIR, $c.",
    ":- #sum { S,N : maps_to(N,S) } > $m + $k.",
    ":- concept(S), #count { N : maps_to(N,S) } > 2.",
    ":- #max { S : maps_to(N,S) } < $k.",
    ":- maps_to(N,S), maps_to(M,S), N < M, S >= $k.",
    "{ spare }. :- spare, PAIR, $c. :- not spare, PAIR, $c.",
    "up :- not down. down :- not up. :- up, PAIR, $c. :- down, PAIR, $c.",
    "left ; right :- PAIR, $c. :- left, maps_to(ONE,$k). :- right, maps_to(TWO,S), S > 0.",
    "reach(S) :- maps_to(ONE,S). reach(S+1) :- reach(S), maps_to(_,S+1). reach(S-1) :- reach(S), maps_to(_,S-1). "
    ":- maps_to(TWO,S), not reach(S).",
    "banned(ONE,$k). :- maps_to(N,S) : banned(N,S).",
    "low(0..$k). :- neural(N), N = ONE, not maps_to(N,S) : low(S).",
]
_ONE_TO_ONE = ["{ maps_to(N,S) : neural(N) } 1 :- concept(S).", ":- concept(S), 2 { maps_to(N,S) : neural(N) }."]


def grounded(text: str, *arguments: str) -> clingo.Control:
    control = clingo.Control(["--warn=none", *arguments])
    control.add(text)
    control.ground()
    return control


def draw(random: Random) -> Program:
    outputs = ["p", "q", "r", "s"][: random.randint(2, 4)]
    concepts = range(random.randint(len(outputs), 4))
    lines = [f"neural({'; '.join(outputs)}).", f"concept(0..{concepts[-1]})."]
    lines.append("1 { maps_to(N,S) : concept(S) } 1 :- neural(N).")
    for rule in some(random, _RULES, 3):
        one, two = random.sample(outputs, 2)
        rule = rule.replace("PAIR", "maps_to(ONE,U), maps_to(TWO,V)").replace("ONE", one).replace("TWO", two)
        lines.append(GRAMMAR.fill(rule, random, "UV"))

    def atoms(mapping: dict) -> list[str]:
        return [f"maps_to({output},{concept})" for output, concept in mapping.items()]

    control, choices = grounded("\n".join(lines)), dict.fromkeys(outputs, concepts)
    solutions = [
        mapping
        for mapping in assignments(choices)
        if control.solve([(clingo.parse_term(atom), True) for atom in atoms(mapping)]).satisfiable
    ]
    intended, flags = intended_among(random, solutions), {}
    mappings = random.choice(["all", "bijective"])
    if mappings == "bijective":
        lines.insert(3, random.choice(_ONE_TO_ONE))
    if random.random() < 0.7:
        lines.append(f":- {', '.join(atoms(intended))}.")
    else:
        flags["intended"] = list(intended.values())
    meaning = Problem(choices=choices, intended=intended, solutions=solutions, mappings=mappings)
    return Program({"problem.lp": "\n".join(lines) + "\n"}, meaning, flags)
