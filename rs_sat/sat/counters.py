"""Projected model counting: exact by Ganak, approximate by ApproxMC."""

from __future__ import annotations

from collections.abc import Sequence
from importlib import import_module
from importlib.util import find_spec
from typing import Any

from rs_sat.errors import EngineError
from rs_sat.sat.cnf import Cnf

_RESTORE_APPROXMC = "pip install --force-reinstall pyapproxmc==4.1.24"
_LIBRARIES = {
    "ganak": (
        "pyganak",
        "Ganak is the extra `ganak`. Install it with `pip install 'pyganak>=2.9'`. That overwrites ApproxMC, so if you "
        f"have ApproxMC, then run `{_RESTORE_APPROXMC}`. "
        "pyganak has wheels only for Linux with glibc 2.34 or later and for macOS on Arm, up to Python 3.13",
    ),
    "approxmc": (
        "pyapproxmc",
        "pyapproxmc has wheels only for x86-64 up to Python 3.12, and later releases than 4.1.24 count wrongly",
    ),
}


def installed(engine: str) -> bool:
    name = _LIBRARIES[engine][0]
    return find_spec(name) is not None and _has_own_package(name)


def _has_own_package(name: str) -> bool:
    """The wheel of pyganak holds a module pyapproxmc too, from a release that counts wrongly."""
    from importlib.metadata import distributions

    return any(True for _ in distributions(name=name))


def library(engine: str) -> Any:
    name, advice = _LIBRARIES[engine]
    try:
        if not _has_own_package(name):
            raise ImportError(f"the package {name} is not installed")
        return import_module(name)
    except ImportError as error:
        import platform

        raise EngineError(
            f"the {engine} engine is missing ({error}). {advice}. This is Python "
            f"{platform.python_version()} on {platform.system()} {platform.machine()}; the other methods still work"
        ) from error


def ganak(cnf: Cnf, projection: Sequence[int], seed: int = 0) -> int:
    counter = library("ganak").Counter(verbose=0, seed=seed % 2**31)
    counter.add_clauses([*cnf.whole, [cnf.top, -cnf.top]])
    counter.set_sampling_set(list(projection))
    return int(counter.count())


def approxmc(cnf: Cnf, projection: Sequence[int], epsilon: float, delta: float, seed: int = 0) -> int:
    """Within a factor of 1 + epsilon of the count, with probability at least 1 - delta."""
    # Releases from 4.3 on halve the count for each free variable, which turns shortcuts into "none".
    found = _estimate([[1, 3]], 3, [1, 2, 3], 0.8, 0.2, 0)
    if found != 6:
        raise EngineError(
            f"this build of pyapproxmc fails its self-check: it counts {found} where there are 6. "
            f"Install the release that counts correctly: {_RESTORE_APPROXMC}"
        )
    return _estimate(cnf.whole, cnf.top, projection or [1], epsilon, delta, seed)


def _estimate(
    clauses: list[list[int]], top: int, projection: Sequence[int], epsilon: float, delta: float, seed: int
) -> int:
    counter = library("approxmc").Counter(seed=seed % 2**30 + 1, epsilon=epsilon, delta=delta)
    counter.add_clauses([*clauses, [top, -top]])
    cells, hashes = counter.count(list(projection))
    return int(cells) << int(hashes)
