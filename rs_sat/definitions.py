"""The numbers that define what an answer means. Unlike those in `tuning`, a change to one of them changes answers."""

FRAGILE_SHARE = 0.01
"""A near-shortcut has extra label errors on at most this share of the rows."""

HARMFUL_SHARE = 0.05
"""A mapping is harmful if it gets at least this share of the concepts wrong."""
