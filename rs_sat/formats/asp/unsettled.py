"""What a NeurASP program leaves open about its training."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence

import clingo

from rs_sat.errors import Location
from rs_sat.formats.asp.labels import Observed
from rs_sat.model.assumptions import Assumption
from rs_sat.model.names import first_few

Inputs = Sequence[tuple[tuple[clingo.Symbol, ...], int]]
"""For each declaration of a network, the terms of its input and its number of outputs."""

WEAK_CONSTRAINTS = Assumption(
    "weak constraints and #minimize play no part in training",
    "NeurASP trains on the optimal stable models only, which can favour wrong concepts",
    "remove them from the program",
)
ONLY_STABLE_UNDER_CHANCE = Assumption(
    "training shows how often each world has a stable model",
    "it shows only examples that have one, which draws every input to the values that make one most likely",
    "give --with-negatives if training shows the other examples too, or name the observed atoms with --label",
)


def shared_input(inputs: Inputs) -> Iterator[Assumption]:
    outputs = Counter[str]()
    for terms, total in inputs:
        names = {str(term) for term in terms if term.type is not clingo.SymbolType.Number}
        outputs.update(dict.fromkeys(sorted(names) or [",".join(map(str, terms))], total))
    if shared := [name for name, total in outputs.items() if total > 1]:
        yield Assumption(
            f"each of the neural outputs on {first_few(shared)} sees only its own concept",
            "each sees the whole input",
            "give --architecture shared if each sees only its own part, or else --architecture joint",
            "joint",
            ("architecture",),
        )


def negatives(flags: Mapping[str, str], by_chance: bool) -> Assumption:
    """For labels that are true or false. `flags` has the --label of each, by its name."""
    return Assumption(
        f"training also shows examples where {first_few(list(dict.fromkeys(flags.values())))} is false",
        "it shows only those where it is true",
        "give --with-negatives" + (" if it shows both" if by_chance else " or --positive-only"),
        "unknown" if by_chance else "positives",
        label_groups=(tuple(flags),),
    )


def missing_facts(undefined: Mapping[str, Location]) -> Iterator[Assumption]:
    if undefined:
        named = first_few([f"{atom} ({place})" for atom, place in undefined.items()])
        yield Assumption(
            f"{named}, which no rule or fact defines, is false in every example",
            "the observations supply such facts",
            "give them with --facts, or declare that there are none, as in `#defined ask/1.`",
        )


def tuples_alone(labels: Mapping[str, tuple[str | None, Observed]], inputs: Inputs) -> Iterator[Assumption]:
    """For each --label that has atoms about several tuples of inputs. `labels` has each one's flag, by its name."""
    by_flag: dict[str | None, dict[str, Observed]] = defaultdict(dict)
    for name, (flag, observed) in labels.items():
        by_flag[flag][name] = observed
    groups_of = {flag: _by_tuple(each, inputs) for flag, each in by_flag.items()}
    others = [name for flag, groups in groups_of.items() if len(groups) < 2 for name in by_flag[flag]]
    for flag, groups in groups_of.items():
        if flag and len(groups) > 1:
            fullest = max(groups, key=lambda arguments: len(set(arguments)))
            example = f"{flag.partition('(')[0].partition('/')[0].strip()}({','.join(fullest)})"
            yield Assumption(
                f"training observes {flag} for all {len(groups):,} tuples of inputs",
                "it observes only one of them",
                f"name each one that it observes, as in --label '{example}'",
                "labels-alone",
                label_groups=tuple((*names, *others) for names in groups.values()),
            )


def _by_tuple(labels: Mapping[str, Observed], inputs: Inputs) -> dict[tuple[str, ...], list[str]]:
    """The names of the labels, by the arguments of the --label that would pick their inputs."""
    labels = {name: each for name, each in labels.items() if each.arguments}
    terms = {term for each, _ in inputs for term in each}
    terms |= {clingo.Number(index) for _, total in inputs if total > 1 for index in range(total)}
    columns = list(zip(*[each.arguments for each in labels.values()], strict=True))
    # A number in the last place is the answer, even if an input has that number too.
    symbols = {term for term in terms if term.type is not clingo.SymbolType.Number}
    allowed = [*[terms] * (len(columns) - 1), symbols]
    places = [i for i, column in enumerate(columns) if all(_names_input(each, allowed[i]) for each in column)]
    free = [i for i in range(len(columns)) if i not in places]
    variables = {i: f"L{i + 1}" if free[1:] else "L" for i in free}
    groups = defaultdict(list)
    for name, each in labels.items():
        groups[tuple(variables.get(i, str(term)) for i, term in enumerate(each.arguments))].append(name)
    return groups


def _names_input(term: clingo.Symbol | None, inputs: Collection[clingo.Symbol]) -> bool:
    if term is None:
        return False
    parts = term.arguments if term.type is clingo.SymbolType.Function else []
    return term in inputs or any(_names_input(part, inputs) for part in parts)
