"""Finds pen strokes and printed lines that run through a scanned line of text."""

import math
import re

import cv2
import numpy as np

from documents.appliances import ink
from documents.appliances.ocr.lines import Read

_FIGURES = re.compile(r"\d\D{0,3}\d")
_ROWS = 40  # A line is looked at in a picture of this height, where a digit is about 22 rows high.
_LENGTH = 75  # Of a stroke, at least: about four digits.
_SLOPES = (0, 0.03, -0.03, 0.06, -0.06, 0.1, -0.1, 0.15, -0.15, 0.2, -0.2)
_FAINT = 0.35  # Of the print's darkness. A coloured pen is paler than print.
_THICKEST = 7  # In rows.
_BARE = 0.11  # The least share of a stroke that lies between letters. Letters that run together have no such part.
_STEM = 4.5  # In rows: how far a letter that crosses the stroke reaches above and below it, at least.
_CROSSED = 0.12  # The least share of a stroke that letters cross. None cross a rule or an underline.


def strokes(page: np.ndarray, line: Read) -> list[tuple[float, float]]:
    """Find the strokes through a line, each as its start and end in fractions of the line.

    Only lines with figures are looked at. Blurred letters run together too much like a stroke.
    """
    width = round(line.strip.width / line.strip.height * _ROWS)
    if not _LENGTH < width < 100 * _ROWS or not _FIGURES.search(line.spelling.text):
        return []
    picture = line.strip.resampled(page, (width, _ROWS))
    shades = np.sort(picture[::2, ::2], axis=None, kind="stable")
    darkest, paper = shades[[len(shades) * 3 // 100, len(shades) * 3 // 4]].tolist()
    dark = picture < math.ceil(paper - _FAINT * (paper - darkest))
    unbroken = ink.runs(dark[_ROWS // 5 : -_ROWS // 5].any(axis=0))
    found = []
    for start, end in unbroken[unbroken[:, 1] - unbroken[:, 0] >= _LENGTH].tolist():
        crossed = _crossed(dark[:, start:end].astype(np.uint8))
        found += [((start + left) / width, (start + right) / width) for left, right in ink.runs(crossed).tolist()]
    return found


def _crossed(dark: np.ndarray) -> np.ndarray:
    """Mark the columns that have a stroke through their letters."""
    thickness = dark[_ROWS // 8 : -_ROWS // 8].sum(axis=0)
    is_bare = thickness <= _THICKEST
    crossed = np.zeros(dark.shape[1], bool)
    if is_bare.mean() < _BARE:
        return crossed
    thickened = cv2.dilate(dark, np.ones((2, 1), np.uint8))
    widened = cv2.dilate(dark, np.ones((1, 3), np.uint8)).view(bool)  # So that a slanted stem fills a column.
    rows = np.arange(_ROWS)[:, None]
    for slope in _SLOPES:
        straight = cv2.morphologyEx(thickened, cv2.MORPH_OPEN, _segment(slope), borderValue=[0])
        straight[: _ROWS // 5] = straight[-_ROWS // 5 :] = 0
        for left, right in ink.runs(straight.max(axis=0) > 0).tolist():
            stroke, inked = straight[:, left:right], widened[:, left:right]
            middle = (stroke * rows).sum(axis=0) / stroke.sum(axis=0)
            stems = (inked | (np.abs(rows - middle) > _STEM)).all(axis=0)
            is_through = stems.mean() >= _CROSSED and abs(middle.mean() - _ROWS / 2) < _ROWS / 6
            crossed[left:right] |= right - left >= _LENGTH and is_through and is_bare[left:right].mean() >= _BARE
    # The stroke goes on where it bends or nears the letters' edge, since no gap parts them there.
    return crossed | (crossed.mean() > 0.5)


def _segment(slope: float) -> np.ndarray:
    half = _LENGTH // 2
    reach = round(abs(slope) * half)
    kernel = np.zeros((2 * reach + 1, _LENGTH), np.uint8)
    kernel[reach + np.rint(slope * np.arange(-half, half + 1)).astype(int), np.arange(_LENGTH)] = 1
    return kernel
