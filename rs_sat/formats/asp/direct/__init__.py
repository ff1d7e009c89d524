"""Reading NeurASP's arithmetic rules without grounding them.

Grounding writes a rule once for each value of its variables, which is a million times for six digits. Here a variable
stands for an expression over the slots, so the rule is applied once. Whatever this package does not handle raises
GaveUp, and the program is then grounded.
"""

GROUNDED_INSTANCES = 20_000  # A NeurASP rule with this many ground instances is read from its syntax instead.
DIRECT_STEPS = 200_000  # The atoms and literals that are tried in doing so, before the program is grounded after all.
