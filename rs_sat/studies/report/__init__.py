"""Every analysis of one input, as one page."""
