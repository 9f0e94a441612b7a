"""The small recogniser's layers, and its training on drawn and real lines."""

import random
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
import torch
from torch import nn

from documents.appliances.ocr.alphabet import CHARACTERS, STAND_INS
from documents.appliances.ocr.small_recognition import ROWS, STEP, darkness
from documents.appliances.ocr.training import paper
from documents.appliances.ocr.training.drawing import Draughtsman
from documents.appliances.ocr.training.fitting import convolution, export, fit

_SHEETS, _SHEET_WIDTH = 12, 768  # Of one batch.
_REAL_SHARE = 0.23
_STAND_IN_WEIGHT = 0.25
_WIDTH = 160  # Features for each step.
_CLASSES = {character: number for number, character in enumerate(CHARACTERS, 1)}  # 0 is CTC's blank.


class Network(nn.Module):
    """Convolutions take the rows to one, and then look at the neighbouring letters."""

    def __init__(self) -> None:
        super().__init__()
        self.shapes = nn.Sequential(
            convolution(1, 16, (4, 4), (2, 2)),
            convolution(16, 48, stride=(2, 2)),
            convolution(48, 64, stride=(2, 1)),
            convolution(64, 96, stride=(2, 1)),
            convolution(96, _WIDTH, (2, 1)),
        )
        self.context = nn.ModuleList(convolution(_WIDTH, _WIDTH, (1, 3), reach=reach) for reach in (1, 2, 4, 1))
        self.classes = nn.Conv2d(_WIDTH, len(CHARACTERS) + 1, 1)

    def forward(self, sheets: torch.Tensor) -> torch.Tensor:
        features = self.shapes(sheets)
        for layer in self.context:
            features = features + layer(features)
        return self.classes(features)


class Batch(NamedTuple):
    sheets: np.ndarray
    labels: list[str]
    stand_ins: np.ndarray  # For each step of a line that one class stands for, that class. Elsewhere 0.


class Batches:
    """Sheets of lines that lie side by side, as they do when a page is read."""

    def __init__(self, dice: random.Random, real: paper.Paper) -> None:
        self._dice, self._real, self._draughtsman = dice, real.lines, Draughtsman(dice, real.sentences)
        self._waiting: list[paper.Line] = []

    def take(self) -> Batch:
        sheets, labels = np.zeros((_SHEETS, 1, ROWS, _SHEET_WIDTH), np.float32), [""] * _SHEETS
        stand_ins = np.zeros((_SHEETS, _SHEET_WIDTH // STEP), np.int64)
        for number, sheet in enumerate(sheets[:, 0]):
            left = self._dice.randrange(STEP)
            while line := self._fitting(_SHEET_WIDTH - left):
                right = left + line.picture.shape[1]
                sheet[:, left:right] = darkness(line.picture)
                if len(line.text) == 1 and line.text in STAND_INS:
                    stand_ins[number, left // STEP + 3 : max(0, right // STEP - 3)] = _CLASSES[line.text]
                left, labels[number] = right + 3 * STEP, f"{labels[number]} {line.text}".strip()
        return Batch(sheets, labels, stand_ins)

    def _fitting(self, room: int) -> paper.Line | None:
        """Take the oldest waiting line that fits."""
        while len(self._waiting) < 30:
            line = self._shown()
            if line.picture.shape[1] <= _SHEET_WIDTH - STEP:
                self._waiting.append(line)
        places = (place for place, line in enumerate(self._waiting) if line.picture.shape[1] <= room)
        place = next(places, None)
        return None if place is None else self._waiting.pop(place)

    def _shown(self) -> paper.Line:
        """Cut a line out as carelessly as a detector may, and stretch it."""
        dice = self._dice
        is_real = self._real and dice.random() < _REAL_SHARE
        picture, text = dice.choice(self._real) if is_real else self._draughtsman.line()
        if is_real:
            picture = self._varied(picture)
        height, width = picture.shape
        rows = paper.ROWS * (dice.triangular(0.82, 1.25, 1) if is_real else dice.triangular(0.85, 1.5, 1.1))
        left, right = (dice.uniform(0, paper.MARGIN + 2) for _ in range(2))
        across = ROWS / rows * (dice.uniform(0.65, 1.2) if is_real else dice.triangular(0.6, 1.35, 0.95))
        across = max(across, 1.85 * STEP * len(text) / width)
        size = (max(STEP, round((width - left - right) * across)), ROWS)
        slant, rise = dice.gauss(0, 0.04), dice.gauss(0, 1.5) / max(size[0], 60)
        top = (height - rows) / 2 + dice.gauss(0, 1.8) - rise * size[0] / 2
        matrix = np.array([[1 / across, slant, left - slant * ROWS / 2], [rise, rows / ROWS, top]])
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        return paper.Line(cv2.warpAffine(picture, matrix, size, flags=flags, borderMode=cv2.BORDER_REPLICATE), text)

    def _varied(self, picture: np.ndarray) -> np.ndarray:
        dice, kind = self._dice, self._dice.random()
        if kind < 0.25:
            change = dice.choice([cv2.erode, cv2.erode, cv2.dilate])
            thickened = change(picture, np.ones(dice.choice([(2, 2), (1, 2), (2, 1)]), np.uint8))
            picture = cv2.addWeighted(picture, 0.3, thickened, 0.7, 0)
        elif kind < 0.5:
            picture = cv2.GaussianBlur(picture, (5, 5), dice.uniform(0.5, 1.3))
        picture = cv2.LUT(picture, (255 * np.linspace(0, 1, 256) ** 2 ** dice.uniform(-0.8, 1.2)).astype(np.uint8))
        return self._draughtsman.grainy(picture) if dice.random() < 0.4 else picture


def train(network: Network, dice: random.Random, real: paper.Paper, minutes: float, start: Path | None) -> None:
    batches = Batches(dice, real)

    def loss_of_batch() -> torch.Tensor:
        sheets, labels, stand_ins = batches.take()
        scores = network(torch.from_numpy(sheets))[:, :, 0].permute(2, 0, 1).float()
        targets = torch.tensor([_CLASSES[character] for character in "".join(labels)])
        lengths = [len(scores)] * len(labels), list(map(len, labels))
        # CTC would leave most of a stand-in's steps blank. So they are taught one by one, and CTC is told their class.
        wanted = torch.from_numpy(stand_ins.T)
        at = torch.nonzero(wanted, as_tuple=True)
        throughout = nn.functional.cross_entropy(scores[at], wanted[at], reduction="sum")
        told = scores.index_put(at, 20.0 * nn.functional.one_hot(wanted[at], scores.shape[2])).log_softmax(2)
        loss = nn.functional.ctc_loss(told, targets, *lengths, reduction="sum", zero_infinity=True)
        return (loss + _STAND_IN_WEIGHT * throughout) / len(targets)

    fit(network, loss_of_batch, minutes, start)


def save(network: Network, path: Path) -> None:
    export(network, torch.zeros(1, 1, ROWS, _SHEET_WIDTH), [3], path, characters=CHARACTERS)
