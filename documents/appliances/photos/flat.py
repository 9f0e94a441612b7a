"""Draws the paper in a photo as if it had been scanned."""

from functools import cached_property

import cv2
import numpy as np

from documents.appliances import geometry
from documents.appliances.originals import OriginalPage
from documents.appliances.photos import planes
from documents.appliances.results import InspectedPage, Outline

_LIGHT_PIXELS = 100_000  # In the map of the light.
_WIDEST_STROKE = 0.06  # Over the paper's short side. Anything dark that is wider counts as shade.
_DEEPEST_SHADE = 0.25  # Of the brightest light. A darker area is print, such as a band behind white letters.
_WHITE = (255, 255, 255)


def within(page: OriginalPage, outline: Outline | None) -> OriginalPage:
    """Return the page that a reading with this outline was made from, which its rotation and boxes refer to."""
    return FlatPage(page, outline) if outline else page


class FlatPage:
    """An outline on a page, pulled flat. In grey, for OCR, it is evenly lit. In colour, for people, its light stays."""

    def __init__(self, page: OriginalPage, outline: Outline, grey: np.ndarray | None = None) -> None:
        """`grey` is the whole page at its scale for OCR, if that has been drawn already."""
        self._page, self._photos = page, {} if grey is None else {False: grey}
        self.size = (float(outline.size[0]), float(outline.size[1]))
        rectangle = planes.corners_of(0, 0, *self.size).astype(np.float32)
        self._to_fractions = cv2.getPerspectiveTransform(rectangle, np.array(outline.corners, np.float32))

    def inspect(self) -> InspectedPage:
        return self._page.inspect()

    def ocr_scale(self) -> float:
        return 1

    def draw(
        self, matrix: np.ndarray, pixels: tuple[int, int], *, colour: bool = False, text: bool = True
    ) -> np.ndarray:
        to_page = np.vstack([cv2.invertAffineTransform(matrix), (0, 0, 1)])
        drawn = self._pulled(to_page, pixels, colour=colour)
        if colour:
            return drawn
        light, to_map = self._light
        flags = cv2.WARP_INVERSE_MAP | cv2.INTER_LINEAR
        lit = cv2.warpAffine(light, _centred(to_map @ to_page)[:2], pixels, None, flags, cv2.BORDER_REPLICATE)
        return cv2.divide(drawn, lit, scale=255)

    @cached_property
    def _light(self) -> tuple[np.ndarray, np.ndarray]:
        """A small picture of the paper without its print, and the matrix from the page to it."""
        scale = (_LIGHT_PIXELS / (self.size[0] * self.size[1])) ** 0.5
        stroke = round(_WIDEST_STROKE * min(self.size) * scale / 2) * 2 + 3
        to_map = np.array([[scale, 0, stroke], [0, scale, stroke], [0, 0, 1]])
        width, height = (round(side * scale) + 2 * stroke for side in self.size)
        small = self._pulled(np.linalg.inv(to_map), (width, height), colour=False, beyond=(0, 0, 0))
        light = cv2.morphologyEx(small, cv2.MORPH_CLOSE, np.ones((stroke, stroke), np.uint8))
        return light.clip(max(1, round(_DEEPEST_SHADE * int(light.max()))), 255), to_map

    def _pulled(
        self, to_page: np.ndarray, pixels: tuple[int, int], *, colour: bool, beyond: tuple[int, ...] = _WHITE
    ) -> np.ndarray:
        """Draw a picture whose pixels lie at `to_page`. Only the part of the photo that shows is processed."""
        photo = self._photo(colour)
        size = photo.shape[1::-1]
        to_photo = np.diag([*size, 1]) @ self._to_fractions @ to_page
        seen = planes.moved(planes.corners_of(0, 0, *pixels), to_photo)
        left, top = np.clip(seen.min(axis=0) - 4, 0, np.subtract(size, 1)).astype(int)
        right, bottom = np.clip(seen.max(axis=0) + 5, 1, size).astype(int)
        part, to_part = photo[top:bottom, left:right], np.array([[1, 0, -left], [0, 1, -top], [0, 0, 1]]) @ to_photo
        surplus = cv2.contourArea(seen.astype(np.float32)) / (pixels[0] * pixels[1])
        while surplus > 3 and min(part.shape[:2]) > 8:  # Interpolation alone would skip thin strokes.
            part = cv2.resize(part, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
            to_part, surplus = np.diag([0.5, 0.5, 1]) @ to_part, surplus / 4
        flags = cv2.WARP_INVERSE_MAP | (cv2.INTER_LINEAR if colour else cv2.INTER_CUBIC)
        return cv2.warpPerspective(part, _centred(to_part), pixels, flags=flags, borderValue=beyond)

    def _photo(self, colour: bool) -> np.ndarray:
        if colour not in self._photos:
            window = geometry.window(self._page.size, 0, geometry.WHOLE, self._page.ocr_scale())
            self._photos[colour] = self._page.draw(*window, colour=colour)
        return self._photos[colour]


def _centred(matrix: np.ndarray) -> np.ndarray:
    """Restate a matrix for OpenCV, which counts from the centres of pixels and not from their corners."""
    half = np.array([[1, 0, 0.5], [0, 1, 0.5], [0, 0, 1]])
    return np.linalg.inv(half) @ matrix @ half
