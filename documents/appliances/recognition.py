"""Reads pictures of single lines."""

from typing import NamedTuple

import cv2
import numpy as np

from documents.appliances.networks import Networks, openvino

HEIGHT = 48
STEP = 8  # The network gives one verdict for every eight columns.


class Spelling(NamedTuple):
    """A line's characters, each with its confidence and its place as a fraction of the line's width."""

    text: str
    confidences: np.ndarray
    places: np.ndarray

    @property
    def confidence(self) -> float:
        return float(self.confidences.mean()) if self.text else 0.0


class Recogniser:
    def __init__(self, networks: Networks) -> None:
        model = networks.read("rec")
        self._alphabet = np.array(["", *model.get_rt_info(["framework", "character"]).astype(str).split("\n"), " "])
        self._network = networks.compile(model)

    def read(self, lines: list[np.ndarray], squeeze: float = 1) -> list[Spelling]:
        return [self._read(line, squeeze) for line in lines]

    def _read(self, line: np.ndarray, squeeze: float) -> Spelling:
        width = max(16, round(line.shape[1] * HEIGHT / line.shape[0] * squeeze))
        unit = 32 if width < 320 else 64 if width < 960 else 128
        batch = np.zeros((1, 3, HEIGHT, -(-width // unit) * unit), np.float32)
        batch[..., :width] = cv2.resize(line, (width, HEIGHT)) / np.float32(127.5) - 1
        scores = self._network.infer(batch, share_outputs=True)[0][0]
        best = scores.argmax(axis=1)
        at = np.flatnonzero((best != 0) & (best != np.r_[0, best[:-1]]))
        return Spelling("".join(self._alphabet[best[at]]), scores[at, best[at]], (at + 0.5) * STEP / width)
