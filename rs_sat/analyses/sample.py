"""What does a typical valid mapping look like?"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import TYPE_CHECKING, Self, Unpack

from rs_sat.analyses.command import Call, Command, Input
from rs_sat.analyses.options import Options
from rs_sat.analyses.result import Summary
from rs_sat.analyses.stream import Stream, StreamEnd, emit_in_batches
from rs_sat.engines.valid import ValidMappings
from rs_sat.errors import GaveUp, InputError, RsSatError
from rs_sat.model.expr import Value
from rs_sat.options import whole
from rs_sat.render.words import amount, under
from rs_sat.runtime.job import Job

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray


@dataclass(frozen=True, kw_only=True, repr=False)
class Sampling(StreamEnd):
    """How a stream of samples ended. `obstacle` says why no more could be drawn exactly uniformly, if that ended it.

    Samples need not show whether there is a shortcut, so `status` is "sampled", "unknown" or "intended-invalid".
    `outputs` gives each output's concepts in their declared order, or None if they are too many.
    """

    method: str | None = None
    obstacle: str | None = None
    outputs: dict[str, Sequence[Value] | None] = field(default_factory=dict)

    with_learnt_layer = with_test = True
    _not_in_json = ("outputs",)
    _at_cap = "no exactly uniform method could go on, and no other is used"

    def after(self, listed: int) -> Self:
        return replace(self, listed=listed, status="sampled" if listed else self.status)

    def _summary(self) -> Summary:
        if self.violation:
            return super()._summary()
        drawn = amount(self.listed, "harmful shortcut" if self.scope.test else "valid mapping")
        headline = f"Drew {drawn}, uniformly and independently."
        rows = [*under("method", filter(None, [self.method])), *under("cause", filter(None, [self.obstacle]))]
        return Summary(headline if self.listed else "No mapping was drawn.", rows)


class Samples(Stream[Sampling]):
    """Valid mappings drawn uniformly and independently, each as a dict from output to concept."""

    key = size_option = "samples"

    def to_array(self) -> NDArray[np.int64]:
        """The remaining samples as class numbers: a row for each sample, and a column for each of `result.outputs`.

        An entry is the place of the concept among those of its output, from 0. Raises RsSatError if the stream ends
        early, so that a training loop never gets fewer rows than it asked for.
        """
        import numpy as np

        with self:
            rows = [row for _, batch in self.batches() for row in batch]
        end = self.result
        assert end is not None
        if end.stopped or end.violation:
            raise RsSatError(f"the samples are incomplete.\n{end.to_text()}")
        found = np.zeros((len(rows), len(end.outputs)), np.int64)
        places: dict[int, dict[Value, int]] = {}  # outputs often share one long list of concepts
        for column, concepts in enumerate(end.outputs.values()):
            if concepts is None:
                raise InputError("this `joint` Task has too many worlds to number; iterate over the samples instead")
            if id(concepts) not in places:
                places[id(concepts)] = {concept: place for place, concept in enumerate(concepts)}
            found[:, column] = [places[id(concepts)][row[column]] for row in rows]
        return found


def sample(source: Input, *, samples: int = 10, **options: Unpack[Options]) -> Samples:
    """Streams valid mappings, drawn exactly uniformly and independently. The intended one is as likely as any other."""
    return Samples(Call(_sample, Sampling(), source, options, **COMMAND.checked(samples=samples)))


def _sample(valid: ValidMappings, job: Job, samples: int) -> Sampling:
    result = Sampling()
    if valid.untested is not valid and valid.find_shortcut() is None:
        return Sampling(status="harmless", obstacle="no valid mapping is harmful, so there is none to draw")
    try:
        method, outputs, rows = valid.samples()
        result = Sampling(method=method, outputs=outputs)
        job.known(result)
        return result.after(emit_in_batches(job, list(outputs), islice(rows, samples)))
    except GaveUp as cause:
        return replace(result, stopped="cap", obstacle=str(cause))


COMMAND = Command(sample, {"samples": whole("how many mappings to draw", least=1)})
