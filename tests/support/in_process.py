"""The analyses, run in the test's own process on a loaded model. That is quicker than a worker, and sees patches."""

from functools import partial

from rs_sat.analyses import command, enumerate as enumerating, labels, risk as risking, show, verify as verifying
from rs_sat.analyses.count import count as counting
from rs_sat.analyses.count.result import Count
from rs_sat.analyses.diagnose import diagnose as diagnosing
from rs_sat.analyses.diagnose.examine import examine
from rs_sat.analyses.measures import analyse as analysing
from rs_sat.analyses.repair import repair as repairing
from rs_sat.analyses.result import Scope
from rs_sat.engines import portfolio
from rs_sat.engines.engine import CountSettings
from rs_sat.engines.racing import ENGINES
from rs_sat.engines.valid import ValidMappings
from rs_sat.studies.report import extras


def run(work, unknown, model, job, **arguments):
    origin, architecture = model.source, getattr(model, "architecture", None)
    scope = Scope(origin.name, origin.sha256, model.mappings, architecture, notes=origin.notes, seed=job.seed)
    scope = command.with_support(scope, model)
    return command.run(work, unknown, model, job, **arguments).within(scope)


verify = partial(run, verifying._verify, verifying.Verification())
describe = partial(run, show._describe, show.Description())
enumerate_shortcuts = partial(run, enumerating._enumerate, enumerating.Listing())
repair = partial(run, repairing._repair, repairing.Repair())
risk = partial(run, risking._risk, risking.Risk())
analyse = partial(run, analysing._analyse, analysing.Analysis())
shares = partial(run, extras._shares, extras.Shares())
plan_labels = partial(run, labels._plan, labels.LabelPlan(), strategy="uncertainty")


def count(model, job, **settings):
    return run(counting.count, Count(), model, job, settings=CountSettings(**settings))


def diagnose(model, job, predictions):
    return run(examine, diagnosing.Diagnosis(), model, job, predictions=predictions)


def count_by(engine, lowering, job, **settings):
    return ENGINES[engine].count(lowering, CountSettings(**settings), job)


def lowered(model, job):
    return ValidMappings(model, job).as_problem()


def shortcuts_of(lowering, job):
    return filter(lowering.intended.__ne__, portfolio.mappings(lowering, job))
