"""A function packed for a worker process, with the settings that it reads as they were when it was packed."""

from __future__ import annotations

import pickle
import sys
from collections.abc import Callable
from contextlib import suppress
from types import FunctionType
from typing import Any, NamedTuple
from uuid import uuid4

from rs_sat.formats.python.reach import Reach


class _Setting(NamedTuple):
    """A value in a module or a class. Pickle sends those by name, so a worker would find the value that it imports."""

    owner: bytes
    name: str
    value: bytes
    digest: str


class Parcel(NamedTuple):
    """`pickled` is None if the function cannot be sent. Functions that have the same `digest` compute the same."""

    pickled: bytes | None
    settings: tuple[_Setting, ...]
    package: str | None
    digest: str

    def unpack(self) -> Callable[..., Any] | None:
        """Gives the function, if it can be had. This changes modules, so it is only for a worker process."""
        for setting in self.settings:
            with suppress(Exception):  # The check of the labels shows whether the function needed it.
                owner = pickle.loads(setting.owner)
                # An equal value stays, since other objects may refer to that very one.
                present = setting.name in vars(owner)
                if not present or Reach(self.package).digest(vars(owner)[setting.name]) != setting.digest:
                    setattr(owner, setting.name, pickle.loads(setting.value))
        with suppress(Exception):
            return pickle.loads(self.pickled) if self.pickled else None
        return None


def pack(function: Callable[..., Any]) -> Parcel:
    package = (function.__module__ or "").partition(".")[0] if isinstance(function, FunctionType) else None
    reach = Reach(package)
    digest = reach.whole_digest(function)
    settings = []
    for (owner, name), value in reach.settings.items():
        if owner is sys.modules.get("__main__"):  # what a script defines is copied along with the function
            continue
        pickled_owner, pickled_value = _pickled(owner), _pickled(value)
        if pickled_owner and pickled_value:
            settings.append(_Setting(pickled_owner, name, pickled_value, Reach(package).digest(value)))
    return Parcel(_pickled(function), tuple(settings), package, digest if reach.complete else uuid4().hex)


def _pickled(value: Any) -> bytes | None:
    import cloudpickle

    with suppress(Exception):  # the objects that it holds may raise anything
        return bytes(cloudpickle.dumps(value))
    return None
