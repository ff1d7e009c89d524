# Slots: x is net on [x]; y is net on [y].
# shown(x,y,L) has several answers in some worlds, and its label is their set. That assumes that training also shows which answers are false. If it shows only true ones, there may be more shortcuts.
format: 1
types:
  net: 0..2
slots:
  x: net
  y: net
label:
  shown: ('1' if y == 1 else '{0, 1}') if x == 1 else '{0, 1}' if y == 1 else '0'
architecture: shared
mappings: all
support: all
