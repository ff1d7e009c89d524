"""Where the shipped instances are."""

from __future__ import annotations

import os


def paths() -> dict[str, str]:
    """The file of each instance, by name."""
    package = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
    folder = os.path.join(package, "instances")
    if not os.path.isdir(folder):  # a checkout keeps them beside the package
        folder = os.path.join(os.path.dirname(package), "instances")
    entries = os.listdir(folder) if os.path.isdir(folder) else []
    names = sorted(entry.removesuffix(".yaml") for entry in entries if entry.endswith(".yaml"))
    return {name: os.path.join(folder, f"{name}.yaml") for name in names}
