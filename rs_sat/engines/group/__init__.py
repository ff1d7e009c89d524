"""Counting and listing a Task's valid mappings as a permutation group, without its worlds. See docs/methods.md."""
