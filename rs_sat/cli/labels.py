"""`rs-sat labels`."""

import sys
from argparse import ArgumentParser, Namespace
from typing import Any

import rs_sat
from rs_sat.cli.answer import answer, exit_code
from rs_sat.cli.arguments import add_analysis
from rs_sat.cli.streams import Exit, tell
from rs_sat.errors import InputError
from rs_sat.options import LABELLING


def configure(parser: ArgumentParser) -> None:
    add_analysis(parser, LABELLING)
    parser.add_argument("--interactive", action="store_true", help="answer the queries yourself, one a line")


def run(args: Namespace) -> Exit:
    if not args.interactive:
        return exit_code(answer(rs_sat.plan_labels, args))
    if args.input == "-":
        raise InputError("the answers come from standard input, so the input cannot; name a file")
    ended = False

    def ask(question: "rs_sat.Question") -> str | None:
        from rs_sat.render.findings import prompt

        nonlocal ended
        tell(prompt(question))
        ended = not (line := sys.stdin.readline())
        return None if ended else line.strip()

    def plan(source: str, progress: object, **options: Any) -> "rs_sat.LabelPlan":  # progress would spoil the prompts
        return rs_sat.plan_labels(source, answer=ask, **options)

    result = answer(plan, args)
    if ended:
        tell("rs-sat: the answers ended before one mapping was left")
    return Exit.STOPPED if ended else exit_code(result)
