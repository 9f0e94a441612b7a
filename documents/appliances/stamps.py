"""Finds the places where a picture of a page may show a stamp or a watermark."""

import cv2
import numpy as np

from documents.appliances import layout
from documents.appliances.results import Mark, Word

_SHRINK = 2  # From about 100 dpi. The lengths below are pixels of the smaller picture.
_CONTRAST = 10  # Of 255.
_RULE = 61  # A straight edge of this length belongs to a rule, a band or a frame.
_GAP = 15  # Between the letters of one stamp.
_LONGER_SIDE, _SHORTER_SIDE = 30, 8
_DENSITY = 0.012  # The least share of a stamp's box that is the edge of a letter.
_MOST = 4  # The largest ones on a page.


def find(picture: np.ndarray) -> np.ndarray:
    """Return the pixel boxes of possible stamps, in a picture of about 100 dpi without the page's common text."""
    return in_bands(picture, [(0, len(picture))])


def in_bands(picture: np.ndarray, bands: list[tuple[int, int]]) -> np.ndarray:
    """Do as `find` does, but look only between each of these tops and its bottom."""
    found = [blot for top, bottom in bands for blot in _blots(picture[top:bottom], top // _SHRINK)]
    return _SHRINK * np.array([box for _, box in sorted(found, reverse=True)[:_MOST]], float).reshape(-1, 4)


def _blots(band: np.ndarray, top: int) -> list[tuple[int, tuple[int, int, int, int]]]:
    """Return the amount of ink and the box of each possible stamp, in pixels of the smaller picture."""
    height, width = (side // _SHRINK for side in band.shape)
    if min(height, width) < _SHORTER_SIDE:
        return []
    small = cv2.resize(band[: _SHRINK * height, : _SHRINK * width], (width, height), interpolation=cv2.INTER_AREA)
    edges = (cv2.morphologyEx(small, cv2.MORPH_GRADIENT, np.ones((2, 2), np.uint8)) > _CONTRAST).view(np.uint8)
    rules = [cv2.morphologyEx(edges, cv2.MORPH_OPEN, np.ones(shape, np.uint8)) for shape in ((1, _RULE), (_RULE, 1))]
    edges[np.logical_or(*rules)] = 0
    if cv2.countNonZero(edges) < _LONGER_SIDE:
        return []
    found = []
    blots = cv2.dilate(edges, np.ones((_GAP, _GAP), np.uint8))
    for outline in cv2.findContours(blots, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
        x, y, width, height = cv2.boundingRect(outline)
        inked = cv2.countNonZero(edges[y : y + height, x : x + width])
        is_large = max(width, height) >= _LONGER_SIDE + _GAP and min(width, height) >= _SHORTER_SIDE + _GAP
        if is_large and inked > max(_DENSITY * width * height, 5 * _LONGER_SIDE):
            found.append((inked, (x, top + y, x + width, top + y + height)))
    return found


def mark(words: list[Word]) -> Mark:
    """Join the words into the mark of one stamp."""
    return Mark("stamp", layout.union(word.box for word in words), " ".join(word.text for word in words))
