"""Where the shipped instances are."""

from __future__ import annotations


def paths() -> dict[str, str]:
    """The file of each instance, by name."""
    from importlib.resources import files

    found = {entry.name: str(entry) for entry in files("rs_sat.instances").iterdir() if entry.name.endswith(".yaml")}
    return dict(sorted((name.removesuffix(".yaml"), path) for name, path in found.items()))
