# Slots: digit_x is digit(0,x,_), digit_y is digit(0,y,_).
# Worlds for which the program derives no label are not trained on, and predicting one is invalid.
format: 1
types:
  digit: 0..3
slots:
  digit_x: digit
  digit_y: digit
label:
  gap: "{0: -(digit_y != 0), 1: {0: 1, 1: 0, 2: -1, 3: -1}[digit_y], 2: {0: 0, 1: 1, 2: 0, 3: -1}[digit_y], 3: digit_y in (0, 2)}[digit_x]"
architecture: shared
mappings: all
support:
  where: "{0: digit_y == 0, 1: digit_y in (0, 1), 2: digit_y != 3, 3: 1}[digit_x]"
