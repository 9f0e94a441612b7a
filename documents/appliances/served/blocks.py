"""From a model's blocks to markdown and words. A word's box is an estimate, from its block's box and the ink in it."""

import math
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, pairwise

from documents.appliances.markdown import escape, pipe_table
from documents.appliances.results import Box, Word
from documents.appliances.served.page_image import PageImage
from documents.appliances.served.tables import Rows

LETTER_SHAPE = 0.42  # An average character's width over the distance between lines.
WIDTHS = dict.fromkeys(" .,:;!'/()-Ifijlrt", 0.5) | dict.fromkeys("mwMW%@", 1.5)  # In widths of a digit.


@dataclass(frozen=True)
class Block:
    """Running text, a heading, a table, or without any of these a picture."""

    box: Box
    text: str = ""
    rows: Rows = field(default_factory=list)
    heading: int = 0  # Its level, from 1.

    @property
    def content(self) -> str:
        return " ".join([*self.text.split(), *(cell for row in self.rows for cell in row if cell)])

    @property
    def markdown(self) -> str:
        if self.rows:
            return pipe_table(self.rows)
        return f"{'#' * self.heading} {escape(' '.join(self.text.split()))}".strip()

    def words(self, image: PageImage) -> list[Word]:
        lines = image.lines(self.box)
        if not self.rows:
            return list(_flow(self.text, [stretch for line in lines for stretch in line] or [self.box], image.aspect))
        return [
            word
            for row, row_lines in zip(self.rows, _lines_by_row(lines, len(self.rows), self.box), strict=True)
            for cell, stretches in _cells(row, row_lines, self.box)
            for word in _flow(cell, stretches, image.aspect)
        ]


def box_on_grid(numbers: Sequence[str], grid: int) -> Box:
    """Return the box around points that are given as x, y, x, y… on a square grid that spans the page."""
    fractions = [min(float(number) / grid, 1) for number in numbers]
    return min(fractions[::2]), min(fractions[1::2]), max(fractions[::2]), max(fractions[1::2])


def _lines_by_row(lines: list[list[Box]], count: int, box: Box) -> list[list[list[Box]]]:
    """Group a table's printed lines into `count` rows. A row begins on one of the lines with the most columns."""
    if len(lines) < count:
        return [[[slab]] for slab in _slabs(box, count)]
    fullest = sorted(range(1, len(lines)), key=lambda at: (-len(lines[at]), lines[at - 1][0][3] - lines[at][0][1]))
    return [lines[start:end] for start, end in pairwise([0, *sorted(fullest[: count - 1]), len(lines)])]


def _cells(row: list[str], lines: list[list[Box]], table: Box) -> Iterator[tuple[str, list[Box]]]:
    filled = [cell for cell in row if cell]
    if len(lines[0]) == len(filled):
        for cell, first in zip(filled, lines[0], strict=True):
            yield cell, [first, *(box for line in lines[1:] for box in line if first[0] < box[2] and box[0] < first[2])]
        return
    edges = list(accumulate((len(cell) + 4 for cell in row), initial=0))
    step, top, bottom = (table[2] - table[0]) / edges[-1], lines[0][0][1], lines[-1][0][3]
    for cell, (start, end) in zip(row, pairwise(edges), strict=True):
        yield cell, [(table[0] + step * (start + 2), top, table[0] + step * (end - 2), bottom)]


def _flow(text: str, stretches: list[Box], aspect: float) -> Iterator[Word]:
    """Lays the words along stretches of ink. One too tall for its share of them is taken for several lines."""
    for words, box in _share_out(text.split(), stretches):
        height, width = box[3] - box[1], max(box[2] - box[0], 0.001) * aspect
        count = round(math.sqrt(len(" ".join(words)) * LETTER_SHAPE * height / width))
        for line, (left, top, right, bottom) in _share_out(words, _slabs(box, min(max(count, 1), len(words)))):
            step = (right - left) / _width(" ".join(line))
            for word in line:
                yield Word(word, (left, max(top, 0), min(left + step * _width(word), 1), min(bottom, 1)))
                left += step * _width(f"{word} ")


def _share_out(words: list[str], boxes: list[Box]) -> list[tuple[list[str], Box]]:
    """Gives each box words in proportion to its width."""
    ends = list(accumulate(right - left for left, _, right, _ in boxes))
    shares: list[list[str]] = [[] for _ in boxes]
    total, done = _width(" ".join(words)), 0.0
    for word in words:
        shares[min(bisect_right(ends, ends[-1] * (done + _width(word) / 2) / total), len(boxes) - 1)].append(word)
        done += _width(f"{word} ")
    return [(share, box) for share, box in zip(shares, boxes, strict=True) if share]


def _width(text: str) -> float:
    return sum(WIDTHS.get(character) or (1.2 if character.isupper() else 1) for character in text)


def _slabs(box: Box, count: int) -> list[Box]:
    left, top, right, bottom = box
    step = (bottom - top) / count
    return [(left, top + step * index, right, top + step * (index + 1)) for index in range(count)]
