types: {digit: 0..2}
slots: {a: digit, b: digit}
label: (a + b) % 2
