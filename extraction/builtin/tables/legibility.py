"""How likely the words of a cell are to be what is printed."""

from collections.abc import Sequence

from documents.appliances.results import Word
from extraction.calibration import MISREAD
from extraction.labels import LOOSE_KINDS, SIMILAR
from prompts.fields import Kind


def legibility(kind: Kind, words: Sequence[Word]) -> float:
    """One wrong character spoils a code or a number. A longer text bears some, and is still the same text."""
    slips = MISREAD * sum(1 - word.confidence for word in words if word.confidence is not None)
    borne = int(sum(len(word.text) for word in words) * (1 - SIMILAR)) if kind in LOOSE_KINDS else 0
    return max(1 - slips / (1 + borne), 0)
