"""Cuts the lines of a spot out of an original, for the proofreader."""

from itertools import pairwise
from typing import NamedTuple

import cv2
import numpy as np

from documents.appliances import geometry, ink, limits
from documents.appliances.ocr.recognition import stretch_for
from documents.appliances.ocr.strips import Strip
from documents.appliances.originals import OriginalPage
from documents.appliances.results import Box, Spot

_ROOM = 1.75  # A strip's height over that of its letters' bodies.
_MARGIN = 0.15  # In font sizes, above and below the spot.


class SpotLine(NamedTuple):
    picture: np.ndarray
    strip: Strip
    stretch: float = 1  # For PP-OCR's recogniser.


def lines_of(page: OriginalPage, spot: Spot) -> list[SpotLine]:
    return [_line_in(page, spot, box) for box in spot.lines] or _lines_at(page, spot)


def _line_in(page: OriginalPage, spot: Spot, box: Box) -> SpotLine:
    """A picture of a line whose box is as high as its font."""
    canvas = geometry.turn(page.size, spot.rotation)[1]
    left, top, right, bottom = np.multiply(box, (*canvas, *canvas))
    size = max(bottom - top, 1e-3 * max(canvas))
    around = (np.array([left, top, right, bottom]) + size * np.array([-0.15, -0.2, 0.15, 0.2])) / (*canvas, *canvas)
    scale = limits.fitting_scale(right - left + size, 2 * size, 32 / size)
    picture = page.draw(*geometry.window(page.size, spot.rotation, tuple(around), scale))
    height, width = picture.shape
    count = len(spot.stated) * (box[2] - box[0]) / sum(line[2] - line[0] + 1e-6 for line in spot.lines)
    return SpotLine(picture, Strip(width / 2, height / 2, width, height), stretch_for(round(count), width / height))


def _lines_at(page: OriginalPage, spot: Spot) -> list[SpotLine]:
    """Find the lines in a spot by its ink."""
    canvas = geometry.turn(page.size, spot.rotation)[1]
    left, top, right, bottom = np.clip(spot.box, 0, 1) * (*canvas, *canvas)
    if right <= left or bottom <= top:
        return []
    size = min(bottom - top, 0.025 * max(canvas))  # The font's, if this is one line.
    across, down = 0.08 * size, _MARGIN * size
    box = np.array([left - across, top - down, right + across, bottom + down])
    scale = limits.fitting_scale(box[2] - box[0], box[3] - box[1], max(36 / size, 2000 / max(canvas)))
    picture = page.draw(*geometry.window(page.size, spot.rotation, tuple(box / (*canvas, *canvas)), scale))
    if ink.is_blank(picture):
        return []
    marks = ink.marks(picture)
    paper = float(np.median(picture[~marks]))
    lines = []
    for upper, first, last, lower in _bands(marks):
        if down * scale < (first + last) / 2 < len(picture) - down * scale:
            lines.append(_framed(picture[upper:lower], first - upper, last - upper, paper))
    return lines


def _bands(marks: np.ndarray) -> list[tuple[int, int, int, int]]:
    """Find each line's pixel rows: its top, the top and bottom of its letters' bodies, and its bottom."""
    strokes = np.count_nonzero(marks[:, 1:] != marks[:, :-1], axis=1)  # Few in a rule, many in a row of letters.
    strokes = np.maximum(0, strokes - min(strokes.min(), 4))  # Less a cell's borders.
    for start, end in ink.runs(marks.mean(axis=1) > 0.85):  # A line through the letters does not part them.
        if start > 0 and end < len(strokes):
            strokes[start:end] = min(strokes[start - 1], strokes[end])
    nearby = cv2.dilate(strokes.astype(np.float32)[:, None], np.ones((49, 1), np.uint8))[:, 0]
    bodies = ink.runs(strokes > 0.15 * nearby)
    heights = bodies[:, 1] - bodies[:, 0]
    bodies = bodies[heights > 0.33 * heights.max(initial=0)].tolist()
    borders = [0]
    for (_, end), (start, _) in pairwise(bodies):
        between = strokes[end:start]
        borders.append(end + int(np.median(np.flatnonzero(between == between.min()))))
    borders.append(len(marks))
    return [(borders[index], first, last, borders[index + 1]) for index, (first, last) in enumerate(bodies)]


def _framed(line: np.ndarray, first: int, last: int, paper: float) -> SpotLine:
    """Put the line on clean paper, so that no neighbour is read with it."""
    height = max(8, round(_ROOM * (last - first)))
    framed = cv2.copyMakeBorder(line, height, height, height // 8, height // 8, cv2.BORDER_CONSTANT, value=[paper])
    width = framed.shape[1]
    return SpotLine(framed, Strip(width / 2, height + (first + last) / 2, width, height))
