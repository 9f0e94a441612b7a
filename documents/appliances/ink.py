"""Quick judgements about a grey picture of a page, with no model."""

import cv2
import numpy as np

cv2.setNumThreads(0)

_STEP = 4  # Of 255. A shading changes by less from one row to the next.
_LONGEST_STROKE = 25  # In pixels at about 100 dpi, as the lengths below.
_BAND_MARGIN = 64  # Enough to tell an upright rule from a letter.
_BAND_UNIT = 12


def amounts(mask: np.ndarray, boxes: np.ndarray) -> np.ndarray:
    """Count the pixels of `mask` that are set in each box."""
    sums = cv2.integral(mask.view(np.uint8))
    height, width = mask.shape
    left, top = np.clip(np.floor(boxes[:, :2]), 0, (width, height)).astype(int).T
    right, bottom = np.clip(np.ceil(boxes[:, 2:]), 0, (width, height)).astype(int).T
    return sums[bottom, right] - sums[top, right] - sums[bottom, left] + sums[top, left]


def is_blank(page: np.ndarray) -> bool:
    return int(page.max()) - int(page.min()) < 16


def is_marked(page: np.ndarray) -> bool:
    """Return whether a scan shows more than dust, show-through and the shadows and holes along its edges."""
    height, width = page.shape
    inner = page[height // 12 : height - height // 12, width // 12 : width - width // 12]
    small = cv2.resize(inner, (200, 200), interpolation=cv2.INTER_AREA)
    return bool((cv2.absdiff(small, cv2.medianBlur(small, 31)) > 20).mean() > 0.005)


def detailed_bands(page: np.ndarray) -> list[tuple[int, int]]:
    """Return the top and bottom of each band across a page that shows more than rules and plain fills."""
    if len(page) < 2 * _BAND_UNIT:
        return [(0, len(page))]
    steps = cv2.absdiff(page[1:], page[:-1])
    changes = steps.max(axis=1) > _STEP
    changed = (steps[changes] > _STEP).view(np.uint8)
    ends = (changed[:, 1:] > changed[:, :-1]).sum(axis=1, dtype=np.int32)
    in_strokes = np.zeros(len(changes), bool)
    in_strokes[changes] = changed.sum(axis=1, dtype=np.int32) < _LONGEST_STROKE * ends
    # A rule changes up to four rows, along all of its length.
    detailed = (_among(changes, 7) > 4) | (_among(in_strokes, 16) > 2)
    bands: list[tuple[int, int]] = []
    for first, last in runs(detailed).tolist():
        top = max(0, first - _BAND_MARGIN) // _BAND_UNIT * _BAND_UNIT
        if bands and top <= bands[-1][1]:
            top = bands.pop()[0]
        bands.append((top, min(len(page), last + _BAND_MARGIN)))
    return bands


def _among(marked: np.ndarray, count: int) -> np.ndarray:
    """Count the marked ones among so many neighbours."""
    return np.convolve(marked, np.ones(count), "same")


def strokes(page: np.ndarray) -> np.ndarray:
    """Return a mask of the letters' upright edges. Level rules leave none, and upright rules are too long."""
    if page.shape[1] < 2:
        return np.zeros(page.shape, bool)
    edges = (cv2.absdiff(page[:, 1:], page[:, :-1]) > 30).view(np.uint8)
    return (edges - cv2.morphologyEx(edges, cv2.MORPH_OPEN, np.ones((37, 1), np.uint8))).view(bool)


def runs(mask: np.ndarray) -> np.ndarray:
    """The start and the end of each run of set values."""
    padded = np.zeros(len(mask) + 2, bool)
    padded[1:-1] = mask
    return np.flatnonzero(padded[1:] != padded[:-1]).reshape(-1, 2)


def marks(picture: np.ndarray) -> np.ndarray:
    """Return a mask of the ink in a picture of some text, whether dark on light or light on dark."""
    dark = cv2.threshold(picture, 0, 1, cv2.THRESH_BINARY_INV | cv2.THRESH_OTSU)[1].view(bool)
    return dark if np.count_nonzero(dark) < 0.55 * dark.size else ~dark
