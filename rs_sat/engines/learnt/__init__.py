"""Answers for Tasks with a learnt label layer, from what their mappings merge."""
