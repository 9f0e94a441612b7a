"""A line that was read, and what its ink shows."""

from typing import NamedTuple

import numpy as np

from documents.appliances import ink
from documents.appliances.ocr import accents, letter_case, raised
from documents.appliances.ocr.spelling import Spelling
from documents.appliances.ocr.strips import Strip


class Read(NamedTuple):
    strip: Strip
    spelling: Spelling
    inked: np.ndarray  # For each column of the picture that was read.
    is_rule: bool  # Too flat to be writing.


def measured(strip: Strip, picture: np.ndarray, spelling: Spelling) -> Read:
    """Measure the ink in a line's picture, which shows the strip's whole height."""
    rim = len(picture) // 8  # Twice this keeps out underlines, and the lines above and below.
    marks = ink.marks(picture[rim:-rim])[rim:-rim]
    rows = marks.sum(axis=1).tolist()
    is_rule = sum(row > 0.2 * max(rows) for row in rows) < 0.4 * len(rows)
    return Read(strip, spelling, marks.max(axis=0), is_rule)


def refined(line: Read, picture: np.ndarray) -> Read:
    """Put in the raised cents, the carons and the small letters that the networks read as other characters."""
    rim = len(picture) // 8
    spelling = accents.with_carons(raised.with_superscripts(line.spelling, picture[rim:-rim]))
    return line._replace(spelling=letter_case.in_one_case(spelling, picture[rim:-rim]))


def levelled(strip: Strip, page: np.ndarray) -> list[Strip]:
    """Make level strips of a tall one, which is a slim character, a column of them, or a line up a margin."""
    if strip.height < 1.4 * strip.width:
        return [strip]
    marks = ink.marks(strip.cut(page))
    rows = ink.runs(marks.max(axis=1))
    rows = rows[rows[:, 1] - rows[:, 0] > 0.9 * np.count_nonzero(marks.any(axis=0))]
    if len(rows) > 1 and sum(marks[start:end].sum() for start, end in rows) > 0.8 * marks.sum():
        return [
            strip.part(middle, 1.8 * height) for middle, height in zip(rows.mean(1), np.diff(rows)[:, 0], strict=True)
        ]
    if strip.height < 2.5 * strip.width:
        return [strip]
    return [Strip(strip.x, strip.y, strip.height, strip.width, strip.angle - 90)]
