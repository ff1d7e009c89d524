"""`identify` on the terminal: it asks questions, saves each answer at once, and writes two tables."""

from __future__ import annotations

import os
import sys
from argparse import ArgumentParser, Namespace
from contextlib import ExitStack
from functools import partial
from typing import Any

from rs_sat.analyses.command import Command
from rs_sat.analyses.identify.identify import SKIP, ItemQuestion, inquire
from rs_sat.cli.answer import computed, printed
from rs_sat.cli.arguments import keywords
from rs_sat.cli.output import Output
from rs_sat.cli.streams import tell
from rs_sat.errors import Exit, InputError
from rs_sat.formats import files
from rs_sat.formats.items.by_item import with_answer
from rs_sat.model.expr import Value
from rs_sat.render.escape import csv_text, printable
from rs_sat.render.words import domain


def identify(command: Command, parser: ArgumentParser, arguments: list[str]) -> Exit:
    parser.add_argument("--interactive", action="store_true", help="answer on the terminal; each answer is saved")
    parser.add_argument("-o", "--output", metavar="FILE", help="write each item's value, and whether its rows fit")
    parser.add_argument("--worlds", metavar="FILE", help="write the inferred worlds, as a table for --support")
    args = parser.parse_args(arguments)
    if "-" in (args.output, args.worlds):
        raise InputError("the answer goes to standard output, so a table cannot; name a file")
    dialogue = _Dialogue(args) if args.interactive else None
    written = [
        os.path.realpath(path)
        for path in (args.output, args.worlds, *(dialogue.paths.values() if dialogue else ()))
        if path
    ]
    if len(set(written)) < len(written):
        raise InputError("two of the files to write are the same; give each its own name")
    with ExitStack() as stack:
        values, worlds = (stack.enter_context(Output(path, "csv")) for path in (args.output, args.worlds))
        if dialogue:  # progress would spoil the prompts
            asking = command._replace(function=partial(inquire, ask=dialogue.ask))
            result = computed(asking, args, progress=None, **dialogue.saved())
        else:
            result = computed(command, args)
    code = printed(result, args)
    for output, text in ((values, result.values_as_csv), (worlds, result.worlds_as_csv)):
        if output.path is not None and result.status == "unknown":
            tell(f"rs-sat: {output.path} was not written: the work stopped too early")
        elif output.path is not None:
            output.save(text())
            tell(f"rs-sat: wrote {output.path}")
    if dialogue:
        dialogue.close()
    return Exit.STOPPED if dialogue and dialogue.ended and code == Exit.ANSWERED else code


class _Dialogue:
    """Answers go to the files of --known and --checked, or else to files beside the examples."""

    def __init__(self, args: Namespace) -> None:
        given = keywords(args)
        if "-" in (args.input, *given.values()):
            raise InputError("the answers come from standard input, so no file can; name each one")
        stem = os.path.splitext(given["examples"])[0]
        self.paths = {name: given.get(name, f"{stem}-{name}.csv") for name in ("known", "checked")}
        self.ended, self._said = False, ""
        for path in self.paths.values():
            files.check_writable(path)

    def saved(self) -> dict[str, Any]:
        return {
            name: path if os.path.exists(path) and os.path.getsize(path) else None for name, path in self.paths.items()
        }

    def ask(self, question: ItemQuestion) -> Value | None:
        state = "No rival was found. These random items measure the accuracy." if question.is_check else question.so_far
        if state != self._said:
            tell(printable(state))
            self._said = state
        while True:
            tell(
                printable(f"What is the {question.type} of {question.item}? ({domain(question.values)}, or ? to skip)")
            )
            line = sys.stdin.readline()
            if not line:
                self.ended = True
                return None
            if line.strip() == "?":
                return SKIP
            try:
                value = question.value_of(line.strip())
            except InputError as error:
                tell(printable(error.message))
                continue
            self._save(self.paths["checked" if question.is_check else "known"], question, value)
            return value

    def _save(self, path: str, question: ItemQuestion, value: Value) -> None:
        is_new = not (os.path.exists(path) and os.path.getsize(path))
        item = question.item
        files.write(path, csv_text([("item", "value"), (item, value)] if is_new else with_answer(path, item, value)))

    def close(self) -> None:
        kept = [path for path in self.saved().values() if path]
        if kept:
            tell(f"rs-sat: the answers are in {' and '.join(kept)}; the same command goes on from them")
