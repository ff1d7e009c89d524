"""The keeper, which sees to it that no worker outlives the caller.

A worker inside native code cannot notice that its caller was killed. The keeper is a process that only waits for
that, or for the word to stop; then it kills the whole tree and reaps it.
"""

from __future__ import annotations

import os
import signal
from contextlib import suppress

from rs_sat.runtime import child
from rs_sat.runtime.channel import Channel, ready

POLL = 0.1  # The seconds between checks that the caller is alive, since a killed one says nothing.


def start(target: child.Target, channel: Channel, leash: Channel) -> int:
    """Forks a keeper, whose child runs `target(channel)` and leads a process group. Returns the keeper's id.

    `leash` is the channel between the caller and the keeper. The keeper first sends its id. At any message from the
    caller, it kills the tree and sends the worker's exit code.
    """
    parent = os.getpid()
    return child.fork(lambda: _keep(target, channel, leash, parent), channel, leash)


def _keep(target: child.Target, channel: Channel, leash: Channel, parent: int) -> None:
    os.setsid()  # unlike a background group, a new session may still read the terminal
    child.prctl(child.PR_SET_CHILD_SUBREAPER, 1)  # orphans come to us: in a container, init may never reap them
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    keeper = os.getpid()
    leash.send("keeper", keeper)

    def work() -> None:
        os.setpgid(0, 0)
        child.die_with(keeper)
        target(channel)

    worker = child.fork(work, channel)
    with suppress(OSError):
        os.setpgid(worker, worker)  # here too, since either process may run first
    while os.getppid() == parent and not ready([leash], POLL):  # a fork of the caller may hold the leash open
        pass
    with suppress(OSError):
        os.killpg(worker, signal.SIGKILL)
    code = child.reap(worker)
    while child.reap(-worker) is not None:
        pass
    leash.send("exit", code)
