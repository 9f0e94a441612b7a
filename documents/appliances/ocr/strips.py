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

    def cut(self, page: np.ndarray, share: float = 1) -> np.ndarray:
        """Cut the line out, level and at the page's resolution. `share` of its height is kept, about the middle."""
        strip = self._replace(height=self.height * share)
        matrix = strip.matrix()
        matrix[:, 2] += matrix[:, :2].sum(axis=1) / 2 - 0.5  # OpenCV counts from pixel centres.
        size = (max(1, round(strip.width)), max(1, round(strip.height)))
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        return cv2.warpAffine(page, matrix, size, flags=flags, borderMode=cv2.BORDER_REPLICATE)
