"""Inputs that keep a worker busy, and ways to watch the processes that it starts."""

import ctypes
import os
import time
from contextlib import suppress

import psutil

from rs_sat.runtime.race import Entrant, Race

# Any answer about these inputs means factoring this product of two primes.
SEMIPRIME = 198765432123499 * 251234567890253


FACTORS = " * ".join("(" + " + ".join(f"{2**i} * {name}{i}" for i in range(48)) + ")" for name in "pq")


BITS = [f"{name}{i}" for name in "pq" for i in range(48)]


INPUTS = {
    "problem": {
        "outputs": BITS,
        "concepts": "0..1",
        "intended": [0] * len(BITS),
        "constraints": [f"{FACTORS} in (0, {SEMIPRIME})", f"{FACTORS} != 0 or not any({', '.join(BITS)})"],
    },
    "task": {"slots": dict.fromkeys(BITS, "bool"), "label": f"{FACTORS} == {SEMIPRIME}", "architecture": "per-slot"},
}


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


HOUR = 3600


def dead(pid):
    """True of a zombie too: once its parent has been killed, reaping it is up to init."""
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def eventually(condition):
    for _ in range(3000):
        if condition():
            return True
        time.sleep(0.01)
    return False


def hang(job):
    job.known(os.getpid())
    ctypes.PyDLL(None).sleep(HOUR)  # holds the GIL, as solvers do


def hang_with_children(job):
    with Race(job, [Entrant("a", hang), Entrant("b", hang)]) as race:
        pids = [os.getpid(), race.next().value, race.next().value]
        job.known(pids)
        job.emit(pids)
        race.next()
