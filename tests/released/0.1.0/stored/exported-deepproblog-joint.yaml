# Slots: x is net on [x]; y is net on [y].
# gap(x,y,L) has no label in some worlds (shown as -1). They do not supervise it, and predicting one is invalid.
format: 1
types:
  net: 0..3
slots:
  x: net
  y: net
label:
  gap:
    value: "{0: -(y != 0), 1: {0: 1, 1: 0, 2: -1, 3: -1}[y], 2: {0: 0, 1: 1, 2: 0, 3: -1}[y], 3: y in (0, 2)}[x]"
    when: "{0: y == 0, 1: y in (0, 1), 2: y != 3, 3: 1}[x]"
architecture: joint
mappings: all
support:
  where: "{0: y == 0, 1: y in (0, 1), 2: y != 3, 3: 1}[x]"
