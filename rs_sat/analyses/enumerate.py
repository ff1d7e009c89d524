"""Which are the shortcuts?"""

from __future__ import annotations

from dataclasses import dataclass, replace
from itertools import islice
from typing import Self, Unpack

from rs_sat.analyses.command import Call, Command, Input
from rs_sat.analyses.earned import Judgement
from rs_sat.analyses.options import Options
from rs_sat.analyses.result import Status, Summary
from rs_sat.analyses.status import status_of_search, status_without_harm
from rs_sat.analyses.stream import Stream, StreamEnd, emit_in_batches
from rs_sat.engines.engine import CountSettings
from rs_sat.engines.valid import ValidMappings
from rs_sat.errors import Exit
from rs_sat.options import whole
from rs_sat.render.words import amount
from rs_sat.runtime.job import Job


@dataclass(frozen=True, kw_only=True, repr=False)
class Listing(StreamEnd, Judgement):
    """How a stream of shortcuts ended. It is complete if `stopped` is None."""

    status: Status = "unknown"

    with_learnt_layer = with_test = True

    def after(self, listed: int) -> Self:
        return replace(self, listed=listed, status="shortcuts" if listed else self.status)

    def _summary(self) -> Summary:
        if self.status != "shortcuts":
            return super()._summary()
        rest = "there may be more" if self.stopped else "that is all"
        return Summary(f"Listed {amount(self.listed, 'harmful shortcut' if self.scope.test else 'shortcut')}; {rest}.")

    def _settled(self) -> Exit | None:
        return Exit.ANSWERED if self.stopped == "cap" else None


class Shortcuts(Stream[Listing]):
    """The shortcuts of an input, each as a dict from output to concept."""

    key = "shortcuts"


def enumerate_shortcuts(source: Input, *, cap: int = CountSettings().cap, **options: Unpack[Options]) -> Shortcuts:
    """Streams up to `cap` shortcuts (0 for all). The work starts when the first one is asked for."""
    return Shortcuts(Call(_enumerate, Listing(), source, options, **COMMAND.checked(cap=cap)))


def _enumerate(valid: ValidMappings, job: Job, cap: int) -> Listing:
    listed = 0
    for names, shortcuts in valid.shortcuts():
        listed = emit_in_batches(job, names, islice(shortcuts, cap - listed) if cap else shortcuts, listed)
        if cap and listed == cap:
            capped = Listing(stopped="cap").after(listed)
            job.known(capped)
            if next(shortcuts, None) is not None:
                return capped
    return Listing(status=status_without_harm(valid) if not listed else status_of_search(listed > 0), listed=listed)


COMMAND = Command(enumerate_shortcuts, {"cap": whole("the most shortcuts to list; 0 for no cap")})
