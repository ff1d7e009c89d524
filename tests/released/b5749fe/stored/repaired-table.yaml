format: 1
types:
  digit: 0..3
slots:
  a: digit
  b: digit
label: abs(a - b)
architecture: shared
mappings: all
tolerance: 2%
annotated:
  - [2, 3]
support:
  - {world: [0, 1], count: 65}
  - {world: [1, 2], count: 45}
  - {world: [2, 0], count: 40}
  - {world: [2, 0], label: 1, count: 3}
  - {world: [2, 3], count: 2}
