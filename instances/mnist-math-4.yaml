# The equations are those of the RSBench paper's main text. Takemura gives neither equations nor values for this row,
# so the counts are not expected to match the published ones.
description: Two equations over four digits, at the size of Takemura's Table 1; the sample is ours
types:
  digit: 0..3
slots:
  c: digit[4]
label:
  first: 2 * c[0] + c[1]
  second: c[2] + c[3]
architecture: shared
support:
  - [0, 1, 2, 3]
