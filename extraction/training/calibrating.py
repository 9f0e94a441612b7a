"""Fits the weights that turn a value's evidence into a probability, on answers for issuers left out of training."""

from collections.abc import Mapping, Sequence

import numpy as np

Outcome = tuple[dict[str, float], bool]  # The terms of one value, and whether it was right.

# What holds with no outcomes at all: the ranker is a little too sure, and checks count.
PRIOR = {
    "ranker": 0.8,
    "check_passed": 1.0,
    "check_digits": 0.5,
    "ocr_doubt": -0.8,
    "rates_agree": 1.0,
    "rows_agree": 0.5,
}


def calibrate(
    outcomes: Sequence[Outcome],
    stiffness: float = 2.0,
    prior: Mapping[str, float] = PRIOR,
    offsets: Sequence[float] = (),
) -> dict[str, float]:
    """Fit a logistic regression by Newton's method, drawn towards the prior.

    `offsets` are fixed log-odds, one for each outcome.
    """
    names = sorted({name for terms, _ in outcomes for name in terms} | prior.keys())
    terms = np.array([[row.get(name, 0) for name in names] for row, _ in outcomes]).reshape(-1, len(names))
    right = np.array([is_right for _, is_right in outcomes], float)
    expected = np.array([prior.get(name, 0.0) for name in names])
    weights = expected.copy()
    for _ in range(25):
        chance = 1 / (1 + np.exp(-(terms @ weights + (np.array(offsets) if offsets else 0))))
        gradient = terms.T @ (chance - right) + stiffness * (weights - expected)
        curvature = (terms.T * (chance * (1 - chance))) @ terms + stiffness * np.eye(len(names))
        weights -= np.clip(np.linalg.solve(curvature, gradient), -1, 1)
    return {name: round(weight, 3) for name, weight in zip(names, weights.tolist(), strict=True)}
