# Takemura's two samples are not published, nor is the rule at this size, so the counts are not expected to match the
# published ones. The rule is RSBench's, cut down: both figures have one pattern of shapes, or one pattern of colours.
# Table 1 maps 8 outputs to 8 concepts. All slots therefore have one type, so that any may be read in place of any other.
# A value is a position in RSBench's list for that attribute:
#   shape: square, circle, triangle    colour: red, yellow, blue
description: Two figures of two objects share a pattern, at the size of Takemura's Table 1; the 2 samples are ours
types:
  position: 0..2
slots:
  shape: position[2][2]  # by figure, then object
  colour: position[2][2]
define:
  shapes_agree: (shape[0][0] == shape[0][1]) == (shape[1][0] == shape[1][1])
  colours_agree: (colour[0][0] == colour[0][1]) == (colour[1][0] == colour[1][1])
label: shapes_agree or colours_agree
architecture: rewired
support:
  - [0, 0, 1, 1, 0, 2, 1, 1]  # the shapes agree and the colours do not
  - [2, 2, 0, 1, 1, 0, 2, 2]  # neither agrees
