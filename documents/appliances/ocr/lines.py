"""Reads strips quickly, and again with care where the quick reading is in doubt."""

import re
from typing import NamedTuple

import numpy as np

from documents.appliances import ink
from documents.appliances.ocr import accents, raised
from documents.appliances.ocr.recognition import Recogniser, Style
from documents.appliances.ocr.spelling import Spelling
from documents.appliances.ocr.strips import Strip

QUICK = Style(32, 0.75, 1)
CAREFUL = Style(32, 0.9, 1.25)
_PITCH = 2.1  # Steps for each character. Two equal characters need a step between them.
_DOUBT = 0.6  # A line with a character below this confidence is read again.
_MIN_STRETCH = 0.65
_CRAMPED = 1.95  # Steps for each digit.
_CRAMPED_LETTERS = 1.65
_WORD, _NUMBER = r"\S{2,}", r"\d{3,}"


class Read(NamedTuple):
    strip: Strip
    spelling: Spelling
    inked: np.ndarray  # For each column of the picture that was read.
    is_rule: bool  # Too flat to be writing.


def read(recogniser: Recogniser, page: np.ndarray, strips: list[Strip], style: Style) -> list[Read]:
    return _read(recogniser, page, strips, [style] * len(strips))


def _read(recogniser: Recogniser, page: np.ndarray, strips: list[Strip], styles: list[Style]) -> list[Read]:
    pictures = [recogniser.picture(page, strip, style) for strip, style in zip(strips, styles, strict=True)]
    return list(map(_measured, strips, pictures, recogniser.read(pictures)))


def _measured(strip: Strip, picture: np.ndarray, spelling: Spelling) -> Read:
    trim = len(picture) // 6  # Keeps out underlines, and the lines above and below.
    marks = ink.marks(picture)[trim:-trim]
    rows = np.count_nonzero(marks, axis=1)
    spelling = accents.with_carons(raised.with_superscripts(spelling, picture))
    return Read(strip, spelling, marks.max(axis=0), bool(np.mean(rows > 0.2 * rows.max()) < 0.4))


def fitted_style(sample: list[Read]) -> Style:
    """Choose how far to squeeze a page's lines. Wide letters, such as a till's, then read faster and as well."""
    pitches = [pitch for line in sample if (pitch := _pitch(line.spelling, _WORD))]
    if not pitches or any(max(line.spelling.text, default="") >= "\u2e80" for line in sample):
        return QUICK  # Chinese and Japanese are wide, but need their width.
    return QUICK._replace(stretch=float(np.clip(_PITCH / np.median(pitches), _MIN_STRETCH, 1.1)))


def read_all(recogniser: Recogniser, page: np.ndarray, strips: list[Strip], style: Style) -> list[Read]:
    lines = read(recogniser, page, [part for strip in strips for part in _levelled(strip, page)], style)
    doubtful = [index for index, line in enumerate(lines) if _is_doubtful(line)]
    styles = [_roomier(style, lines[index].spelling) for index in doubtful]
    again = _read(recogniser, page, [_other_way(lines[index]) for index in doubtful], styles)
    for index, second in zip(doubtful, again, strict=True):
        first = lines[index].spelling
        if second.spelling.confidence > first.confidence - 0.05 * _is_cramped(first):
            lines[index] = second
    return lines


def _levelled(strip: Strip, page: np.ndarray) -> list[Strip]:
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


def _roomier(style: Style, spelling: Spelling) -> Style:
    pitch = _pitch(spelling, _WORD) or _PITCH
    return CAREFUL._replace(stretch=min(2.2, style.stretch * max(CAREFUL.stretch, 2.4 / pitch)))


def _other_way(line: Read) -> Strip:
    """Return the strip for a second reading. A line in a margin that read badly upwards is turned round."""
    turn = line.strip.angle < -45 and line.spelling.confidence < 0.9
    return line.strip._replace(angle=line.strip.angle + 180 * turn)


def _pitch(spelling: Spelling, pattern: str) -> float | None:
    """The mean steps between neighbours that differ, within matches of `pattern`."""
    text, steps = spelling.text, spelling.steps.tolist()
    pairs = (i for match in re.finditer(pattern, text) for i in range(match.start() + 1, match.end()))
    distances = [min(4, steps[i] - steps[i - 1]) for i in pairs if text[i] != text[i - 1]]
    return sum(distances) / len(distances) if len(distances) > 2 else None


def _is_doubtful(line: Read) -> bool:
    spelling = line.spelling
    if not any(map(str.isalnum, spelling.text)):
        return spelling.length < 12 and not line.is_rule  # A long one is a row of stars or dashes.
    return spelling.weakest < _DOUBT or _is_cramped(spelling)


def _is_cramped(spelling: Spelling) -> bool:
    """Return whether a slim or doubled character may have been lost for want of room.

    The network does not doubt that.
    """
    if re.search(r"(\d)\1\1", spelling.text) or (_pitch(spelling, _NUMBER) or _PITCH) < _CRAMPED:
        return True
    return (_pitch(spelling, _WORD) or _PITCH) < _CRAMPED_LETTERS
