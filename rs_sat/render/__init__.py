"""Pieces of text, JSON and HTML that know no particular result."""
