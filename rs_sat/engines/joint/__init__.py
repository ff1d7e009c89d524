"""The architecture `joint`, whose outputs are the worlds of the support: far too many to encode."""
