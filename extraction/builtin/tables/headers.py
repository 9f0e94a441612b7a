"""Finds the rows of column headings."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from documents.appliances.layout import union
from documents.appliances.results import Box, Word
from extraction.builtin.lexicon import LABEL, OTHER, Lexicon
from extraction.builtin.tables.figures import TextLine, overlap, word_tokens

MOST_WORDS = 40  # A line with more is prose.
LEAST_KNOWN = 0.4  # Of a header's headings.
KNOWN_IN_ONE_RUN, KNOWN_IN_CELLS = 0.6, 0.25  # Of a header's words: without wide gaps, and with them.
WRAPPED, TOUCHING = 1.85, 0.9  # The most text heights between the lines of a header.
MOST_WORDS_IN_A_HEADING = 4
MOST_LINES_ABOVE, MOST_LINES_BELOW = 2, 3
RIGHT_OF_TITLES = 0.4  # Of the page's width.
SHARED_WIDTH = 0.002


class Heading(NamedTuple):
    box: Box
    levels: dict[str, int]  # The columns that it may name, and how surely. Empty for a word we do not know.


@dataclass
class Header:
    headings: list[Heading]  # From left to right.
    first: int  # Its lines.
    last: int
    words: list[Word]
    _over: dict[Box, Heading] = field(default_factory=dict, init=False, compare=False)

    @cached_property
    def names(self) -> frozenset[str]:
        return frozenset(name for heading in self.headings for name in heading.levels) - {OTHER}

    def over(self, box: Box) -> Heading:
        if box not in self._over:
            self._over[box] = max(self.headings, key=lambda heading: overlap(heading.box, box))
        return self._over[box]

    def of(self, column: str) -> Heading | None:
        named = [heading for heading in self.headings if column in heading.levels]
        return max(named, key=lambda heading: heading.levels[column], default=None)

    def repeats(self, other: "Header") -> bool:
        return self.names == other.names and abs(len(self.headings) - len(other.headings)) <= 1


def find_headers(lines: list[TextLine], lexicon: Lexicon) -> list[Header]:
    headers: list[Header] = []
    for line in lines:
        taken = headers[-1].last if headers else -1
        if line.index <= taken or line.has_amount or len(line.words) > MOST_WORDS:
            continue
        if sum(not (figure.is_percent or figure.in_prose) for figure in line.figures) > 1:
            continue
        headings = [heading for segment in line.segments for heading in headings_in(segment.words, lexicon)]
        known = [heading for heading in headings if heading.levels]
        if len(known) < 2 or len(known) < LEAST_KNOWN * len(headings) or not _is_spread_out(line, known):
            continue
        band = _band(lines, line, taken, lexicon)
        if len(band) > 1:
            headings = [heading for cell in _cells(band) for heading in headings_in(cell, lexicon)]
        words = [word for one in band for word in one.words]
        header = Header(sorted(headings, key=lambda heading: heading.box[0]), band[0].index, band[-1].index, words)
        if header.names:
            headers.append(header)
    return headers


def _is_spread_out(line: TextLine, known: list[Heading]) -> bool:
    """Whether the line is a header, and not a sentence that happens to hold two headings' words."""
    return len(known) >= KNOWN_IN_ONE_RUN * len(line.words) or (
        len(line.segments) > 1 and len(known) >= KNOWN_IN_CELLS * len(line.words)
    )


def headings_in(words: list[Word], lexicon: Lexicon) -> Iterator[Heading]:
    """The headings in one cell. There are several where narrow columns touch."""
    tokens = [(start, end, lexicon.respell(token)) for start, end, token in word_tokens(words) if token[0] > "9"]
    hits = lexicon.find(tokens)
    if not hits:
        is_sign = words[0].text in ("#", "%") or any(token in lexicon.phrases for _, _, token in tokens)
        levels = lexicon.phrases.get(words[0].text, {OTHER: LABEL}) if is_sign else {}
        yield Heading(union(word.box for word in words), levels)
    elif len(hits) == 1:
        yield Heading(union(word.box for word in words), hits[0].levels)
    else:
        boxes = [union(word.box for word in words[hit.start : hit.end]) for hit in hits]
        for hit, box in zip(hits, boxes, strict=True):
            sharing = [other.levels for other, its in zip(hits, boxes, strict=True) if overlap(box, its) > SHARED_WIDTH]
            yield Heading(box, _shared_meaning(sharing) if len(sharing) > 1 else hit.levels)


def _shared_meaning(meanings: list[dict[str, int]]) -> dict[str, int]:
    """Of words over each other or around a slash, as in "Price/unit", the first that names a column."""
    return next((levels for levels in meanings if OTHER not in levels), meanings[0])


def _band(lines: list[TextLine], seed: TextLine, taken: int, lexicon: Lexicon) -> list[TextLine]:
    """The lines of the header around `seed`. There are several where headings wrap."""

    def belongs(line: TextLine, steps: float) -> bool:
        if (
            line.has_amount
            or steps > WRAPPED
            or any(len(segment.words) > MOST_WORDS_IN_A_HEADING for segment in line.segments)
        ):
            return False
        if any(not figure.is_percent for figure in line.figures):
            return False
        carries_on = not any(segment.text[:1].isupper() for segment in line.segments)
        is_apart = len(line.segments) > 1 or line.box[0] > RIGHT_OF_TITLES  # Not the title of the first section.
        return steps < TOUCHING or (is_apart and (carries_on or bool(lexicon.find(line.tokens))))

    first = last = seed.index
    while first > max(taken + 1, seed.index - MOST_LINES_ABOVE) and belongs(
        lines[first - 1], lines[first].steps_from(lines[first - 1])
    ):
        first -= 1
    while last < min(len(lines) - 1, seed.index + MOST_LINES_BELOW) and belongs(
        lines[last + 1], lines[last + 1].steps_from(lines[last])
    ):
        last += 1
    return lines[first : last + 1]


def _cells(band: list[TextLine]) -> list[list[Word]]:
    cells: list[list[Word]] = []
    for segment in (segment for line in band for segment in line.segments):
        above = [cell for cell in cells if overlap(union(word.box for word in cell), segment.box) > 0]
        if len(above) == 1:
            above[0] += segment.words
        else:
            cells.append(list(segment.words))
    return cells
