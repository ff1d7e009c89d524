"""`rs-sat serve`."""

import os
from argparse import ArgumentParser, Namespace
from importlib.util import find_spec

from rs_sat.cli.arguments import add_options, keywords
from rs_sat.cli.streams import Exit, tell
from rs_sat.errors import InputError
from rs_sat.options import SERVING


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
