"""pyproject.toml can find packages or list them, but not both, and `instances/` ships under another name."""

from setuptools import find_packages, setup

setup(packages=[*find_packages(include=["rs_sat", "rs_sat.*", "reductions", "reductions.*"]), "rs_sat.instances"])
