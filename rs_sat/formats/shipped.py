"""Where the shipped instances are."""

from __future__ import annotations

import os
from importlib import import_module


def paths() -> dict[str, str]:
    """The file of each instance, by name."""
    [folder] = import_module("rs_sat.instances").__path__  # `importlib.resources` takes longer to load than a count
    names = sorted(name.removesuffix(".yaml") for name in os.listdir(folder) if name.endswith(".yaml"))
    return {name: os.path.join(folder, f"{name}.yaml") for name in names}
