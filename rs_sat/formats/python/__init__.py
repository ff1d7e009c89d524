"""Inputs made of Python objects: the keys of a file, label functions, pysmt formulas, arrays and data frames."""
