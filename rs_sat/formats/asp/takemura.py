"""ASP in Takemura's convention as a Problem: `neural/1` are outputs, `concept/1` concepts, `maps_to/2` the mapping."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence

import clingo
from clingo import ast

from rs_sat import limits
from rs_sat.errors import InputError, Location, suggestion
from rs_sat.formats.asp.grounding import Constraint, Ground, values_of
from rs_sat.formats.asp.listing import Listing, cleaned
from rs_sat.formats.asp.recover import at_least_one, at_most_one, takes, tidied
from rs_sat.formats.asp.stable import StableModels
from rs_sat.formats.files import File
from rs_sat.formats.intended import intended_words
from rs_sat.formats.options import Options
from rs_sat.model import ops
from rs_sat.model.expr import Expr, Op, Value, Variable
from rs_sat.model.names import first_few
from rs_sat.model.problem import Assignment, Formula, Problem, Source
from rs_sat.model.rewrite import conjuncts

_CHOICE_RULE = "1 { maps_to(N,S) : concept(S) } 1 :- neural(N)."
Atoms = Mapping[Variable, Mapping[Value, int]]
"""For each output, the `maps_to` atom of each concept that has one."""


def read(file: File, options: Options) -> Problem:
    listing = cleaned(Listing.of_file(file.name, file.text))
    ground = Ground([listing], solvable=True)
    atoms = _mapping_atoms(ground, listing.text)
    outputs = tuple(atoms)
    stem = "choice"
    while any(str(name).startswith(stem) for name in (*[output.name for output in outputs], *outputs[0].domain)):
        stem += "_"
    inputs = {atom: takes(output, value) for output in outputs for value, atom in atoms[output].items()}
    models = StableModels(ground, inputs, len(outputs), stem)
    written = ground.constraints()
    intended, exclusions, notes = _intended(written, models, atoms, options.intended, ground.place)
    written = [constraint for constraint in written if constraint.atom not in exclusions]
    _check_function(ground, atoms, written)

    places = {ops.not_(models.truth(constraint.atom)): constraint.location for constraint in written}
    domains = [ops.member(ops.var(output), atoms[output]) for output in outputs]
    # A sum is no cardinality rule, even where it says the same: an export writes ordinary constraints that way.
    sums = dict.fromkeys(ops.not_(models.truth(c.atom)) for c in written if "#sum" in str(c.statement))
    conditions, bijective = _without_bijection([*models.conditions, *[c for c in places if c not in sums]], atoms)
    places = {part: place for whole, place in places.items() for part in conjuncts([whole])}
    parts = tidied([*domains, *conditions, *sums])
    return Problem(
        outputs,
        intended,
        tuple(Formula(part, location=places.get(part, ground.place)) for part in parts),
        tuple(models.hidden),
        "bijective" if bijective else "all",
        source=Source(notes=tuple(dict.fromkeys([*notes, *ground.notes, *_notes_on_rules(ground)]))),
    )


def _declared(ground: Ground, name: str, text: str) -> list[clingo.Symbol]:
    """The arguments of the facts `name/1` in the order written. Those that rules or ranges give follow, sorted."""
    symbols = [fact.arguments[0] for fact in ground.facts(name, 1)]
    if not symbols:
        remedy = "declare the outputs with neural/1 and the concepts with concept/1, or name another --format"
        raise InputError(f"the program has no fact {name}/1; {remedy}", ground.place)
    pools = re.findall(rf"(?:\A|\.)\s*{name}\s*\(((?:[^()]|\([^()]*\))*)\)(?=\s*\.)", text)
    terms = dict.fromkeys("".join(term.split()) for pool in pools for term in pool.split(";"))
    rank = {term: i for i, term in enumerate(terms)}
    return sorted(symbols, key=lambda symbol: (rank.get("".join(str(symbol).split()), len(rank)), symbol))


def _notes_on_rules(ground: Ground) -> list[str]:
    """Neither can hide a shortcut: the file is the whole program, and optimising would only remove solutions."""
    notes = []
    if ground.optimises:
        notes.append("Weak constraints and #minimize are ignored: every stable model counts, optimal or not.")
    if ground.undefined:
        named = first_few([f"{atom} ({place})" for atom, place in ground.undefined.items()])
        notes.append(f"No rule or fact defines {named}: taken as false.")
    return notes


def _mapping_atoms(ground: Ground, text: str) -> Atoms:
    neurals, concepts = _declared(ground, "neural", text), _declared(ground, "concept", text)
    if all(concept.type is clingo.SymbolType.Number for concept in concepts):
        concepts.sort()
    domain = values_of(concepts)
    value_of = dict(zip(concepts, domain, strict=True))
    outputs = {
        n: Variable(i, str(name), domain) for i, (n, name) in enumerate(zip(neurals, values_of(neurals), strict=True))
    }
    atoms: dict[Variable, dict[Value, int]] = {output: {} for output in outputs.values()}
    for symbol, atom in ground.atoms("maps_to", 2).items():
        neural, concept = symbol.arguments
        if neural not in outputs or concept not in value_of:
            missing = f"concept({concept})" if neural in outputs else f"neural({neural})"
            raise InputError(f"the program can derive {symbol} but lacks {missing}; declare it", ground.place)
        atoms[outputs[neural]][value_of[concept]] = atom
    for output, row in atoms.items():
        if not row:
            raise InputError(f"no rule maps {output.name} to a concept; add `{_CHOICE_RULE}`", ground.place)
    return atoms


def _check_function(ground: Ground, atoms: Atoms, constraints: Sequence[Constraint]) -> None:
    """The translation gives each output one concept, so an answer set that does not would silently be lost."""
    control, faults = ground.control, {}
    with control.backend() as backend:
        for constraint in constraints:
            backend.add_rule([], [constraint.atom])
        for output, row in atoms.items():
            none = faults[output.name, "no concept"] = backend.add_atom()
            backend.add_rule([none], [-atom for atom in row.values()])
            several = faults[output.name, "several concepts"] = backend.add_atom()
            backend.add_weight_rule([several], 2, [(atom, 1) for atom in row.values()])
    control.configuration.solve.solve_limit = str(limits.MAPPING_CHECK_CONFLICTS)  # type: ignore[union-attr]
    for (name, fault), atom in faults.items():
        result = control.solve([atom])
        if not result.unsatisfiable:
            cause = f"an answer set {'gives' if result.satisfiable else 'may give'} {name} {fault}"
            raise InputError(f"{cause}, so maps_to/2 is no mapping; add `{_CHOICE_RULE}`", ground.place)


def _without_bijection(conditions: list[Expr], atoms: Atoms) -> tuple[list[Expr], bool]:
    """Takes out the cardinality rule that gives each concept at most one output, and says whether it was there."""
    outputs = list(atoms)
    domain = outputs[0].domain
    columns = [[takes(output, value) for output in outputs if value in atoms[output]] for value in domain]
    upper_bounds = set(map(at_most_one, columns)) - {ops.TRUE}
    lower_bounds = set(map(at_least_one, columns)) if len(outputs) == len(domain) else set()
    split = [conjuncts([condition]) for condition in conditions]
    if not upper_bounds or not upper_bounds <= {part for parts in split for part in parts}:
        return conditions, False
    kept = []
    for parts in split:
        # A lower bound that is a rule of its own stays, since --mappings all may take the bijection away later.
        dropped = upper_bounds if upper_bounds.isdisjoint(parts) else upper_bounds | lower_bounds
        kept += [part for part in parts if part not in dropped]
    return kept, True


def _excluded_mapping(constraint: Constraint, broken: Expr, atoms: Atoms) -> Assignment | None:
    """The mapping that alone breaks the constraint, if it plainly is of that kind."""
    outputs = list(atoms)
    tests = conjuncts([broken])
    if any(test.op is not Op.TABLE or sum(test.data[1]) != 1 for test in tests):
        return None
    values = {test.data[0].index: test.data[0].domain[test.data[1].index(1)] for test in tests}
    if len(values) != len(tests):
        return None
    if _lists_mapping(constraint.statement) and len(constraint.statement.body) == len(outputs):
        # An atom that always holds leaves no test behind.
        values = {output.index: next(iter(row)) for output, row in atoms.items() if len(row) == 1} | values
    if values.keys() != set(range(len(outputs))):
        return None
    return tuple(values[output.index] for output in outputs)


def _lists_mapping(statement: ast.AST) -> bool:
    """Whether the body is plain `maps_to` atoms. A conditional literal begins alike, and is none."""
    return all(part.ast_type is ast.ASTType.Literal and str(part).startswith("maps_to(") for part in statement.body)


def _has_variables(statement: ast.AST) -> bool:
    """Such a constraint is a rule of the domain, even if it happens to exclude only one mapping."""
    plain = [part for part in statement.body if part.ast_type is ast.ASTType.Literal]
    texts = [str(part) for part in plain if part.atom.ast_type in (ast.ASTType.SymbolicAtom, ast.ASTType.Comparison)]
    return any(re.search(r"(?<![\w'])_*[A-Z]", re.sub(r'"(\\.|[^"\\])*"', "", text)) for text in texts)


def _intended(
    constraints: Sequence[Constraint],
    models: StableModels,
    atoms: Atoms,
    flag: str | None,
    place: Location,
) -> tuple[Assignment, set[int], list[str]]:
    """The intended mapping, the atoms of the constraints that only name it, and notes."""
    outputs = list(atoms)
    found = [(c, mapping) for c in constraints if (mapping := _excluded_mapping(c, models.truth(c.atom), atoms))]
    found = [(c, mapping) for c, mapping in found if not _has_variables(c.statement)]
    # One that lists the mapping outranks one that reaches it through helpers.
    listed = [(c, m) for c, m in found if _lists_mapping(c.statement)]
    named = {mapping: constraint.location for constraint, mapping in listed or found}
    if flag is None:
        if not named:
            remedy = "add `:- maps_to(...), maps_to(...).` over all outputs, or give --intended"
            raise InputError(f"no constraint excludes one whole mapping, so none is intended; {remedy}", place)
        if len(named) > 1:
            cause = f"{len(named)} constraints each exclude one whole mapping"
            raise InputError(f"{cause}; say with --intended which is the intended one", list(named.values())[1])
    intended = next(iter(named)) if flag is None else _given(flag, outputs)
    naming = next(iter(named)) if listed and len(named) == 1 else intended
    exclusions = [constraint for constraint, mapping in listed or found if mapping == naming]
    pairs = [f"{output.name}={value}" for output, value in zip(outputs, intended, strict=True)]
    notes = [f"Intended: {first_few(pairs)}."]
    if exclusions:
        role = "names the intended mapping" if naming == intended else "is replaced by --intended"
        notes.append(f"The constraint on line {exclusions[0].location.line} {role}, and is not part of the problem.")
    return intended, {constraint.atom for constraint in exclusions}, notes


def _given(flag: str, outputs: Sequence[Variable]) -> Assignment:
    place, concepts = Location("--intended"), {str(value): value for value in outputs[0].domain}
    words = intended_words(flag, [output.name for output in outputs], place)
    words = [word if word in concepts else word.strip('"') for word in words]
    for word in words:
        if word not in concepts:
            raise InputError(f"{word!r} is not a concept; {suggestion(word, concepts)}", place)
    return tuple(concepts[word] for word in words)
