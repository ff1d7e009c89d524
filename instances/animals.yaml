# A class table for trying out the analyses of concept bottleneck models. It is made up, and model-labelled.
description: A made-up table of 12 animals by 14 attributes, where the nearest row gives the class
slots:
  furry: bool
  feathered: bool
  scaly: bool
  striped: bool
  hooved: bool
  horned: bool
  four_legged: bool
  flies: bool
  swims: bool
  lays_eggs: bool
  eats_meat: bool
  grazes: bool
  large: bool
  farmed: bool
classes:
  zebra: [1, 0, 0, 1, 1, 0, 1, 0, 0, 0, 0, 1, 1, 0]
  horse: [1, 0, 0, 0, 1, 0, 1, 0, 0, 0, 0, 1, 1, 1]
  goat: [1, 0, 0, 0, 1, 1, 1, 0, 0, 0, 0, 1, 0, 1]
  tiger: [1, 0, 0, 1, 0, 0, 1, 0, 1, 0, 1, 0, 1, 0]
  otter: [1, 0, 0, 0, 0, 0, 1, 0, 1, 0, 1, 0, 0, 0]
  bat: [1, 0, 0, 0, 0, 0, 0, 1, 0, 0, 1, 0, 0, 0]
  whale: [0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 1, 0, 1, 0]
  eagle: [0, 1, 0, 0, 0, 0, 0, 1, 0, 1, 1, 0, 0, 0]
  goose: [0, 1, 0, 0, 0, 0, 0, 1, 1, 1, 0, 1, 0, 1]
  penguin: [0, 1, 0, 0, 0, 0, 0, 0, 1, 1, 1, 0, 0, 0]
  crocodile: [0, 0, 1, 0, 0, 0, 1, 0, 1, 1, 1, 0, 1, 0]
  salmon: [0, 0, 1, 0, 0, 0, 0, 0, 1, 1, 1, 0, 0, 1]
match: nearest
architecture: per-slot
