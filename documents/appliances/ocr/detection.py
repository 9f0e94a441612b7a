"""Finds the lines of text on a page."""

import math

import cv2
import numpy as np

from documents.appliances.ocr.networks import Model, Networks, as_input, nodes, ops, source
from documents.appliances.ocr.quantisation import quantised
from documents.appliances.ocr.strips import Strip

_SHEET_PIXELS = 650_000
_SLIP_PIXELS = 330_000  # A till slip has few letters across.
_FINE = 11.5  # In pixels of the copy. Lower strips run into each other or get lost.
_MAX_PIXELS = 2_600_000
_EDGE, _CORE = -0.85, 0.5  # Logits: where a line's mark ends, and what it must reach on average.


class Detector:
    def __init__(self, networks: Networks) -> None:
        self._network = networks.load("det", lambda: quantised(with_quick_head(networks.read("det")), networks))

    def find(self, page: np.ndarray) -> list[Strip]:
        """Find the page's lines of text in a small copy, and again in a larger one if the print is fine."""
        is_slip = min(page.shape) < 0.6 * max(page.shape) and max(page.shape) < 4 * min(page.shape)
        scale = min(2, math.sqrt((_SLIP_PIXELS if is_slip else _SHEET_PIXELS) / page.size))
        strips = self.find_at(page, scale)
        sizes = sorted(min(s.width, s.height) for s in strips if max(s.width, s.height) > 4 * min(s.width, s.height))
        finest = sizes[min(len(sizes) - 1, max(2, len(sizes) // 10))] * scale if sizes else _FINE / 1.2
        closer = min(2, scale * 1.3 * _FINE / finest, math.sqrt(_MAX_PIXELS / page.size))
        return self.find_at(page, closer) if closer > 1.3 * scale else strips

    def find_at(self, page: np.ndarray, scale: float) -> list[Strip]:
        small = shrunk(page, scale)
        self._network.infer(as_input(small), share_inputs=True, share_outputs=True)
        logits = self._network.get_output_tensor().data[0, 0]
        stretch = np.divide(page.shape, small.shape)[::-1]
        strips = []
        for outline in cv2.findContours((logits > _EDGE).view(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]:
            x, y, width, height = cv2.boundingRect(outline)
            patch = logits[y : y + height, x : x + width]
            is_hole = cv2.contourArea(outline, oriented=True) > 0
            if not is_hole and min(width, height) >= 2 and patch[patch > _EDGE].mean() > _CORE:
                strips.append(_strip(((outline[:, 0] + 0.5) * stretch).astype(np.float32), float(stretch.mean())))
        return strips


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
