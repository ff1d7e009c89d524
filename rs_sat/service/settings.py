"""What `rs-sat serve` was told."""

from __future__ import annotations

from dataclasses import dataclass
from ipaddress import ip_address


@dataclass(frozen=True)
class Settings:
    data: str
    host: str = "127.0.0.1"
    port: int = 8000
    token: str | None = None
    hosts: tuple[str, ...] = ()  # further names by which clients may call the server
    workers: int = 2
    time_limit: float = 600.0  # the most seconds that a job may ask for, and what it gets if it does not
    memory_limit: float = 2048.0  # the same in megabytes
    max_body: int = 16 * 2**20  # the bytes of one request, which is held in memory
    max_queue: int = 1000  # the jobs that may wait, so that a client cannot fill the disk at once
    keep_days: float | None = None  # how long a job is kept after it has ended; None keeps it for ever
    unlisted: bool = False  # whether a job can be found only by its id

    @property
    def local(self) -> bool:
        """Whether only this machine can connect."""
        try:
            return ip_address(self.host).is_loopback
        except ValueError:
            return self.host.lower() == "localhost"
