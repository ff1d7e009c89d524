"""Takemura's measures of a set of valid mappings, by solver queries. None lists the mappings."""
