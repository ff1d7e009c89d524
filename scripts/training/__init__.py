"""Neurosymbolic training on scikit-learn's digits: a tutorial, and a measurement of `repair --budget`."""

from importlib.util import find_spec

if not (find_spec("torch") and find_spec("sklearn")):
    raise SystemExit("This needs PyTorch and scikit-learn. Run scripts/setup train, or pip install -e '.[train]'.")
