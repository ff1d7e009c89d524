description: The sum of two numbers of 15 digits, on all 10^30 worlds
types:
  digit: 0..9
slots:
  a: digit[15]  # units first
  b: digit[15]
label: sum(10**place * (a[place] + b[place]) for place in range(15))
architecture: shared
support: all
