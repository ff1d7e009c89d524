# The table has 3 classes (cat to duck) by 4 concepts (furry to flies).
# A prediction is right when it is strictly nearer to its class's row than to any other (--match nearest).
format: 1
slots:
  furry: bool
  swims: bool
  barks: bool
  flies: bool
classes:
  cat: [1, 0, 0, 0]
  dog: [1, 1, 1, 0]
  duck: [0, 1, 0, 1]
match: nearest
architecture: per-slot
mappings: all
tolerance: 2
support:
  - {world: [1, 0, 0, 0], count: 60}
  - {world: [1, 1, 1, 0], count: 38}
  - {world: [0, 1, 0, 1], count: 2}
