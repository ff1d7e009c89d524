"""Exact answers from the structure of the constraints: independent parts, equal residuals, interchangeable values."""
