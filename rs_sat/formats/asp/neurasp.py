"""A NeurASP program as a Task: one type for each network, and labels of its own for each kind of example."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

import clingo

from rs_sat import limits, tuning
from rs_sat.errors import GaveUp, InputError, Location
from rs_sat.formats.asp import unsettled
from rs_sat.formats.asp.chance import Chance, without_chance
from rs_sat.formats.asp.direct.derive import Atoms
from rs_sat.formats.asp.direct.example import DirectExample
from rs_sat.formats.asp.direct.syntax import Predicate
from rs_sat.formats.asp.direct.terms import known
from rs_sat.formats.asp.grounding import Ground, values_of
from rs_sat.formats.asp.labels import Example, GroundExample, Observed, Supervision, fresh, identifier
from rs_sat.formats.asp.listing import Listing, cleaned
from rs_sat.formats.asp.recover import takes
from rs_sat.formats.asp.script import program_of
from rs_sat.formats.catalogue import is_notebook
from rs_sat.formats.files import File
from rs_sat.formats.logic.chance import LEARNABLE, chance_note, positive_only_error
from rs_sat.formats.logic.tables import count_worlds
from rs_sat.formats.options import Options
from rs_sat.lowering.worlds import find_world
from rs_sat.model import ops
from rs_sat.model.assumptions import Assumption
from rs_sat.model.expr import Expr, Variable, variables_of
from rs_sat.model.names import first_few
from rs_sat.model.problem import Formula, Label, Source
from rs_sat.model.task import Task

_EXAMPLE = "nn(digit(1,img), [0,1,2])"


class _Declaration(NamedTuple):
    """`nn(network(total, inputs...), values)`."""

    network: str
    inputs: tuple[clingo.Symbol, ...]
    total: int
    values: tuple[clingo.Symbol, ...]

    @property
    def predicate(self) -> Predicate:
        return self.network, len(self.inputs) + 2

    def atom(self, index: int, value: clingo.Symbol) -> clingo.Symbol:
        return clingo.Function(self.network, [clingo.Number(index), *self.inputs, value])


def read(file: File, options: Options) -> Task:
    place = Location(file.name)
    program, random_rules = without_chance(_program(file, options))
    if options.with_negatives and options.positive_only:
        raise InputError("--with-negatives and --positive-only contradict each other; leave one out", place)
    kinds = [part.strip() for facts in options.facts for part in facts.split("#evidence") if part.strip()]
    listings = {facts: [program, _side_inputs(facts)] for facts in kinds or [""]}
    without_networks = {facts: Ground(parts) for facts, parts in listings.items()}
    declared = {facts: _declarations(ground) for facts, ground in without_networks.items()}
    slots_of = _slots([each for found in declared.values() for each in found], place)
    slots = tuple(slot for row in slots_of.values() for slot in row)
    chance = Chance(random_rules, len(slots), place)
    shown: list[Supervision] = []
    hidden: list[Variable] = []
    grounds: list[Ground] = []
    for facts, parts in listings.items():
        ground, rows = without_networks[facts], {each: slots_of[each] for each in declared[facts]}
        _check_order(ground, declared[facts])
        found = None if random_rules else _read_directly(ground, slots, rows, facts, options)
        if found is None:
            ground, inputs = _with_networks(parts, rows, chance)
            example = GroundExample(ground, [*slots, *chance.variables], inputs, facts, hidden)
            found = _supervision(example, options)
            if random_rules and hidden:
                cause = "the program has probabilistic rules, and too many choices of its own to eliminate"
                raise InputError(f"{cause}; state one outcome of each probabilistic rule as a fact", place)
            found = [_summed(example, each, chance, options) for each in found]
        shown += found
        grounds.append(ground)
    read_slots = {slot.index for slot in variables_of(seen.value for each in shown for seen in each.values)}
    if not read_slots:
        raise _constant_label_error(ground, options)
    support = ops.or_(*[each.when for each in shown])
    if support.args and find_world(slots, [ops.not_(support)]) is None:
        support = ops.TRUE
    notes = [_slots_note(slots_of), *[note for each in grounds for note in each.notes]]
    used = {each.network for each, row in slots_of.items() if any(slot.index in read_slots for slot in row)}
    for network in sorted({each.network for each in slots_of} - used):
        notes.append(f"No label depends on the network {network}, so each of its maps multiplies the count.")
    notes += [note for each in shown for note in each.notes]
    notes += _training_notes(options, partial=any(each.when is not ops.TRUE for each in shown))
    named, by_chance = _named(shown), any(each.by_chance for each in shown)
    left_open = _left_open(named, list(slots_of), grounds, chance, options)
    return Task(
        slots,
        tuple(each.network for each, row in slots_of.items() for _ in row),
        tuple(_label(name, *pair, support, place) for name, pair in named.items()),
        source=Source(notes=tuple(dict.fromkeys(notes)), open=tuple(left_open), chance=by_chance),
        labelled=None if support is ops.TRUE else Formula(support, location=place),
        hidden_variables=tuple(hidden),
    ).widened()


def _supervision(example: Example, options: Options) -> list[Supervision]:
    labels = [example.label(flag, options.positive_only, options.with_negatives) for flag in options.label]
    return labels or [example.stable(options.with_negatives)]


def _read_directly(
    ground: Ground,
    slots: Sequence[Variable],
    slots_of: Mapping[_Declaration, Sequence[Variable]],
    facts: str,
    options: Options,
) -> list[Supervision] | None:
    """The labels from the rules as written, or None if the program is better grounded."""
    networks: dict[Predicate, Atoms] = defaultdict(dict)
    for each, row in slots_of.items():
        for index, slot in enumerate(row):
            start = (ops.const(index), *map(known, each.inputs))
            if all(isinstance(value, int) for value in slot.domain):
                networks[each.predicate][*start, ops.var(slot)] = ops.TRUE
            else:
                for symbol, value in zip(each.values, slot.domain, strict=True):
                    networks[each.predicate][*start, known(symbol)] = takes(slot, value)
    ground.declare(networks)
    with suppress(GaveUp, RecursionError):
        if count_worlds(slots) >= tuning.GROUNDED_INSTANCES and not options.grounded:
            return _supervision(DirectExample(ground, slots, networks, facts, options.label), options)
    return None


def _summed(example: GroundExample, shown: Supervision, chance: Chance, options: Options) -> Supervision:
    """A label that depends on chance becomes the probability of each of its answers."""
    if not any(map(chance.affects, [shown.when, *[each.value for each in shown.values]])):
        return shown
    label = shown.goal.flag if shown.goal else "Having a stable model"
    if options.positive_only:
        raise positive_only_error(label, Location("--positive-only"))
    answers = example.answers(shown.goal)
    weights = chance.weights([each.value for each in answers])
    values = [
        each._replace(name=f"chance_of_{each.name}", value=weight)
        for each, weight in zip(answers, weights, strict=True)
    ]
    return Supervision(values, chance.possible(shown.when), (chance_note(label),), shown.goal, by_chance=True)


def _left_open(
    named: Mapping[str, tuple[Supervision, Observed]],
    declarations: Sequence[_Declaration],
    grounds: Sequence[Ground],
    chance: Chance,
    options: Options,
) -> Iterator[Assumption]:
    inputs = [(each.inputs, each.total) for each in declarations]
    by_chance = any(each.by_chance for each, _ in named.values())
    yield from unsettled.shared_input(inputs)
    yield from unsettled.tuples_alone({name: (s.goal and s.goal.flag, o) for name, (s, o) in named.items()}, inputs)
    if not options.with_negatives and not options.positive_only:
        true_or_false = {name: each.goal.flag for name, (each, _) in named.items() if each.goal and each.goal.is_ground}
        if true_or_false:
            yield unsettled.negatives(true_or_false, by_chance)
        if by_chance and not options.label:
            yield unsettled.ONLY_STABLE_UNDER_CHANCE
    if by_chance and chance.learnable:
        yield LEARNABLE
    if any(ground.optimises for ground in grounds):
        yield unsettled.WEAK_CONSTRAINTS
    # What one kind of example defines was not forgotten in the others.
    never = {atom: at for atom, at in grounds[0].undefined.items() if all(atom in each.undefined for each in grounds)}
    yield from unsettled.missing_facts(never)


def _training_notes(options: Options, partial: bool) -> Iterator[str]:
    if options.label:
        if partial:
            yield "Worlds for which the program derives no label are not trained on, and predicting one is invalid."
    elif options.with_negatives:
        yield "The label is whether the program has a stable model, and training sees worlds of both kinds."
    else:
        yield (
            "Training sees only the worlds that have a stable model, since NeurASP cannot train towards having none. "
            "--with-negatives adds the others."
        )


def _program(file: File, options: Options) -> Listing:
    is_script = file.name.lower().endswith(".py") or re.search(r"(?m)^[^%\n]*\bNeurASP\s*\(", file.text)
    if is_script or is_notebook(file) or options.variable:
        program = cleaned(program_of(file, options.variable, options.program))
    elif options.program:
        raise InputError("--program applies to a script, and this is a program; leave it out", Location(file.name))
    else:
        program = cleaned(Listing.of_file(file.name, file.text))
    slash = re.search(r"\bnpp\s*\(", program.text)
    if slash and not re.search(r"\bnn\s*\(", program.text):
        raise InputError(
            f"npp(...) is SLASH, not NeurASP; declare networks as {_EXAMPLE}", program.place_of(slash.start())
        )
    return program


def _side_inputs(facts: str) -> Listing:
    listing = cleaned(Listing.of_file("--facts", facts))
    text = listing.text.rstrip()
    return listing._replace(text=text + "." + listing.text[len(text) :]) if text[-1:] not in ".]" else listing


def _declarations(ground: Ground) -> list[_Declaration]:
    found = []
    for fact in ground.facts("nn", 2):
        head, domain = fact.arguments
        function = clingo.SymbolType.Function
        arguments = head.arguments if head.type is function and head.name else []
        if [argument.type is clingo.SymbolType.Number for argument in arguments] == [False, True]:
            cause = f"nn({head}, ...) has the number of outputs after the input, which is NeurASP's older order"
            remedy = f"write it as {_EXAMPLE}, and put the index first in the rules too, as in digit(0,img,V)"
            raise InputError(f"{cause}; {remedy}", ground.place)
        if len(arguments) < 2 or arguments[0].type is not clingo.SymbolType.Number or arguments[0].number < 1:
            cause = f"nn({head}, ...) does not give a number of outputs and an input"
            raise InputError(f"{cause}; write it as {_EXAMPLE}", ground.place)
        values = domain.arguments if domain.type is function and not domain.name else [domain]
        if len(set(values)) < max(len(values), 2):
            cause = f"nn({head}, ...) needs two or more different values"
            raise InputError(f"{cause}; list each one once, without `..`, as in {_EXAMPLE}", ground.place)
        found.append(_Declaration(head.name, tuple(arguments[1:]), arguments[0].number, tuple(values)))
    if not found:
        lacking = first_few(list(ground.undefined))
        remedy = (
            f"give its inputs with --facts (nothing defines {lacking})" if lacking else f"add one, as in {_EXAMPLE}."
        )
        raise InputError(f"the program declares no network for any input; {remedy}", ground.place)
    return sorted(found)


def _slots(declarations: Sequence[_Declaration], place: Location) -> dict[_Declaration, list[Variable]]:
    declarations = sorted(set(declarations))
    if sum(each.total for each in declarations) > limits.VARIABLES:
        raise InputError(f"the networks have over {limits.VARIABLES:,} outputs; declare fewer", place)
    slots: dict[_Declaration, list[Variable]] = {}
    firsts: dict[str, _Declaration] = {}
    stems = {str(value) for each in declarations for value in each.values}
    index, previous = 0, None
    for each in declarations:
        first = firsts.setdefault(each.network, each)
        if each.values != first.values or each[:2] == previous:
            cause = f"the network {each.network} is declared with different values or numbers of outputs"
            raise InputError(f"{cause}; give it one list of values, and declare each input once", place)
        stem = fresh(identifier(each.network, *each.inputs), stems)
        stems.add(stem)
        names = [f"{stem}[{i}]" for i in range(each.total)] if each.total > 1 else [stem]
        domain = values_of(each.values)
        slots[each] = [Variable(i, name, domain) for i, name in enumerate(names, index)]
        index, previous = index + each.total, each[:2]
    return slots


def _with_networks(
    listings: Sequence[Listing], slots_of: Mapping[_Declaration, Sequence[Variable]], chance: Chance
) -> tuple[Ground, dict[int, Expr]]:
    """The ground program in which the atoms of the networks and of chance are free, and the truth of each of those."""
    truths = {
        each.atom(index, symbol): takes(slot, value)
        for each, row in slots_of.items()
        for index, slot in enumerate(row)
        for symbol, value in zip(each.values, slot.domain, strict=True)
    } | chance.truths()
    choices = "{" + ";".join(map(str, truths)) + "}."
    ground = Ground([*listings, Listing(choices, (Location(listings[0].starts[0].file),))])
    if _declarations(ground) != list(slots_of):
        raise InputError("an nn(...) declaration depends on a network's output; make it depend on facts", ground.place)
    atoms: dict[clingo.Symbol, int] = {}
    for signature in {(symbol.name, len(symbol.arguments), symbol.positive) for symbol in truths}:
        atoms |= ground.atoms(*signature)
    return ground, {atoms[symbol]: truth for symbol, truth in truths.items()}


def _check_order(ground: Ground, declarations: Sequence[_Declaration]) -> None:
    """A rule that reads a network in the order of NeurASP's first releases would silently never apply."""
    networks = {each.predicate for each in declarations}
    numbered = any(each.inputs[-1].type is clingo.SymbolType.Number for each in declarations)
    inputs = {str(each.inputs[0]) for each in declarations}
    for atom, place in ground.body_atoms(networks):
        first, *middle, value = map(str, atom.arguments)
        input_first = first in inputs and not first.isdigit()
        if input_first or (middle[-1].isdigit() and not numbered):
            right = f"{atom.name}({','.join([middle[-1], first, *middle[:-1], value])})"
            cause = f"{atom} has the index {middle[-1]} after the input, as in NeurASP's first releases"
            raise InputError(f"{cause}; put the index first in each such atom, as in {right}", place)


def _named(shown: Sequence[Supervision]) -> dict[str, tuple[Supervision, Observed]]:
    """Each value that some example shows, by the name of its label."""
    named: dict[str, tuple[Supervision, Observed]] = {}
    for number, each in enumerate(shown, 1):
        for observed in each.values:
            named[fresh(f"{observed.name}_{number}" if len(shown) > 1 else observed.name, named)] = each, observed
    return named


def _label(name: str, shown: Supervision, observed: Observed, labelled: Expr, place: Location) -> Label:
    """Every training world is `labelled`, so no label needs that as a condition of its own."""
    when = shown.when if observed.when is ops.TRUE else observed.when
    condition = None if when in (ops.TRUE, labelled) else Formula(when, location=place)
    return Label(name, Formula(observed.value, location=place), condition)


def _slots_note(slots_of: Mapping[_Declaration, Sequence[Variable]]) -> str:
    entries = []
    for each, row in slots_of.items():
        name, index = (row[0].name, "0") if each.total == 1 else (row[0].name.replace("[0]", "[I]"), "I")
        entries.append(f"{name} is {each.network}({index},{','.join(map(str, each.inputs))},_)")
    return f"Slots: {first_few(entries)}."


def _constant_label_error(ground: Ground, options: Options) -> InputError:
    remedy = "correct the rules or --label" if options.label else "name the label's predicate, as in --label sum/1"
    if ground.undefined:
        remedy += f", or give side inputs with --facts (nothing defines {first_few(list(ground.undefined))})"
    cause = "the label is the same in every world" if options.label else "every world has a stable model"
    return InputError(f"{cause}, so nothing is learnt; {remedy}", ground.place)
