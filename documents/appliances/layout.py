"""Words with boxes, grouped into lines and segments. `aspect` is the page's width over its height."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

from documents.appliances.results import Box, Word

WIDE_GAP = 0.85  # In text heights. A space is 0.25 to 0.35 of one, and 0.6 in a typewriter font.


class Segment(NamedTuple):
    """Words that follow each other with no wide gap: a cell, a label, or a line of a paragraph."""

    words: list[Word]
    box: Box

    @property
    def text(self) -> str:
        return " ".join([word.text for word in self.words])


class Line(NamedTuple):
    """Everything at one height, across the whole page, from left to right."""

    segments: list[Segment]
    box: Box

    @property
    def words(self) -> list[Word]:
        return [word for segment in self.segments for word in segment.words]

    @property
    def text(self) -> str:
        return " ".join(segment.text for segment in self.segments)


def union(boxes: Iterable[Box]) -> Box:
    """Return the box around these. It is called for every line, and comparing is twice as quick as `min` and `max`."""
    (left, top, right, bottom), *others = boxes
    for start, upper, end, lower in others:
        left = start if start < left else left
        top = upper if upper < top else top
        right = end if end > right else right
        bottom = lower if lower > bottom else bottom
    return left, top, right, bottom


def overlap(one: Box, other: Box) -> bool:
    """Return whether two boxes share more than half of the narrower one's width and of the lower one's height."""
    across = min(one[2], other[2]) - max(one[0], other[0])
    down = min(one[3], other[3]) - max(one[1], other[1])
    return 2 * across > min(one[2] - one[0], other[2] - other[0]) and 2 * down > min(_height(one), _height(other))


def lines(words: Sequence[Word], aspect: float = 0.707, gap: float = WIDE_GAP) -> list[Line]:
    """Group a page's words into lines, from top to bottom. The words may come in any order."""
    return [line_of(segments(row, aspect, gap)) for row in _rows(_runs(words, aspect))]


def segments(words: Sequence[Word], aspect: float = 0.707, gap: float = WIDE_GAP) -> list[Segment]:
    """Split one line's words, from left to right, wherever they are more than `gap` text heights apart."""
    ordered = sorted(words, key=lambda word: word.box[0])
    groups = [ordered[:1]] if ordered else []
    for before, word in pairwise(ordered):
        (_, top, end, bottom), (start, upper, _, lower) = before.box, word.box
        apart = (start - end) * aspect
        if apart > gap * (bottom - top) or apart > gap * (lower - upper):
            groups.append([])
        groups[-1].append(word)
    return [_segment(group) for group in groups]


def line_of(parts: list[Segment]) -> Line:
    return Line(parts, union(part.box for part in parts))


def _segment(words: list[Word]) -> Segment:
    return Segment(words, union([word.box for word in words]))


def _height(box: Box) -> float:
    return box[3] - box[1]


def _middle(box: Box) -> float:
    return (box[1] + box[3]) / 2


def _runs(words: Sequence[Word], aspect: float) -> list[Segment]:
    """Group neighbours that were read one after the other, so that they stay together where their line bends."""
    runs: list[list[Word]] = []
    for word in words:
        if runs and _follows(runs[-1][-1].box, word.box, aspect):
            runs[-1].append(word)
        else:
            runs.append([word])
    return [_segment(run) for run in runs]


def _follows(before: Box, box: Box, aspect: float) -> bool:
    (_, top, end, bottom), (start, upper, _, lower) = before, box
    height = min(bottom - top, lower - upper)
    return -0.3 * height < (start - end) * aspect < height and abs(upper + lower - top - bottom) < 0.8 * height


def _rows(runs: list[Segment]) -> list[list[Word]]:
    rows: list[list[Word]] = []
    anchor: Box = (0, -1, 0, -1)  # The row's widest run: the best witness of where the row lies.
    for run in sorted(runs, key=lambda run: _middle(run.box)):
        box = run.box
        if _middle(box) - _middle(anchor) > 0.55 * min(_height(box), _height(anchor)):
            rows.append([])
            anchor = box
        elif box[2] - box[0] > anchor[2] - anchor[0]:
            anchor = box
        rows[-1].extend(run.words)
    return rows
