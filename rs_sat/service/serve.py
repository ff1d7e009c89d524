"""Starting the server."""

from __future__ import annotations

import socket
from collections.abc import Callable

import uvicorn

from rs_sat.errors import InputError
from rs_sat.runtime.child import CAN_FORK
from rs_sat.service.app import create_app
from rs_sat.service.settings import Settings


def serve(settings: Settings, announce: Callable[[str], object]) -> None:
    """Runs until a signal stops it. `announce` gets the server's address."""
    if not CAN_FORK:  # a job's process watches a pipe, which Windows cannot poll
        raise InputError("the service runs only on systems with fork, such as Linux and macOS")
    if not settings.local and not settings.token:
        raise InputError(
            f"on {settings.host} other machines can connect, so a token is needed; set RS_SAT_TOKEN or --token"
        )
    app, ipv6 = create_app(settings), ":" in settings.host
    try:
        listener = socket.create_server(
            (settings.host, settings.port), family=socket.AF_INET6 if ipv6 else socket.AF_INET, backlog=1024
        )
    except OSError as error:
        raise InputError(
            f"cannot listen on {settings.host} port {settings.port}: {error.strerror}; try another --port"
        ) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    announce(f"http://{f'[{settings.host}]' if ipv6 else settings.host}:{listener.getsockname()[1]}/")
    config = uvicorn.Config(app, log_level="warning", proxy_headers=False, ws="none", timeout_graceful_shutdown=5)
    uvicorn.Server(config).run([listener])
