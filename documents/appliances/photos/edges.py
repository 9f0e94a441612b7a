"""Finds where the paper ends, by looking outwards from its writing until something sharp is met."""

import math
from itertools import combinations

import cv2
import numpy as np

from documents.appliances.photos import planes
from documents.appliances.photos.planes import Line
from documents.appliances.photos.writing import halved

_CELL = 2  # Units of the plane in a pixel of the map.
_LOGARITHM = np.rint(255 * np.log1p(np.arange(256) / 12) / math.log1p(255 / 12)).astype(np.uint8)
_STEP = 4  # In the logarithm: 5% of the light.
_SHARP = 0.6  # The share of a step that is made within 4 pixels. A shadow's is spread wider.
_ON_LINE = 2  # Pixels.
_LEAST_SUPPORT = 0.45  # The share of the rays that must end on one line.
_CLEAR = 3  # Pixels between the writing and a ray's start.
_FURTHEST = 1.5  # From the middle of the print, over the photo's long side. Beyond that the horizon is near.

Extent = np.ndarray  # Left, top, right and bottom on a plane.


def surfaces(photo: np.ndarray) -> np.ndarray:
    """Return the photo at half its size and without its print, on a scale where a shadow changes no step."""
    plain = cv2.morphologyEx(halved(photo), cv2.MORPH_CLOSE, np.ones((5, 5), np.uint8))
    return cv2.LUT(cv2.medianBlur(plain, 3), _LOGARITHM)


def are_on_plain_ground(pixels: np.ndarray, levels: np.ndarray) -> np.ndarray:
    """Return, for some pixels of a photo, whether each has no edge or pattern near it in its `surfaces`."""
    x, y = np.minimum(pixels // 2, np.array(levels.shape[::-1]) - 1).astype(int).T
    return _is_plain(levels)[y, x]


def _is_plain(levels: np.ndarray) -> np.ndarray:
    return cv2.morphologyEx(levels, cv2.MORPH_GRADIENT, np.ones((11, 11), np.uint8)) <= 1.5 * _STEP


class Surroundings:
    """A map of a photo's `surfaces` and its ink on a plane. Its pixels are `_CELL` units wide."""

    def __init__(self, levels: np.ndarray, ink: np.ndarray, plane: np.ndarray) -> None:
        furthest = _FURTHEST * max(ink.shape)
        frame = np.clip(planes.onto(plane, planes.corners_of(0, 0, *ink.shape[::-1])), -furthest, furthest)
        self._origin = left, top = frame.min(axis=0)
        size = np.maximum(1, np.ptp(frame, axis=0) / _CELL).astype(int).tolist()
        matrix = np.diag([0.5, 0.5, 1]) @ plane @ np.array([[_CELL, 0, left], [0, _CELL, top], [0, 0, 1]])
        inverse = cv2.WARP_INVERSE_MAP | cv2.INTER_LINEAR
        self._levels = cv2.warpPerspective(levels, matrix, size, flags=inverse, borderMode=cv2.BORDER_REPLICATE)
        self._ink = cv2.warpPerspective(halved(ink), matrix, size, flags=inverse) > 80

    def columns(self, writing: np.ndarray) -> list[np.ndarray]:
        """Return the starts, middles and ends of the phrases near the points of `writing`, as three sets of points."""
        hull = self._hull(writing)
        beside = hull.any(axis=1, keepdims=True) & _is_plain(
            self._levels
        )  # An amount is too short to count as writing.
        near = cv2.dilate(hull, np.ones((5, 25), np.uint8)) | beside
        phrases = cv2.morphologyEx(self._ink.view(np.uint8) & near, cv2.MORPH_CLOSE, np.ones((1, 9), np.uint8))
        phrases = cv2.morphologyEx(phrases, cv2.MORPH_OPEN, np.ones((3, 1), np.uint8))
        y, x = np.nonzero(np.diff(phrases, prepend=0, append=0))
        places = x[::2], (x[::2] + x[1::2]) / 2, x[1::2]
        return [np.column_stack([across, y[::2]]) * _CELL + self._origin for across in places]

    def edges(self, writing: np.ndarray, *, exchanged: bool = False) -> list[Line]:
        """Return those of the paper's left and right edges that show beside the points of `writing`.

        With x and y `exchanged`, they are its top and bottom.
        """
        levels, hull, (left, top), edges = self._levels, self._hull(writing), self._origin, []
        if exchanged:
            levels, hull, left, top = levels.T, hull.T, top, left
        for way in (-1, 1):
            line = _line_through(*_cast(_steps(levels[:, ::way]), hull[:, ::way]))
            if line and not _crosses(line, hull[:, ::way]):  # The edge of a hard shadow may.
                x, slope = line if way == 1 else (hull.shape[1] - 1 - line.x, -line.slope)
                edges.append(Line(x * _CELL + left - slope * top, slope))
        return edges

    def paper(self, writing: np.ndarray, margin: float) -> tuple[Extent, int]:
        """Return the extent of the paper around the points of `writing`, and how many of its edges show.

        Where none shows, the paper is taken to end `margin` units beyond the last mark.
        """
        cells = self._cells(writing)
        (left, top), (right, bottom) = cells.min(axis=0).astype(int), cells.max(axis=0).astype(int)
        height, width = self._ink.shape
        # How far the paper reaches across a map that is turned so that this side is on its right, by quarter turns.
        reach, sizes = [right, bottom, width - 1 - left, height - 1 - top], (width, height, width, height)
        steps = [_steps(np.rot90(self._levels, side)) for side in range(4)]
        lines: dict[int, Line] = {}
        for side in (0, 2, 1, 3):
            rows = slice(sizes[side - 1] - 1 - reach[side - 1], reach[(side + 1) % 4] + 1)
            start = np.zeros(steps[side].shape, np.uint8)
            start[rows, reach[side]] = 1
            ys, ends = _cast(steps[side], start)
            if line := _line_through(ys, ends):
                lines[side] = line
            marked = np.flatnonzero(np.rot90(self._ink, side)[rows].sum(axis=0) > 1)
            beyond_marks = max(marked.max(initial=0), reach[side]) + margin / _CELL
            reach[side] = int(min(np.percentile(np.where(np.isnan(ends), beyond_marks, ends), 90), sizes[side] - 1))
        for side, line in lines.items():  # A fold or a dark band stops the rays, but the edges beside it go on.
            before, after = (side - 1) % 4, (side + 1) % 4
            first, last = _span(steps[side], line, sizes[before] - 1 - reach[before], reach[after])
            reach[before], reach[after] = sizes[before] - 1 - first, last
        found = np.array([width - 1 - reach[2], height - 1 - reach[3], reach[0], reach[1]])
        return found * _CELL + np.tile(self._origin, 2), len(lines)

    def _cells(self, points: np.ndarray) -> np.ndarray:
        return np.clip((points - self._origin) / _CELL, 0, np.array(self._ink.shape[::-1]) - 1)

    def _hull(self, points: np.ndarray) -> np.ndarray:
        corners = cv2.convexHull(self._cells(points).astype(np.int32))
        return cv2.fillConvexPoly(np.zeros(self._ink.shape, np.uint8), corners, [1])


def _steps(levels: np.ndarray) -> np.ndarray:
    """Return how much darker it gets to the right of each pixel, where that is a sharp step, and 0 elsewhere."""
    padded = cv2.copyMakeBorder(np.ascontiguousarray(levels), 0, 0, 6, 6, cv2.BORDER_REPLICATE).astype(np.int16)
    near, far = padded[:, 4:-8] - padded[:, 8:-4], padded[:, :-12] - padded[:, 12:]
    return near * ((np.abs(near) >= _STEP) & (np.abs(near) * 5 >= np.abs(far) * round(5 * _SHARP)))


def _cast(steps: np.ndarray, start: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Send a ray to the right from each row of the mask `start`. Return the rows, and each ray's end or NaN."""
    rows, begins = _right_border(start)
    met = (steps[rows] != 0) & (np.arange(start.shape[1]) >= begins[:, None] + _CLEAR)
    return rows, np.where(met.any(axis=1), np.argmax(met, axis=1) + 2, np.nan)


def _right_border(mask: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the rows of a mask that have a pixel set, and the last such pixel of each."""
    rows = np.flatnonzero(mask.any(axis=1))
    return rows, mask.shape[1] - 1 - np.argmax(mask[rows, ::-1], axis=1)


def _crosses(line: Line, mask: np.ndarray) -> bool:
    rows, border = _right_border(mask)
    return bool(np.mean(border > line.x + line.slope * rows + _CLEAR) > 0.1)


def _line_through(rows: np.ndarray, ends: np.ndarray) -> Line | None:
    """Return the straight line on which many of the rays end, if there is one."""
    y, x, needed = rows[~np.isnan(ends)], ends[~np.isnan(ends)], max(12, _LEAST_SUPPORT * len(rows))
    if len(y) < needed:
        return None
    one, other = np.array(list(combinations(np.linspace(0, len(y) - 1, 12).astype(int), 2))).T
    slopes = (x[other] - x[one]) / (y[other] - y[one])
    is_near = np.abs(x - x[one, None] - slopes[:, None] * (y - y[one, None])) < _ON_LINE
    best = is_near[np.argmax(is_near.sum(axis=1))]
    if best.sum() < needed:
        return None
    slope, offset = np.polyfit(y[best], x[best], 1)
    return Line(offset, slope)


def _span(steps: np.ndarray, line: Line, first: int, last: int) -> tuple[int, int]:
    """Widen a span of rows for as long as most of them have a step on the line."""
    rows = np.arange(len(steps))[:, None]
    columns = np.rint(line.x + line.slope * rows + np.arange(-_ON_LINE, _ON_LINE + 1)).astype(int)
    on_line = steps[rows, np.clip(columns, 0, steps.shape[1] - 1)]
    strength = on_line.sum(axis=1)
    usual = np.median(strength[first : last + 1])
    gain = (strength * np.sign(usual) >= max(2 * _STEP, 0.4 * abs(usual))) - 0.7
    up, down = (int(np.argmax(np.cumsum(np.r_[0, part]))) for part in (gain[:first][::-1], gain[last + 1 :]))
    return first - up, last + down
