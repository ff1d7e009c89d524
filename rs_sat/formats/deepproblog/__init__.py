"""DeepProbLog programs."""
