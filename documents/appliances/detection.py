"""Finds the lines of text on a page."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from documents.appliances.networks import Networks

PIXELS = 650_000


class Strip(NamedTuple):
    """A turned rectangle around one line, in pixels. Its angle is in degrees clockwise, from -45 to 45."""

    x: float
    y: float
    width: float
    height: float
    angle: float

    def matrix(self) -> np.ndarray:
        """From a picture of the strip to the page."""
        cos, sin = math.cos(math.radians(self.angle)), math.sin(math.radians(self.angle))
        linear = np.array([[cos, -sin], [sin, cos]])
        return np.column_stack([linear, (self.x, self.y) - linear @ (self.width / 2, self.height / 2)])

    def cut(self, page: np.ndarray) -> np.ndarray:
        size = (max(1, round(self.width)), max(1, round(self.height)))
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        return cv2.warpAffine(page, self.matrix(), size, flags=flags, borderMode=cv2.BORDER_REPLICATE)


class Detector:
    def __init__(self, networks: Networks) -> None:
        self._network = networks.compile(networks.read("det"))

    def find(self, page: np.ndarray, pixels: float = PIXELS) -> list[Strip]:
        scale = min(2, math.sqrt(pixels / page.size))
        size = [max(32, round(side * scale / 32) * 32) for side in page.shape[::-1]]
        small = cv2.resize(page, size, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_LINEAR)
        batch = np.repeat((small / np.float32(127.5) - 1)[None, None], 3, axis=1)
        likelihood = self._network.infer(batch, share_outputs=True)[0][0, 0]
        stretch = np.divide(page.shape[::-1], size)
        strips = []
        for contour in cv2.findContours((likelihood > 0.3).view(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]:
            x, y, width, height = cv2.boundingRect(contour)
            patch = likelihood[y : y + height, x : x + width]
            if min(width, height) >= 2 and patch[patch > 0.3].mean() > 0.5:
                strips.append(_strip(((contour[:, 0] + 0.5) * stretch).astype(np.float32), stretch.mean()))
        return strips


def _strip(outline: np.ndarray, pixel: float) -> Strip:
    (x, y), (width, height), angle = cv2.minAreaRect(outline)
    turns = round(angle / 90)
    if turns % 2:
        width, height = height, width
    width, height = width + pixel, height + pixel
    margin = 1.6 * width * height / (width + height)  # The network marks a line's core, shrunk by this rule.
    return Strip(x, y, width + margin, height + margin, angle - 90 * turns)
