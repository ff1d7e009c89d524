"""`rs-sat instances`."""

import json
from argparse import ArgumentParser, Namespace

import rs_sat
from rs_sat.cli.streams import write
from rs_sat.errors import Exit


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="answer in JSON")


def run(args: Namespace) -> Exit:
    from rs_sat.render.json import FORMAT

    instances = rs_sat.list_instances()
    if args.json:
        entries = [{"name": name, "description": description} for name, description in instances.items()]
        write(json.dumps({"format": FORMAT, "instances": entries}) + "\n")
    else:
        width = max(map(len, instances), default=0)
        write("".join(f"{name:{width}}  {description}\n" for name, description in instances.items()))
    return Exit.ANSWERED
