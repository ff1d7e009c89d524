# The variant is the task of RSBench's models. The main text of its paper has another, with four digits: see mnist-math-4.
description: Two sums are equal and two products are equal, on all 10^8 worlds (RSBench, the models' task)
types:
  digit: 0..9
slots:
  d: digit[8]
label:
  sums: d[0] + d[1] == d[2] + d[3]
  products: d[4] * d[5] == d[6] * d[7]
architecture: shared
support: all
