"""The small detector's layers, and its training to mark what PP-OCR's detector marks."""

import random
from pathlib import Path

import cv2
import numpy as np
import torch
from torch import nn

from documents.appliances.ocr.detection import Detector, first_scale, shade, shrunk
from documents.appliances.ocr.networks import Networks
from documents.appliances.ocr.training.drawing import Draughtsman
from documents.appliances.ocr.training.fitting import convolution, export, fit
from documents.appliances.ocr.training.paper import Paper

_LESSONS_A_MINUTE = 100  # Pages that PP-OCR marks, for each minute of training.
_CROPS, _CROP = 12, 192  # Of one batch.
_DRAWN_SHARE = 0.3
_TIGHT_SHARE = 0.2  # Of drawn tables: a line printer's, whose rows are so close and alike that columns look like lines.


class Network(nn.Module):
    """Looks at a quarter, an eighth and a sixteenth of the size, and answers in blocks of 4 x 4 pixels."""

    def __init__(self) -> None:
        super().__init__()
        self.fine = nn.Sequential(convolution(1, 16, (5, 5), (4, 4)), convolution(16, 16))
        self.middle = nn.Sequential(convolution(16, 32, stride=(2, 2)), convolution(32, 32))
        self.coarse = nn.Sequential(
            convolution(32, 64, stride=(2, 2)), convolution(64, 64, reach=2), convolution(64, 32, reach=2)
        )
        self.middle_out = nn.Sequential(convolution(32, 32), convolution(32, 16, (1, 1)))
        self.fine_out = nn.Sequential(convolution(16, 16), nn.Conv2d(16, 16, 3, padding=1), nn.PixelShuffle(4))
        self.doubled = nn.Upsample(scale_factor=2)

    def forward(self, picture: torch.Tensor) -> torch.Tensor:
        fine = self.fine(picture)
        middle = self.middle(fine)
        middle = self.middle_out(middle + self.doubled(self.coarse(middle)))
        return self.fine_out(fine + self.doubled(middle))


class Batches:
    def __init__(self, dice: random.Random, real: Paper, count: int) -> None:
        self._dice, self._draughtsman = dice, Draughtsman(dice, real.sentences)
        teacher = Detector(Networks({}))
        self._lessons = []
        for _ in range(count):
            is_drawn = not real.pages or dice.random() < _DRAWN_SHARE
            picture = self._as_it_lay(self._drawn_page() if is_drawn else dice.choice(real.pages))
            self._lessons.append(np.stack([picture, teacher.logits(picture) > teacher.edge]))

    def take(self) -> tuple[np.ndarray, np.ndarray]:
        crops = np.stack([self._crop() for _ in range(_CROPS)])
        return shade(crops[:, :1]), crops[:, 1:].astype(np.float32)

    def _crop(self) -> np.ndarray:
        dice = self._dice
        while True:
            lesson = dice.choice(self._lessons)
            top, left = (min(max(0, dice.randint(-40, side - _CROP + 40)), side - _CROP) for side in lesson.shape[1:])
            crop = lesson[:, top : top + _CROP, left : left + _CROP]
            if min(top, left) >= 0 and (crop[1].mean() > 0.02 or dice.random() < 0.25):
                break
        picture, marks = np.rot90(crop, dice.choice([0] * 17 + [1, 2, 3]), (1, 2))
        if dice.random() < 0.5:
            contrast = dice.uniform(0.3, 1)
            levels = np.linspace(0, 1, 256) ** 2 ** dice.uniform(-0.6, 0.8) * contrast + dice.uniform(0, 1 - contrast)
            picture = cv2.LUT(picture, (255 * (1 - levels if dice.random() < 0.06 else levels)).astype(np.uint8))
        return np.stack([self._draughtsman.grainy(picture) if dice.random() < 0.2 else picture, marks])

    def _as_it_lay(self, page: np.ndarray) -> np.ndarray:
        """Turn a page a little, or much, and shrink it about as far as reading would."""
        dice = self._dice
        angle = dice.choice([0, dice.gauss(0, 0.7), dice.gauss(0, 0.7), dice.gauss(0, 2), dice.gauss(0, 15)])
        matrix = cv2.getRotationMatrix2D((page.shape[1] / 2, page.shape[0] / 2), angle, dice.choice([1, 1, 0.9]))
        page = cv2.warpAffine(page, matrix, page.shape[::-1], borderValue=[dice.choice([255, 255, 160, 30])])
        return shrunk(page, first_scale(page) * dice.triangular(0.85, 1.5, 1))

    def _drawn_page(self) -> np.ndarray:
        """Draw rows of made-up lines, in all scripts and sizes, some of them as a table."""
        dice, ink = self._dice, np.zeros((1500, 1060), np.uint8)
        top = 30
        while top < 1200:
            scale = dice.choice([0.4, 0.5, 0.5, 0.6, 0.6, 0.7, 0.7, 0.9, dice.uniform(1, 2.5)])
            is_tight = scale < 1 and dice.random() < _TIGHT_SHARE
            pitch = round(30 * scale * (dice.uniform(0.88, 1.12) if is_tight else dice.uniform(1.12, 1.9)))
            is_ruled = not is_tight and dice.random() < 0.3
            columns = sorted(dice.sample(range(20, 1000, 60), dice.randint(1, 5)))
            repeated = {left: [self._in_capitals() for _ in range(dice.randint(1, 3))] for left in columns if is_tight}
            for _ in range(dice.randint(1, 9 if is_tight else 5) if scale < 1 else 1):
                for left, right in zip(columns, [*columns[1:], 1060], strict=True):
                    line = dice.choice(repeated[left]) if is_tight else self._draughtsman.clean_line()[0]
                    line = cv2.resize(line, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
                    line = line[:, : right - left - 10]
                    place = ink[top : top + len(line), left : left + line.shape[1]]
                    np.maximum(place, line, out=place)
                    if is_ruled:
                        rule = top + round(28 * scale) - pitch // 2
                        cv2.rectangle(ink, (left, rule), (right, rule + pitch), [200])
                top += pitch
            top += dice.randint(10, 60)
        return 255 - ink

    def _in_capitals(self) -> np.ndarray:
        return next(ink for ink, text in iter(self._draughtsman.clean_line, None) if text == text.upper())


def train(network: Network, dice: random.Random, real: Paper, minutes: float, start: Path | None) -> None:
    batches = Batches(dice, real, round(_LESSONS_A_MINUTE * minutes) + 1)

    def loss_of_batch() -> torch.Tensor:
        pictures, marks = map(torch.from_numpy, batches.take())
        return nn.functional.binary_cross_entropy_with_logits(network(pictures).float(), marks)

    fit(network, loss_of_batch, minutes, start)


def save(network: Network, path: Path) -> None:
    export(network, torch.zeros(1, 1, _CROP, _CROP), [2, 3], path)
