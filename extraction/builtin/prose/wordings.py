"""Remembers the wording around the values that people settled, so that a clause like it is read their way."""

import re
import zlib
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import pairwise

from pydantic import BaseModel

from extraction.builtin.prose.mentions import Mention
from extraction.findings import Lesson

KEY = "wordings"  # In a lesson's knowledge.
MOST_LESSONS = 50
WORDS_BEFORE, WORDS_AFTER = 10, 6
UNLIKE, ALIKE = 0.4, 0.75  # Shares of common word pairs, at which a wording counts not at all and in full.
FULL_WEIGHT = 12.0  # In log-odds. It outweighs any one cue.
_WORD = re.compile(r"[^\W\d_]+")


class FieldWordings(BaseModel):
    """Each wording is a list of checksums of word pairs."""

    right: list[list[int]] = []
    wrong: list[list[int]] = []


def wording_of(mention: Mention) -> frozenset[int]:
    """Return the pairs of words around a mention, within its sentence and without figures."""
    words = [*_WORD.findall(mention.earlier)[-WORDS_BEFORE:], "@", *_WORD.findall(mention.later)[:WORDS_AFTER]]
    return frozenset(zlib.crc32(f"{first} {second}".encode()) for first, second in pairwise(words))


@dataclass
class Precedents:
    """The wordings of one field, newest first, each with +1 if it held the value and -1 if it misled."""

    wordings: list[tuple[frozenset[int], int]] = field(default_factory=list)

    def weight(self, mention: Mention) -> float:
        """Return the log-odds that the closest wording gives. Of equally close ones, the newest holds."""
        own = wording_of(mention) if self.wordings else None
        if not own:
            return 0.0
        shares = ((len(own & theirs) / max(len(own), len(theirs)), sign) for theirs, sign in self.wordings)
        share, sign = max(shares, key=lambda pair: pair[0])
        return sign * FULL_WEIGHT * min(max((share - UNLIKE) / (ALIKE - UNLIKE), 0), 1)


def precedents_in(lessons: Iterable[Lesson], schema_name: str) -> dict[str, Precedents]:
    found: dict[str, Precedents] = {}
    for lesson in lessons:
        for name, stored in lesson.knowledge.get(KEY, {}).items() if lesson.schema_name == schema_name else ():
            taught, known = FieldWordings.model_validate(stored), found.setdefault(name, Precedents()).wordings
            known += [(frozenset(wording), 1) for wording in taught.right]
            known += [(frozenset(wording), -1) for wording in taught.wrong]
    return found
