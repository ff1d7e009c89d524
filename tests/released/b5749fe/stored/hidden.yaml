types: {cell: 0..3, digit: 1..3}
slots: {seen: "cell[3]"}
hidden: {filled: "digit[3]"}
label: distinct(filled) and all(seen[i] in (0, filled[i]) for i in range(3))
