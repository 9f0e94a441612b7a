"""Reads pictures of single lines.

Lines of any width are laid side by side on sheets of a few fixed widths, because the runtime needs longer to prepare a
new shape than to read a line. A mask keeps attention within each line.
"""

from functools import cached_property
from typing import Any, NamedTuple

import cv2
import numpy as np

from documents.appliances.ocr.networks import Model, Networks, as_input, nodes, ops, source
from documents.appliances.ocr.quantisation import quantised
from documents.appliances.ocr.spelling import Speller, Spelling
from documents.appliances.ocr.strips import Strip
from documents.appliances.protocol import Failure

STEP = 8  # The network gives one verdict for every eight columns.
_SHEET_WIDTHS = tuple(range(192, 1537, 192))
_MAX_WIDTH = 4 * 1536
_GATE = 15  # For the default model: 96% of a Latin page's steps score higher, and few Chinese characters do.
_GAP = 2 * STEP
_PITCH = 0.35  # Of 48 rows: the width that the network needs for a character.


class Style(NamedTuple):
    """How a line is shown to the network, which was trained on 48 rows and unstretched letters."""

    rows: int = 48
    share: float = 1  # Of the strip's height.
    stretch: float = 1

    def picture(self, page: np.ndarray, strip: Strip) -> np.ndarray:
        line = strip.cut(page, self.share)
        width = min(_MAX_WIDTH, STEP * max(2, round(strip.width / strip.height * 48 * self.stretch / STEP)))
        method = cv2.INTER_AREA if len(line) > 1.5 * self.rows else cv2.INTER_LINEAR
        return cv2.resize(line, (width, self.rows), interpolation=method)


def stretch_for(characters: int, aspect: float) -> float:
    """Return the least stretch that leaves room for so many characters in a strip of this width over height."""
    return min(max(_PITCH * (characters + 1) / aspect, 0.6), 1.4)


def trunk(model: Model) -> Model:
    """Return the network without its output layer, for lines of any height.

    It gets a second input, which says to which line each step belongs.
    """
    features = source(source(source(model.get_results()[0]))).input_value(0)
    model.reshape([1, 3, -1, -1])
    for pool in nodes(model, "AvgPool"):
        pool.set_attribute("kernel", [1, 2])
        pool.set_attribute("strides", [1, 2])
        pool.input(0).replace_source_output(ops.reduce_mean(pool.input_value(0), [2], True).output(0))
    owners = ops.parameter([1, 1, -1], np.float32)
    foreign = ops.not_equal(ops.unsqueeze(owners, 3), ops.unsqueeze(owners, 2))
    mask = ops.multiply(ops.convert(foreign, np.float32), np.float32(-1e4))
    for attention in nodes(model, "Softmax")[:-1]:
        attention.input(0).replace_source_output(ops.add(attention.input_value(0), mask).output(0))
    return Model([features], [*model.get_parameters(), owners])


class Recogniser:
    """PP-OCR's recogniser, or the operator's. It is loaded when it is first needed."""

    def __init__(self, networks: Networks) -> None:
        self._networks, self.is_default = networks, not networks.chosen("rec")
        if not self.is_default:
            self._speller  # noqa: B018  An unfit model is refused at the start.

    @cached_property
    def _speller(self) -> Speller:
        model = self._networks.read("rec")
        if not model.has_rt_info(["framework", "character"]):
            raise Failure("unavailable", "The recognition model lists no characters. Use one exported for RapidOCR.")
        bias = source(source(model.get_results()[0]))
        characters = model.get_rt_info(["framework", "character"]).astype(str).rstrip("\n").split("\n")
        gate = _GATE if self.is_default else np.inf
        return Speller(characters, source(source(bias), 1).get_data(), source(bias, 1).get_data(), gate)

    @cached_property
    def _network(self) -> Any:
        networks = self._networks
        return networks.load("rec", lambda: quantised(trunk(networks.read("rec")), networks))

    def picture(self, page: np.ndarray, strip: Strip, style: Style) -> np.ndarray:
        """Cut out a line for the network.

        The styles that save time are measured on the default model. Another gets lines as it was trained on them.
        """
        return (style if self.is_default else Style(stretch=max(1, style.stretch))).picture(page, strip)

    def read(self, lines: list[np.ndarray], *, only_latin: bool = False) -> list[Spelling]:
        """Spell out pictures of lines, which must all have the height of one `Style`. Latin alone is quicker."""
        if not lines:
            return []
        features: dict[int, np.ndarray] = {}
        for sheet in _sheets([line.shape[1] for line in lines]):
            features.update(zip(sheet, self._features([lines[index] for index in sheet]), strict=True))
        return self._speller.spell([features[index] for index in range(len(lines))], only_latin and self.is_default)

    def _features(self, lines: list[np.ndarray]) -> list[np.ndarray]:
        starts = np.cumsum([0, *(line.shape[1] + _GAP for line in lines)]).tolist()
        used = starts.pop() - _GAP
        width = next((width for width in _SHEET_WIDTHS if width >= used), -(-used // 768) * 768)
        sheet = np.full((len(lines[0]), width), 128, np.uint8)
        owners = np.full((1, 1, width // STEP), -1, np.float32)
        steps = []
        for owner, (start, line) in enumerate(zip(starts, lines, strict=True)):
            sheet[:, start : start + line.shape[1]] = line
            steps.append(slice(start // STEP, (start + line.shape[1]) // STEP))
            owners[..., steps[-1]] = owner
        features = self._network.infer([as_input(sheet), owners], share_inputs=True)[0][0]
        return [features[step] for step in steps]


def _sheets(widths: list[int]) -> list[list[int]]:
    """Pack lines side by side onto sheets: the widest first, each on the first recent sheet that has room."""
    sheets: list[list[int]] = []
    room: list[int] = []
    for index in sorted(range(len(widths)), key=lambda index: -widths[index]):
        recent = range(max(0, len(room) - 100), len(room))
        place = next((place for place in recent if room[place] >= widths[index]), len(room))
        if place == len(room):
            sheets.append([])
            room.append(max(_SHEET_WIDTHS[-1], -(-widths[index] // 768) * 768))
        sheets[place].append(index)
        room[place] -= widths[index] + _GAP
    return sheets
