"""Tells raised cents from the digits before them. The network reads both alike, so 311⁴⁰ would become 31140."""

import re

import cv2
import numpy as np

from documents.appliances import cents, ink
from documents.appliances.ocr.spelling import Spelling
from documents.appliances.results import Word

_FIGURES = re.compile(rf"(?<![^\W\d])(?<![/#]){cents.UNITS}[$€£]? ?(\d\d)(?![.,:/-]?\w)")
_RAISED_CENTS, _LEVEL_CENTS = re.compile("[⁰¹²³⁴-⁹]{2}"), re.compile(r"\d[.,]\d\d(?![\d.])")
_MONEY = re.compile(r"[$€£]|\d[.,]\d{3}")
# In heights of the units' digits.
_RAISED = 0.22  # How far above the baseline the cents end, at least.
_SMALLEST = 0.4


def with_superscripts(spelling: Spelling, picture: np.ndarray) -> Spelling:
    """Rewrite as superscripts the two digits that the line's picture shows raised at the end of a number."""
    text, shapes = spelling.text, None
    if len(text) == 1:  # A digit on its own has no line to be raised above.
        return spelling._replace(text=text.translate(cents.PLAIN))
    columns = (spelling.steps + 0.5) * picture.shape[1] / spelling.length
    for match in _FIGURES.finditer(text):
        shapes = _shapes(picture) if shapes is None else shapes
        start, end = match.span(1)
        if _are_raised(shapes, columns[match.start()], columns[end - 1]):
            text = text[:start] + match[1].translate(cents.SUPERSCRIPTS) + text[end:]
    return spelling._replace(text=text)


def where_usual(words: list[Word]) -> list[Word]:
    """Lowers raised digits again where the page prints its cents level. On a faded slip, digits lose their feet."""
    text = " ".join(word.text for word in words)
    if len(_RAISED_CENTS.findall(text)) >= min(3, len(_LEVEL_CENTS.findall(text)) + 1):
        return words
    return [word if _MONEY.search(word.text) else _lowered(word) for word in words]


def _lowered(word: Word) -> Word:
    return word._replace(text=_RAISED_CENTS.sub(lambda match: match[0].translate(cents.PLAIN), word.text))


def _shapes(picture: np.ndarray) -> np.ndarray:
    """Left, top, width and height of each patch of ink that is high enough for a small digit."""
    shapes = cv2.connectedComponentsWithStats(ink.marks(picture).view(np.uint8))[2][1:, :4]
    return shapes[shapes[:, 3] > 0.2 * len(picture)]


def _are_raised(shapes: np.ndarray, first: float, last: float) -> bool:
    """Return whether the number whose first and last digit are at these columns ends in two small, raised ones."""
    if len(shapes) < 2:
        return False
    shapes = shapes[np.argsort(2 * shapes[:, 0] + shapes[:, 2])]
    start, end = (int(np.abs(shapes[:, 0] + shapes[:, 2] / 2 - column).argmin()) for column in (first, last))
    _, upper, width, tall = shapes[end].tolist()
    is_pair = end > 0 and np.abs(shapes[end - 1, [1, 3]] - (upper, tall)).max() <= 1
    if not is_pair and width < tall:  # The two digits may touch, and so be one shape.
        return False
    units = shapes[start : end - is_pair]
    units = units[units[:, 3] > 0.6 * tall]  # Not the marks between them.
    if not len(units):
        return False
    _, tops, _, heights = units.T
    is_raised = (upper + tall < tops + (1 - _RAISED) * heights) & (upper < tops + 0.15 * heights)
    return bool((is_raised & (_SMALLEST * heights < tall) & (tall < 0.9 * heights)).mean() > 0.7)
