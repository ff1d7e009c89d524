"""One child process with a channel to its parent: forked where that is possible, else spawned.

`multiprocessing` is not used: it refuses to start children from a daemonic process, and is slow to import.
"""

from __future__ import annotations

import gc
import os
import signal
import socket
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NoReturn
from weakref import WeakSet

from rs_sat.errors import EngineError
from rs_sat.runtime.channel import Channel
from rs_sat.runtime.job import debugging

CAN_FORK = hasattr(os, "fork")
RECURSION_LIMIT = 20_000  # recursion through C functions overflows an 8 MB stack not far beyond
PR_SET_PDEATHSIG, PR_SET_CHILD_SUBREAPER = 1, 36
_HANDLED = [getattr(signal, f"SIG{name}", signal.SIGTERM) for name in ("TERM", "INT", "HUP", "CHLD", "ALRM")]

Target = Callable[[Channel], object]

# A process's death shows as the end of its channel, so no other process may keep a copy of that socket.
_channels: WeakSet[Channel] = WeakSet()
_forking = threading.RLock()


def _renew_lock() -> None:
    global _forking
    _forking = threading.RLock()


if sys.platform != "win32":
    os.register_at_fork(after_in_child=_renew_lock)


def channel_pair() -> tuple[Channel, Channel]:
    """Two connected ends, which `fork` closes in the child unless told to keep them."""
    with _forking:
        near, far = map(Channel, socket.socketpair())
        _channels.update((near, far))
    return near, far


def fork(main: Callable[[], object], *keep: Channel) -> int:
    """Runs `main` in a forked child that takes over the channels `keep`, and returns its process id."""
    # Until the child has dropped the caller's handlers, a signal would run the caller's code in it.
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, _HANDLED)
    try:
        with _forking:
            pid = os.fork()
            if pid == 0:
                _live(main, keep)
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)
        for channel in keep:
            channel.close()
    return pid


def _live(main: Callable[[], object], keep: tuple[Channel, ...]) -> NoReturn:
    try:
        gc.freeze()  # the parent's garbage is not ours to finalise
        _stdout = sys.stdout  # nor is its stream, which would flush its buffer a second time if it were dropped
        for channel in set(_channels) - set(keep):
            channel.close()
        signal.set_wakeup_fd(-1)
        for number in _HANDLED:
            signal.signal(number, signal.SIG_DFL)
        _prepare()
        signal.pthread_sigmask(signal.SIG_SETMASK, ())
        main()
        os._exit(0)  # no exit handlers, no flushing of the parent's buffers, no time spent freeing
    finally:
        os._exit(1)


def _prepare() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the caller to act on
    sys.stdout = open(os.devnull, "w")  # noqa: SIM115
    os.dup2(2 if debugging() else sys.stdout.fileno(), 1)  # Ganak prints from C++
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    sys.setrecursionlimit(max(sys.getrecursionlimit(), RECURSION_LIMIT))
    sys.set_int_max_str_digits(0)


def prctl(option: int, value: int) -> None:
    """Sets an option of this process on Linux, and does nothing elsewhere."""
    if sys.platform == "linux":
        with suppress(ImportError, OSError, AttributeError):
            import ctypes

            ctypes.CDLL(None).prctl(option, ctypes.c_ulong(value), 0, 0, 0)


def die_with(parent: int) -> None:
    """Has Linux kill this process when its parent ends, even inside native code."""
    prctl(PR_SET_PDEATHSIG, signal.SIGKILL)
    if os.getppid() != parent:
        os._exit(1)


def reap(pid: int) -> int | None:
    """Waits for a child and returns its exit code, or minus its signal. None if the program ignores SIGCHLD."""
    try:
        return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
    except ChildProcessError:
        return None


class Child:
    """Runs `target(channel)` in the caller's process group. Without fork, `target` has to be picklable."""

    def __init__(self, target: Target) -> None:
        self.channel, far = channel_pair()
        self._spawned = None if CAN_FORK else _spawn(far)
        if self._spawned:
            self.pid: int = self._spawned.pid
            self.channel.send("target", target)
            return
        parent = os.getpid()

        def main() -> None:
            die_with(parent)
            target(far)

        self.pid = fork(main, far)

    def close(self) -> int | None:
        """Kills the child if it still runs, and reaps it."""
        try:
            if self._spawned:
                self._spawned.kill()
                return int(self._spawned.wait())
            with suppress(ProcessLookupError):
                os.kill(self.pid, signal.SIGKILL)
            return reap(self.pid)
        finally:
            self.channel.close()


def _spawn(far: Channel) -> Any:
    import subprocess

    with far.end as end:
        code = f"import sys; sys.path[:] = {sys.path!r}; import {__name__} as child; child._spawned({end.fileno()})"
        command = [sys.executable, "-c", code]
        if sys.platform == "win32":
            end.set_inheritable(True)
            inherit = subprocess.STARTUPINFO(lpAttributeList={"handle_list": [end.fileno()]})
            return subprocess.Popen(command, startupinfo=inherit, creationflags=subprocess.CREATE_NEW_PROCESS_GROUP)
        return subprocess.Popen(command, pass_fds=[end.fileno()], start_new_session=True)


def _spawned(descriptor: int) -> NoReturn:
    _prepare()
    channel = Channel(socket.socket(fileno=descriptor))
    channel.end.set_inheritable(False)
    _channels.add(channel)
    kind, target = channel.receive()
    if kind == "target":
        target(channel)
    os._exit(0)


def crash(who: str, code: int | None) -> EngineError:
    """The error for a child that ended with no last message."""
    if code is None or code >= 0:
        return EngineError(f"{who} ended without an answer" + (f" (exit status {code})" if code else ""))
    name = next((known.name for known in signal.Signals if known == -code), f"signal {-code}")
    if name in ("SIGKILL", "SIGTERM"):
        return EngineError(f"{who} was killed by {name}" + ", perhaps for lack of memory" * (name == "SIGKILL"))
    return EngineError(f"{who} crashed with {name}")
