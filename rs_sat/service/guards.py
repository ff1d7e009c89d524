"""What every request has to pass before it reaches a route."""

from __future__ import annotations

import re
import socket
from hmac import compare_digest
from ipaddress import ip_address
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from rs_sat.service.settings import Settings

_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; "
    "frame-ancestors 'none'; base-uri 'none'; form-action 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}


class Guards:
    def __init__(self, app: ASGIApp, settings: Settings) -> None:
        self._app, self._settings = app, settings
        names = ["localhost", settings.host, *settings.hosts, *([] if settings.local else [socket.gethostname()])]
        self._names = {name.lower() for name in names}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return

        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        refusal = self._refusal(Headers(scope=scope), scope["path"])
        body = bytearray()
        while refusal is None and (message := await receive())["type"] == "http.request":
            body += message.get("body", b"")
            if len(body) > self._settings.max_body:
                refusal = self._too_large()
            elif not message.get("more_body"):
                await self._app(scope, _replay(bytes(body), receive), send_guarded)
                return
        if refusal is not None:
            headers = {"WWW-Authenticate": "Bearer"} if refusal[0] == 401 else None
            await JSONResponse({"detail": refusal[1]}, refusal[0], headers)(scope, receive, send_guarded)

    def _refusal(self, headers: Headers, path: str) -> tuple[int, str] | None:
        host, origin, token = headers.get("host", ""), headers.get("origin"), self._settings.token
        if not self._is_ours(host):
            return 403, "the Host header names another server; if that name is this one's, pass it to --allow-host"
        site = headers.get("sec-fetch-site", "none")
        # Behind a proxy, Host may differ from the page's origin. A browser's word on that cannot be forged by a page.
        if origin is not None and site != "same-origin" and not self._is_our_origin(origin.lower(), host.lower()):
            return 403, "requests from other origins are refused; behind a proxy, pass its name to --allow-host"
        if path.startswith("/v1") and site not in ("none", "same-origin"):
            return 403, "requests from other sites are refused"
        scheme, _, given = headers.get("authorization", "").partition(" ")
        allowed = token is None or (
            scheme.lower() == "bearer" and compare_digest(given.encode("latin-1"), token.encode())
        )
        if not allowed and path.startswith("/v1"):
            return 401, "this server needs its token, as the header `Authorization: Bearer TOKEN`"
        length = headers.get("content-length", "0")
        return self._too_large() if length.isdecimal() and int(length[:20]) > self._settings.max_body else None

    def _is_ours(self, host: str) -> bool:
        """Checks the Host header, since a hostile page can point its own name at this server. Addresses are safe."""
        try:
            name = urlsplit(f"//{host}").hostname or ""
            return "@" not in host and (name in self._names or ip_address(name).is_loopback or not self._settings.local)
        except ValueError:
            return False

    def _is_our_origin(self, origin: str, host: str) -> bool:
        """A proxy may drop the port from Host or replace it all, so a name from --allow-host counts on any port."""
        names = "|".join(re.escape(name.lower()) for name in self._settings.hosts)
        allowed = re.escape(host) + (rf"|({names})(:\d+)?" if names else "")
        return re.fullmatch(f"https?://({allowed})", origin) is not None

    def _too_large(self) -> tuple[int, str]:
        return 413, f"the body is over this server's limit of {self._settings.max_body:,} bytes"


def _replay(body: bytes, receive: Receive) -> Receive:
    pending: list[Message] = [{"type": "http.request", "body": body}]

    async def replayed() -> Message:
        return pending.pop() if pending else await receive()

    return replayed
