"""A line's place on a page, and its picture."""

import math
from typing import NamedTuple

import cv2
import numpy as np


class Strip(NamedTuple):
    """A turned rectangle around one line, in pixels, about 1.3 font sizes high. The angle is in degrees clockwise."""

    x: float
    y: float
    width: float
    height: float
    angle: float = 0

    def matrix(self) -> np.ndarray:
        """Return the matrix from the strip's own coordinates to the page's."""
        cos, sin = math.cos(math.radians(self.angle)), math.sin(math.radians(self.angle))
        left = self.x - (cos * self.width - sin * self.height) / 2
        top = self.y - (sin * self.width + cos * self.height) / 2
        return np.array([[cos, -sin, left], [sin, cos, top]])

    def corners(self) -> np.ndarray:
        own = np.array([(0, 0, 1), (self.width, 0, 1), (self.width, self.height, 1), (0, self.height, 1)])
        return own @ self.matrix().T

    def moved(self, matrix: np.ndarray, degrees: float) -> "Strip":
        x, y = (matrix @ (self.x, self.y, 1)).tolist()
        return self._replace(x=x, y=y, angle=self.angle - degrees)

    def part(self, middle: float, height: float) -> "Strip":
        """A strip across this one, `middle` pixels below its top."""
        x, y = (self.matrix() @ (self.width / 2, middle, 1)).tolist()
        return self._replace(x=x, y=y, height=float(height))

    def between(self, left: float, right: float) -> "Strip":
        """A piece of this strip, between two fractions of its width."""
        x, y = (self.matrix() @ ((left + right) / 2 * self.width, self.height / 2, 1)).tolist()
        return self._replace(x=x, y=y, width=(right - left) * self.width)

    def cut(self, page: np.ndarray, share: float = 1) -> np.ndarray:
        """Cut the line out, level and at the page's resolution. `share` of its height is kept, about the middle."""
        strip = self._replace(height=self.height * share)
        return strip.resampled(page, (max(1, round(strip.width)), max(1, round(strip.height))))

    def resampled(self, page: np.ndarray, size: tuple[int, int]) -> np.ndarray:
        """Cut the line out, level and in this many columns and rows."""
        finer = math.ceil(self.height / size[1] / 1.8)  # Interpolation alone would skip thin strokes.
        columns, rows = size[0] * finer, size[1] * finer
        matrix = self.matrix() * (self.width / columns, self.height / rows, 1)
        matrix[:, 2] += (matrix[:, 0] + matrix[:, 1]) / 2 - 0.5  # OpenCV counts from pixel centres.
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        cut = cv2.warpAffine(page, matrix, (columns, rows), flags=flags, borderMode=cv2.BORDER_REPLICATE)
        return cut if finer == 1 else cv2.resize(cut, size, interpolation=cv2.INTER_AREA)
