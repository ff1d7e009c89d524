"""Real Dask clusters on loopback, with no dashboard."""

import time
from contextlib import contextmanager

import psutil
from distributed import LocalCluster


@contextmanager
def cluster(workers):
    with LocalCluster(
        n_workers=workers,
        threads_per_worker=1,
        processes=True,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        silence_logs=50,
    ) as started:
        yield started


def kill_a_busy_worker(started):
    """Sends SIGKILL to a worker while its fork server has a child, as it has only in the middle of some work."""
    workers = [psutil.Process(nanny.pid) for nanny in started.workers.values()]
    deadline = time.monotonic() + 30
    while time.monotonic() < deadline:
        for worker in workers:
            if len(worker.children(recursive=True)) > 1:
                worker.kill()
                return worker.pid
    raise AssertionError("no worker was ever busy")
