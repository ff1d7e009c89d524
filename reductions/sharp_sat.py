"""#SAT to shortcut counting (Takemura, Theorem 5 and appendix E.2).

Theorem 4's construction is parsimonious: `to_shortcut` and `to_model` are inverse bijections between the models and
the shortcuts. So the same Problem serves, and its valid mappings are the models and the intended mapping.
"""

from __future__ import annotations

from reductions.unsat import construct, to_model, to_shortcut

__all__ = ["construct", "to_model", "to_model_count", "to_shortcut", "to_valid_count"]


def to_valid_count(models: int) -> int:
    return models + 1


def to_model_count(valid: int) -> int:
    return valid - 1
