"""SMT-LIB files whose constants have different sorts. z3 says which mappings satisfy the assertions."""

from __future__ import annotations

from random import Random

import z3

from scripts.end_to_end.oracle import Problem, assignments
from scripts.end_to_end.program import Grammar, Program, intended_among

_GRAMMAR = Grammar(
    numbers=[
        *("(+ $n $n)", "(- $n $n)", "(- $n)", "(* $k $n)", "(* $v $v)", "(mod $n $m)", "(div $n (- $m))"),
        *("(abs $n)", "(ite $c $n $k)", "(let ((t $n)) (+ t t $k))", "(twice $n)"),
    ],
    comparisons=["(= $n $n)", "(distinct $n $n)", "(< $n $n)", "(<= $v $n $m)", "(>= $n $k)"],
    connectives=["(and $c $c)", "(or $c $c)", "(not $c)", "(=> $c $c)", "(xor $c $c)"],
)
_ENUMERATIONS = {"Colour": ["red", "amber", "green"], "Size": ["small", "big"]}


def draw(random: Random) -> Program:
    low = random.randint(-1, 2)
    integers = list(range(low, low + random.randint(2, 4)))
    domains = {"Int": integers, "Bool": [0, 1]} | _ENUMERATIONS
    sorts = {name: random.choice(["Int", "Int", *domains]) for name in "wxyz"[: random.randint(2, 4)]}
    lines = [
        f"(declare-datatype {sort} ({' '.join(f'({value})' for value in values)}))"
        for sort, values in _ENUMERATIONS.items()
        if sort in sorts.values()
    ]
    lines += [f"(declare-const {name} {sort})" for name, sort in sorts.items()]
    lines.append("(define-fun twice ((n Int)) Int (+ n n))")
    terms = [_as_number(name, sort, random) for name, sort in sorts.items()]
    lines += [_GRAMMAR.fill("(assert $c)", random, terms) for _ in range(random.randint(0, 2))]
    if random.random() < 0.2:
        lines.append(_GRAMMAR.fill("(assert (exists ((h Int)) (and (<= 0 h 2) (= (+ h $v) $n))))", random, terms))
    bounds = [f"(assert (<= {_spelt(low)} {name} {integers[-1]}))" for name, sort in sorts.items() if sort == "Int"]
    choices = {name: domains[sort] for name, sort in sorts.items()}
    solutions = _solutions(lines + bounds, sorts, choices)
    intended = intended_among(random, solutions)
    flags = {"intended": list(intended.values())}
    if bounds and random.random() < 0.5:
        flags["concepts"], bounds = integers, []
    text = "\n".join([*lines, *bounds, "(check-sat)\n"])
    return Program({"problem.smt2": text}, Problem(choices=choices, intended=intended, solutions=solutions), flags)


def _as_number(name: str, sort: str, random: Random) -> str:
    if sort in _ENUMERATIONS:
        return f"(ite (= {name} {random.choice(_ENUMERATIONS[sort])}) 2 0)"
    return f"(ite {name} 1 0)" if sort == "Bool" else name


def _spelt(value: int | str, sort: str = "Int") -> str:
    if sort == "Bool":
        return "true" if value else "false"
    return f"(- {-value})" if sort == "Int" and value < 0 else str(value)


def _solutions(lines: list[str], sorts: dict[str, str], choices: dict) -> list[dict]:
    mappings, script = list(assignments(choices)), list(lines)
    for mapping in mappings:
        values = " ".join(f"(= {name} {_spelt(mapping[name], sort)})" for name, sort in sorts.items())
        script.append(f"(push) (assert (and {values})) (check-sat) (pop)")
    context = z3.Context()
    answers = z3.Z3_eval_smtlib2_string(context.ref(), "\n".join(script)).split()
    return [m for m, answer in zip(mappings, answers, strict=True) if {"sat": True, "unsat": False}[answer]]
