"""Reads lines with docpipe's own recogniser, which is some twenty times as quick as PP-OCR's."""

from functools import cached_property
from typing import Any

import numpy as np

from documents.appliances.ocr.alphabet import CHARACTERS, UNCLEAR
from documents.appliances.ocr.networks import SMALL_RECOGNISER, Model, Networks, ops
from documents.appliances.ocr.quantisation import quantised
from documents.appliances.ocr.spelling import Spelling
from documents.appliances.ocr.strips import Strip

ROWS = 32
STEP = 4  # The network gives one verdict for every four columns.
CLASSES = np.array(["", *CHARACTERS])  # The first is CTC's blank.
SPACE = 1 + CHARACTERS.index(" ")
_IS_ALPHANUMERIC = np.char.isalnum(CLASSES)
_GAP = 4 * STEP
_SHEET_WIDTHS = (256, 512, 1024, 2048)  # Each new shape costs the runtime time.
_OVERLAP = 64  # Columns to either side of a verdict that bear on it.
_MAX_WIDTH = 8192
_RUN, _RUN_SHARE = 8, 0.97  # Steps, and how much of them. Handwriting often comes close.
_LINE_SHARE = 0.4


class SmallRecogniser:
    def __init__(self, networks: Networks) -> None:
        self._networks = networks

    @cached_property
    def _network(self) -> Any:
        networks = self._networks
        return networks.load(SMALL_RECOGNISER, lambda: quantised(with_chances(networks), networks))

    def chances(self, pictures: list[np.ndarray]) -> list[np.ndarray]:
        """Give, for each picture of a line, the chance of each class at each step."""
        starts = np.cumsum([_OVERLAP, *(picture.shape[1] + _GAP for picture in pictures)]).tolist()
        end = starts.pop() - _GAP
        row = np.zeros((1, 1, ROWS, end + _SHEET_WIDTHS[-1]), np.float32)
        for start, picture in zip(starts, pictures, strict=True):
            row[..., start : start + picture.shape[1]] = darkness(picture)
        chances, done, edge = np.empty((row.shape[3] // STEP, len(CLASSES)), np.float32), _OVERLAP, _OVERLAP // STEP
        while done < end:
            width = next((each for each in _SHEET_WIDTHS if each >= end - done + 2 * _OVERLAP), _SHEET_WIDTHS[-1])
            sheet = np.ascontiguousarray(row[..., done - _OVERLAP : done - _OVERLAP + width])
            self._network.infer(sheet, share_inputs=True, share_outputs=True)
            answer = self._network.get_output_tensor().data[0, 0, edge:-edge]
            chances[done // STEP : done // STEP + len(answer)] = answer
            done += width - 2 * _OVERLAP
        return [chances[s // STEP : (s + p.shape[1]) // STEP] for s, p in zip(starts, pictures, strict=True)]


def with_chances(networks: Networks) -> Model:
    """Return the network with an output that is a row of chances for each step."""
    model = networks.read(SMALL_RECOGNISER)
    scores = ops.transpose(model.get_results()[0].input_value(0), [0, 2, 3, 1])
    return Model([ops.softmax(scores, 3).output(0)], model.get_parameters())


def picture_of(page: np.ndarray, strip: Strip, stretch: float = 1) -> np.ndarray:
    width = min(_MAX_WIDTH, STEP * max(4, round(strip.width / strip.height * ROWS * stretch / STEP)))
    return strip.resampled(page, (width, ROWS))


def darkness(picture: np.ndarray) -> np.ndarray:
    """Scale a line's picture so that its paper is 0 and its ink 1, whether dark on light or light on dark."""
    sample = np.sort(picture[2::3, ::3], axis=None, kind="stable")
    darkest, paper, lightest = sample[[len(sample) // 100, len(sample) // 2, -1 - len(sample) // 100]].tolist()
    contrast = paper - darkest if 2 * (paper - darkest) >= lightest - paper else paper - lightest
    return (np.float32(paper) - picture) / np.float32(contrast if abs(contrast) > 20 else 20)


def spelt(chances: np.ndarray) -> Spelling:
    """Take the likeliest class at each step. A character is as sure as the least sure step near it."""
    best = chances.argmax(axis=1)
    padded = np.concatenate(([0], best, [0]))
    before, after = padded[:-2], padded[2:]
    steps = np.flatnonzero((best != before) & (best != 0) & (best != SPACE))
    if not steps.size:
        return Spelling("", np.zeros(0), steps, len(best), "", np.zeros(0))
    borders = np.concatenate(([0], (steps[:-1] + steps[1:] + 1) // 2))
    confidences = np.minimum.reduceat(_sureness(chances, before, best, after), borders)
    # A space's chance is spread over the steps of its gap.
    spaced = 1 - np.multiply.reduceat(1 - chances[:, SPACE], steps)[:-1]
    gaps = np.flatnonzero(spaced > 0.5)
    # Between letters or digits, a space that may be missing or too many changes both words.
    is_solid = _IS_ALPHANUMERIC[best[steps]]
    spacing = np.where(is_solid[:-1] & is_solid[1:], np.maximum(spaced, 1 - spaced) ** 2, 1)
    confidences[:-1] = np.minimum(confidences[:-1], spacing)
    confidences[gaps + 1] = np.minimum(confidences[gaps + 1], spacing[gaps])
    classes = np.concatenate((best[steps], np.full(len(gaps), SPACE)))
    order = np.concatenate((np.arange(len(steps)), gaps + 0.5)).argsort()
    confidences = np.concatenate((confidences, spaced[gaps]))[order]
    classes, steps = classes[order], np.concatenate((steps, (steps[gaps] + steps[gaps + 1]) // 2))[order]
    text = "".join(CLASSES[classes].tolist())
    return Spelling(text, confidences, steps, len(best), " " * len(text), np.zeros(len(text)))


def _sureness(chances: np.ndarray, before: np.ndarray, best: np.ndarray, after: np.ndarray) -> np.ndarray:
    """Add up, for each step, the chances of the classes that would give the same letters as its best one."""
    steps = np.arange(len(best))
    nothing = chances[:, 0] + chances[:, SPACE]
    is_letter = (best != 0) & (best != SPACE)
    # A letter beside a blank may reach into it, unless that would merge a doubled letter.
    reach = sum(chances[steps, side] * ((side != 0) & (side != SPACE)) for side in (before, after)) * (before != after)
    # A letter may give way to a blank if a neighbouring step holds it, unless that would double it.
    held = chances[np.maximum(steps - 1, 0), best] + chances[np.minimum(steps + 1, len(best) - 1), best]
    own = chances[steps, best] + nothing * np.minimum(1, held) * ((before != best) | (after != best))
    return np.minimum(1, np.where(is_letter, own, nothing + reach))


def steps_of(characters: str, chances: np.ndarray) -> float:
    """Return about how many steps of a line are these characters'."""
    return float(shares_of(characters, chances).sum())


def has_run_of(characters: str, chances: np.ndarray) -> bool:
    """Return whether these characters plainly fill a stretch that is wider than one letter, or much of the line."""
    shares = shares_of(characters, chances)
    is_scattered = shares.sum() > max(2 * _RUN, _LINE_SHARE * len(shares), 4 * steps_of(UNCLEAR, chances))
    return bool(is_scattered or np.convolve(shares, np.ones(_RUN)).max() > _RUN_SHARE * _RUN)


def shares_of(characters: str, chances: np.ndarray) -> np.ndarray:
    """Return these characters' chance at each step."""
    return chances[:, [1 + CHARACTERS.index(character) for character in characters]].sum(axis=1)
