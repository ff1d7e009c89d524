"""One child process with a channel to its parent: forked where that is safe, else spawned.

A process that has other threads is never forked. The child would inherit the locks that they hold, such as that of a
module being imported, and wait for them for ever.

`multiprocessing` is not used: it refuses to start children from a daemonic process, and is slow to import.
"""

from __future__ import annotations

import gc
import os
import pickle
import signal
import socket
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import Any, NoReturn
from weakref import WeakSet

from rs_sat.errors import EngineError
from rs_sat.runtime.channel import Channel
from rs_sat.runtime.job import debugging, failure

CAN_FORK = hasattr(os, "fork")
RECURSION_LIMIT = 20_000  # recursion through C functions overflows an 8 MB stack not far beyond
SINGLE_THREADED = dict.fromkeys(("OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "OMP_NUM_THREADS"), "1")
"""The environment in which importing NumPy starts no threads."""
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


def alone() -> bool:
    """Whether this process has no other thread, be it Python's or a native library's."""
    try:
        return len(os.listdir("/proc/self/task")) == 1
    except OSError:
        import psutil

        return bool(psutil.Process().num_threads() == 1)


def pack(target: Target) -> bytes:
    """For a process that is no fork of this one. It cannot import the user's script, so what that defines is copied."""
    import cloudpickle

    return bytes(cloudpickle.dumps(target))


def run_packed(packed: bytes, channel: Channel) -> None:
    try:
        target = pickle.loads(packed)
    except Exception as error:
        channel.send(*failure(error))
    else:
        target(channel)


def adopt(descriptor: int) -> Channel:
    """The channel on a socket that another process handed over."""
    channel = Channel(socket.socket(fileno=descriptor))
    channel.end.set_inheritable(False)
    _channels.add(channel)
    return channel


def channel_pair() -> tuple[Channel, Channel]:
    """Two connected ends, which `fork` closes in the child unless told to keep them."""
    with _forking:
        near, far = map(Channel, socket.socketpair())
        _channels.update((near, far))
    return near, far


def fork(main: Callable[[], object], *keep: Channel) -> int:
    """Runs `main` in a forked child that takes over the channels `keep`, and returns its process id."""
    _libc()  # loaded once, and not in each child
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
        prepare()
        signal.pthread_sigmask(signal.SIG_SETMASK, ())
        main()
        os._exit(0)  # no exit handlers, no flushing of the parent's buffers, no time spent freeing
    finally:
        os._exit(1)


def prepare() -> None:
    """Sets a new process up for solving."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the caller to act on
    sys.stdout = open(os.devnull, "w")  # noqa: SIM115
    os.dup2(2 if debugging() else sys.stdout.fileno(), 1)  # Ganak prints from C++
    os.environ.update(SINGLE_THREADED)
    sys.setrecursionlimit(max(sys.getrecursionlimit(), RECURSION_LIMIT))
    sys.set_int_max_str_digits(0)
    gc.set_threshold(50_000)  # Readers keep nearly all that they make, so frequent searches for garbage waste time.


@cache
def _libc() -> Any:
    if sys.platform == "linux":
        with suppress(ImportError, OSError):
            import ctypes

            libc = ctypes.CDLL(None)
            libc.prctl.argtypes = [ctypes.c_int, *[ctypes.c_ulong] * 4]
            return libc
    return None


def prctl(option: int, value: int) -> None:
    """Sets an option of this process on Linux, and does nothing elsewhere."""
    if libc := _libc():
        libc.prctl(option, value, 0, 0, 0)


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
    """Runs `target(channel)` in the caller's process group. `target` has to be picklable."""

    def __init__(self, target: Target) -> None:
        packed = None if CAN_FORK and alone() else pack(target)
        self.channel, far = channel_pair()
        self._spawned = None if packed is None else spawn(_spawned, far, own_session=not CAN_FORK)
        if self._spawned:
            self.pid: int = self._spawned.pid
            self.channel.send("target", (sys.path, packed))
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


def spawn(main: Callable[[Channel, int], object], far: Channel, own_session: bool) -> Any:
    """Starts a fresh interpreter that calls `main(far, parent's id)`, and returns its Popen.

    It runs this copy of rs_sat, even if the search path or the current folder has changed since the import.
    """
    import subprocess

    home = os.path.dirname(os.path.dirname(os.path.dirname(__file__)))
    path = [entry for entry in sys.path if isinstance(entry, str) and os.path.isabs(entry)]
    with far.end as end:
        code = (
            f"import sys; sys.path.insert(0, {home!a}); import rs_sat; sys.path[:] = {path!a}; "
            f"from {__name__} import adopt, prepare; from {main.__module__} import {main.__name__} as main; "
            f"prepare(); main(adopt({end.fileno()}), {os.getpid()})"
        )
        command = [sys.executable, "-P", "-c", code]
        if sys.platform == "win32":
            end.set_inheritable(True)
            inherit = subprocess.STARTUPINFO(lpAttributeList={"handle_list": [end.fileno()]})
            return subprocess.Popen(command, startupinfo=inherit, creationflags=subprocess.CREATE_NEW_PROCESS_GROUP)
        return subprocess.Popen(command, pass_fds=[end.fileno()], start_new_session=own_session)


def _spawned(channel: Channel, parent: int) -> NoReturn:
    if CAN_FORK:  # elsewhere a keeper tracks the tree, and has to outlive its parent
        die_with(parent)
    kind, message = channel.receive()
    if kind == "target":
        sys.path[:], packed = message
        run_packed(packed, channel)
    os._exit(0)


def crash(who: str, code: int | None) -> EngineError:
    """The error for a child that ended with no last message."""
    if code is None or code >= 0:
        return EngineError(f"{who} ended without an answer" + (f" (exit status {code})" if code else ""))
    name = next((known.name for known in signal.Signals if known == -code), f"signal {-code}")
    if name == "SIGKILL":
        return EngineError(f"{who} was killed by SIGKILL, perhaps for lack of memory")
    if name == "SIGTERM":
        return EngineError(f"{who} was killed by SIGTERM")
    return EngineError(f"{who} crashed with {name}")
