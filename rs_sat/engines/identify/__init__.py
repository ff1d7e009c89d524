"""From labels alone: the values of groups of items that fit the most rows, and their rivals."""
