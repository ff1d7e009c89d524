"""Tasks with a tolerance, whose rows are soft constraints with weights."""
