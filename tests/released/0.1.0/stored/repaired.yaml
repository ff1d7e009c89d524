format: 1
types:
  digit: 0..2
slots:
  a: digit
  b: digit
label: (a + b) % 2
architecture: shared
mappings: all
pins: ["digit(0)", "digit(2)"]
support: all
