"""Counts or repairs over a grid of supports, annotations, architectures and seeds."""
