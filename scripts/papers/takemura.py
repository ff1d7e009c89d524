"""Takemura's Tables 1 and 2 beside our figures, and the label strategies against Theorem 2 and Appendix F.1."""

from __future__ import annotations

from collections.abc import Sequence
from math import log2
from typing import Literal, NamedTuple

import rs_sat

from .page import Table, shortcuts, spread

Mappings = Literal["all", "bijective"]
MAPPINGS: tuple[Mappings, ...] = ("all", "bijective")
CAP = 10_000  # where the paper stops counting
MOST_ITERATIONS = 100  # where it gives up a repair


class Published(NamedTuple):
    """The mean number of constraints that a repair added, and the percentage of runs that succeeded."""

    added: float | None
    success: int = 100


class Domain(NamedTuple):
    """`comparable` says whether the paper gives enough to rebuild the instance."""

    instance: str
    comparable: bool
    shortcuts: tuple[int, int]  # in the order of MAPPINGS
    greedy: Published
    random: Published


_FAILED = Published(None, 0)
DOMAINS = (
    Domain("mnist-xor", True, (1, 1), Published(1), Published(1)),
    Domain("mnist-half", True, (2, 0), Published(1), Published(1)),
    Domain("mnist-evenodd", True, (35, 1), Published(2), Published(2)),
    Domain("mnist-math-4", False, (4, 0), Published(1), Published(1)),
    Domain("bdd-oia-21", False, (CAP, CAP), Published(21), _FAILED),
    Domain("sdd-oia-21", False, (CAP, CAP), _FAILED, _FAILED),
    Domain("cle4evr-8", False, (CAP, 5759), _FAILED, Published(7.1, 80)),
    Domain("kandinsky-8", False, (CAP, 3455), Published(8), Published(8)),
)


def counts(domains: Sequence[Domain], seconds: float) -> Table:
    table = [["Instance", "Outputs", "`all`: paper", "`all`: ours", "`bijective`: paper", "`bijective`: ours", "Agree"]]
    for domain in domains:
        found = [rs_sat.count_solutions(domain.instance, mappings=each, time_limit=seconds) for each in MAPPINGS]
        row = [_name(domain), str(rs_sat.describe(domain.instance).outputs)]
        for published, count in zip(domain.shortcuts, found, strict=True):
            row += [f"{'≥ ' if published == CAP else ''}{published:,}", shortcuts(count)]
        table.append([*row, _agreement(domain, found)])
    return table


def _agreement(domain: Domain, found: Sequence[rs_sat.Count]) -> str:
    if not domain.comparable:
        return "not comparable"
    if any(count.kind != "exact" or count.shortcuts is None for count in found):
        return "unknown"
    return "yes" if tuple(min(count.shortcuts or 0, CAP) for count in found) == domain.shortcuts else "no"


def repairs(domains: Sequence[Domain], seeds: Sequence[int], seconds: float) -> Table:
    table = [["Instance", "Greedy: paper", "Greedy: ours", "Random: paper", "Random: ours", "Minimum"]]
    strategies: tuple[Literal["greedy", "random"], ...] = ("greedy", "random")
    for domain in domains:
        row = [_name(domain)]
        model = rs_sat.load(domain.instance, mappings="all")
        for strategy, published in zip(strategies, (domain.greedy, domain.random), strict=True):
            runs = [
                rs_sat.find_repair(
                    model, strategy=strategy, by="pins", max_iterations=MOST_ITERATIONS, seed=seed, time_limit=seconds
                )
                for seed in seeds
            ]
            costs = [run.cost for run in runs if run.status == "repaired" and run.cost is not None]
            row.append(_cost([] if published.added is None else [published.added], published.success / 100))
            row.append(_cost(costs, len(costs) / len(runs)))
        table.append([*row, minimum(rs_sat.find_repair(model, by="pins", time_limit=seconds))])
    return table


def _cost(costs: Sequence[float], success: float) -> str:
    if not costs:
        return "failed"
    return spread(costs) + ("" if success == 1 else f", in {success:.0%} of runs")


def minimum(repair: rs_sat.Repair) -> str:
    if repair.optimal:
        return str(repair.cost)
    return f"≥ {repair.lower_bound or 0}" + ("" if repair.cost is None else f", ≤ {repair.cost}")


def labels(domains: Sequence[Domain], mappings: Mappings, seeds: Sequence[int], seconds: float) -> Table:
    table = [["Instance", "Lower bound", "Upper bound", "Minimum", "Uncertainty", "Greedy", "Random", "F.1 estimate"]]
    for domain in domains:
        model = rs_sat.load(domain.instance, mappings=mappings)
        plan = rs_sat.plan_labels(model, strategy="uncertainty", time_limit=seconds)
        greedy = rs_sat.plan_labels(model, strategy="greedy", time_limit=seconds)
        random = [rs_sat.plan_labels(model, strategy="random", seed=seed, time_limit=seconds) for seed in seeds]
        least = minimum(rs_sat.find_repair(model, by="pins", time_limit=seconds))
        lower, upper = plan.query_bounds or ("unknown", "unknown")
        costs = [queries([plan]), queries([greedy]), queries(random)]
        table.append([_name(domain), str(lower), str(upper), least, *costs, _estimate(plan)])
    return table


def queries(plans: Sequence[rs_sat.LabelPlan]) -> str:
    """A plan that a limit cut short gives only a lower bound."""
    finished = all(plan.mapping is not None for plan in plans)
    return ("" if finished else "≥ ") + spread([len(plan.queries) for plan in plans])


def _estimate(plan: rs_sat.LabelPlan) -> str:
    """F.1: outputs / disagreeing outputs * k log2 k, for k shortcuts."""
    if plan.kind != "exact" or plan.valid is None or plan.mapping is None or plan.query_bounds is None:
        return "unknown"
    if (k := plan.valid - 1) == 0:
        return "-"
    estimate = len(plan.mapping) / plan.query_bounds[1] * k * log2(k)
    return f"{estimate:,.1f}" if estimate < 1e6 else f"{estimate:.1e}"


def _name(domain: Domain) -> str:
    return f"`{domain.instance}`" + ("" if domain.comparable else " †")
