"""A page image: its encoding for a request, and where on it there is ink."""

import base64
import math
from contextlib import closing
from pathlib import Path

import cv2
import numpy as np

from documents.appliances.pictured_writing import holds_writing
from documents.appliances.pictures import Picture
from documents.appliances.protocol import Json
from documents.appliances.results import Box

MAP_PIXELS = 1_000_000  # About 100 dpi on A4, at which lines of small print still stand apart.
LEAST_CONTRAST = 14  # Grey levels below the paper around it. Low, since faded print must not pass for a blank page.
SPECK = 12  # Pixels of ink: less than any letter has.
RULE = 0.85  # A row or column this full of ink is a ruled line.


class PageImage:
    def __init__(self, grey: np.ndarray) -> None:
        self.grey = grey
        self.longest_edge = max(grey.shape)
        self.aspect = grey.shape[1] / grey.shape[0]
        self._map = _scaled(grey, min(math.sqrt(MAP_PIXELS / grey.size), 1))
        self._ink = cv2.subtract(cv2.blur(self._map, (21, 21)), self._map) > LEAST_CONTRAST

    @classmethod
    def open(cls, path: Path) -> "PageImage":
        with closing(Picture(path, kind="image")) as picture:
            page = picture.page(1)
            scale = page.ocr_scale()
            width, height = (max(round(side * scale), 1) for side in page.size)
            return cls(page.draw(np.eye(2, 3) * scale, (width, height)))

    @property
    def is_blank(self) -> bool:
        return self.ink() < SPECK

    def has_writing_outside(self, boxes: list[Box], margin: float, share: float) -> bool:
        """Return whether more than this share of the ink lies in none of the boxes, and looks like letters."""
        outside = np.ones_like(self._ink)
        for box in boxes:
            outside[self._window(box, margin)] = False
        if np.count_nonzero(self._ink & outside) <= share * self.ink():
            return False
        return holds_writing(np.where(outside, self._map, np.uint8(np.median(self._map))))

    def ink(self, box: Box = (0, 0, 1, 1), margin: float = 0) -> int:
        return int(np.count_nonzero(self._ink[self._window(box, margin)]))

    def lines(self, box: Box) -> list[list[Box]]:
        """The lines of print in a box, each as the stretches that gaps wider than a space divide it into."""
        rows, columns = self._window(box)
        ink = self._ink[rows, columns].copy()
        if not ink.any():
            return []
        height, width = self._ink.shape
        ruled_rows, ruled_columns = ink.mean(axis=1) > RULE, ink.mean(axis=0) > RULE
        ink[ruled_rows & (ink.shape[1] > width / 10)] = False
        ink[:, ruled_columns & (ink.shape[0] > height / 25)] = False
        lines = []
        for top, bottom in _runs(ink.sum(axis=1) > ink.shape[1] / 250, gap=0):
            if bottom - top > 3:
                upper, lower = (rows.start + top - 1) / height, (rows.start + bottom + 1) / height
                stretches = _runs(ink[top:bottom].max(axis=0), gap=bottom - top)
                lines.append(
                    [((columns.start + a) / width, upper, (columns.start + b) / width, lower) for a, b in stretches]
                )
        return lines

    def as_content(self, edge: int, enlarge: float = 1) -> Json:
        """Encode the page for a chat message, no larger than `edge`.

        It is a data URL, so the server fetches nothing.
        """
        scaled = _scaled(self.grey, min(edge / self.longest_edge, enlarge))
        _, encoded = cv2.imencode(".jpg", scaled, [cv2.IMWRITE_JPEG_QUALITY, 95])
        url = f"data:image/jpeg;base64,{base64.b64encode(encoded.data).decode()}"
        return {"type": "image_url", "image_url": {"url": url}}

    def _window(self, box: Box, margin: float = 0) -> tuple[slice, slice]:
        height, width = self._ink.shape
        grown = box[0] - margin, box[1] - margin, box[2] + margin, box[3] + margin
        left, top, right, bottom = (min(max(edge, 0), 1) for edge in grown)
        return slice(int(top * height), math.ceil(bottom * height)), slice(int(left * width), math.ceil(right * width))


def _runs(marked: np.ndarray, gap: int) -> list[tuple[int, int]]:
    """Start and end of each run of marks, bridging gaps up to this long."""
    at = np.flatnonzero(marked)
    if not at.size:
        return []
    breaks = np.flatnonzero(np.diff(at) > gap + 1)
    return list(zip(at[np.r_[0, breaks + 1]].tolist(), (at[np.r_[breaks, -1]] + 1).tolist(), strict=True))


def _scaled(grey: np.ndarray, scale: float) -> np.ndarray:
    size = max(round(grey.shape[1] * scale), 1), max(round(grey.shape[0] * scale), 1)
    while grey.shape[1] >= 2 * size[0] and grey.shape[0] >= 2 * size[1]:  # Halving is many times faster.
        grey = cv2.resize(grey, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    return cv2.resize(grey, size, interpolation=cv2.INTER_LINEAR)
