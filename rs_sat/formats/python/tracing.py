"""Tracing a function: calling it on stand-ins along each of its paths, and merging the results into expressions."""

from __future__ import annotations

import dis
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from itertools import pairwise
from types import CodeType, FrameType, FunctionType
from typing import Any

from rs_sat import tuning
from rs_sat.formats.python.branchless import HELPERS, branchless
from rs_sat.formats.python.stand_ins import BUILTINS, Path, StandIn, Untraceable
from rs_sat.model import ops
from rs_sat.model.expr import Expr
from rs_sat.model.lengths import ABSENT, Lengths, Shape

Parts = dict[str | None, Expr]
"""The labels by name. Under None is the condition that there are any."""
Run = Callable[[Any], Parts]
"""Calls the function on a world of stand-ins."""


class Tracer:
    """A label that a path does not give is `missing` there. All its traces share one budget of steps."""

    def __init__(self, lengths: Lengths, missing: Expr) -> None:
        self._lengths, self._missing, self._steps_left = lengths, missing, tuning.TRACED_STEPS

    def traced(self, run: Run) -> Parts:
        """Raises Untraceable."""
        lengths = self._lengths
        shapes = [self._below(run, shape, []) for shape in lengths.shapes()]
        names = dict.fromkeys(name for parts in shapes for name in parts)
        return {name: lengths.joined([parts.get(name, self._missing) for parts in shapes]) for name in names}

    def _below(self, run: Run, shape: Shape, choices: Sequence[bool]) -> Parts:
        """The labels of the worlds whose paths start with these choices."""
        path, world = Path(choices), list[Any]([ABSENT] * len(self._lengths.variables))
        for slot in shape.present:
            kinds = set(map(type, slot.domain))
            if len(kinds) > 1:
                raise Untraceable
            world[slot.index] = StandIn(path, ops.var(slot), kinds.pop())
        with self._watching(path):
            parts = run(world)
        for depth in reversed(range(len(choices), len(path.forks))):
            others = self._below(run, shape, [*choices, *[True] * (depth - len(choices)), False])
            parts = {
                name: ops.ite(path.forks[depth], parts.get(name, self._missing), others.get(name, self._missing))
                for name in parts | others
            }
        return parts

    @contextmanager
    def _watching(self, path: Path) -> Iterator[None]:
        """Gives up on code that could treat a stand-in otherwise than its value, and on a run that goes on too long."""

        def on_call(frame: FrameType, event: str, arg: Any) -> Any:
            self._steps_left -= 1
            if _is_not_the_users(frame):
                return None
            if _can_tell(frame.f_code) or any(frame.f_globals.get(name) is type for name in frame.f_code.co_names):
                path.spoilt = True
            return on_step

        def on_step(frame: FrameType, event: str, arg: Any) -> Any:
            self._steps_left -= 1
            if event == "exception" and arg[0] not in (StopIteration, GeneratorExit):
                path.spoilt = True  # the function may catch an error that only a stand-in causes
            elif event == "line" and (path.spoilt or self._steps_left < 0):
                raise path.give_up()
            return on_step

        before = sys.gettrace()
        sys.settrace(on_call)
        try:
            yield
        except Exception:
            path.spoilt = True
        finally:
            sys.settrace(before)
        if path.spoilt or self._steps_left < 0:
            raise Untraceable


def _is_not_the_users(frame: FrameType) -> bool:
    """Whether it is our own code, the clean-up of our expressions, or a part of the standard library that we call."""
    package = frame.f_globals.get("__name__", "").partition(".")[0]
    is_called_by_us = frame.f_back is not None and frame.f_back.f_trace is None
    return package in ("rs_sat", "weakref") or (package in sys.stdlib_module_names and is_called_by_us)


@lru_cache(256)
def _can_tell(code: CodeType) -> bool:
    """Whether the code asks for the type or the identity of an object, which a stand-in cannot notice."""
    if {"type", "__class__", "id", "eval", "exec", "is_", "is_not", "getsizeof"}.intersection(code.co_names):
        return True
    return any(
        second.opname == "IS_OP" and (first.opname, first.argval) != ("LOAD_CONST", None)
        for first, second in pairwise(dis.get_instructions(code))
    )


def versions_to_trace(function: Callable[..., Any]) -> Iterator[Callable[..., Any]]:
    """The one with the fewest forks comes first. It fails where a branch guards its own side, as against a division."""
    if type(function) is not FunctionType:
        yield function
        return
    if not {"sum", "len", "set"} & function.__globals__.keys():  # The rewriting takes these for Python's own.
        yield _with_fewer_forks(function, branchless)
    yield _with_fewer_forks(function, lambda code: code)


def _with_fewer_forks(function: FunctionType, rewritten: Callable[[CodeType], CodeType]) -> FunctionType:
    """A copy of the function, and of the others in its module, that calls the stand-ins' own `any`, `max` and so on."""
    scope: dict[str, Any] = BUILTINS | HELPERS | function.__globals__

    def copied(old: FunctionType) -> FunctionType:
        new = FunctionType(rewritten(old.__code__), scope, old.__name__, old.__defaults__, old.__closure__)
        new.__kwdefaults__, new.__dict__ = old.__kwdefaults__, old.__dict__
        return new

    for name, item in function.__globals__.items():
        if type(item) is FunctionType and item.__globals__ is function.__globals__:
            scope[name] = copied(item)
    return copied(function)
