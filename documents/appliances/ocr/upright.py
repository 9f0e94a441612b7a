"""Which way up a page is, and how far it leans."""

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
    strips, quarters = detector.find(page), 0
    tall = sum(strip.height for strip in strips if strip.height > 2 * strip.width)
    if tall > sum(strip.width for strip in strips if strip.width > 2 * strip.height):
        page, quarters = np.ascontiguousarray(np.rot90(page)), 1
        strips = detector.find(page)
    chosen = _sample(strips)
    sample = lines.read(recogniser, page, chosen, lines.QUICK)
    if _sureness(sample) < 0.985:
        reverse = lines.read(recogniser, page, [s._replace(angle=s.angle + 180) for s in chosen], lines.QUICK)
        if _sureness(reverse) > _sureness(sample) + 0.02:
            matrix = geometry.turn(page.shape[::-1], 180)[0]
            page, quarters, sample = np.ascontiguousarray(page[::-1, ::-1]), quarters + 2, reverse
            strips = [strip.moved(matrix, 0) for strip in strips]
    skew = _skew(strips)
    # A short strip's own angle is mostly noise.
    strips = [strip if strip.width > 3 * strip.height else strip._replace(angle=skew) for strip in strips]
    return Upright(page, quarters, skew if abs(skew) > 0.15 else 0, strips, sample)


def _sample(strips: list[Strip]) -> list[Strip]:
    """The middles of a few lines from all over the page: enough to fill a small sheet."""
    long = [strip for strip in strips if strip.width > 3.5 * strip.height] or strips
    chosen = [long[index] for index in np.unique(np.linspace(0, len(long), 6)[1:-1].astype(int))] if long else []
    return [strip._replace(width=min(strip.width, 3.6 * strip.height)) for strip in chosen]


def _sureness(sample: list[lines.Read]) -> float:
    return float(np.mean([line.spelling.confidence for line in sample])) if sample else 1


def _skew(strips: list[Strip]) -> float:
    """The median angle, where long lines count most."""
    long = sorted((strip.angle, strip.width**2) for strip in strips if strip.width > 3 * strip.height)
    if not long:
        return 0
    weights = np.cumsum([weight for _, weight in long])
    return round(long[int(np.searchsorted(weights, weights[-1] / 2))][0], 2)
