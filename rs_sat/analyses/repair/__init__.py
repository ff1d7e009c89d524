"""Choosing candidates that together rule out every shortcut."""
