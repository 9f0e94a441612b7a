"""Finds the lines of text on a page."""

import math

import cv2
import numpy as np

from documents.appliances.ocr.networks import Networks
from documents.appliances.ocr.recognition import as_input
from documents.appliances.ocr.strips import Strip

PIXELS = 650_000


class Detector:
    def __init__(self, networks: Networks) -> None:
        self._network = networks.compile(networks.read("det"))

    def find(self, page: np.ndarray, pixels: float = PIXELS) -> list[Strip]:
        scale = min(2, math.sqrt(pixels / page.size))
        size = [max(32, round(side * scale / 32) * 32) for side in page.shape[::-1]]
        small = cv2.resize(page, size, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_LINEAR)
        likelihood = self._network.infer(as_input(small), share_inputs=True, share_outputs=True)[0][0, 0]
        stretch = np.divide(page.shape[::-1], size)
        strips = []
        for contour in cv2.findContours((likelihood > 0.3).view(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]:
            x, y, width, height = cv2.boundingRect(contour)
            patch = likelihood[y : y + height, x : x + width]
            if min(width, height) >= 2 and patch[patch > 0.3].mean() > 0.5:
                strips.append(_strip(((contour[:, 0] + 0.5) * stretch).astype(np.float32), float(stretch.mean())))
        return strips


def _strip(outline: np.ndarray, pixel: float) -> Strip:
    (x, y), (width, height), angle = cv2.minAreaRect(outline)
    turns = round(angle / 90)
    if turns % 2:
        width, height = height, width
    width, height = width + pixel, height + pixel
    margin = 1.6 * width * height / (width + height)  # The network marks a line's core, shrunk by this rule.
    return Strip(x, y, width + margin, height + margin, angle - 90 * turns)
