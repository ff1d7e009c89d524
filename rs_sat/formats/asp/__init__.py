"""Answer set programs, grounded by clingo: Takemura's convention and NeurASP."""
