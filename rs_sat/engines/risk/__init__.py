"""How wrong the concepts of a mapping can be, given how many labels it gets wrong: the frontier and the margin."""
