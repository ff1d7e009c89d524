format: 1
outputs: [left, centre, right]
concepts: [cat, dog, bird]
intended: [cat, dog, bird]
mappings: all
hidden:
  spare: 0..1
constraints:
  - left != bird or spare > 1
  - centre != right
candidates:
  - name: label-left
    cost: 2
    pins: [left]
  - name: label-right
    cost: 3
    pins: [right]
  - name: all-differ
    cost: 1
    constraint: distinct(left, centre, right)
