"""Reproduces the experiments of Takemura et al. and Marconato et al. See docs/results.md."""
