"""Reading NeurASP's arithmetic rules without grounding them.

Grounding writes a rule once for each value of its variables, which is a million times for six digits. Here a variable
stands for an expression over the slots, so the rule is applied once. Whatever this package does not handle raises
GaveUp, and the program is then grounded.
"""
