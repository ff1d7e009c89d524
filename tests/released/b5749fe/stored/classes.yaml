slots: {striped: bool, hooved: bool, swims: bool}
classes:
  zebra: [1, 1, 0]
  otter: [0, 0, 1]
match: nearest
architecture: per-slot
pins: [swims(1)]
