"""Running a query once for all worlds. Whatever might differ from ProbLog raises GaveUp, and ProbLog takes over."""
