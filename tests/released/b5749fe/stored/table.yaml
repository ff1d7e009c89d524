types: {digit: 0..3}
slots: {a: digit, b: digit}
label: abs(a - b)
tolerance: 2%
support: table.csv
