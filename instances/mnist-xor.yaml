# The table's two outputs are the two entries of one table. RSBench's own models are `--architecture per-slot`.
description: Parity of four bits that one network reads (Takemura, Table 1)
slots:
  bit: bool[4]
label: xor(bit)
support: all
architecture: shared
