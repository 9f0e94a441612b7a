"""The ranker's answer for one field: its possible values, each with a probability."""

from dataclasses import dataclass

import numpy as np

from extraction.builtin.candidates import Candidate
from extraction.builtin.questions import Question

KEPT = 6
CODE_AT_A_TOTAL = 0.05  # What is left of the odds of "no currency" when a total's label points at a currency's code.


@dataclass(eq=False)
class Option:
    candidate: Candidate | None  # Its likeliest place. None: the document has no such value.
    probability: float
    places: int = 1
    label: float = 0  # The strength of the clearest label that points at it.
    needs_check: bool = False  # A guess that only a check of the schema can make good.
    by_rule: bool = False  # Its probability is a rule's, and needs none of the ranker's calibration.

    @property
    def value(self) -> str | None:
        return self.candidate.value if self.candidate else None


def options_of(question: Question, scores: np.ndarray) -> list[Option]:
    """The likeliest values and then "absent". What is missing to 1 is mostly the chance that the value was missed."""
    weights = np.exp(scores - scores.max())
    if question.family == "currency" and any(row.get("is_code") and row["is_labelled"] for row in question.rows):
        weights[-2] *= CODE_AT_A_TOTAL
    *of_entries, absent, _ = (weights / weights.sum()).tolist()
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
