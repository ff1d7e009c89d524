"""The numbers that define what an answer means. Unlike those in `tuning`, a change to one of them changes answers."""

FRAGILE_SHARE = 0.01
"""A near-shortcut has extra label errors on at most this share of the rows."""

HARMFUL_SHARE = 0.05
"""A mapping is harmful if it gets at least this share of the concepts wrong."""

# A rival of the best assignment differs from it in a share h of the pairs of a row and a slot.
RIVAL_PARTS = 10  # That share is at least one in this many,
RIVAL_RATIO = 4  # and the rival fits worse by at most h divided by this, as a share of the rows.
CHECKED_ITEMS = 20  # How many items `identify` draws at random, to measure its accuracy.
CONFIDENCE = 0.95  # of the one-sided bound on that accuracy
LOW_FIT = 0.5  # Where a smaller share of the rows fits, the groups are mixed or the rules are wrong.
