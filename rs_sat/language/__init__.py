"""The expression language: a subset of Python's syntax, read into expression graphs and written back from them."""
