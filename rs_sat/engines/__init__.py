"""Answers about valid mappings. Analyses ask `valid.ValidMappings`, and `portfolio` picks the engine."""
