"""Which way up a page is, and how far it leans."""

import math
from typing import NamedTuple

import numpy as np

from documents.appliances import geometry
from documents.appliances.ocr.alphabet import FOREIGN
from documents.appliances.ocr.readers import Readers
from documents.appliances.ocr.recognition import Style
from documents.appliances.ocr.small_recognition import has_run_of, picture_of, spelt
from documents.appliances.ocr.strips import Strip

_STYLE = Style(32, 0.75, 1)
_CLEAR = 10  # Letters and digits read beyond doubt, which settle the matter.


class Upright(NamedTuple):
    page: np.ndarray  # Turned by whole quarters. Strips are cut along their own angle, so it stays skewed.
    quarters: int
    skew: float
    strips: list[Strip]


def settle(readers: Readers, page: np.ndarray) -> Upright:
    """Turn a page the right way up, measure its skew, and find its lines."""
    strips, quarters = readers.detector.find(page), 0
    tall = sum(strip.height for strip in strips if strip.height > 2 * strip.width)
    if tall > sum(strip.width for strip in strips if strip.width > 2 * strip.height):
        page, quarters = np.ascontiguousarray(np.rot90(page)), 1
        strips = readers.detector.find(page)
    if _is_upside_down(readers, page, _sample(strips)):
        matrix = geometry.turn(page.shape[::-1], 180)[0]
        page, quarters = np.ascontiguousarray(page[::-1, ::-1]), quarters + 2
        strips = [strip.moved(matrix, 0) for strip in strips]
    skew = _skew(strips)
    # A short strip's own angle is mostly noise.
    strips = [strip if strip.width > 3 * strip.height else strip._replace(angle=skew) for strip in strips]
    return Upright(page, quarters, skew if _matters(skew, strips) else 0, strips)


def _sample(strips: list[Strip]) -> list[Strip]:
    """Pick the middles of a few lines from all over the page."""
    usual = float(np.median([strip.height for strip in strips])) if strips else 0
    fit = [strip for strip in strips if strip.width > 2.5 * strip.height and strip.height > 0.7 * usual]
    fit = fit if len(fit) >= 4 else strips
    chosen = [fit[index] for index in np.unique(np.linspace(0, len(fit), 7)[1:-1].astype(int))] if fit else []
    return [strip._replace(width=min(strip.width, 4.5 * strip.height)) for strip in chosen]


def _is_upside_down(readers: Readers, page: np.ndarray, sample: list[Strip]) -> bool:
    """Read the sample both ways up. PP-OCR's recogniser is asked where that leaves a doubt, as in Chinese."""
    _, small, large = readers
    ways = sample, [strip._replace(angle=strip.angle + 180) for strip in sample]
    chances = small.chances([picture_of(page, strip) for strips in ways for strip in strips])
    as_it_lies, turned = chances[: len(sample)], chances[len(sample) :]
    upright, reverse = (sum(spelt(line).legibility for line in lines) for lines in (as_it_lies, turned))
    if reverse < _CLEAR and any(has_run_of(FOREIGN, line) for line in as_it_lies):
        return False  # Upside down, an unknown script may pass for Latin.
    is_plain = max(upright, reverse) > max(_CLEAR, 3 * min(upright, reverse))
    if not is_plain:
        by_large = (large.read([large.picture(page, strip, _STYLE) for strip in strips]) for strips in ways)
        upright, reverse = np.add((upright, reverse), [sum(line.legibility for line in lines) for lines in by_large])
    return bool(reverse > 1.15 * upright + 0.5)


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
