"""Many calls of the API side by side: in local processes, or on a Dask cluster."""

from __future__ import annotations

import logging
import os
import pickle
import threading
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from importlib import import_module
from itertools import islice
from queue import Empty, SimpleQueue
from typing import Any, TypeVar

from rs_sat.errors import EngineError, InputError
from rs_sat.runtime.supervise import Flag

R = TypeVar("R")
Work = Callable[[Any, Any, Flag], R]
"""Takes what all the items share, one item, and a flag that is set when the result is no longer wanted."""
Executor = tuple[Callable[[Any], Any], Callable[[Any], Any]]
"""From an item to a future, and from that to its result."""

_CONNECT_SECONDS = 10  # A scheduler that takes longer to answer most likely has another address.
_POLL_SECONDS = 0.1  # How often the wait for a result stops to see whether the work was cancelled.
_MOST_PENDING = 4096  # a future for each of a million items would fill the memory before the first result
_PRELOADED = ("numpy.random", "pysat.solvers", "rs_sat.lowering.subsample")  # once, not in each of many children


def default_workers() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def check_choice(workers: int | None, scheduler: str | None) -> None:
    if scheduler is not None and workers is not None:
        raise InputError("the cluster decides how many workers there are; give workers or scheduler, not both")


def each_result(
    work: Work[R], shared: Any, items: Sequence[Any], workers: int | None, scheduler: str | None, cancel: Flag | None
) -> Generator[tuple[int, R | EngineError], None, None]:
    """The position and the result of each item, as they finish. `cancel`, or closing the generator, stops the rest.

    An item that keeps crashing has the error as its result, so that it fails alone.
    """
    if not items:
        return
    finished: SimpleQueue[Any] = SimpleQueue()
    waiting = enumerate(items)
    positions: dict[Any, int] = {}
    executor = _locally(work, shared, workers) if scheduler is None else _on_dask(work, shared, scheduler)
    with executor as (submit, result_of):
        while not (cancel and cancel.is_set()):
            for position, item in islice(waiting, _MOST_PENDING - len(positions)):
                positions[future := submit(item)] = position
                future.add_done_callback(finished.put)
            if not positions:
                return
            with suppress(Empty):
                future = finished.get(timeout=_POLL_SECONDS)
                yield positions.pop(future), result_of(future)


def _with_one_retry(work: Work[R], shared: Any, item: Any, cancel: Flag) -> R | EngineError:
    """A process can be killed from outside, so one crash is not yet the item's fault."""
    for module in _PRELOADED:
        import_module(module)
    with suppress(EngineError):
        return work(shared, item, cancel)
    try:
        return work(shared, item, cancel)
    except EngineError as error:
        return error


@contextmanager
def _locally(work: Work[R], shared: Any, workers: int | None) -> Iterator[Executor]:
    """The threads only wait: each call of the API works in processes of its own."""
    cancel, pool = threading.Event(), ThreadPoolExecutor(workers or default_workers())
    try:
        yield lambda item: pool.submit(_with_one_retry, work, shared, item, cancel), Future.result
    finally:
        cancel.set()
        pool.shutdown(cancel_futures=True)


@contextmanager
def _on_dask(work: Work[R], shared: Any, address: str) -> Iterator[Executor]:
    try:
        import distributed
    except ImportError:
        raise InputError("a scheduler needs Dask; install it with: pip install 'rs-sat[cluster]'") from None

    lost = f"the Dask scheduler at {address} went away or dropped the work; check it, and run this again"

    def result_of(future: Any) -> Any:
        try:
            return future.result()
        except distributed.KilledWorker:
            return EngineError("each Dask worker that tried it died, perhaps for lack of memory")
        except (distributed.CancelledError, OSError):
            raise EngineError(lost) from None

    def submit(item: Any) -> Any:
        try:
            return client.submit(_in_dask, work, held, pickle.dumps(item), pure=False)
        except Exception:
            if client.status == "running" and held.status != "cancelled":
                raise
            raise EngineError(lost) from None  # Dask has no one class for this

    try:
        client = distributed.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        raise InputError(f"cannot reach a Dask scheduler at {address}: {error}; check the address") from None
    with _silenced("distributed.client"), client:
        # A task's result, unlike scattered data, is made again when the worker that held it dies. Bytes keep Dask
        # from looking inside.
        held = client.submit(bytes, pickle.dumps(shared), pure=False)
        yield submit, result_of


@contextmanager
def _silenced(name: str) -> Iterator[None]:
    """Dask logs tracebacks for what is either retried, or raised here in plain words."""
    logger = logging.getLogger(name)
    level = logger.level
    logger.setLevel(logging.CRITICAL)
    try:
        yield
    finally:
        logger.setLevel(level)


def _in_dask(work: Work[R], shared: bytes, item: bytes) -> R | EngineError:
    return _with_one_retry(work, pickle.loads(shared), pickle.loads(item), _DaskCancelFlag())


class _DaskCancelFlag:
    """Dask cannot stop a running task, but it marks one that no client waits for."""

    def __init__(self) -> None:
        import distributed

        worker = distributed.get_worker()
        self._task = worker.state.tasks[worker.get_current_task()]

    def is_set(self) -> bool:
        return bool(self._task.state == "cancelled")
