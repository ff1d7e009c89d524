"""The fork server: a process with one thread, which forks keepers for a caller that has several.

It is spawned when it is first needed, and ends with the caller. It imports the modules that the caller has, so that a
worker starts as quickly as a fork of the caller would. Everything else that a fork would inherit comes with each call.
"""

from __future__ import annotations

import atexit
import io
import os
import signal
import socket
import sys
import threading
from contextlib import ExitStack, suppress
from functools import partial
from importlib import import_module
from typing import Any, NamedTuple, NoReturn

from rs_sat.runtime import child, keeper, stdin
from rs_sat.runtime.channel import Channel, ready

# The server imports only what workers need and what is known to start no thread.
_LIBRARIES = ("numpy", "numpy.random", "pysat.solvers")
_LEFT_OUT = ("rs_sat.cli", "rs_sat.service")


class _Server(NamedTuple):
    process: Any
    control: Channel


class _Descriptors(NamedTuple):
    channel: int
    leash: int
    folder: int
    stdin: int
    stderr: int


_server: _Server | None = None
_lock = threading.Lock()


def request(far: Channel, far_leash: Channel, leash: Channel) -> None:
    """Has the server fork a keeper, which takes over the far ends. Its worker then waits for `hand_over`."""
    global _server
    with ExitStack() as opened, far.end, far_leash.end:
        nothing = opened.enter_context(open(os.devnull, "r+b")).fileno()
        folder = os.open(".", getattr(os, "O_PATH", os.O_RDONLY))  # unlike a path, it holds if the folder is moved
        opened.callback(os.close, folder)
        source = stdin.descriptor()
        streams = (nothing if source is None else source, nothing if sys.__stderr__ is None else 2)
        descriptors = _Descriptors(far.end.fileno(), far_leash.end.fileno(), folder, *streams)
        with _lock:
            if _server is None or _server.process.poll() is not None:
                stop()
                control, far_control = child.channel_pair()
                _server = _Server(child.spawn(_serve, far_control, own_session=True), control)
            with suppress(ConnectionError):  # the server has just died, which shows on the leash
                socket.send_fds(_server.control.end, [b"+"], descriptors)
    leash.send("modules", [name for name in sys.modules.copy() if _is_preloaded(name)])


def hand_over(target: child.Target, channel: Channel) -> None:
    """Sends a waiting worker its work, with the caller's environment and search path as they are now."""
    channel.send("target", (os.environ.copy(), sys.path, child.pack(target)))


@atexit.register
def stop() -> None:
    """Ends the server, and with it any work that is still running. The next call starts another."""
    global _server
    server, _server = _server, None
    if server:
        server.control.close()
        server.process.kill()
        server.process.wait()


def _forget() -> None:
    """A fork of the caller may outlive it, so it gets a server of its own if it ever needs one."""
    global _server, _lock
    if _server:
        _server.control.close()
        _server.process.poll()  # finds that the server is not our child, and so does not warn when it is dropped
    _server, _lock = None, threading.Lock()


os.register_at_fork(after_in_child=_forget)


def _is_preloaded(name: str) -> bool:
    return name in _LIBRARIES or (name.startswith("rs_sat.") and not name.startswith(_LEFT_OUT))


def _serve(control: Channel, caller: int) -> NoReturn:
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # the system reaps the keepers
    os.chdir("/")
    for stream in (0, 1, 2):  # whoever is at their other end must not wait for us
        os.dup2(os.open(os.devnull, os.O_RDWR), stream)
    while os.getppid() == caller:
        if ready([control], keeper.POLL):
            _, received, _, _ = socket.recv_fds(control.end, 1, len(_Descriptors._fields))
            if not received:
                break
            _fork_keeper(_Descriptors(*received))
    os._exit(0)


def _fork_keeper(descriptors: _Descriptors) -> None:
    channel, leash = child.adopt(descriptors.channel), child.adopt(descriptors.leash)
    for name in leash.receive()[1] or ():
        with suppress(Exception):  # the worker reports it, if it needs the module
            import_module(name)
    with suppress(OSError):  # with no room for another process, this call fails and the others go on
        keeper.start(partial(_work, descriptors), channel, leash)
    for descriptor in (descriptors.folder, descriptors.stdin, descriptors.stderr):
        os.close(descriptor)


def _work(descriptors: _Descriptors, channel: Channel) -> None:
    kind, message = channel.receive()
    if kind != "target":
        return
    environment, sys.path[:], packed = message
    os.environ.clear()
    os.environ.update(environment)
    os.fchdir(descriptors.folder)
    os.dup2(descriptors.stdin, 0)
    os.dup2(descriptors.stderr, 2)
    sys.stdin = io.TextIOWrapper(io.BufferedReader(stdin.Borrowed(channel)))
    child.prepare()
    child.run_packed(packed, channel)
