"""Small random Problems and Tasks, as the dicts that their files hold. A seed always gives the same one."""

from random import Random

import oracle
import repair_oracle

ARCHITECTURES = ("shared", "per-slot", "rewired", "permuted", "joint")
MAPPINGS = ("all", "bijective")
COMPARISONS = ("==", "!=", "<", "<=", ">", ">=")


class Expressions:
    """Well-typed text over variables, given with their values. With `wide`, constants need binary arithmetic."""

    def __init__(self, rng, variables, wide=False):
        self.rng, self.variables, self.wide = rng, variables, wide
        self.named = [name for name, values in variables.items() if isinstance(values[0], str)]
        self.numeric = [name for name in variables if name not in self.named]

    def constant(self):
        if self.wide and self.rng.random() < 0.5:
            return self.rng.choice([-1, 1]) * self.rng.choice([13, 37, 101, 256, 1000, 12345, 2**65 + 1])
        return self.rng.randint(-2, 4)

    def number(self, depth):
        rng = self.rng
        if depth <= 0:
            if rng.random() < 0.12:
                return f"({self.constant()})"
            return rng.choice(self.numeric) if self.numeric and rng.random() < 0.9 else self.membership()

        def x():
            return self.number(depth - rng.choice([1, 1, 2]))

        def several():
            return ", ".join(x() for _ in range(rng.randint(2, 3)))

        forms = [
            lambda: f"({x()} {rng.choice('++-*')} {x()})",
            lambda: f"({self.constant()} * {x()} {rng.choice('+-')} {self.constant()} * {x()} + {x()})",
            lambda: f"({x()} * {x()})",
            lambda: f"({x()} // {self.divisor(depth - 1)})",
            lambda: f"({x()} % {self.divisor(depth - 1)})",
            lambda: f"({x()} ** {rng.randint(0, 3)})",
            lambda: f"(-{x()})",
            lambda: f"abs({x()} - {x()})",
            lambda: f"{rng.choice(['min', 'max', 'sum'])}({several()})",
            lambda: f"{rng.choice(['min', 'max', 'sum'])}(v * (v + 1) for v in [{several()}])",
            lambda: f"sum(i * [{several()}][i] for i in range(2) if i < len([0, 0]))",
            lambda: f"sum([{several()}][{rng.choice(['1:', ':-1', '::2'])}])",
            lambda: f"({x()} if {self.condition(depth - 1)} else {x()})",
            lambda: self.condition(depth),
        ]
        return rng.choice(forms)()

    def divisor(self, depth):
        x = self.number(depth)
        fixed = f"({self.constant() or 5})"
        return self.rng.choice(["2", "3", fixed, fixed, f"(abs({x}) + 1)", f"(-1 - abs({x}))", f"max({x}, 1)"])

    def membership(self, name=None):
        name = name or self.rng.choice(list(self.variables))
        chosen = self.rng.sample(self.variables[name], self.rng.randint(1, max(1, len(self.variables[name]) - 1)))
        written = ", ".join(map(self.rng.choice([str, repr]), chosen))
        return f"({name} {self.rng.choice(['in', 'not in'])} ({written},))"

    def name(self, values, depth):
        """An expression that yields one of these names, and reads a variable."""
        variable = self.rng.choice([name for name in self.named if self.variables[name] == values])
        if depth <= 0 or self.rng.random() < 0.6:
            return variable
        other = self.rng.choice([self.name(values, depth - 1), repr(self.rng.choice(values))])
        return f"({variable} if {self.condition(depth - 1)} else {other})"

    def condition(self, depth):
        rng = self.rng

        def x():
            return self.number(depth - 1)

        def c():
            return self.condition(depth - 1) if rng.random() < 0.85 else x()

        def listed(part):
            return ", ".join(part() for _ in range(rng.randint(2, 4)))

        if self.named and rng.random() < (0.3 if self.numeric or depth > 0 else 1):
            values = self.variables[rng.choice(self.named)]
            a, b, other = (self.name(values, depth) for _ in range(3))
            forms = [f"({a} == {b})", f"({a} != {b})", f"({a} != {rng.choice(values)})", f"distinct({a}, {b}, {other})"]
            return rng.choice([*forms, self.membership()])
        if depth <= 0:
            return rng.choice([self.membership(), f"({x()} {rng.choice(COMPARISONS)} {x()})"])
        forms = [
            *[lambda: f"({x()} {rng.choice(COMPARISONS)} {x()})"] * 4,
            lambda: f"({x()} {rng.choice(COMPARISONS)} {x()} {rng.choice(COMPARISONS)} {x()})",
            lambda: f"({x()} {rng.choice(['in', 'not in'])} ({x()}, {self.constant()}, {self.constant()}))",
            lambda: f"(({x()}, {x()}) {rng.choice(['==', '!='])} [{x()}, {x()}])",
            lambda: f"({c()} {rng.choice(['and', 'or', 'or'])} {c()})",
            lambda: f"(not {c()})",
            lambda: f"implies({c()}, {c()})",
            lambda: f"{rng.choice(['all', 'any', 'xor'])}({listed(c)})",
            lambda: f"distinct({listed(x)})",
            lambda: f"({c()} if {c()} else {c()})",
        ]
        return rng.choice(forms)()

    def symmetric(self):
        """A rule that treats its variables alike, as real ones do, and so tends to have shortcuts."""
        rng = self.rng
        values = self.variables[rng.choice(list(self.variables))]
        alike = [name for name in self.variables if self.variables[name] == values]
        every = f"[{', '.join(alike)}]"
        forms = [f"distinct({every})", f"{alike[0]} == {alike[-1]}", f"sum(v == {values[0]!r} for v in {every})"]
        if alike[0] in self.numeric:
            forms += [f"{function}({every})" for function in ("sum", "xor", "max", "min", "all", "any")]
            forms += [f"sum({every}) % {rng.randint(2, 3)}", " * ".join(alike), f"abs({alike[0]} - {alike[-1]})"]
        return rng.choice(forms)


def _domain(rng, size, names):
    start = rng.choice([0, 0, 0, 1, -2])
    scattered = rng.sample(range(-4, 12), size)
    return rng.choice([f"{start}..{start + size - 1}", list(range(start, start + size)), scattered, names[:size]])


def problem(seed, mappings=None, limit=1100):
    """Usually one whose intended mapping is valid. Brute force looks at no more than `limit` mappings."""
    rng = Random(f"problem {seed}")
    mappings = mappings or rng.choice(MAPPINGS)
    sizes = [(n, r) for n in range(1, 7) for r in range(1, 7) if r**n <= limit and (mappings == "all" or r >= n)]
    n, r = rng.choices(sizes, [min(n, 3) ** 2 * min(r, 3) ** 2 for n, r in sizes])[0]
    spec = {
        "outputs": [f"o{i}" for i in range(n)],
        "concepts": _domain(rng, r, ["red", "amber", "green", "blue", "grey", "no"]),
        "mappings": mappings,
    }
    concepts = oracle.domain(spec["concepts"])
    if r < n or rng.random() < 0.5:
        meant = rng.sample(concepts, n) if mappings == "bijective" else rng.choices(concepts, k=n)
        spec["intended"] = rng.choice([meant, dict(zip(spec["outputs"], meant, strict=True))])
    variables = dict.fromkeys(spec["outputs"], concepts)
    if rng.random() < 0.3:
        spec["hidden"] = {
            f"h{i}": _domain(rng, rng.randint(1, 3), ["up", "down", "flat"]) for i in range(rng.randint(1, 2))
        }
        variables |= {name: oracle.domain(written) for name, written in spec["hidden"].items()}
    write = Expressions(rng, variables, wide=rng.random() < 0.25)
    example = {name: rng.choice(values) for name, values in variables.items()} | oracle.intended(spec)
    names = {value: value for values in variables.values() for value in values if isinstance(value, str)} | example
    spec["constraints"] = []
    for _ in range(rng.choice([0, 1, 1, 2, 2, 3, 3, 4, 6, 9, 12])):
        if rng.random() < 0.35:
            rule = write.symmetric() if rng.random() < 0.5 else write.number(2)
            text = f"({rule}) == {int(oracle.evaluate(rule, names))}"
        else:
            text = write.condition(rng.randint(0, 3))
        spec["constraints"].append(text if oracle.evaluate(text, names) or rng.random() < 0.08 else f"not ({text})")
    return spec


def task(seed, architecture=None, mappings=None, limit=5000):
    """Brute force looks at no more than `limit` mappings."""
    rng = Random(f"task {seed} {architecture} {mappings}")
    architecture, mappings = architecture or rng.choice(ARCHITECTURES), mappings or rng.choice(MAPPINGS)
    while True:
        spec = _knowledge(rng) | {"architecture": architecture, "mappings": mappings}
        if len(oracle.worlds(spec)) <= 100:
            _add_support(rng, spec)
            size = oracle.search_size(spec)
            if size <= limit and (size > 4 or rng.random() < 0.15):  # or else the limit would favour trivial ones
                _add_supervision(rng, spec)
                return spec


def _writer(rng, spec):
    variables = {slot: oracle.values(spec, kind) for slot, kind in oracle.slots(spec).items()}
    if len(variables) > 1 and rng.random() < 0.15:
        del variables[rng.choice(list(variables))]
    return Expressions(rng, variables, wide=rng.random() < 0.15)


def _knowledge(rng):
    types = {
        "digit": _domain(rng, rng.choice([1, 2, 3, 3, 3, 4, 4]), ["red", "amber", "green", "no"]),
        "shape": _domain(rng, rng.randint(2, 3), ["ring", "star", "box"]),
    }
    kinds = rng.choice([["digit"], ["digit"], ["bool"], ["digit", "bool"], ["digit", "shape"]])
    shapes = ["", "", "", "", "[1]", "[2]", "[2]", "[3]", "[2][2]"]
    slots = {name: rng.choice(kinds) + rng.choice(shapes) for name in "abc"[: rng.choice([1, 2, 2, 2, 3, 3])]}
    spec = {"types": types, "slots": slots}
    write = _writer(rng, spec)
    if rng.random() < 0.2:
        spec["define"] = {"part": write.number(1), "whole": f"part + {write.number(1)}"}
        write.numeric.append("whole")

    def rule():
        forms = [write.symmetric(), write.number(2), write.condition(2), f"'hot' if {write.condition(1)} else 'cold'"]
        forms += ["1", write.name(write.variables[write.named[0]], 2) if write.named else write.number(3)]
        return rng.choices(forms, [9, 4, 4, 1, 0.5, 1.5])[0]

    several = [[rule(), rule()], {"first": rule(), "second": rule()}, f"[{rule()}, {rule()}]"]
    return spec | {"label": rule() if rng.random() < 0.75 else rng.choice(several)}


def _add_support(rng, spec):
    worlds, form = oracle.worlds(spec), rng.random()
    if form < 0.25:
        spec["support"] = "all"
    elif form < 0.5:
        spec["support"] = {"where": _writer(rng, spec).condition(rng.randint(0, 2))}
    else:
        size = 0 if rng.random() < 0.04 else rng.choice([1, 2, 3, 3, 4, 6, len(worlds)])
        spec["support"] = [list(world) for world in rng.choices(worlds, k=size)]


def _add_supervision(rng, spec):
    support, outputs = oracle.support(spec), oracle.outputs(spec)
    if support and rng.random() < 0.3:
        parts = [*spec["slots"], *oracle.slots(spec)]
        chosen = [list(world) for world in rng.choices(support, k=rng.randint(1, 2))]
        spec["annotated"] = [rng.choice([world, {"world": world, "slots": [rng.choice(parts)]}]) for world in chosen]
    if outputs and rng.random() < 0.2:
        spec["pins"] = rng.sample(outputs, min(len(outputs), rng.randint(1, 2)))


def formula(seed):
    """A Task whose label is one deep expression, for tests of expressions alone."""
    rng = Random(f"formula {seed}")
    sizes = rng.choice([(2, 2, 2, 2), (3, 3, 3), (4, 3, 2), (5, 5), (1, 3, 4), (2, 3, 2, 3)])
    types = {f"t{i}": _domain(rng, size, ["red", "amber", "green", "blue", "no"]) for i, size in enumerate(sizes)}
    spec = {"types": types, "slots": dict(zip("abcd", types, strict=False))}
    variables = {slot: oracle.values(spec, kind) for slot, kind in spec["slots"].items()}
    write = Expressions(rng, variables, wide=rng.random() < 0.5)
    return spec | {"label": rng.choice([write.number, write.number, write.condition])(rng.randint(2, 4))}


def symmetric_task(seed, architecture, mappings, limit=2000):
    """Labels with many symmetries, under every form of support and supervision. There are at most `limit` mappings."""
    rng = Random(f"symmetric task {seed} {architecture} {mappings}")
    while True:
        size, length = rng.choice([2, 2, 3, 3, 4, 5, 6]), rng.choice([1, 2, 2, 3, 3, 4, 5, 6])
        spec = {"types": {"d": f"0..{size - 1}"}, "slots": {"x": f"d[{length}]"}}
        if rng.random() < 0.2:
            spec["slots"]["b"] = rng.choice(["bool", "bool[2]"])
        spec |= {"architecture": architecture, "mappings": mappings}
        if size**length > (16 if architecture == "joint" else 81):
            continue
        rules = [_symmetric_rule(rng, spec) for _ in range(rng.choice([1, 1, 1, 2, 3]))]
        spec["label"] = {f"y{i}": rule for i, rule in enumerate(rules)}
        for name, rule in spec["label"].items():
            if rng.random() < 0.2:
                when = _level_set(rng, spec, rng.choice([*rules, _symmetric_rule(rng, spec)]))
                spec["label"][name] = {"value": rule, "when": when}
        spec["support"] = _symmetric_support(rng, spec, rules)
        total = oracle.mapping_total(spec)
        if total <= limit and (total > limit / 30 or rng.random() < 0.1):
            _add_supervision(rng, spec)
            _add_restrictions(rng, spec)
            return spec


def _symmetric_rule(rng, spec):
    slots, size = list(oracle.slots(spec)), len(oracle.values(spec, "d"))
    rng.shuffle(slots)
    if len(slots) > 1 and rng.random() < 0.25:
        slots.pop()
    views = ["{}"] * 4 + ["{} % 2", "{} // 2", "min({}, 1)", f"({{}} == {size - 1})", f"({size - 1} - {{}})"]
    view, mixed = rng.choice(views), rng.random() < 0.25
    xs = ["(" + (rng.choice(views) if mixed else view).format(slot) + ")" for slot in slots]
    every, ring = f"[{', '.join(xs)}]", list(zip(xs, xs[1:] + xs[:1], strict=True))
    edges = [(rng.choice(xs), rng.choice(xs)) for _ in xs]
    pairs = rng.choice([ring, ring, ring[::2], ring[:-1] or ring, edges])
    link = rng.choice(["{} == {}", "{} != {}", "{} * {}", "{} < {}", f"({{}} - {{}}) % {size}", "max({}, {})"])
    links = f"[{', '.join(link.format(*pair) for pair in pairs)}]"
    forms = [f"{rng.choice(['sum', 'xor', 'max', 'any', 'all'])}({links})"] * 6
    forms += [f"{function}({every})" for function in ("sum", "xor", "max", "distinct")]
    forms += [f"sum({every}) % {rng.choice([2, size])}"] * 2
    forms += [f"sum({every}) >= {rng.randint(1, len(xs))}", f"{' * '.join(xs)} % {size}", xs[0]]
    return rng.choice(forms)


def _level_set(rng, spec, rule):
    value = oracle.evaluate(rule, oracle.names_in(spec, rng.choice(oracle.worlds(spec))))
    return f"({rule}) {rng.choice(['==', '==', '!=', '>='])} {int(value)}"


def _symmetric_support(rng, spec, rules):
    worlds = oracle.worlds(spec)
    one = f"[{', '.join(oracle.slots(spec))}] == {list(rng.choice(worlds))}"
    closed, other = _level_set(rng, spec, rng.choice(rules)), _level_set(rng, spec, _symmetric_rule(rng, spec))
    conditions = [closed, closed, other, f"not {one}", f"{closed} or {one}", f"{closed} and not {one}"]
    sizes = [len(worlds), len(worlds) - 1, len(worlds) // 2, min(3, len(worlds))]
    rows = [list(map(list, rng.sample(worlds, size))) for size in sizes]
    return rng.choice(["all"] * 4 + [{"where": condition} for condition in conditions] + rows)


def _add_restrictions(rng, spec):
    """Partial annotations, and constraints that the intended mapping obeys."""
    support, slots, meant = oracle.support(spec), list(oracle.slots(spec)), oracle.intended(spec)
    if support and rng.random() < 0.25:
        for world in rng.choices(support, k=rng.randint(1, 4)):
            chosen = rng.sample(slots, rng.randint(1, min(2, len(slots))))
            spec.setdefault("annotated", []).append({"world": list(world), "slots": chosen})
    concepts = {output: concepts for table, concepts, _ in oracle.tables(spec) for output in table}
    for _ in range(rng.randint(1, 3) if meant and rng.random() < 0.25 else 0):
        outputs = rng.choices(list(meant), k=rng.choice([1, 1, 1, 1, 2]))
        text = " or ".join(f"`{output}` != {rng.choice(concepts[output])!r}" for output in outputs)
        if oracle.obeys(meant, text):
            spec.setdefault("constraints", []).append(text)


LARGE_TABLE = {
    "rs_sat.tuning.TABULATED_CELLS": 0,
    "rs_sat.tuning.FIRST_BLOCK_ROWS": 1,
    "rs_sat.tuning.FIRST_BATCH_MAPPINGS": 1,
    "rs_sat.tuning.EVALUATED_CELLS": 4,
    "rs_sat.tuning.WRITTEN_OUT_MAPPINGS": 0,
}
"""Thresholds that send a small table the way of a large one: no tables of errors, tiny batches, a sum for solvers."""


def with_rows(seed, spec):
    """The Task with a tolerance and, if it is listed or by chance, with uneven counts and some wrong labels."""
    rng = Random(f"rows {seed}")
    support, worlds, names = oracle.support(spec), oracle.worlds(spec), oracle.label_names(spec)
    if isinstance(spec.get("support"), list) or rng.random() < 0.7:
        counts = rng.choice([[1], [1, 1, 2, 3], [0, 1, 2, 5], [1, 2, 30, 100], [1, 10**6, 10**6 + 1]])
        rows = [{"world": list(world), "count": rng.choice(counts)} for world in support]
        for world in rng.choices(support, k=rng.choice([0, 1, 1, 2, 4])) if support else ():
            labels = [y if isinstance(y, str) else int(y) for y in oracle.label(spec, rng.choice(worlds))]
            if rng.random() < 0.15:  # a label that no world may have
                labels[0] = "never" if isinstance(labels[0], str) else labels[0] + rng.choice([1, 1000])
            some = {name: y for name, y in zip(names, labels, strict=True) if rng.random() < 0.7}
            given = labels[0] if len(labels) == 1 else rng.choice([labels, some or labels])
            rows.append({"world": list(world), "label": given, "count": rng.choice(counts)})
        # A row with a count of 0 is dropped. Something has to be left, as do the worlds that the Task names elsewhere.
        named = {world for world, _ in oracle.annotations(spec)}.union(support[:1])
        if oracle.architecture(spec) == "joint" and (spec.get("pins") or spec.get("constraints")):
            named = set(support)
        for row in rows[: len(support)]:
            if tuple(row["world"]) in named:
                row["count"] = max(row["count"], 1)
        spec = spec | {"support": rng.sample(rows, len(rows))}
    heavy = rng.choice([count for _, _, count in oracle.rows(spec)] or [0])
    return spec | {"tolerance": rng.choice([0, 0, 1, 1, 2, 4, heavy, max(heavy - 1, 0), "1%", "10%", 0.25, "50%"])}


def tolerant_task(seed, architecture, mappings, limit=300):
    """A Task of either family, with rows and a tolerance."""
    family = Random(f"tolerant task {seed}").choice([task, symmetric_task])
    return with_rows(seed, family(seed, architecture, mappings, limit))


COSTS = ([1], [1, 2, 3, 5], [0, 0, 1, 2], [0.1, 0.2, 0.3, 1.25, 1e-9], [1, 10**17, 10**17 + 1, 10**18 - 1, 10**18])


def library(seed, spec):
    """Candidates of every form for a spec whose intended mapping is valid. It stays valid under all of them."""
    rng = Random(f"library {seed}")
    meant, costs, entries = oracle.intended(spec), rng.choice(COSTS), []
    concepts = {output: concepts for table, concepts, _ in oracle.tables(spec) for output in table}
    hidden = {name: oracle.domain(written) for name, written in spec.get("hidden", {}).items()}

    def constraint():
        if not oracle.is_task(spec):
            return Expressions(rng, concepts | hidden).condition(rng.randint(0, 2))
        chosen = rng.choices(list(meant), k=rng.randint(1, 2))
        return " or ".join(f"`{o}` {rng.choice(['==', '!='])} {rng.choice(concepts[o])!r}" for o in chosen)

    size = rng.randint(2, 6)
    while len(entries) < size:
        entry, form = {"name": f"c{len(entries)}", "cost": rng.choice(costs)}, rng.random()
        if oracle.is_task(spec) and (form < 0.3 or not meant):
            write = _writer(rng, spec)
            entry["label"] = rng.choice([write.symmetric(), write.number(1), write.condition(1)])
        elif form < 0.6:
            entry["constraint"] = constraint()
        else:
            entry["pins"] = rng.sample(list(meant), rng.randint(1, min(3, len(meant))))
        if repair_oracle.survivors(spec, [*entries, entry], [meant]):
            entries.append(entry)
    return entries
