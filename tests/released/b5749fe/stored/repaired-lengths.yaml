format: 1
types:
  digit: 0..3
slots:
  x: digit[1..3]
label: sum(x) % 3
architecture: shared
mappings: all
pins: ["digit(0)", "digit(3)"]
support:
  - {x: [3]}
  - {x: [0, 2, 1]}
  - {x: [1, 1]}
