"""Pickled messages between two of our processes. A full socket blocks the sender, which is the back-pressure."""

from __future__ import annotations

import pickle
import selectors
import socket
import threading
from collections.abc import Iterable
from typing import Any

Message = tuple[str, Any]
"""A kind and a value."""

CLOSED: Message = ("closed", None)
_HEADER_BYTES = 8  # Each message starts with its length, in this many bytes.
_Selector = getattr(selectors, "PollSelector", selectors.SelectSelector)  # select() fails past descriptor 1023


class Channel:
    def __init__(self, end: socket.socket) -> None:
        end.setblocking(True)  # whatever default timeout the caller has set
        self.end = end
        self._buffer = bytearray()
        self._sending = threading.Lock()  # solvers call back from threads of their own

    def send(self, kind: str, value: object = None) -> None:
        """Does nothing if the other side is gone: `receive` is where that shows."""
        body = pickle.dumps((kind, value), pickle.HIGHEST_PROTOCOL)
        with self._sending:
            try:
                self.end.sendall(len(body).to_bytes(_HEADER_BYTES) + body)
            except OSError:
                return

    def receive(self) -> Message:
        """The next message, or CLOSED if the other side is gone."""
        while not self.buffered:
            try:
                chunk = self.end.recv(1 << 18)
            except ConnectionError:
                return CLOSED
            if not chunk:
                return CLOSED
            self._buffer += chunk
        size = self._frame_size()
        message: Message = pickle.loads(self._buffer[_HEADER_BYTES:size])
        del self._buffer[:size]
        return message

    @property
    def buffered(self) -> bool:
        """Whether a whole message has been read from the socket already."""
        return len(self._buffer) >= self._frame_size()

    def _frame_size(self) -> int:
        return _HEADER_BYTES + int.from_bytes(self._buffer[:_HEADER_BYTES])

    def close(self) -> None:
        self.end.close()


def ready(channels: Iterable[Channel], timeout: float | None) -> list[Channel]:
    """Waits until some of the channels have a message or are closed, and returns those."""
    channels = list(channels)
    found = {channel for channel in channels if channel.buffered}
    with _Selector() as selector:
        for channel in channels:
            selector.register(channel.end, selectors.EVENT_READ, channel)
        found.update(key.data for key, _ in selector.select(0 if found else timeout))
    return [channel for channel in channels if channel in found]
