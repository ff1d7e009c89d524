"""Counts, listings and frontiers of a class table, from its moves."""
