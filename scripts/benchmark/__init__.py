"""Runs rs_sat and its peers side by side. See docs/benchmark.md."""
