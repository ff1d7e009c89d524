"""A model's predictions: true and predicted worlds, or a confusion matrix; from a CSV file or from Python."""

from rs_sat.formats.predictions.reader import read_predictions
from rs_sat.formats.predictions.sources import portable

__all__ = ["portable", "read_predictions"]
