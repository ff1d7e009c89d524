outputs: [a, b]
concepts: 0..1
constraints: [a == b]
