"""A model's predictions: concepts, probabilities or a confusion matrix; from a CSV file or from Python.

`sources` runs in the caller and does not load NumPy. `reader` runs in the worker.
"""
