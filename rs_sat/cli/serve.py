"""`rs-sat serve`."""

import os
from argparse import ArgumentParser, Namespace
from importlib.util import find_spec

from rs_sat.cli.arguments import add_options, keywords
from rs_sat.cli.streams import tell
from rs_sat.errors import Exit, InputError
from rs_sat.options import number, switch, texts, whole, word

SERVING = {
    "host": word("the address to listen on; any but loopback needs a token (default: 127.0.0.1)", "ADDRESS"),
    "port": whole("the port; 0 for any free one (default: 8000)", most=65535),
    "token": word("what clients must send; RS_SAT_TOKEN keeps it out of the list of processes", "TOKEN"),
    "allow_host": texts("a further name by which clients call this server", "NAME"),
    "workers": whole("how many jobs run at once (default: 2)", 1, 4096),
    "time_limit": number("the most time for a job (default: 600)", "SECONDS"),
    "memory_limit": number("the most resident memory for a job (default: 2048)", "MB"),
    "max_body": whole("the most bytes in a request (default: 16777216)", 1, 10**9),
    "max_queue": whole("the most jobs that wait (default: 1000)", 1, 10**9),
    "keep_days": number("delete a job this long after it has ended (default: keep it)", "DAYS"),
    "unlisted": switch("do not list the jobs, so that only those who have a job's id can read it"),
}


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--data", metavar="FOLDER", default="rs-sat-data", help="where jobs are kept (default: %(default)s)"
    )
    add_options(parser, SERVING)


def run(args: Namespace) -> Exit:
    if not (find_spec("fastapi") and find_spec("uvicorn")):
        raise InputError("the service needs FastAPI and uvicorn; install them with: pip install 'rs-sat[service]'")
    from rs_sat.service.serve import serve
    from rs_sat.service.settings import Settings

    given = keywords(args)
    inherited = os.environ.pop("RS_SAT_TOKEN", None)  # workers have no use for it
    given |= {"hosts": tuple(given.pop("allow_host", ())), "token": given.get("token") or inherited or None}
    serve(Settings(data=args.data, **given), lambda address: tell(f"rs-sat: serving on {address}"))
    return Exit.ANSWERED
