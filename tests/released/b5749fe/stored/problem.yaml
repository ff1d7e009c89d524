outputs: [left, centre, right]
concepts: [cat, dog, bird]
hidden: {spare: 0..1}
constraints:
  - left != bird or spare > 1
  - centre != right
candidates:
  - {name: label-left, cost: 2, pins: [left]}
  - {name: label-right, cost: 3, pins: [right]}
  - {name: all-differ, constraint: "distinct(left, centre, right)"}
