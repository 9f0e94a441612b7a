"""Finds writing that is no part of a page's text layer, because it is in an image or drawn as outlines.

Lengths are pixels of a picture of the page at about 100 dpi, without its text.
"""

from collections.abc import Iterator
from typing import NamedTuple

import cv2
import numpy as np

from documents.appliances import ink

Rect = tuple[int, int, int, int]  # Left, top, right, bottom.

# Logos stand in a page's head and foot, and the values between them. The edges are shares of its height.
_HEAD, _FOOT = 0.15, 0.85
_LETTERS_OF_A_LOGO = (40, 6, 24)  # In the head, the body and the foot.
_LOGO_REACH = 0.3  # How far down the first page a logo may start.
_LARGEST_LOGO = 0.06  # Its share of the page.
_GAP = (9, 25)  # Down and across, between the strokes of one block of writing.
_LEAST_HEIGHT = 5
_TURNS_OF_A_LETTER, _TURNS_OF_A_NAME = 8, 60  # Pixels at which an upright edge starts, ends or moves aside.


class Pictured(NamedTuple):
    boxes: list[Rect]  # The blocks that are worth reading.
    logos: list[Rect]  # Those of them that seem to be logos.
    letters: int  # About how many they hold, or 0 if that is no more than a logo has.
    fine_print: bool


class _Row(NamedTuple):
    x: float  # Of its middle.
    y: float
    height: int
    letters: float


def find(page: np.ndarray, bands: list[tuple[int, int]], *, with_logos: bool, sideways: bool) -> Pictured:
    """Find the writing in these bands of a page. With `sideways`, letters that run up or down are counted too."""
    edges = {top: ink.strokes(page[top:bottom]).view(np.uint8) for top, bottom in bands}
    rows = [row for top, band in edges.items() for row in _rows(band, top)]
    letters = _beyond_a_logo(rows, len(page))
    if sideways and bands:
        letters = max(letters, _letters(cv2.transpose(page)))
    wanted = [row for row in rows if with_logos or letters or _HEAD < row.y / len(page) <= _FOOT]
    boxes = []
    for top, band in edges.items() if wanted or with_logos or letters else ():
        for box, turns in _blocks(band, top):
            is_logo = with_logos and turns >= _TURNS_OF_A_NAME and _may_be_logo(box, page)
            if letters or is_logo or any(box[0] <= row.x <= box[2] and box[1] <= row.y <= box[3] for row in wanted):
                boxes.append(box)
    logos = [box for box in boxes if not letters and _may_be_logo(box, page)]
    return Pictured(boxes, logos, letters, bool(letters) and any(row.height < 9 for row in rows))


def holds_writing(page: np.ndarray) -> bool:
    """Return whether a page shows more writing than a logo has."""
    return _letters(page) > 0


def _letters(page: np.ndarray) -> int:
    return _beyond_a_logo(list(_rows(ink.strokes(page).view(np.uint8), 0)), len(page))


def _rows(edges: np.ndarray, top: int) -> Iterator[_Row]:
    """Yield the rows of letters of common size in a band that starts at `top`."""
    rows = cv2.morphologyEx(edges, cv2.MORPH_CLOSE, np.ones((1, 9), np.uint8))
    for contour in cv2.findContours(rows, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]:
        x, y, width, height = cv2.boundingRect(contour)
        if _LEAST_HEIGHT <= height <= 32 and width >= 2 * height:
            patch = edges[y : y + height, x : x + width]
            is_dense = cv2.countNonZero(patch) > 0.15 * patch.size
            if is_dense and _turns(patch) > 0.08 * (height - 1) * width:  # Bars do not change from row to row.
                yield _Row(x + width / 2, top + y + height / 2, height, width / (0.62 * height))


def _beyond_a_logo(rows: list[_Row], height: int) -> int:
    """Count the rows' letters if the head, the body or the foot has more than a logo. Otherwise return 0."""
    counts = [0.0, 0.0, 0.0]
    for row in rows:
        counts[(row.y > _HEAD * height) + (row.y > _FOOT * height)] += row.letters
    is_more = any(count > most for count, most in zip(counts, _LETTERS_OF_A_LOGO, strict=True))
    return round(sum(counts)) if is_more else 0


def _blocks(edges: np.ndarray, top: int) -> Iterator[tuple[Rect, int]]:
    """Yield the box of each cluster of strokes that could hold a letter, with a margin, and its number of turns."""
    clusters = cv2.dilate(edges, np.ones(_GAP, np.uint8))
    outlines, nesting = cv2.findContours(clusters, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    for index, outline in enumerate(outlines):
        x, y, width, height = cv2.boundingRect(outline)
        is_hole = nesting[0, index, 3] >= 0
        if not is_hole and height >= _LEAST_HEIGHT + _GAP[0] - 1:
            patch = edges[y : y + height, x : x + width]
            turns = _turns(patch)
            if turns >= _TURNS_OF_A_LETTER and turns > 0.2 * cv2.countNonZero(patch):
                yield (x, top + y, x + width, top + y + height), turns


def _turns(edges: np.ndarray) -> int:
    return cv2.countNonZero(cv2.absdiff(edges[1:], edges[:-1]))


def _may_be_logo(box: Rect, page: np.ndarray) -> bool:
    left, top, right, bottom = box
    is_outside_the_body = top < _LOGO_REACH * len(page) or bottom > _FOOT * len(page)
    return is_outside_the_body and (right - left) * (bottom - top) < _LARGEST_LOGO * page.size
