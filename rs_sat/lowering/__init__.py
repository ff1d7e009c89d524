"""From an input to constraints on its outputs, with only the worlds that matter."""
