# `--mappings bijective` stands for a reconstruction loss, and `annotated` for concept supervision.
description: Parity of three bits that one network reads together (Marconato, Section 4)
slots:
  bit: bool[3]
label: xor(bit)
support: all
architecture: joint
