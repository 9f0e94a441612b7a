"""Joins a sign that stands apart, at the edge of its cell, to its amount."""

import re
from collections.abc import Iterator, Sequence

from documents.appliances import layout
from documents.appliances.layout import Line, Segment
from documents.appliances.results import Word
from extraction.memo import once_per_document
from extraction.parsing.numbers import CREDIT, CURRENCY_SIGN, MINUS

FARTHEST = 0.25  # Of the page's width, between a sign and its amount.
HEADINGS = 3  # The fewest in a table's header.
_CURRENCY = rf"(?: ?{CURRENCY_SIGN} ?)?"
_AMOUNT = re.compile(rf"{_CURRENCY}\d[\d.,'’ ]*[.,]\d{{2,3}}{_CURRENCY}\)?")
_MINUS = re.compile(rf"{_CURRENCY}[{MINUS}]{_CURRENCY}")
_BRACKET = re.compile(rf"{_CURRENCY}\({_CURRENCY}")
_CREDIT = re.compile(_CURRENCY + CREDIT)
_CENTS = re.compile(r"\d[.,]\d\d")


@once_per_document
def lines_of(words: Sequence[Word], aspect: float) -> list[Line]:
    """The page's lines, shared by all that read this document."""
    return layout.lines(words, aspect)


@once_per_document
def lines_with_signs(words: Sequence[Word], aspect: float) -> list[Line]:
    """The page's lines, with each amount and its sign in one segment."""
    lines = lines_of(words, aspect)
    separators = [line.segments[index] for line in lines for index in _separators(line)]
    joined: list[Line] = []
    header: list[Segment] = []
    for line in lines:
        if len(line.segments) >= HEADINGS and not _CENTS.search(line.text):
            header = line.segments
        segments = line.segments[:1]
        for segment in line.segments[1:]:
            if _belong_together(segments, segment, header, separators):
                segments[-1] = Segment(
                    segments[-1].words + segment.words, layout.union((segments[-1].box, segment.box))
                )
            else:
                segments.append(segment)
        joined.append(Line(segments, line.box))
    return joined


def _separators(line: Line) -> Iterator[int]:
    """The dashes that stand for a colon, which shows where a value other than an amount follows."""
    if len(line.segments) == 3 and _MINUS.fullmatch(line.segments[1].text):
        value = line.segments[2].text
        if not _AMOUNT.fullmatch(value) and not _MINUS.fullmatch(value):
            yield 1


def _belong_together(earlier: list[Segment], right: Segment, header: list[Segment], separators: list[Segment]) -> bool:
    left = earlier[-1]
    if right.box[0] - left.box[2] > FARTHEST:
        return False
    if _CREDIT.fullmatch(right.text):
        return bool(_AMOUNT.fullmatch(left.text))
    if _BRACKET.fullmatch(left.text):
        return bool(_AMOUNT.fullmatch(right.text)) and right.text.endswith(")")
    if not (_MINUS.fullmatch(left.text) and _AMOUNT.fullmatch(right.text)):
        return False
    if any(_is_over(other, left) for other in separators) or (len(earlier) > 1 and _MINUS.fullmatch(earlier[-2].text)):
        return False
    # A dash under a heading of its own fills an empty cell.
    own = min(header, key=lambda heading: _distance(heading, right), default=None)
    return not any(heading is not own and _distance(heading, left) < 0.02 for heading in header)


def _is_over(upper: Segment, lower: Segment) -> bool:
    return _distance(upper, lower) <= 0


def _distance(one: Segment, other: Segment) -> float:
    """Across the page. Negative where they share some of their width."""
    return max(one.box[0], other.box[0]) - min(one.box[2], other.box[2])
