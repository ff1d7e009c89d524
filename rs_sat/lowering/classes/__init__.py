"""A Task whose label is a class table, worked on as a matrix."""
