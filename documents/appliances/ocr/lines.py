"""Reads strips quickly, and again with care where the quick reading is in doubt."""

import re
from typing import NamedTuple

import numpy as np

from documents.appliances.ocr.recognition import Recogniser, Style
from documents.appliances.ocr.spelling import Spelling
from documents.appliances.ocr.strips import Strip

QUICK = Style(32, 0.8, 1)
CAREFUL = Style(32, 0.9, 1.15)
PITCH = 2.1  # Steps for each character. Two equal characters need a step between them.
DOUBT = 0.6
BIAS = 0


class Read(NamedTuple):
    strip: Strip
    picture: np.ndarray
    spelling: Spelling


def read(recogniser: Recogniser, page: np.ndarray, strips: list[Strip], style: Style) -> list[Read]:
    pictures = [style.picture(page, strip) for strip in strips]
    return list(map(Read, strips, pictures, recogniser.read(pictures)))


def fitted_style(sample: list[Read]) -> Style:
    """Wide letters, such as a till's, can be squeezed with no loss, and time goes with width."""
    pitches = [pitch for line in sample if (pitch := _pitch(line.spelling))]
    if not pitches or not all(line.spelling.text < "\u2e80" for line in sample):
        return QUICK
    return QUICK._replace(stretch=float(np.clip(PITCH / np.median(pitches), 0.65, 1.1)))


def read_surely(recogniser: Recogniser, page: np.ndarray, strips: list[Strip], style: Style) -> list[Read]:
    lines = read(recogniser, page, strips, style)
    doubtful = [index for index, line in enumerate(lines) if _is_doubtful(line.spelling)]
    for index, second in zip(doubtful, read(recogniser, page, [strips[i] for i in doubtful], CAREFUL), strict=True):
        if _merit(second.spelling) + BIAS > _merit(lines[index].spelling):
            lines[index] = second
    return lines


def _pitch(spelling: Spelling) -> float | None:
    """Steps from one character to the next within words."""
    words = [match.span() for match in re.finditer(r"\S{2,}", spelling.text)]
    pairs = sum(end - start - 1 for start, end in words)
    return (
        sum(int(spelling.steps[end - 1] - spelling.steps[start]) for start, end in words) / pairs if pairs > 3 else None
    )


def _is_doubtful(spelling: Spelling) -> bool:
    if not any(map(str.isalnum, spelling.text)):
        return spelling.length < 12  # A long one is a rule.
    return spelling.weakest < DOUBT or _is_cramped(spelling)


def _is_cramped(spelling: Spelling) -> bool:
    """Whether a doubled digit had too little room to be read twice."""
    numbers = (match.span() for match in re.finditer(r"\d{4,}", spelling.text))
    return any(spelling.steps[end - 1] - spelling.steps[start] < 1.9 * (end - start - 1) for start, end in numbers)


def _merit(spelling: Spelling) -> float:
    return spelling.confidence - 0.05 * _is_cramped(spelling)
