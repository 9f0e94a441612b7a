"""What a page calls itself."""

import re
from collections.abc import Iterator
from itertools import dropwhile, takewhile
from statistics import median

from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

from documents.appliances.layout import Segment
from extraction.builtin.detection.profiles import Profile, tokens
from extraction.builtin.lexicon import beginnings_of

LABEL = 0.45  # The strength of a title in small print that labels a number.
TITLE = 0.6  # Of one in small print that stands alone.
HEADLINE = 0.9  # Of one in large print.
_LONGEST_TITLE = 80  # Characters.
_MISREADABLE = 10  # A title of this many letters is known with one of them wrong.
_JOINER = re.compile(r"(?i)[/&+|]|\s[-–]\s|\b(?:and|und|et|en|y|e|cum|zugleich)\b")
_HEADS_A_NUMBER = re.compile(r"^[^#:]{10,}# ?\w")  # A short "Order #" is too common in invoices.
# What follows a title in a label such as "Invoice number" or "Rechnungsdatum".
_LABEL_WORD = re.compile(r"s?(?:n|no|nr|num|number|nummer|numero|id|date|dated|datum|fecha|data)")


def ramp(value: float, low: float, high: float) -> float:
    return min(max((value - low) / (high - low), 0), 1)


class Titles:
    def __init__(self, profiles: list[Profile]) -> None:
        alikes = [alike for profile in profiles for alike in profile.look_alikes.values()]
        self._look_alikes = {title: alike for alike in alikes for title in alike.titles}
        self._known = {title for profile in profiles for title in profile.titles} | set(self._look_alikes)
        self._beginnings = beginnings_of(self._known)
        self._endings = tuple(title[1:] for title in self._known if title.startswith("*"))
        self._long: dict[int, list[str]] = {}  # By each length that they can have when misread.
        for title in sorted(title for title in self._known if len(title) >= _MISREADABLE):
            for length in range(len(title) - 1, len(title) + 2):
                self._long.setdefault(length, []).append(title)
        self._labels = {phrase for p in profiles for cue in p.cues.values() for phrase in cue.phrases} - self._known

    def strengths(self, segments: list[Segment]) -> dict[str, float]:
        """How plainly a page is headed with each title that it has, from 0 to 1."""
        usual_height = max(median(word.box[3] - word.box[1] for part in segments for word in part.words), 1e-6)
        strengths: dict[str, float] = {}
        for segment in segments:
            text = segment.text
            if len(text) <= _LONGEST_TITLE and (found := self._read(text)):
                title, in_small_print, in_large_print = found
                size = ramp(median(word.box[3] - word.box[1] for word in segment.words) / usual_height, 1.05, 1.4)
                strength = in_small_print + (in_large_print - in_small_print) * size
                strength *= 1 - 0.6 * ramp(segment.box[1], 0.45, 0.7)
                strengths[title] = max(strengths.get(title, 0), strength)
        return strengths

    def uncited(self, segments: list[Segment], opening: int) -> Iterator[str]:
        """Titles that label no reference: the first, if it is among the opening segments, and any before a "#"."""
        for place, segment in enumerate(segments):
            is_eligible = place < opening or _HEADS_A_NUMBER.search(segment.text)
            found = self._read(segment.text) if is_eligible and len(segment.text) <= _LONGEST_TITLE else None
            if found and found[1] >= LABEL:
                opening = 0
                yield found[0]

    def _read(self, line: str) -> tuple[str, float, float] | None:
        """The title that a line gives, and its strength in small and in large print."""
        words = tokens(line)
        lettering = "".join(takewhile(str.isalpha, words))
        as_long = self._long.get(len(lettering))
        misread = as_long and process.extractOne(lettering, as_long, scorer=Levenshtein.distance, score_cutoff=1)
        parts = [misread[0], *dropwhile(str.isalpha, words)] if misread else list(self._split(words))
        titles = [part for part in parts if part in self._known]
        if not titles:
            return None
        title = self._decisive(titles, line)
        if "".join(words) in self._labels:
            return title, LABEL, LABEL  # As in "Bill to".
        end = next((i for i in range(parts.index(title), len(parts)) if parts[i].isdecimal()), len(parts))
        others = [part for part in parts[:end] if part not in self._known and part.isalpha()]
        if any(len(word) > 3 and not _LABEL_WORD.fullmatch(word) for word in others):
            return (title, 0.45, 0.85) if line.isupper() or line.istitle() else (title, 0.2, 0.7)
        is_label = ":" in line or end < len(parts) or any(map(_LABEL_WORD.fullmatch, others))
        return title, LABEL if is_label else TITLE, 1.0

    def _decisive(self, titles: list[str], line: str) -> str:
        alike = next((title for title in titles if title in self._look_alikes), None)
        own = next((title for title in titles if title not in self._look_alikes), None)
        if alike and not self._look_alikes[alike].combines:
            return alike  # As in "Invoice 17: second reminder".
        return own if own and _JOINER.search(line) else titles[0]

    def _split(self, words: list[str]) -> Iterator[str]:
        """A line's words, with each title, as long as it can be, as one."""
        start = 0
        while start < len(words):
            end = self._end_of_title(words, start)
            yield from ["".join(words[start:end])] if end else self._compound(words[start])
            start = end or start + 1

    def _end_of_title(self, words: list[str], start: int) -> int | None:
        joined, found = "", None
        for end, word in enumerate(words[start:], start + 1):
            joined += word
            if joined not in self._beginnings:
                break
            if joined in self._known:
                found = end
        return found

    def _compound(self, word: str) -> list[str]:
        if word.endswith(self._endings):
            return ["*" + max(filter(word.endswith, self._endings), key=len)]
        if word[:5] not in self._beginnings:
            return [word]
        cuts = (cut for cut in range(max(len(word) - 7, 5), len(word) - 1) if word[:cut] in self._known)
        return next(([word[:cut], word[cut:]] for cut in cuts if _LABEL_WORD.fullmatch(word[cut:])), [word])
