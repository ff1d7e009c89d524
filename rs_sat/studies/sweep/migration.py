"""Lets a sweep that release 0.1.0 stored go on.

That release grounded every program, which spells a label differently and so gave another fingerprint.
"""

from __future__ import annotations

from dataclasses import dataclass

from rs_sat.analyses.command import Call, Input
from rs_sat.analyses.options import Options
from rs_sat.analyses.result import Result
from rs_sat.engines.valid import ValidMappings
from rs_sat.formats import files
from rs_sat.model.task import Task
from rs_sat.runtime.job import Job
from rs_sat.studies.sweep.fingerprint import fingerprint


def stamp_of_first_release(stamp: dict[str, str], source: Input, options: Options, flags: object) -> dict[str, str]:
    """Reads the input again as that release did. One that cannot be read again keeps today's stamp."""
    if isinstance(source, Task) or source == files.STDIN:
        return stamp
    call = Call(_fingerprinted, _Fingerprinted(), source, options, flags=flags)
    call.reading["grounded"] = True
    return stamp | {"fingerprint": call.wait().fingerprint or stamp["fingerprint"]}


@dataclass(frozen=True, kw_only=True, repr=False)
class _Fingerprinted(Result):
    fingerprint: str = ""

    with_learnt_layer = True
    describes_support = False


def _fingerprinted(valid: ValidMappings, job: Job, flags: object) -> _Fingerprinted:
    assert isinstance(valid.model, Task)
    return _Fingerprinted(fingerprint=fingerprint(valid.model, flags))
