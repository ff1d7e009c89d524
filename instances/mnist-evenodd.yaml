description: Sums of two digits on RSBench's even pairs and odd pairs (Takemura, Table 1)
types:
  digit: 0..9
slots:
  a: digit
  b: digit
label: a + b
architecture: shared
support: [
  [0, 6], [6, 0], [2, 8], [8, 2], [4, 6], [6, 4], [4, 8], [8, 4],
  [1, 5], [5, 1], [3, 7], [7, 3], [1, 9], [9, 1], [3, 9], [9, 3]
]
