format: 1
types:
  digit: 0..3
slots:
  a: digit
  b: digit
label: a + b
architecture: shared
mappings: all
tolerance: 1%
support:
  - {world: [0, 1], count: 120}
  - {world: [1, 2], count: 80}
  - [2, 3]
