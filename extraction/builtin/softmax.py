"""Turns log-odds into probabilities."""

import numpy as np


def softmax(log_odds: np.ndarray) -> np.ndarray:
    """Return the probabilities of alternatives of which exactly one is true."""
    odds = np.exp(log_odds - log_odds.max())
    return odds / odds.sum()
