"""The fewest worlds whose concept labels leave a `joint` Task no shortcut, in closed form."""

from __future__ import annotations

from collections import Counter

from rs_sat import limits
from rs_sat.engines.joint.count import cell_sizes, demands_of
from rs_sat.lowering.cubes import cubes_of
from rs_sat.lowering.knowledge import Demand, Knowledge
from rs_sat.lowering.worlds import listed_support
from rs_sat.model.features import decline_unlisted, features_of
from rs_sat.model.task import Task, World

FEATURES = frozenset({"joint", "bijective", "support", "labelled", "annotated", "pins"})


def has_closed_form(task: Task) -> bool:
    """Whether `fewest_pins` handles the Task. Annotations of only some slots are beyond it."""
    return features_of(task) <= FEATURES and all(len(cube) == len(task.slots) for cube in cubes_of(task).values())


def fewest_pins(task: Task) -> tuple[int, list[World] | None]:
    """The least number of worlds that must be pinned, and those worlds if the support can be listed.

    Every open world needs a label, but for one that has no other world left to go to.
    """
    decline_unlisted(task, FEATURES)
    knowledge, fixed = Knowledge(task), cubes_of(task)
    needed, taken = demands_of(knowledge), Counter(map(knowledge.demand, fixed))
    sizes = cell_sizes(knowledge, knowledge.labels, list(needed))
    room: dict[Demand, int] = dict(sizes.items())
    for label, seen in needed.items():
        spared = room[label] == (seen if task.mappings == "bijective" else 1)
        needed[label] = max(seen - taken[label] - spared, 0)
    total = needed.total()
    support = listed_support(task, limits.JOINT_REPAIR_WORLDS)
    if support is None:
        return total, None
    worlds = []
    for world in support:
        if world not in fixed and needed[label := knowledge.demand(world)]:
            needed[label] -= 1
            worlds.append(world)
    return total, worlds
