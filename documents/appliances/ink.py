"""Quick judgements about a grey picture of a page, with no model."""

from collections.abc import Iterator

import cv2
import numpy as np

cv2.setNumThreads(0)

# By the lower edge of each band of the page. Logos stand at its head and foot, and the values between them.
_LETTERS_ALLOWED = {0.15: 40, 0.85: 6, 1.0: 24}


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


def holds_writing(page: np.ndarray) -> bool:
    """Return whether a page of about 100 dpi shows more writing than a logo has."""
    letters = dict.fromkeys(_LETTERS_ALLOWED, 0.0)
    for middle, count in _rows_of_letters(page):
        letters[min(edge for edge in letters if middle <= edge)] += count
    return any(letters[edge] > allowed for edge, allowed in _LETTERS_ALLOWED.items())


def strokes(page: np.ndarray) -> np.ndarray:
    """Return a mask of the letters' upright edges. Level rules leave none, and upright rules are too long."""
    if page.shape[1] < 2:
        return np.zeros(page.shape, bool)
    edges = (cv2.absdiff(page[:, 1:], page[:, :-1]) > 30).view(np.uint8)
    return (edges - cv2.morphologyEx(edges, cv2.MORPH_OPEN, np.ones((37, 1), np.uint8))).view(bool)


def _rows_of_letters(page: np.ndarray) -> Iterator[tuple[float, float]]:
    """Yield, for each row of letters, how far down the page it stands and about how many letters it has."""
    if is_blank(page):
        return
    edges = strokes(page).view(np.uint8)
    rows = cv2.morphologyEx(edges, cv2.MORPH_CLOSE, np.ones((1, 9), np.uint8))
    for contour in cv2.findContours(rows, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]:
        x, y, width, height = cv2.boundingRect(contour)
        if 5 <= height <= 32 and width >= 2 * height:
            patch = edges[y : y + height, x : x + width]
            if patch.mean() > 0.15 and (patch[1:] != patch[:-1]).mean() > 0.08:  # Bars do not change from row to row.
                yield (y + height / 2) / len(page), width / (0.62 * height)


def runs(mask: np.ndarray) -> np.ndarray:
    """The start and the end of each run of set values."""
    padded = np.zeros(len(mask) + 2, bool)
    padded[1:-1] = mask
    return np.flatnonzero(padded[1:] != padded[:-1]).reshape(-1, 2)


def marks(picture: np.ndarray) -> np.ndarray:
    """Return a mask of the ink in a picture of some text, whether dark on light or light on dark."""
    dark = cv2.threshold(picture, 0, 1, cv2.THRESH_BINARY_INV | cv2.THRESH_OTSU)[1].view(bool)
    return dark if np.count_nonzero(dark) < 0.55 * dark.size else ~dark
