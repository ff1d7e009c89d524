# The agent is paid once it has carried the parcel to the office, and fined if it meets the dog before that.
description: A reward machine whose every step is labelled with its reward
types: {cell: [street, park, parcel, office, dog]}
slots: {at: cell}
automaton:
  start: searching
  edges:
    - [searching, dog, bitten]
    - [searching, parcel, carrying]
    - [carrying, dog, bitten]
    - [carrying, office, delivered]
  outputs: {searching: 0, carrying: 0, delivered: 1, bitten: -1}
supervised: every
