"""A subclass of `ValidMappings` for each row of `KINDS` in `lowering/lower.py`. Each module names its `KIND`."""
