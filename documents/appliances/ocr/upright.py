"""Which way up a page is, and how far it leans."""

import math
from itertools import chain
from typing import NamedTuple

import numpy as np

from documents.appliances import geometry
from documents.appliances.ocr import lines
from documents.appliances.ocr.detection import Detector
from documents.appliances.ocr.recognition import Recogniser
from documents.appliances.ocr.strips import Strip


class Upright(NamedTuple):
    page: np.ndarray  # Turned by whole quarters. Strips are cut along their own angle, so it stays skewed.
    quarters: int
    skew: float
    strips: list[Strip]
    sample: list[lines.Read]


def settle(detector: Detector, recogniser: Recogniser, page: np.ndarray) -> Upright:
    """Turn a page the right way up, measure its skew, and find its lines."""
    strips, quarters = detector.find(page), 0
    tall = sum(strip.height for strip in strips if strip.height > 2 * strip.width)
    if tall > sum(strip.width for strip in strips if strip.width > 2 * strip.height):
        page, quarters = np.ascontiguousarray(np.rot90(page)), 1
        strips = detector.find(page)
    chosen = _sample(strips)
    sample = lines.read(recogniser, page, chosen, lines.QUICK)
    if not _is_plain(sample):
        reverse = lines.read(recogniser, page, [s._replace(angle=s.angle + 180) for s in chosen], lines.QUICK)
        if _legibility(reverse) > 1.15 * _legibility(sample) + 0.5:
            matrix = geometry.turn(page.shape[::-1], 180)[0]
            page, quarters, sample = np.ascontiguousarray(page[::-1, ::-1]), quarters + 2, reverse
            strips = [strip.moved(matrix, 0) for strip in strips]
    skew = _skew(strips)
    # A short strip's own angle is mostly noise.
    strips = [strip if strip.width > 3 * strip.height else strip._replace(angle=skew) for strip in strips]
    return Upright(page, quarters, skew if _matters(skew, strips) else 0, strips, sample)


def _sample(strips: list[Strip]) -> list[Strip]:
    """Pick the middles of a few lines from all over the page, enough for one quick run of the network."""
    usual = float(np.median([strip.height for strip in strips])) if strips else 0
    fit = [strip for strip in strips if strip.width > 2.5 * strip.height and strip.height > 0.7 * usual]
    fit = fit if len(fit) >= 4 else strips
    chosen = [fit[index] for index in np.unique(np.linspace(0, len(fit), 6)[1:-1].astype(int))] if fit else []
    return [strip._replace(width=min(strip.width, 3.6 * strip.height)) for strip in chosen]


def _legibility(sample: list[lines.Read]) -> float:
    """Estimate how many letters and digits were read beyond doubt."""
    pairs = (zip(line.spelling.text, line.spelling.confidences.tolist(), strict=True) for line in sample)
    return sum(confidence**4 for character, confidence in chain.from_iterable(pairs) if character.isalnum())


def _is_plain(sample: list[lines.Read]) -> bool:
    return _legibility(sample) > max(14, 0.93 * sum(sum(map(str.isalnum, line.spelling.text)) for line in sample))


def _skew(strips: list[Strip]) -> float:
    """The median angle, where long lines count most."""
    long = sorted((strip.angle, strip.width**2) for strip in strips if strip.width > 3 * strip.height)
    if not long:
        return 0
    weights = np.cumsum([weight for _, weight in long])
    return round(long[int(np.searchsorted(weights, weights[-1] / 2))][0], 2)


def _matters(skew: float, strips: list[Strip]) -> bool:
    """Return whether a skew is real. A small rise along the longest line may be the detector's noise."""
    length = max((strip.width / strip.height for strip in strips), default=0)
    return abs(skew) > 0.15 and length * math.sin(math.radians(abs(skew))) > 0.12
