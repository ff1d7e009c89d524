types: {digit: 0..3}
slots: {a: digit, b: digit}
label: abs(a - b)
tolerance: 3
support:
  - [0, 3]
  - {world: [0, 1], count: 40}
  - {world: [1, 2], count: 30}
  - {a: 2, b: 2, count: 25}
  - {a: 1, b: 2, label: 2, count: 2}
