types: {digit: 0..3}
slots:
  x: digit[1..3]
label: sum(x) % 3
support: lengths.csv
