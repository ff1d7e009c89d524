"""Counts under every architecture and mitigation, as one table."""
