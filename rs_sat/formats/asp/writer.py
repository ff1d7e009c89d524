"""A Problem as an answer set program in Takemura's convention.

No rule joins more than two quantities, so grounding grows with the ranges of partial results and not with the number of
mappings. A condition that is too wide even for that is written as the clauses of its circuit. Every helper atom is a
function of the outputs and the hidden variables.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from rs_sat.formats.asp import spelling as spell
from rs_sat.formats.asp.rules import Rules
from rs_sat.model.expr import Expr, Value, variables_of
from rs_sat.model.problem import Problem
from rs_sat.model.rewrite import conjuncts
from rs_sat.sat.encoder import Encoder


def dump(problem: Problem) -> str:
    rules = Rules(problem)
    wide: list[Expr] = []
    written: set[Expr] = set()  # many worlds of a Task give the same condition
    for constraint in problem.constraints:
        conditions = [condition for condition in conjuncts([constraint.expr]) if condition not in written]
        written.update(conditions)
        rules.lines += spell.comment(constraint.text or "")
        for condition in conditions:
            if not rules.require(condition):
                wide.append(condition)
    hidden = [v for v in variables_of(written) if v.index >= len(problem.outputs)]
    intended = [
        spell.takes(problem, o, spell.symbol(value)) for o, value in zip(problem.outputs, problem.intended, strict=True)
    ]
    sections = [
        [
            f"% Count the shortcuts with: clingo FILE 0 --quiet{' --project' if hidden else ''}",
            *spell.comment("Hidden variables can give one mapping several answer sets." if hidden else ""),
            *[line for note in problem.source.notes for line in spell.comment(f"Note: {note}")],
        ],
        list(_mappings(problem)),
        [f"1 {{ {spell.takes(problem, variable, spell.pool(variable.domain))} }} 1." for variable in hidden],
        rules.lines,
        list(_circuit(problem, wide)) if wide else [],
        [
            "% This excludes the intended mapping. Delete it to count all valid mappings.",
            ":- " + (",\n   ".join(spell.filled(intended, ", ")) or "#true") + ".",
        ],
        ["#show maps_to/2."],
    ]
    return "\n\n".join("\n".join(section) for section in sections if section) + "\n"


def _mappings(problem: Problem) -> Iterator[str]:
    names = [spell.symbol(output.name) for output in problem.outputs]
    sharing: dict[tuple[Value, ...], list[str]] = {}
    for name, output in zip(names, problem.outputs, strict=True):
        sharing.setdefault(output.domain, []).append(name)
    concepts = list(dict.fromkeys(value for domain in sharing for value in domain))
    yield from spell.facts("neural", names) or ["#defined neural/1."]
    yield from spell.facts("concept", spell.runs(concepts)) or ["#defined concept/1."]
    if len(sharing) < 2:
        yield "1 { maps_to(N,S) : concept(S) } 1 :- neural(N)."
    else:
        for kind, (domain, members) in enumerate(sharing.items(), 1):
            yield from spell.facts("kind", [f"{name},{kind}" for name in members])
            yield from spell.facts("offers", [f"{kind},{run}" for run in spell.runs(domain)])
        yield "1 { maps_to(N,S) : offers(K,S) } 1 :- neural(N), kind(N,K)."
    groups = [group for group in problem.one_to_one if len(group) > 1]
    if groups and len(groups[0]) == len(names) and len(sharing) < 2:  # this choice offers every concept to all
        yield f"{'1 ' if len(names) == len(concepts) else ''}{{ maps_to(N,S) : neural(N) }} 1 :- concept(S)."
    elif groups:
        for number, group in enumerate(groups, 1):
            yield from spell.facts("one_to_one", [f"{number},{names[member]}" for member in group])
        yield ":- one_to_one(G,_), concept(S), 2 { maps_to(N,S) : one_to_one(G,N) }."


def _circuit(problem: Problem, conditions: Sequence[Expr]) -> Iterator[str]:
    encoder, variables = Encoder(), variables_of(conditions)
    inputs = {
        literal: spell.takes(problem, variable, spell.symbol(value))
        for variable in variables
        for value, literal in encoder.declare(variable).equal.items()
        if literal > 1
    }
    encoder.require(conditions)
    yield "% Arithmetic that is too wide for the grounder, as a circuit. Its inputs determine every bit."
    yield from (f"bit({literal}) :- {atom}." for literal, atom in inputs.items())
    yield from (
        f"{{ bit({run}) }}." for run in spell.runs([i for i in range(1, encoder.cnf.top + 1) if i not in inputs])
    )
    for clause in encoder.cnf.whole:
        yield spell.rule("", [f"not bit({literal})" if literal > 0 else f"bit({-literal})" for literal in clause])
