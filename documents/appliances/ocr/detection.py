"""Finds the lines of text on a page."""

import math
from functools import cached_property
from statistics import median
from typing import Any

import cv2
import numpy as np

from documents.appliances.ocr.networks import SMALL_DETECTOR, Model, Networks, as_input, nodes, ops, source
from documents.appliances.ocr.quantisation import quantised
from documents.appliances.ocr.strips import Strip

_SHEET_PIXELS = 650_000
_SLIP_PIXELS = 330_000  # A till slip has few letters across.
_FINE = 11.5  # In pixels of the copy. Lower strips run into each other or get lost.
_MAX_PIXELS = 2_600_000
_RAGGED, _BAR = 1.5, 0.62  # A mark is ragged at so many times the usual height, if it fills less of its rectangle.
_TANGLE = 2.2  # From this height, a long ragged mark holds several lines.
_MOST_RAGGED = 3  # With more, the whole page is in doubt.
_FAINT = -1.5  # The logit at which the marks of short cells run together down their column.
_COLUMN = 3.5  # From so many times the usual height, such a run holds several cells.
_COLUMN_ZOOM = 2  # PP-OCR's detector loses small cells too, when it sees nothing but their column.


class Detector:
    """PP-OCR's detector."""

    edge, core = -0.85, 0.5  # Logits: where a line's mark ends, and what it must reach on average.
    bridge = 1  # Pixels. A narrower break in a mark is closed, or the letter there would be read twice.

    def __init__(self, networks: Networks) -> None:
        self._networks = networks

    @cached_property
    def _network(self) -> Any:
        networks = self._networks
        return networks.load("det", lambda: quantised(with_quick_head(networks.read("det")), networks))

    def logits(self, picture: np.ndarray) -> np.ndarray:
        """Say for each pixel whether it lies in the core of a line. The answer is valid until the next call."""
        self._network.infer(as_input(picture), share_inputs=True, share_outputs=True)
        return self._network.get_output_tensor().data[0, 0]

    def find(self, page: np.ndarray) -> list[Strip]:
        """Find the page's lines of text in a small copy, and again in a larger one if the print is fine."""
        scale = first_scale(page)
        strips = self.find_at(page, scale)
        sizes = sorted(min(s.width, s.height) for s in strips if max(s.width, s.height) > 4 * min(s.width, s.height))
        finest = sizes[min(len(sizes) - 1, max(2, len(sizes) // 10))] * scale if sizes else _FINE / 1.2
        closer = min(2, scale * 1.3 * _FINE / finest, math.sqrt(_MAX_PIXELS / page.size))
        return self.find_at(page, closer) if closer > 1.3 * scale else strips

    def find_at(self, page: np.ndarray, scale: float) -> list[Strip]:
        picture = shrunk(page, scale)
        stretch = np.divide(page.shape, picture.shape)[::-1]
        on_page = (((outline + 0.5) * stretch).astype(np.float32) for outline in self.outlines(picture))
        return [_strip(outline, float(stretch.mean())) for outline in on_page]

    def outlines(self, picture: np.ndarray) -> list[np.ndarray]:
        """Return the points around the core of each line."""
        return self._marked(self.logits(picture))

    def _marked(self, logits: np.ndarray) -> list[np.ndarray]:
        found = []
        marked = cv2.morphologyEx((logits > self.edge).view(np.uint8), cv2.MORPH_CLOSE, np.ones((1, self.bridge)))
        for outline in cv2.findContours(marked, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]:
            x, y, width, height = cv2.boundingRect(outline)
            patch = logits[y : y + height, x : x + width]
            is_hole = cv2.contourArea(outline, oriented=True) > 0
            if not is_hole and min(width, height) >= 2 and patch[patch > self.edge].mean() > self.core:
                found.append(outline[:, 0])
        return found


class SmallDetector(Detector):
    """docpipe's own detector, which has learnt to mark what PP-OCR's marks."""

    edge, core = 0.7, 1
    bridge = 5

    def __init__(self, networks: Networks) -> None:
        super().__init__(networks)
        self._large = Detector(networks)

    def outlines(self, picture: np.ndarray) -> list[np.ndarray]:
        """Find the lines, and ask PP-OCR's detector about a ragged page, a tangle of lines or a narrow column."""
        logits = self.logits(picture)
        found = self._marked(logits)
        sides = [sorted(cv2.minAreaRect(outline)[1]) for outline in found]
        usual = median(short for short, _ in sides) + 1 if sides else 0
        ragged = [
            index
            for index, (short, long) in enumerate(sides)
            if short > _RAGGED * usual and cv2.contourArea(found[index]) < _BAR * short * long
        ]
        if len(ragged) > _MOST_RAGGED:
            return self._large.outlines(picture)
        tangles = [found[at] for at in ragged if sides[at][0] > _TANGLE * usual and sides[at][1] > 8 * usual]
        columns = _narrow_columns(logits, found, usual)
        for place, zoom in [(tangle, 1) for tangle in tangles] + [(column, _COLUMN_ZOOM) for column in columns]:
            found = [outline for outline in found if outline is not place and not _lies_in(place, outline)]
            found += self._by_large(picture, place, zoom)
        return found

    def _by_large(self, picture: np.ndarray, place: np.ndarray, zoom: int) -> list[np.ndarray]:
        left, top = np.maximum(0, (place.min(axis=0) - 8) // 32 * 32)  # The network needs multiples of 32.
        right, bottom = (place.max(axis=0) + 40) // 32 * 32
        seen = self._large.outlines(shrunk(picture[top:bottom, left:right], zoom))
        around = (((outline + 0.5) / zoom - 0.5 + (left, top)).astype(np.float32) for outline in seen)
        return [outline for outline in around if _lies_in(place, outline)]

    @cached_property
    def _network(self) -> Any:
        networks = self._networks
        return networks.load(SMALL_DETECTOR, lambda: networks.read(SMALL_DETECTOR))

    def logits(self, picture: np.ndarray) -> np.ndarray:
        self._network.infer(shade(picture)[None, None], share_inputs=True, share_outputs=True)
        return self._network.get_output_tensor().data[0, 0]


def _narrow_columns(logits: np.ndarray, found: list[np.ndarray], usual: float) -> list[np.ndarray]:
    """Return the outlines of columns of short cells, which the small detector drops or takes for a line on its side."""
    if sum(width - height for _, _, width, height in map(cv2.boundingRect, found)) <= 0:
        return []  # The page lies on its side, and is looked at again once turned.
    faint = cv2.findContours((logits > _FAINT).view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    sized = zip(faint, map(cv2.boundingRect, faint), strict=True)
    return [outline[:, 0] for outline, (_, _, width, height) in sized if height > max(width, _COLUMN * usual)]


def _lies_in(place: np.ndarray, outline: np.ndarray) -> bool:
    return cv2.pointPolygonTest(place, cv2.minAreaRect(outline)[0], measureDist=True) > -2


def shade(picture: np.ndarray) -> np.ndarray:
    """Scale a picture for the small detector: white to 0 and black to 1."""
    return (255 - picture) * np.float32(1 / 255)


def first_scale(page: np.ndarray) -> float:
    is_slip = min(page.shape) < 0.6 * max(page.shape) and max(page.shape) < 4 * min(page.shape)
    return min(2, math.sqrt((_SLIP_PIXELS if is_slip else _SHEET_PIXELS) / page.size))


def shrunk(page: np.ndarray, scale: float) -> np.ndarray:
    """Resize a page to about that scale, with sides that are multiples of 32 as the network needs."""
    size = [max(32, round(side * scale / 32) * 32) for side in page.shape[::-1]]
    while page.shape[1] >= 2 * size[0] and page.shape[0] >= 2 * size[1]:  # Exact halving is several times faster.
        page = cv2.resize(page, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    return cv2.resize(page, size, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_LINEAR)


def with_quick_head(model: Model) -> Model:
    """Return the same network with a faster last stage, which answers in logits.

    Its two transposed convolutions, which the runtime is slow at, become pointwise ones that compute a block of 4 x 4
    pixels as channels.
    """
    first, second = nodes(model, "ConvolutionBackpropData")[-2:]
    inner, outer = source(first, 1).get_data(), source(second, 1).get_data()
    inner_bias = source(source(source(second)), 1).get_data()
    outer_bias = source(source(source(model.get_results()[0])), 1).get_data()
    spread = inner.transpose(2, 3, 1, 0).reshape(-1, len(inner), 1, 1)
    gather = np.einsum("ac,bd,kij->aibjcdk", np.eye(2), np.eye(2), outer[:, 0]).reshape(16, -1, 1, 1)
    pointwise = [1, 1], [0, 0], [0, 0], [1, 1]
    hidden = ops.convolution(first.input_value(0), np.ascontiguousarray(spread), *pointwise)
    hidden = ops.relu(ops.add(hidden, np.tile(inner_bias, (1, 4, 1, 1))))
    blocks = ops.add(ops.convolution(hidden, gather.astype(np.float32), *pointwise), outer_bias.copy())
    return Model([ops.depth_to_space(blocks, "blocks_first", 4).output(0)], model.get_parameters())


def _strip(outline: np.ndarray, pixel: float) -> Strip:
    (x, y), (width, height), angle = cv2.minAreaRect(outline)
    turns = round(angle / 90)
    if turns % 2:
        width, height = height, width
    width, height = width + pixel, height + pixel
    margin = 1.6 * width * height / (width + height)  # The network marks a line's core, shrunk by this rule.
    return Strip(x, y, width + margin, height + margin, angle - 90 * turns)
