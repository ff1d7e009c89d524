format: 1
types:
  cell: 0..3
slots:
  seen: cell[3]
hidden:
  "filled[0]": 1..3
  "filled[1]": 1..3
  "filled[2]": 1..3
label: distinct(filled) and all(seen[i] in (0, filled[i]) for i in range(3))
architecture: shared
mappings: all
support: all
