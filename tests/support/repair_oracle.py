"""Repairs by brute force, on the specs of `oracle`. Like that, it shares no code with rs_sat."""

from fractions import Fraction
from itertools import combinations

from oracle import intended, is_task, outputs, rows, shortcuts, support, table, tolerance, validator, world_name, worlds


def offers(spec, by):
    """Each candidate of this kind, by name, as the library entry or the world that it stands for."""
    if by == "pins":
        return {output: {"pins": [output]} for output in outputs(spec)}
    if by == "library":
        return {entry["name"]: entry for entry in spec["candidates"]}
    seen = support(spec)
    if by == "annotations":
        return {world_name(world): {"annotate": world} for world in seen}
    if "tolerance" in spec:  # more copies than all the rows and the tolerance together are never given up
        copies = table(spec).total() + tolerance(spec) + 1
        return {world_name(world): {"collect": world, "copies": copies} for world in worlds(spec)}
    return {world_name(world): {"collect": world} for world in worlds(spec) if world not in seen}


def price(offer):
    return Fraction(str(offer.get("cost", 1)))


def extended(spec, chosen):
    """The spec with these offers added."""
    spec, meant = dict(spec), intended(spec)

    def add(key, items):
        spec[key] = [*spec.get(key, []), *items]

    if (is_task(spec) and isinstance(spec.get("support"), list)) or any("collect" in offer for offer in chosen):
        spec["support"] = [{"world": world, "label": given, "count": count} for world, given, count in rows(spec)]
    for offer in chosen:
        pins = offer.get("pins", [])
        if is_task(spec):
            add("pins", pins)
        else:
            add("constraints", [f"{output} == {meant[output]!r}" for output in pins])
        if "constraint" in offer:
            add("constraints", [offer["constraint"]])
        if "label" in offer:
            spec["label"] = [spec["label"], offer["label"]]
        if "annotate" in offer:
            add("annotated", [offer["annotate"]])
        if "collect" in offer:
            add("support", [{"world": offer["collect"], "count": offer.get("copies", 1)}])
    return spec


def survivors(spec, chosen, among):
    """Those of these shortcuts that pass the offers. Under `joint`, a new example always has a world to go to."""
    fresh = {world_name(offer["collect"]): world_name(offer["collect"]) for offer in chosen if "collect" in offer}
    valid = validator(extended(spec, chosen))
    return [mapping for mapping in among if valid(fresh | mapping)]


def minimum_cost(spec, by):
    """The least cost of offers that leave no shortcut, or None if all of them together leave one."""
    found, menu = shortcuts(spec), list(offers(spec, by).values())
    if survivors(spec, menu, found):
        return None
    if by == "library":  # entries can share a hidden variable or a tolerance, and rule out more together than apart
        subsets = [subset for size in range(len(menu) + 1) for subset in combinations(menu, size)]
        return min(sum(map(price, subset)) for subset in subsets if not survivors(spec, subset, found))
    passing = {frozenset(map(id, survivors(spec, [offer], found))) for offer in menu}
    remainders, size = {frozenset(map(id, found))}, 0
    while frozenset() not in remainders:
        remainders, size = {left & passed for left in remainders for passed in passing}, size + 1
    return size
