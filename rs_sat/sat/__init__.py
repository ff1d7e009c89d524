"""From expressions to clauses, and the solver libraries, each of which is imported on first use."""
