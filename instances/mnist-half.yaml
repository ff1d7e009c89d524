# Output nK is what the network answers for an image of the digit K. Each constraint is one training pair.
description: Sums of the digits 0 to 4 on four pairs (Takemura, Example 2 and Table 1)
outputs: [n0, n1, n2, n3, n4]
concepts: 0..4
intended: [0, 1, 2, 3, 4]
constraints:
  - n0 + n0 == 0
  - n0 + n1 == 1
  - n2 + n3 == 5
  - n2 + n4 == 6
