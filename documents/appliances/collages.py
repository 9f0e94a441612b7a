"""Draws the regions that a page's text layer does not cover, side by side in one small picture for OCR.

A region shows the page without its text, but for the words that are in question. Lengths are pixels of the check
picture, which has about 100 dpi, unless they are called zoomed.
"""

import math
from typing import NamedTuple

import cv2
import numpy as np

from documents.appliances import geometry
from documents.appliances.originals import OriginalPage
from documents.appliances.pictured_writing import Pictured, Rect
from documents.appliances.results import Collage, Mark, PageReading, Region
from documents.appliances.text_layer import Layer

_MOST_PLACES = 400
_MOST_AREA = 0.4  # Of the page. Beyond either limit, reading all of the page is no more work.
_FINE_PRINT = 11  # A font size below which a word needs the higher zoom.
_ROOM = (0.15, 0.15)  # Across and down around a word, in font sizes. It holds accents, and bridges a space.
_FLAT = 16  # Of 255.
_GUTTER = (64, 16)  # Across and down between regions, zoomed. It keeps them from being read as one line.
_UNIT = 64  # A collage's sides are multiples of this, which OCR then need not stretch.
_LEAST_WIDTH = 512


class View(NamedTuple):
    """A page, and the matrix and size of its check picture."""

    page: OriginalPage
    matrix: np.ndarray
    pixels: tuple[int, int]
    has_large_images: bool

    def draw(self, rect: Rect, zoom: int, *, text: bool) -> np.ndarray:
        left, top, right, bottom = rect
        matrix = zoom * (self.matrix - ((0, 0, left), (0, 0, top)))
        return self.page.draw(matrix, (zoom * (right - left), zoom * (bottom - top)), text=text)


def make(view: View, reading: PageReading, layer: Layer, pictured: Pictured) -> Collage | None:
    """Return the collage that completes the layer's `reading`, or None if it would be most of the page."""
    doubted = [*layer.overruled, *layer.garbled]
    if len(doubted) + len(pictured.boxes) > _MOST_PLACES:
        return None
    boxes = np.reshape([word.box for word in doubted], (-1, 4)) * (view.pixels * 2)
    sizes = np.minimum(boxes[:, 3] - boxes[:, 1], 4 * (boxes[:, 2] - boxes[:, 0]))
    words = _rects(boxes + sizes[:, None] * (*np.negative(_ROOM), *_ROOM), view.pixels)
    rects = _united(words + pictured.boxes)
    if not rects or sum(map(_area, rects)) > _MOST_AREA * math.prod(view.pixels):
        return None
    zoom = 3 if pictured.fine_print or (sizes < _FINE_PRINT).any() else 2
    picture, places = _packed(_cuts(view, rects, words, zoom))
    on_page = geometry.fractions(np.array(rects), view.pixels)
    logos = geometry.fractions(np.reshape([box for box in pictured.logos if box in rects], (-1, 4)), view.pixels)
    reading.marks += [Mark("logo", box) for box in logos]
    return Collage.model_construct(
        layer=reading,
        regions=list(map(Region, on_page, geometry.fractions(places, picture.shape[::-1]))),
        garbled=layer.garbled,
        letters=pictured.letters + sum(len(word.text) for word in doubted),
        picture=picture,
    )


def _rects(boxes: np.ndarray, pixels: tuple[int, int]) -> list[Rect]:
    whole = np.hstack([np.floor(boxes[:, :2]), np.ceil(boxes[:, 2:])]).clip(0, pixels * 2).astype(int)
    return [rect for rect in map(tuple, whole.tolist()) if _area(rect)]


def _area(rect: Rect) -> int:
    return (rect[2] - rect[0]) * (rect[3] - rect[1])


def _meet(one: Rect, other: Rect) -> bool:
    return one[0] < other[2] and other[0] < one[2] and one[1] < other[3] and other[1] < one[3]


def _around(rects: list[Rect]) -> Rect:
    lefts, tops, rights, bottoms = zip(*rects, strict=True)
    return min(lefts), min(tops), max(rights), max(bottoms)


def _united(rects: list[Rect]) -> list[Rect]:
    """Replace rectangles that meet by the one around them, so that nothing is read twice."""
    apart: list[Rect] = []
    for rect in rects:
        while met := [other for other in apart if _meet(rect, other)]:
            apart = [other for other in apart if other not in met]
            rect = _around([rect, *met])
        apart.append(rect)
    return apart


def _cuts(view: View, rects: list[Rect], words: list[Rect], zoom: int) -> list[np.ndarray]:
    """Draw the regions. A large image is decoded for each drawing, so its page is drawn once for all of them."""
    cuts = []
    for group in [rects] if view.has_large_images else [[rect] for rect in rects]:
        frame = _around(group)
        picture = view.draw(frame, zoom, text=False)
        if inside := [word for word in words if _meet(word, frame)]:
            background, picture, shown = picture, picture.copy(), view.draw(frame, zoom, text=True)
            for place in (_within(frame, word, zoom) for word in inside):
                picture[place] = _without_borders(shown[place], background[place])
        cuts += [picture[_within(frame, rect, zoom)] for rect in group]
    return cuts


def _without_borders(shown: np.ndarray, background: np.ndarray) -> np.ndarray:
    """Return a word's ink alone if it stands on nothing but fills and a cell's borders, which OCR may take for a 1."""
    middle = background[len(background) // 5 : len(background) - len(background) // 5]
    is_plain = np.ptp(middle, axis=0).max() < _FLAT
    return 255 - cv2.absdiff(shown, background) if is_plain else shown


def _within(frame: Rect, rect: Rect, zoom: int) -> tuple[slice, slice]:
    left, top, right, bottom = (zoom * max(0, edge - start) for edge, start in zip(rect, frame[:2] * 2, strict=True))
    return slice(top, bottom), slice(left, right)


def _packed(cuts: list[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """Lay the cuts out in rows, the highest first. Return the picture, and the box of each cut in it."""
    across, down = _GUTTER
    room = max(_LEAST_WIDTH, *(cut.shape[1] + across for cut in cuts))
    places = np.zeros((len(cuts), 4), int)
    left, top, bottom = across // 2, down, 0
    for index in sorted(range(len(cuts)), key=lambda index: -len(cuts[index])):
        height, width = cuts[index].shape
        if left + width > room - across // 2:
            left, top = across // 2, bottom + down
        places[index] = left, top, left + width, top + height
        left, bottom = left + width + across, max(bottom, top + height)
    size = (bottom + down, places[:, 2].max() + down)
    picture = np.full([math.ceil(side / _UNIT) * _UNIT for side in size], 255, np.uint8)
    for cut, (left, top, right, bottom) in zip(cuts, places.tolist(), strict=True):
        picture[top:bottom, left:right] = cut
    return picture, places
