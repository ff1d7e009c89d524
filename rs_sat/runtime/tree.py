"""A worker with all its descendants, and the keeper that sees to it that none of them outlives the caller.

A worker inside native code cannot notice that its caller was killed. The keeper is a process that only waits for
that, or for the word to stop; then it kills the whole tree and reaps it.
"""

from __future__ import annotations

import os
import signal
from contextlib import suppress
from functools import partial
from typing import Any, Protocol

from rs_sat.runtime import child
from rs_sat.runtime.channel import Channel, ready

_POLL = 0.1


class Tree(Protocol):
    channel: Channel  # to the worker

    def halt(self) -> None:
        """Has the tree killed soon, which closes the channel. Any thread may call this."""

    def close(self) -> int | None:
        """Kills and reaps the tree, and returns the worker's exit code, or minus its signal."""

    def memory(self) -> int:
        """Resident bytes, without what was inherited from the caller."""


def start(target: child.Target) -> Tree:
    return _Forked(target) if child.CAN_FORK else _Spawned(target)


class _Forked:
    """The keeper is the caller's child, and the worker is the keeper's child and leads a process group."""

    def __init__(self, target: child.Target) -> None:
        self.channel, far = child.channel_pair()
        self._leash, far_leash = child.channel_pair()
        self._keeper = child.fork(partial(_keep, target, far, far_leash, os.getpid()), far, far_leash)

    def halt(self) -> None:
        self._leash.send("halt")

    def close(self) -> int | None:
        self.halt()
        code: int | None = self._leash.receive()[1]
        child.reap(self._keeper)
        self._leash.close()
        self.channel.close()
        return code

    def memory(self) -> int:
        import psutil

        keeper = psutil.Process(self._keeper)
        workers = keeper.children(recursive=True)
        # The keeper is an idle copy of the caller, so its size is what the worker inherited.
        return _resident(workers) - int(keeper.memory_info().rss)


def _keep(target: child.Target, channel: Channel, leash: Channel, caller: int) -> None:
    os.setsid()  # unlike a background group, a new session may still read the terminal
    child.prctl(child.PR_SET_CHILD_SUBREAPER, 1)  # orphans come to us: in a container, init may never reap them
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    keeper = os.getpid()

    def work() -> None:
        os.setpgid(0, 0)
        child.die_with(keeper)
        target(channel)

    worker = child.fork(work, channel)
    with suppress(OSError):
        os.setpgid(worker, worker)  # here too, since either process may run first
    while os.getppid() == caller and not ready([leash], _POLL):  # a fork of the caller may hold the leash open
        pass
    with suppress(OSError):
        os.killpg(worker, signal.SIGKILL)
    code = child.reap(worker)
    while child.reap(-worker) is not None:
        pass
    leash.send("exit", code)


class _Spawned:
    """Without fork there are no process groups either. The keeper is the worker's sibling, and tracks the tree."""

    def __init__(self, target: child.Target) -> None:
        self._worker = child.Child(target)
        self._keeper = child.Child(partial(_track, self._worker.pid))
        self.channel = self._worker.channel

    def halt(self) -> None:
        self._keeper.channel.send("halt")

    def close(self) -> int | None:
        self.halt()
        self._keeper.channel.receive()
        self._keeper.close()
        return self._worker.close()

    def memory(self) -> int:
        import psutil

        worker = psutil.Process(self._worker.pid)
        return _resident([worker, *worker.children(recursive=True)])


def _track(pid: int, leash: Channel) -> None:
    import psutil

    worker = psutil.Process(pid)
    seen = {worker}
    halted = False
    while not halted:
        halted = bool(ready([leash], _POLL))
        with suppress(psutil.Error):
            seen.update(worker.children(recursive=True))
    for process in seen:
        with suppress(psutil.Error):
            process.kill()


def _resident(processes: list[Any]) -> int:
    """The first is the worker. The others count only with their own pages, as they share the rest with it."""
    import psutil

    total = 0
    for process in processes:
        with suppress(psutil.Error):
            total += process.memory_info().rss if process is processes[0] else process.memory_full_info().uss
    return total
