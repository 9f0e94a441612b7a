"""Turns scores into probabilities, with weights that are fitted on how the examples fared when each was left out."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from extraction.builtin.softmax import softmax
from extraction.builtin.taught_types.examples import Look
from extraction.builtin.taught_types.regression import Scores

CONTENDERS = 8
STEPS = 8
# Each term's weight in log-odds before any example, and how far examples are expected to move it.
PRIOR = {
    "best_place": (11.0, 2.0),
    "second_place": (2.0, 1.0),
    "named": (1.0, 1.0),
    "is_caption": (-4.0, 1.5),
    "absent": (-0.5, 1.0),
    "absent_before": (7.5, 1.5),
    "missed": (2.0, 0.7),
}
_MEANS, _SPREADS = (np.array(column) for column in zip(*PRIOR.values(), strict=True))


@dataclass(frozen=True)
class Contest:
    """The likeliest values of one field on one document. The last two rows of `terms` are "absent" and "missed"."""

    places: list[int]  # Of each value's best candidate.
    values: list[int]
    terms: np.ndarray

    def probabilities(self, weights: np.ndarray) -> np.ndarray:
        return softmax(self.terms @ weights)


def contest_of(
    scored: Scores, absent_before: float, naming: Callable[[Look], float], is_caption: Callable[[Look], bool]
) -> Contest:
    """Pool the candidates by value. `absent_before` is how surely documents like this one lacked the field."""
    by_value: dict[int, list[int]] = defaultdict(list)
    named = np.array([*map(naming, scored.looks)], float)
    for at in np.argsort(-(scored.scores + named / 10), kind="stable").tolist():
        by_value[scored.looks[at].value].append(at)
    values, scores = list(by_value)[:CONTENDERS], np.clip(scored.scores, 0, 1)
    rows = [
        {
            "best_place": scores[best],
            "second_place": sum(scores[others[:1]]),
            "named": named[[best, *others]].max(),
            "is_caption": is_caption(scored.looks[best]),
        }
        for best, *others in map(by_value.__getitem__, values)
    ]
    rows += [{"absent": 1, "absent_before": absent_before}, {"missed": 1}]
    terms = np.array([[row.get(term, 0) for term in PRIOR] for row in rows], float)
    return Contest([by_value[value][0] for value in values], values, terms)


def fitted_weights(outcomes: Sequence[tuple[Contest, int]]) -> np.ndarray:
    """Return the weights under which these winning rows are likeliest, by Newton's method from the prior."""
    weights = _MEANS.copy()
    for _ in range(STEPS):
        slope, curvature = (_MEANS - weights) / _SPREADS**2, np.diag(1 / _SPREADS**2)
        for contest, winner in outcomes:
            chances = contest.probabilities(weights)
            centred = contest.terms - chances @ contest.terms
            slope += centred[winner]
            curvature += centred.T @ (centred * chances[:, None])
        weights += np.clip(np.linalg.solve(curvature, slope), -_SPREADS, _SPREADS)
    return weights
