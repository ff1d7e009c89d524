"""What the service refuses, and that a job sees only its own files."""

import asyncio
import json
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from service_client import (
    MAX_BODY,
    NEURASP,
    PROLOG,
    QUICK,
    SUM,
    call,
    ended,
    submit,
)
from serving import Server, server

import rs_sat
from rs_sat.errors import InputError
from rs_sat.service import serve
from rs_sat.service.commands import SERVED as COMMANDS
from rs_sat.service.guards import Guards
from rs_sat.service.settings import Settings


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "lab.example"])
def test_any_address_but_loopback_needs_a_token(tmp_path, monkeypatch, host):
    monkeypatch.setattr(serve, "socket", None)  # so that nothing is bound even if the rule breaks
    with pytest.raises(InputError, match="a token is needed"):
        serve.serve(Settings(str(tmp_path), host=host), print)


@pytest.mark.parametrize(("host", "code"), [("192.0.2.1:80", 401), ("lab.example", 401), ("other.example", 403)])
def test_the_host_rule_beyond_loopback(host, code):
    sent = []

    async def send(message):
        sent.append(message)

    guards = Guards(None, Settings("", host="0.0.0.0", token="word", hosts=("lab.example",)))
    asyncio.run(guards({"type": "http", "path": "/v1/instances", "headers": [(b"host", host.encode())]}, None, send))
    assert sent[0]["status"] == code


@pytest.mark.parametrize(("flags", "env"), [(["--token", "word"], {}), ([], {"RS_SAT_TOKEN": "word"})])
def test_the_token(tmp_path, flags, env):
    with server(tmp_path, "--allow-host", "lab.example", *flags, env=env) as running:
        for given in ("", "Bearer", "Bearer wor", "Bearer wörd", "Basic word"):
            for path, methods in call(running, "GET", "/openapi.json")[1]["paths"].items():
                for method in methods:
                    assert call(running, method.upper(), path, None, {"Authorization": given})[0] == 401
        assert (
            call(running, "POST", "/v1/jobs", QUICK, {"Authorization": "Bearer word", "Host": "lab.example"})[0] == 202
        )
        assert call(running, "GET", "/")[0] == 200
        description = call(running, "GET", "/openapi.json")[1]
        assert [scheme["scheme"] for scheme in description["components"]["securitySchemes"].values()] == ["bearer"]


def test_other_origins_and_hosts_are_refused(shared):
    assert shared.url.startswith("http://127.0.0.1:")
    port = shared.url.rpartition(":")[2]
    for headers in ({"Origin": shared.url}, {"Host": f"localhost:{port}", "Origin": f"http://localhost:{port}"}):
        assert call(shared, "GET", "/v1/instances", None, headers)[0] == 200
    foreign = [{"Origin": origin} for origin in ("http://other.example", "null", "http://127.0.0.1:1")]
    foreign += [{"Host": host} for host in ("other.example", "127.0.0.1.example", "a@localhost", "192.0.2.1", "[", "")]
    for headers in foreign:
        assert call(shared, "GET", "/", None, headers)[0] == 403, headers
    for headers in [*foreign, {"Sec-Fetch-Site": "cross-site"}]:
        assert call(shared, "POST", "/v1/jobs", QUICK, headers)[0] == 403, headers


class Proxy(BaseHTTPRequestHandler):
    """Serves the server under /tools, and sends it the Host header `server.host`."""

    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        headers = {**self.headers, "Host": self.server.host}
        code, _ = call(self.server.behind, "POST", self.path.removeprefix("/tools"), body, headers)
        self.send_response(code)
        self.end_headers()


def test_a_page_works_behind_a_proxy_whatever_that_does_to_the_host(tmp_path):
    flags = ["--token", "word", "--allow-host", "lab.example"]
    with server(tmp_path, *flags) as running, ThreadingHTTPServer(("127.0.0.1", 0), Proxy) as proxy:
        threading.Thread(target=proxy.serve_forever, daemon=True).start()
        front, proxy.behind = Server(f"http://127.0.0.1:{proxy.server_port}", None), running

        def code(origin, site=None):
            headers = {"Authorization": "Bearer word", "Origin": origin} | ({"Sec-Fetch-Site": site} if site else {})
            return call(front, "POST", "/tools/v1/jobs", {}, headers)[0]

        passed = 422  # The empty job has reached the route.
        for proxy.host in ("lab.example:8443", "lab.example", running.url.removeprefix("http://")):
            assert code("https://lab.example:8443", "same-origin") == code(front.url, "same-origin") == passed
            assert code("http://lab.example:8443") == passed  # Over plain HTTP, a browser does not name the site.
            assert code("https://lab.example:9", "same-site") == code("https://other.example", "cross-site") == 403
            assert code("http://other.example") == code("http://lab.example.org") == code(front.url) == 403
        proxy.host = "other.example"
        assert code("https://other.example", "same-origin") == 403
        proxy.shutdown()


def test_a_large_body_answers_413(shared):
    fits = json.dumps(QUICK).encode().ljust(MAX_BODY)
    assert call(shared, "POST", "/v1/jobs", fits)[0] == 202
    for body in (fits + b" ", iter([fits, b" "])):
        code, answer = call(shared, "POST", "/v1/jobs", body)
        assert code == 413 and "300,000 bytes" in answer["detail"]


MALFORMED = [
    (b"", "body"),
    (b'{"command":\n count}', "line 2"),
    (b'{"command": "\xff"}', "unicode"),
    (b"[" * 100_000, "recursion"),
    (b'{"command": "count", "input": "mnist-half", "options": {"seed": ' + b"9" * 100_000 + b"}}", "out of range"),
    (b"[]", "body"),
    (b"null", "body"),
    ({"command": "count"}, "input"),
    (QUICK | {"command": "cont"}, "did you mean 'count'"),
    (QUICK | {"command": "serve"}, "unknown command"),
    (QUICK | {"command": "diagnose"}, "predictions"),
    (QUICK | {"command": "enumerate", "options": {"cap": 0}}, "cap"),
    (QUICK | {"input": 3}, "input"),
    (QUICK | {"input": "mnist-hlf"}, "did you mean 'mnist-half'"),
    (QUICK | {"option": {}}, "option"),
    (QUICK | {"files": []}, "files"),
    (QUICK | {"files": {"t.yaml": None}}, "files.t.yaml"),
    (QUICK | {"files": {"t.yaml": "\ud800"}}, "hex escape"),
    *[(QUICK | {"files": {name: ""}}, "file name") for name in ("", "-", "../t", "/t", "a/./t", "C:t", "a\0")],
    (QUICK | {"options": {"mapings": "all"}}, "did you mean 'mappings'"),
    (QUICK | {"options": {"mappings": "some"}}, "one of all, bijective"),
    *[(QUICK | {"options": {"time_limit": value}}, "time_limit") for value in (0, "1", True, 10**400, float("nan"))],
    *[(QUICK | {"options": {"support": value}}, "support") for value in ([[0], 1], {"a": 1}, {"a": {}}, 3, "")],
    *[(QUICK | {"options": {name: "x"}}, "unknown option") for name in ("progress", "cancel", "workers", "scheduler")],
]


@pytest.mark.parametrize(("body", "cause"), MALFORMED, ids=[cause for _, cause in MALFORMED])
def test_a_malformed_request_is_told_the_cause(shared, body, cause):
    code, answer = call(shared, "POST", "/v1/jobs", body)
    assert code in (400, 422) and cause in answer["detail"], answer


def test_other_wrong_requests(shared):
    for kind in ("text/plain", "text/json", "application/x-www-form-urlencoded"):
        code, answer = call(shared, "POST", "/v1/jobs", QUICK, {"Content-Type": kind})
        assert code == 415 and "application/json" in answer["detail"]
    assert [call(shared, method, "/v1/jobs/none%ff")[0] for method in ("GET", "DELETE", "PUT")] == [404, 404, 405]
    assert [call(shared, "GET", f"/page/{name}")[0] for name in ("../app.py", "%2e%2e/app.py", "%00")] == [404] * 3


# A job sees only its own files


def test_no_input_or_output_option_names_the_servers_disk(shared, disk):
    for name in ("t.yaml", str(disk / "t.yaml"), f"../{disk.name}/t.yaml", "-"):
        code, answer = call(shared, "POST", "/v1/jobs", QUICK | {"input": name})
        assert code == 422 and "neither one of `files`" in answer["detail"]
    for command in COMMANDS:
        for option in ("output", "o", "path"):
            job = QUICK | {"command": command, "options": {option: str(disk / "written")}}
            code, answer = call(shared, "POST", "/v1/jobs", job)
            assert code == 422 and "unknown option" in answer["detail"]


def test_no_path_in_a_job_reaches_the_servers_disk(shared, disk):
    def job(name, text, command="count", **options):
        return {"command": command, "input": name, "files": {name: text}, "options": options}

    before = sorted(disk.iterdir())
    unsent, query = "no such file was sent", "odd(x,y,L)"
    cases = [
        *[(job("a.yaml", SUM, support=path), unsent) for path in ("w.csv", f"{disk}/w.csv", "-")],
        *[(job("a.yaml", SUM, "diagnose", predictions=path), unsent) for path in ("p.csv", f"{disk}/p.csv", "-")],
        *[(job("in/a.yaml", f"{SUM}support: {path}"), "there is no file") for path in ("../w.csv", f"{disk}/w.csv")],
        (job("a.lp", f'#include "{disk}/rules.lp".\n{NEURASP}', label="odd/1"), "#include is refused"),
        (job("a.lp", '#include "rules.lp".\n' + rs_sat.export("mnist-half", to="asp")), "#include is refused"),
        (job("a.pl", f":- consult('{disk}/rules.pl').\n{PROLOG}", query=query), "consult"),
        (job("a.pl", f":- use_module('rules.pl').\n{PROLOG}", query=query), "is refused"),
    ]
    with ThreadPoolExecutor(4) as pool:
        answers = list(pool.map(lambda case: ended(shared, submit(shared, case[0])), cases))
    for (sent, cause), answer in zip(cases, answers, strict=True):
        assert answer["state"] == "failed" and cause in answer["error"]["message"], (sent, answer)
    assert sorted(disk.iterdir()) == before
