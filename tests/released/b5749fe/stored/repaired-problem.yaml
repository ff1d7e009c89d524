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
  - left == 'cat'
  - right == 'bird'
  - distinct(left, centre, right)
