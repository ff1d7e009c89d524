# The support is a sample of 6 of 9 worlds, drawn with seed 0.
# All slots are annotated in 1 of 6 worlds, drawn with seed 0.
format: 1
types:
  digit: 0..2
slots:
  a: digit
  b: digit
label: (a + b) % 2
architecture: per-slot
mappings: all
annotated:
  - [2, 1]
support:
  - [2, 1]
  - [0, 2]
  - [0, 1]
  - [1, 1]
  - [2, 2]
  - [2, 0]
