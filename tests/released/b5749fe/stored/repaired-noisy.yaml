format: 1
types:
  digit: 0..3
slots:
  a: digit
  b: digit
label: abs(a - b)
architecture: shared
mappings: all
tolerance: 3
pins: ["digit(0)", "digit(2)", "digit(3)"]
support:
  - [0, 3]
  - {world: [0, 1], count: 40}
  - {world: [1, 2], count: 30}
  - {world: [1, 2], label: 2, count: 2}
  - {world: [2, 2], count: 25}
