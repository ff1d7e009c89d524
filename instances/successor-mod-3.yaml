description: Each of three outputs follows the one before, modulo 3 (Takemura, Example 4)
outputs: [n0, n1, n2]
concepts: 0..2
intended: [0, 1, 2]
mappings: bijective
constraints:
  - n1 == (n0 + 1) % 3
  - n2 == (n1 + 1) % 3
