"""A Task of traces as constraints on its outputs."""
