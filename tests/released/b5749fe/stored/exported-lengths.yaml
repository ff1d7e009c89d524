format: 1
types:
  digit: 0..3
slots:
  x: digit[1..3]
label: sum(x) % 3
architecture: shared
mappings: all
support:
  - {x: [3]}
  - {x: [1, 2]}
  - {x: [0, 2, 1]}
