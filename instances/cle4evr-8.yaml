# Takemura's four samples are not published, so the counts are not expected to match the published ones.
# Table 1 maps 8 outputs to 8 concepts. All slots therefore have one type, so that any may be read in place of any other.
# A value is a position in RSBench's list for that attribute:
#   colour: red, blue    shape: cube, star, toroid    material: rubber, metal    size: large, medium, small
description: Two objects match in colour, shape and material, at the size of Takemura's Table 1; the 4 samples are ours
types:
  position: 0..2
slots:
  colour_1: position
  shape_1: position
  material_1: position
  size_1: position
  colour_2: position
  shape_2: position
  material_2: position
  size_2: position
label: colour_1 == colour_2 and shape_1 == shape_2 and material_1 == material_2
architecture: rewired
support:
  - [0, 2, 1, 0, 0, 2, 1, 2]  # a match, in two sizes
  - [0, 1, 0, 1, 1, 1, 0, 1]  # only the colours differ
  - [1, 0, 1, 2, 1, 2, 1, 2]  # only the shapes differ
  - [1, 1, 0, 0, 1, 1, 1, 0]  # only the materials differ
