"""A whole system as CNF: one-hot variables, its conditions, and exactly-one cardinality for its groups."""

from __future__ import annotations

from rs_sat.model.presolve import System
from rs_sat.sat import unary
from rs_sat.sat.cnf import TRUE
from rs_sat.sat.encoder import Encoder


def encode(system: System) -> Encoder:
    encoder = Encoder()
    for variable in system.variables:
        encoder.declare(variable, system.values(variable.index))
    for group in system.groups:
        unary.require_distinct(encoder.cnf, [encoder.one_hot[member] for member in group])
    encoder.require(system.conditions)
    return encoder


def projection(encoder: Encoder, counted: int) -> list[int]:
    """The CNF variables of the outputs. Hidden variables are not determined by them, so counts are projected."""
    return sorted({abs(lit) for index in range(counted) for lit in encoder.one_hot[index].equal.values()} - {TRUE})
