"""The command `identify`: the concepts of real items, from their labels and a few answers."""
