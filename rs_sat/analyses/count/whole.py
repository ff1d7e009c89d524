"""A count that is not split into parts."""

from __future__ import annotations

from dataclasses import replace

from rs_sat.analyses.count.result import Count
from rs_sat.engines.engine import CountSettings
from rs_sat.engines.valid import ValidMappings
from rs_sat.runtime.job import Job


def count(valid: ValidMappings, job: Job, settings: CountSettings = CountSettings()) -> Count:
    found = Count.of(valid.count(settings, lambda partial: job.known(Count.of(partial, settings))), settings)
    if valid.untested is not valid and found.harmless is None and found.status == "shortcuts":
        job.known(found)
        found = found if valid.find_shortcut() else replace(found, status="harmless")
    return replace(found, stopped="cap") if found.kind == "lower-bound" else found
