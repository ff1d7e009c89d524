description: Two unconnected sums over four outputs (Takemura, Example 1)
outputs: [n0, n1, n2, n3]
concepts: 0..3
intended: [0, 1, 2, 3]
constraints:
  - n0 + n3 == 3
  - n1 + n2 == 3
