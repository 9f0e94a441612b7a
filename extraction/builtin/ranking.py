"""Turns the ranker's scores for one field into its possible values."""

import math

import numpy as np

from extraction.builtin.options import Option
from extraction.builtin.questions import Question
from extraction.builtin.softmax import softmax

KEPT = 6
CODE_AT_A_TOTAL = 0.05  # What is left of the odds of "no currency" when a total's label points at a currency's code.


def options_of(question: Question, scores: np.ndarray) -> list[Option]:
    """The likeliest values and then "absent". What is missing to 1 is mostly the chance that the value was missed."""
    log_odds = scores.copy()
    if question.family == "currency" and any(row.get("is_code") and row["is_labelled"] for row in question.rows):
        log_odds[-2] += math.log(CODE_AT_A_TOTAL)
    *of_entries, absent, _ = softmax(log_odds).tolist()
    by_value: dict[str, Option] = {}
    for probability, entry in sorted(zip(of_entries, question.entries, strict=True), key=lambda pair: -pair[0]):
        if option := by_value.get(entry.key):
            option.probability += probability
            option.places += 1
        else:
            option = by_value[entry.key] = Option(entry.candidate, probability)
        option.label = max(option.label, entry.surroundings.strength(question.spec.name))
    return [
        *sorted(by_value.values(), key=lambda option: -option.probability)[:KEPT],
        Option(None, absent, label=question.rows[-1]["labelled"] / 2),
    ]
