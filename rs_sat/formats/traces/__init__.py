"""Reading temporal formulas, automata and tables of traces."""
