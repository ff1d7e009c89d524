"""A worker with all its descendants, started in whichever way is safe for the caller."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any, Protocol

from rs_sat.runtime import child, keeper
from rs_sat.runtime.channel import Channel, ready


class Tree(Protocol):
    channel: Channel  # to the worker

    def halt(self) -> None:
        """Has the tree killed soon, which closes the channel. Any thread may call this."""

    def close(self) -> int | None:
        """Kills and reaps the tree, and returns the worker's exit code, or minus its signal."""

    def memory(self) -> int:
        """Resident bytes, without what was inherited from the caller."""


def start(work: Callable[[], child.Target]) -> Tree:
    """Runs what `work` returns. It is asked only once the fork server is up, so that a time limit can begin then."""
    if not child.CAN_FORK:
        return _Spawned(work())
    tree = _Forked()
    try:
        tree.start(work)
    except BaseException:
        tree.release()
        raise
    return tree


class _Forked:
    """The keeper is a fork of the caller or, if that has other threads, of the fork server."""

    def __init__(self) -> None:
        self.channel, self._far = child.channel_pair()
        self._leash, self._far_leash = child.channel_pair()
        self._own_child: int | None = None

    def start(self, work: Callable[[], child.Target]) -> None:
        if child.alone():
            self._own_child = self._keeper = keeper.start(work(), self._far, self._far_leash)
            self._leash.receive()
            return
        from rs_sat.runtime import forkserver

        forkserver.request(self._far, self._far_leash, self._leash)
        kind, self._keeper = self._leash.receive()
        if kind != "keeper":
            raise child.crash("the process that starts the workers", None)
        forkserver.hand_over(work(), self.channel)

    def halt(self) -> None:
        self._leash.send("halt")

    def close(self) -> int | None:
        self.halt()
        code: int | None = self._leash.receive()[1]
        self.release()
        return code

    def release(self) -> None:
        """Closes the sockets, which also tells a keeper that is still there to end the tree."""
        for channel in (self.channel, self._far, self._leash, self._far_leash):
            channel.close()
        if self._own_child:
            child.reap(self._own_child)

    def memory(self) -> int:
        import psutil

        idle = psutil.Process(self._keeper)
        # The keeper is an idle copy of its parent, so its size is what the worker inherited.
        return _resident(idle.children(recursive=True), inherited=idle.memory_info().rss)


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
        return _resident([worker, *worker.children(recursive=True)], inherited=0)


def _track(pid: int, leash: Channel) -> None:
    import psutil

    worker = psutil.Process(pid)
    seen = {worker}
    halted = False
    while not halted:
        halted = bool(ready([leash], keeper.POLL))
        with suppress(psutil.Error):
            seen.update(worker.children(recursive=True))
    for process in seen:
        with suppress(psutil.Error):
            process.kill()


def _resident(processes: list[Any], inherited: int) -> int:
    """Adds up the bytes of the worker, which comes first, and the bytes that the others do not share with it."""
    import psutil

    total = 0
    for process in processes:
        with suppress(psutil.Error):  # it may end while it is measured
            unshared = None if process is processes[0] else _unshared(process)
            total += max(0, process.memory_info().rss - inherited) if unshared is None else unshared
    return total


def _unshared(process: Any) -> int | None:
    """None where the system does not tell: macOS tells only root, and the BSDs have no such figure."""
    import psutil

    try:
        return getattr(process.memory_full_info(), "uss", None)
    except psutil.AccessDenied:
        return None
