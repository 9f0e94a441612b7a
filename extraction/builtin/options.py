"""One possible value of a field, with its probability."""

from dataclasses import dataclass

from extraction.builtin.candidates import Candidate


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
