"""What a function's results can depend on: its code, and the values that the code names, followed through helpers."""

from __future__ import annotations

import copyreg
import dis
import sys
import sysconfig
from collections.abc import Iterator
from functools import cached_property
from hashlib import sha256
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

_PLAIN = {type(None), type(...), bool, int, float, complex, str}
_PICKLE_PROTOCOL = 4


class Reach:
    """Hashes values by what they hold, alike in every process. File names and line numbers play no part.

    Code of installed libraries counts by its name alone, except for that of `package`.
    """

    def __init__(self, package: str | None) -> None:
        self.settings: dict[tuple[Any, str], Any] = {}  # the values that were met in modules and classes
        self.complete = True  # whether every value could be looked into
        self._package = package
        self._digests: dict[int, tuple[Any, str]] = {}  # holding the value keeps its id from being used again
        self._functions: list[FunctionType] = []
        self._modules: list[ModuleType] = []
        self._classes: list[tuple[type, dict[str, Any]]] = []
        self._attributes: set[str] = set()

    def whole_digest(self, function: Any) -> str:
        """Covers the function and every global, attribute of a module and attribute of a class that it leads to."""
        lines, seen = [self.digest(function)], set[tuple[int, str]]()
        while True:
            named = {(id(space), name): (owner, space, name) for owner, space, name in self._named()}
            fresh = [entry for key, entry in named.items() if key not in seen]
            if not fresh:
                return _hashed(lines)
            seen.update(named)
            for owner, space, name in fresh:
                lines.append(f"{name}={self.digest(space[name])}")
                if owner is not None:
                    self.settings[owner, name] = space[name]

    def _named(self) -> Iterator[tuple[Any, Any, str]]:
        """Each name that the code met so far can read, after the object and the namespace that have it."""
        for function in self._functions:
            space, module = function.__globals__, sys.modules.get(function.__module__)
            owner = module if getattr(module, "__dict__", None) is space else None
            yield from ((owner, space, name) for name in _operands(function.__code__, "LOAD_GLOBAL") if name in space)
        for module in self._modules:
            space, followed = vars(module), self._is_followed(module.__name__)
            for name in sorted(self._attributes & space.keys()):
                if not name.startswith("__") and (followed or type(space[name]) in _PLAIN):
                    yield module, space, name
        for kind, members in self._classes:
            for name, member in members.items():
                if name in self._attributes or isinstance(member, FunctionType):
                    yield kind, members, name

    def digest(self, value: Any) -> str:
        """Covers the value alone. The globals that its code reads are left to `whole_digest`."""
        if type(value) in _PLAIN:
            return hex(value) if type(value) is int else repr(value)
        if isinstance(value, bytes):
            return sha256(value).hexdigest()
        if id(value) not in self._digests:
            self._digests[id(value)] = value, f"cycle {len(self._digests)}"
            try:
                parts = self._parts(value)
            except Exception:  # an object may raise anything when it is asked what it holds
                parts, self.complete = [], False
            self._digests[id(value)] = value, _hashed([type(value).__name__, *parts])
        return self._digests[id(value)][1]

    def _parts(self, value: Any) -> list[str]:
        if type(value) in (set, frozenset):
            return sorted(map(self.digest, value))
        if isinstance(value, ModuleType):
            self._modules.append(value)
            return [value.__name__]
        if isinstance(value, type | FunctionType) and not self._is_followed(value.__module__):
            wrapped = [self.digest(value.__wrapped__)] if hasattr(value, "__wrapped__") else []
            return [value.__module__, value.__qualname__, *(wrapped or map(self.digest, _cells(value)))]
        return list(map(self.digest, self._contents(value)))

    def _contents(self, value: Any) -> Any:
        if type(value) in (list, tuple):
            return value
        if type(value) is dict:
            return [*value, *value.values()]
        if isinstance(value, type):
            self._classes.append((value, dict(vars(value))))
            return value.__name__, value.__bases__
        if isinstance(value, FunctionType):
            self._functions.append(value)
            imported = [sys.modules.get(name) for name in _imports(value)]
            return value.__code__, value.__defaults__, value.__kwdefaults__, _cells(value), vars(value), imported
        if isinstance(value, CodeType):
            texts = [each for each in value.co_consts if isinstance(each, str)]  # `getattr` may be given one
            self._attributes.update(value.co_names, texts)
            return value.co_code, value.co_consts, value.co_names, value.co_varnames
        if isinstance(value, MethodType):
            return value.__func__, value.__self__
        if isinstance(value, property | cached_property):
            return [value.fget if isinstance(value, property) else value.func]
        if isinstance(value, staticmethod | classmethod) or hasattr(type(value), "cache_info"):
            return [value.__wrapped__]
        reducer = copyreg.dispatch_table.get(type(value))
        recipe = reducer(value) if reducer else value.__reduce_ex__(_PICKLE_PROTOCOL)
        return [list(part) if isinstance(part, Iterator) else part for part in recipe]

    def _is_followed(self, module_name: str | None) -> bool:
        package = (module_name or "__main__").partition(".")[0]
        if package in ("__main__", self._package):
            return True
        if package == "rs_sat" or package in sys.builtin_module_names:
            return False
        path = getattr(sys.modules.get(module_name or ""), "__file__", None) or ""
        installed = "site-packages" in path or "dist-packages" in path
        return not installed and not path.startswith(sysconfig.get_path("stdlib"))


def _hashed(parts: list[str]) -> str:
    return sha256("\n".join(parts).encode(errors="backslashreplace")).hexdigest()


def _cells(function: Any) -> list[Any]:
    return [cell.cell_contents for cell in function.__closure__ or ()] if isinstance(function, FunctionType) else []


def _operands(code: CodeType, operation: str) -> Iterator[str]:
    """The names that this operation is used on, in inner functions and comprehensions too."""
    yield from (step.argval for step in dis.get_instructions(code) if step.opname == operation)
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _operands(constant, operation)


def _imports(function: FunctionType) -> Iterator[str]:
    """The modules that the function's own import statements may mean."""
    package = function.__globals__.get("__package__")
    for name in _operands(function.__code__, "IMPORT_NAME"):
        yield from (name, name.partition(".")[0])
        if package:
            yield f"{package}.{name}".rstrip(".")
