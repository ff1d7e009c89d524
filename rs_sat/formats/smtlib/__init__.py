"""SMT-LIB, through pysmt."""
