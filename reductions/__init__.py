"""The hardness proofs of Takemura's paper as programs, one construction a file.

unsat       Theorem 4: a formula is unsatisfiable exactly if its Problem is shortcut-free.
sharp_sat   Theorem 5: the formula's models and that Problem's shortcuts correspond one to one.
set_cover   Theorem 6: the cheapest cover costs as much as the minimum repair.
"""
