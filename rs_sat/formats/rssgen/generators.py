"""Reads a configuration of any of rssgen's four generators. The file's keys tell which one it is for."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from math import prod
from typing import NamedTuple

from rs_sat import limits
from rs_sat.errors import suggestion
from rs_sat.formats.files import File
from rs_sat.formats.options import Options
from rs_sat.formats.rssgen import assumptions
from rs_sat.formats.rssgen.logic import Logic
from rs_sat.formats.yaml.document import Document, is_null
from rs_sat.formats.yaml.nodes import Node, Scalar
from rs_sat.model import ops
from rs_sat.model.assumptions import Assumption
from rs_sat.model.expr import Expr, Value, Variable
from rs_sat.model.problem import ArchitectureNote, Formula, Label, Source, SupportNote
from rs_sat.model.task import Task, World

_COMBINATIONS = "combinations_in_distribution"
_MOST_DRAWS = 10**12
_KANDINSKY = {"shape": {"square": 4, "circle": 5, "triangle": 6}, "color": {"red": 1, "yellow": 2, "blue": 3}}
_CLEVR = {
    "color": {"red": 0, "blue": 1},
    "shape": {"cube": 10, "star": 11, "toroid": 12},
    "material": {"rubber": 20, "metal": 21},
    "size": {"large": 30, "medium": 31, "small": 32},
}
# rssgen reads YAML 1.1, where these words are truth values.
_FLAGS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


class _Generator(NamedTuple):
    """What a configuration means to one of the generators. `world` reads one combination."""

    slots: list[Variable]
    types: list[str]
    labels: list[Expr]
    world: Callable[[Node], World]
    note: str
    draws: int | None = None  # how many candidate worlds it picks at random, if it does not take all
    examples: int = assumptions.EXAMPLES
    list_fault: str | None = None  # why it does not make the combinations that the file lists
    shares_network: bool = False  # whether each slot is an image of its own, which one network reads as a rule
    open: tuple[Assumption, ...] = ()


class _Support(NamedTuple):
    worlds: tuple[World, ...] | None = None
    notes: tuple[str, ...] = ()
    open: tuple[Assumption, ...] = ()


class _Config(Document):
    def __init__(self, file: File) -> None:
        super().__init__(file)
        entries = self.entries(self.root, "an rssgen configuration")
        for name, (key, _) in entries.items():
            # Other keys are ignored, as in rssgen, but losing this one would silently widen the support.
            if name != _COMBINATIONS and name.lower().startswith("combination"):
                raise self.error(f"unknown key {name!r}; did you mean {_COMBINATIONS!r}?", key)
        self.given = {name: value for name, (_, value) in entries.items() if not is_null(value)}

    def required(self, key: str) -> Node:
        if key not in self.given:
            raise self.error(f"this rssgen file needs the key {key!r}; add it", self.root)
        return self.given[key]

    def whole_number(self, node: Node, least: int, most: int) -> int:
        what = f"a whole number from {least} to {most:,}"
        number = self.resolved(node, what)
        if isinstance(number, str) and number.isdecimal():
            number = self.integer(number, node)
        if isinstance(number, str | bool) or not least <= number <= most or number != int(number):
            raise self.mismatch(node, what)
        return int(number)

    def size(self, key: str, times: int = 1) -> int:
        return self.whole_number(self.required(key), 1, limits.RSSGEN_SLOTS // times)

    def draws(self, key: str) -> int:
        return self.whole_number(self.given[key], 1, _MOST_DRAWS) if key in self.given else assumptions.EXAMPLES

    def nonempty_list(self, key: str) -> list[Node]:
        items = self.items(self.required(key), key)
        if not items:
            raise self.error(f"{key} is empty; list at least one", self.required(key))
        return items

    def fixed_list(self, node: Node, count: int, what: str) -> list[Node]:
        items = self.items(node, what)
        if len(items) != count:
            raise self.error(f"expected {count} {what}, found {len(items)}; give one entry for each", node)
        return items

    def logic(self, node: Node, values: Sequence[Expr], slots: Sequence[Variable], key: str = "symbols") -> Logic:
        bound: dict[str, Expr] = {}
        for symbol in self.nonempty_list(key):
            name = self.name(symbol)
            if name in bound:
                raise self.error(f"the symbol {name!r} is given twice; rename one", symbol)
            if len(bound) == len(values):
                raise self.error(f"there are more {key} than the {len(values)} values to bind; remove some", symbol)
            bound[name] = values[len(bound)]
        return Logic(self.text(node), bound, slots)

    def digits(self, node: Node, count: int, known: str) -> World:
        if not isinstance(node, Scalar) or node.plain:
            raise self.mismatch(node, "a string of digits", 'put quotes around it, as in "010": bare, rssgen reads 8')
        text = node.text.strip()
        if len(text) != count or not set(text) <= set(known):
            raise self.mismatch(node, f"{count} digits from {known[0]} to {known[-1]}", "give one for each slot")
        return tuple(map(int, text))

    def attributes(self, node: Node, domains: Mapping[str, Sequence[Value]]) -> list[Value]:
        """Recognises an object's attributes by their values, since combinations and symbols order them differently."""
        what = f"one each of {', '.join(domains)}, with commas between"
        words = [word.strip().lower() for word in self.name(node, what).split(",")]
        known = [str(value) for domain in domains.values() for value in domain]
        for word in words:
            if word not in known:
                raise self.error(f"unknown value {word!r}; {suggestion(word, known)}", node)
        found = [[value for value in domain if value in words] for domain in domains.values()]
        if len(words) != len(domains) or not all(found):
            raise self.mismatch(node, what)
        return [values[0] for values in found]


def read(file: File, options: Options) -> Task:
    config = _Config(file)
    kinds = {"n_digits": _xor, "num_digits": _mnist, "n_figures": _kandinsky}
    keys = [key for key in kinds if key in config.given]
    if len(keys) > 1 or not (keys or "n_samples" in config.given):
        remedy = "give one of n_digits (xor), num_digits (mnist), n_figures (kandinsky) and n_samples (CLE4EVR)"
        raise config.error(f"the keys do not tell which rssgen generator this is for; {remedy}", config.root)
    generator = (kinds[keys[0]] if keys else _clevr)(config)
    support = _support(config, generator) if options.support is None else _Support()
    notes, left_open = [generator.note, *map(SupportNote, support.notes)], [*support.open, *generator.open]
    if generator.shares_network:
        notes.append(ArchitectureNote("One network reads every digit, as in RSBench's models."))
    elif len(set(generator.types)) < len(generator.types):
        left_open.append(assumptions.SHARED_NETWORK)
    names = ["y"] if len(generator.labels) == 1 else [f"y{i + 1}" for i in range(len(generator.labels))]
    return Task(
        tuple(generator.slots),
        tuple(generator.types),
        tuple(Label(name, Formula(label)) for name, label in zip(names, generator.labels, strict=True)),
        support.worlds,
        source=Source(notes=tuple(notes), open=tuple(left_open)),
    )


def _support(config: _Config, generator: _Generator) -> _Support:
    if entries := config.items(config.given.get(_COMBINATIONS), "combinations"):
        return _listed_support(config, generator, entries)
    share: float = 1
    node = config.given.get("prop_in_distribution")
    if node is not None:
        written = config.resolved(node, "a share from 0 to 1")
        if isinstance(written, str) or not 0 <= written <= 1:
            raise config.mismatch(node, "a share from 0 to 1")
        share = float(written)
    total = prod(len(slot.domain) for slot in generator.slots)
    candidates = total if generator.draws is None else assumptions.different_worlds(generator.draws, total)
    size = assumptions.in_distribution(candidates, share)
    cause = f"prop_in_distribution is {share}" if share < 1 else "rssgen draws its worlds at random"
    left_open = _sampling(generator, size, total, cause)
    note = (
        "The file does not determine the support, so it is all worlds." if left_open else "The support is all worlds."
    )
    return _Support(None, (note,), left_open)


def _listed_support(config: _Config, generator: _Generator, entries: Sequence[Node]) -> _Support:
    worlds = dict.fromkeys(map(generator.world, entries))
    kept = tuple(w for w in worlds if all(x in slot.domain for x, slot in zip(w, generator.slots, strict=True)))
    if not kept:
        raise config.error("every combination has a digit outside digit_values; correct either", entries[0])
    notes = [f"The support is the {len(kept):,} worlds of {_COMBINATIONS}."]
    if dropped := len(worlds) - len(kept):
        notes.append(f"As in rssgen, combinations with a digit outside digit_values were dropped: {dropped:,}.")
    if generator.list_fault:
        notes.append(f"These are not the worlds of rssgen's data, since {generator.list_fault}.")
        return _Support(kept, tuple(notes), (assumptions.list_not_made(generator.list_fault),))
    return _Support(kept, tuple(notes), _sampling(generator, len(kept), len(kept)))


def _sampling(generator: _Generator, size: int, total: int, cause: str = "") -> tuple[Assumption, ...]:
    """What is left open if, for this cause, `size` of the `total` worlds of the support can become examples."""
    if size > generator.examples:
        size, cause = generator.examples, f"rssgen makes {generator.examples:,} examples unless it is told otherwise"
    return (assumptions.only_a_sample(size, cause),) if size < total else ()


def _xor(config: _Config) -> _Generator:
    slots = [Variable(i, f"b{i + 1}", (0, 1)) for i in range(config.size("n_digits"))]
    bits = [ops.var(slot) for slot in slots]
    rule = config.given.get("xor_rule")
    parity = False if rule is None else _FLAGS.get(config.text(rule, "true or false").text.lower())
    if rule is not None and parity is None:
        raise config.mismatch(rule, "true or false")
    label = ops.xor(*bits) if parity else config.logic(config.required("logic"), bits, slots).condition()
    note = "Read for rssgen's xor generator" + (": xor_rule replaces the logic by parity." if parity else ".")
    return _Generator(slots, ["bit"] * len(slots), [label], lambda node: config.digits(node, len(slots), "01"), note)


def _mnist(config: _Config) -> _Generator:
    logic = config.required("logic")
    formulas = [logic] if isinstance(logic, Scalar) else config.nonempty_list("logic")
    width = config.size("num_digits", len(formulas))
    values = sorted({config.whole_number(node, 0, 9) for node in config.nonempty_list("digit_values")})
    slots = [Variable(i, f"d{i + 1}", values) for i in range(width * len(formulas))]
    labels = [
        config.logic(formula, [ops.var(slot) for slot in slots[i * width : (i + 1) * width]], slots).label()
        for i, formula in enumerate(formulas)
    ]
    note = f"Read for rssgen's mnist generator: each formula has {width} digits of its own, out of digit_values."
    fault = None
    if len(formulas) not in (1, width):  # rssgen starts formula j at digit j * len(formulas), not at j * width
        fault = "rssgen takes the wrong digits of a combination when the number of formulas is not num_digits"

    def world(node: Node) -> World:
        return config.digits(node, len(slots), "0123456789")

    return _Generator(slots, ["digit"] * len(slots), labels, world, note, list_fault=fault, shares_network=True)


def _objects(
    count: int, domains: Mapping[str, Sequence[Value]], codes: Mapping[str, Mapping[str, int]]
) -> tuple[list[Variable], list[str], list[Expr]]:
    """The slots of the objects' attributes, their types, and the numbers that formulas see."""
    types = list(domains) * count
    slots = [Variable(i, f"{kind}{i // len(domains) + 1}", domains[kind]) for i, kind in enumerate(types)]
    return slots, types, [ops.table(s, [codes[types[s.index]][str(value)] for value in s.domain]) for s in slots]


def _kandinsky(config: _Config) -> _Generator:
    figures = config.size("n_figures", 2)
    objects = config.size("n_shapes", 2 * figures)
    domains = {
        kind: list(dict.fromkeys(config.word(node, list(codes), kind) for node in config.nonempty_list(f"{kind}s")))
        for kind, codes in _KANDINSKY.items()
    }
    slots, types, numbers = _objects(figures * objects, domains, _KANDINSKY)
    results = [
        config.logic(config.required("logic"), numbers[start : start + 2 * objects], slots).condition()
        for start in range(0, len(slots), 2 * objects)
    ]
    label = config.logic(config.required("aggregator_logic"), results, slots, "aggregator_symbols").label()

    def world(node: Node) -> World:
        parts = [
            config.fixed_list(figure, objects, "objects") for figure in config.fixed_list(node, figures, "figures")
        ]
        return tuple(value for part in parts for item in part for value in config.attributes(item, domains))

    note = "Read for rssgen's kandinsky generator: the symbols are each object's shape, then its color."
    return _Generator(slots, types, [label], world, note, draws=config.draws("sample_size"))


def _clevr(config: _Config) -> _Generator:
    objects, extra = divmod(len(config.nonempty_list("symbols")), len(_CLEVR))
    if extra:
        message = f"CLE4EVR needs 4 symbols an object; list its {', '.join(_CLEVR)}"
        raise config.error(message, config.required("symbols"))
    domains = {kind: list(codes) for kind, codes in _CLEVR.items()}
    slots, types, numbers = _objects(objects, domains, _CLEVR)
    label = config.logic(config.required("logic"), numbers, slots).condition()

    def world(node: Node) -> World:
        items = config.items(node, "objects")
        scene = items[0] if len(items) == 1 and not isinstance(items[0], Scalar) else node
        return tuple(
            x for item in config.fixed_list(scene, objects, "objects") for x in config.attributes(item, domains)
        )

    values = "; ".join(f"{kind}: {', '.join(domain)}" for kind, domain in domains.items())
    note = (
        f"Read for rssgen's CLE4EVR generator, with {objects} objects in every scene. The file gives no values, "
        f"so those of RSBench's properties.json are assumed ({values})."
    )
    scenes, fault = config.draws("n_samples"), f"rssgen's CLE4EVR generator fails on {_COMBINATIONS}"
    return _Generator(
        slots,
        types,
        [label],
        world,
        note,
        draws=scenes,
        examples=scenes,
        list_fault=fault,
        open=(assumptions.CLEVR_SCENES,),
    )
