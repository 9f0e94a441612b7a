"""Fits the weights that turn a value's evidence into a probability, on answers for issuers left out of training."""

from collections.abc import Sequence

import numpy as np

Outcome = tuple[dict[str, float], bool]  # The terms of one value, and whether it was right.

# What holds with no outcomes at all: the ranker is a little too sure, and checks count.
PRIOR = {"ranker": 0.8, "check_passed": 1.0, "check_digits": 0.5, "ocr_doubt": -0.8}


def calibrate(outcomes: Sequence[Outcome], stiffness: float = 2.0) -> dict[str, float]:
    """Logistic regression by Newton's method, drawn towards the prior."""
    names = sorted({name for terms, _ in outcomes for name in terms} or PRIOR)
    terms = np.array([[row.get(name, 0) for name in names] for row, _ in outcomes]).reshape(-1, len(names))
    right = np.array([is_right for _, is_right in outcomes], float)
    prior = np.array([PRIOR.get(name, 0.0) for name in names])
    weights = np.zeros(len(names))
    for _ in range(25):
        chance = 1 / (1 + np.exp(-terms @ weights))
        gradient = terms.T @ (chance - right) + stiffness * (weights - prior)
        curvature = (terms.T * (chance * (1 - chance))) @ terms + stiffness * np.eye(len(names))
        weights -= np.linalg.solve(curvature, gradient)
    return {name: round(weight, 3) for name, weight in zip(names, weights.tolist(), strict=True)}
