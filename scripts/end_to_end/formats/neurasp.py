"""NeurASP programs. clingo solves the rules on each world, with the networks' values as facts."""

from __future__ import annotations

from random import Random

from scripts.end_to_end.formats.asp import GRAMMAR, grounded
from scripts.end_to_end.oracle import World, labelled_task
from scripts.end_to_end.program import Program, informative, some

# READ stands for a body that binds the variables to the networks' values.
_LABELS = [
    "out($n + $v) :- READ.",
    "out($n) :- READ, $c.",
    "out($n / $v) :- READ.",
    "high :- READ, $c. out(yes) :- high. out(no) :- not high.",
    "out($n) :- READ, $c. out($n) :- READ.",
    "out(S) :- S = #sum { V,I : digit(0,I,V) }.",
    "out(N) :- N = #count { V : digit(0,_,V) }.",
]
_CONSTRAINTS = [
    ":- READ, $c.",
    "good :- READ, $c. :- not good.",
    "{ spare }. :- spare, READ, $c. :- not spare, READ, $c.",
    "odd :- not odd, READ, $c.",
    ":- #sum { V,I : digit(0,I,V) } > $m.",
]


def draw(random: Random) -> Program:
    types = {"digit": random.choice([[0, 1], [0, 1, 2], [0, 1, 2, 3], [3, 1, 2]]), "flag": [0, 1]}
    inputs = {"x": "digit", "y": "digit"} | random.choice([{}, {"z": "digit"}, {"z": "flag"}])
    networks = [f"nn({net}(1,{name}), {types[net]})." for name, net in inputs.items()]
    variables = "ABC"[: len(inputs)]

    def atoms(values) -> list[str]:
        return [f"{net}(0,{name},{value})" for (name, net), value in zip(inputs.items(), values, strict=True)]

    def filled(rule: str) -> str:
        return GRAMMAR.fill(rule.replace("READ", ", ".join(atoms(variables))), random, variables)

    flags = random.choice(
        [{}, {"with_negatives": True}, {"label": ["out/0"]}, {"label": ["out/0"], "positive_only": True}]
        + 4 * [{"label": ["out/1"]}]
    )
    predicate = flags.get("label", [None])[0]
    rules = {None: [], "out/0": ["out :- READ, $c."], "out/1": [random.choice(_LABELS)]}[predicate]
    if not predicate or random.random() < 0.4:
        rules += some(random, _CONSTRAINTS, 2)
    rules = [filled(rule) for rule in rules]

    def label(world: World) -> tuple:
        models = []
        control = grounded("\n".join([*rules, *(f"{atom}." for atom in atoms(world))]))
        control.solve(on_model=lambda m: models.append({str(s) for s in m.symbols(atoms=True) if s.name == "out"}))
        if not predicate:
            return (bool(models) or (False if flags.get("with_negatives") else None),)
        if models and predicate == "out/0" and not flags.get("positive_only"):
            return (bool(models[0]),)
        return (frozenset(models[0]) if models and models[0] else None,)

    task = informative(labelled_task(types, {f"{net}_{name}": net for name, net in inputs.items()}, label))
    return Program({"program.lp": "\n".join(networks + rules) + "\n"}, task, dict(flags))
