# The variant is the configuration that RSBench ships; its paper has more colours and shapes. RSBench does not fix what
# the networks share. Here both objects share one table for each attribute.
description: Two objects match in colour, shape and material, on all 1,296 worlds (RSBench, shipped configuration)
types:
  colour: [red, blue]
  shape: [cube, star, toroid]
  material: [rubber, metal]
  size: [large, medium, small]
slots:
  colour_1: colour
  shape_1: shape
  material_1: material
  size_1: size
  colour_2: colour
  shape_2: shape
  material_2: material
  size_2: size
label: colour_1 == colour_2 and shape_1 == shape_2 and material_1 == material_2
architecture: shared
support: all
