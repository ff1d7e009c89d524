types: {digit: 0..3}
slots: {a: digit, b: digit}
label: a + b
support: counted.csv
