"""From expressions to clauses. Every auxiliary variable is determined by the one-hot variables."""
