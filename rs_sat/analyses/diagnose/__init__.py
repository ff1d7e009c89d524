"""From a trained model's predictions to the mapping that it learnt."""
