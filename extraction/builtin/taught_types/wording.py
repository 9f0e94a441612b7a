"""The words of a document's first page, by which documents of one layout are told from others."""

import math
import re
import zlib
from collections.abc import Collection, Iterable, Sequence

from documents.appliances.results import PageReading
from extraction.parsing import fold

FIRST_WORDS, LAST_WORDS = 260, 40  # The small print between them would drown the captions.
SAME_LAYOUT, LIKE_LAYOUT = 0.55, 0.4  # The closeness of two documents.
_WORD = re.compile(r"[^\W\d_]{3,}")


def hashes_of(words: Iterable[str]) -> set[int]:
    return {zlib.crc32(word.encode()) for word in words if len(word) > 2}


def wording_of(pages: Sequence[PageReading]) -> set[int]:
    words = sorted(next((page.words for page in pages if page.words), []), key=lambda word: word.box[1])
    ends = words[:FIRST_WORDS] + words[FIRST_WORDS:][-LAST_WORDS:]
    return hashes_of(_WORD.findall(fold(" ".join(word.text for word in ends))))


def closeness(wording: set[int], other: Collection[int]) -> float:
    """Return the cosine of two documents' words."""
    return len(wording.intersection(other)) / math.sqrt(len(wording) * len(other) or 1)
