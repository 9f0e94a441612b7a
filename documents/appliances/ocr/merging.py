"""Makes one reading of the same words out of the small recogniser's and PP-OCR's."""

import unicodedata
from functools import reduce

import numpy as np
from rapidfuzz.distance import Levenshtein

from documents.appliances.ocr import accents
from documents.appliances.ocr.spelling import Spelling
from documents.appliances.results import DISPUTED

_HEAD_START = 0.5  # Log odds in favour of PP-OCR's recogniser.
_SMALL_WEIGHT = 0.8  # On unfamiliar print, the small one is surer than it should be.
_SURE = 0.9  # Where the loser was this sure of a letter or digit, the networks disagree.
_UNSTROKED = str.maketrans("łŁđĐħĦı", "lLdDhHi")


def merged(small: Spelling, large: Spelling) -> Spelling:
    """Take, wherever the two differ, the characters of the network that is surer there."""
    parts = []
    for edit in Levenshtein.opcodes(small.text, large.text):
        start, end, first, last = edit.src_start, edit.src_end, edit.dest_start, edit.dest_end
        ours, theirs = small.part(start, end), large.part(first, last)
        if edit.tag == "equal":
            parts.append(ours._replace(confidences=np.maximum(ours.confidences, theirs.confidences)))
        elif accents.eastern_places(ours.text) and ours.weakest and _bare(ours.text) == _bare(theirs.text):
            parts.append(ours)  # PP-OCR's recogniser drops such accents.
        else:
            sure = _sureness(small, start, end), _sureness(large, first, last)
            is_small_right = _SMALL_WEIGHT * _log_odds(sure[0]) > _log_odds(sure[1]) + _HEAD_START
            winner, loser = (ours, sure[1]) if is_small_right else (theirs, sure[0])
            is_disputed = loser > _SURE and _letters(ours.text) != _letters(theirs.text)
            parts.append(winner._replace(confidences=np.full(len(winner.text), DISPUTED)) if is_disputed else winner)
    whole = reduce(Spelling.then, parts, small.part(0, 0))
    return whole._replace(steps=np.maximum.accumulate(whole.steps))


def _sureness(spelling: Spelling, start: int, end: int) -> float:
    """Return how sure a network is of these characters, or that there are none between their neighbours."""
    around = spelling.confidences[start:end] if end > start else spelling.confidences[max(0, start - 1) : end + 1]
    return float(around.min()) if around.size else 0


def _log_odds(chance: float) -> float:
    return float(np.log((chance + 0.002) / (1.002 - chance)))


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text)).casefold()


def _bare(text: str) -> str:
    return unicodedata.normalize("NFD", text.translate(_UNSTROKED)).encode("ascii", "ignore").decode()
