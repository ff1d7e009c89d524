"""A reverse proxy on loopback that serves the page under a prefix, and fails when a test tells it to."""

import threading
from contextlib import closing, contextmanager, suppress
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

PREFIX = "/tools/rs-sat"


class _Relay(BaseHTTPRequestHandler):
    def relay(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if self.server.fault == "offline":
            return  # The connection closes with no answer.
        status, headers, content = 502, [("Content-Type", "text/html")], b"<h1>Bad Gateway</h1>"
        if self.server.fault is None and self.path.startswith(PREFIX):
            with suppress(ConnectionError), closing(HTTPConnection(urlsplit(self.server.target).netloc)) as upstream:
                upstream.request(self.command, self.path.removeprefix(PREFIX), body, dict(self.headers))
                response = upstream.getresponse()
                status, headers, content = response.status, response.getheaders(), response.read()
        with suppress(ConnectionError):  # The browser may have left the page.
            self.send_response_only(status)
            for header in headers:
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(content)

    do_GET = do_POST = do_DELETE = relay


class _Proxy(ThreadingHTTPServer):
    request_queue_size = 64  # The page asks for its modules all at once.
    target = None  # the server's address
    fault = None  # "502" or "offline"

    @property
    def url(self):
        return f"http://127.0.0.1:{self.server_port}{PREFIX}/"


@contextmanager
def proxy():
    with _Proxy(("127.0.0.1", 0), _Relay) as running:
        thread = threading.Thread(target=running.serve_forever)
        thread.start()
        try:
            yield running
        finally:
            running.shutdown()
            thread.join()
