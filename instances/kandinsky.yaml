# The variant is the RSBench paper's: the rule `mini_patterns`, and one network that reads every object.
description: Three figures of three objects share a pattern, on all 3^18 worlds (RSBench, the paper's rule)
types:
  shape: [square, circle, triangle]
  colour: [red, yellow, blue]
slots:
  shapes: shape[3][3]  # by figure, then object
  colours: colour[3][3]
define:
  # A figure's pattern is its number of equal pairs: 3 for all the same, 1 for two the same, 0 for all different.
  by_shape: "[sum(a == b, a == c, b == c) for a, b, c in shapes]"
  by_colour: "[sum(a == b, a == c, b == c) for a, b, c in colours]"
label: by_shape[0] == by_shape[1] == by_shape[2] or by_colour[0] == by_colour[1] == by_colour[2]
architecture: shared
support: all
