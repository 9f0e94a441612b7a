"""Signs, in a text layer's words alone, that they are not what the page shows."""

import re
import unicodedata
from typing import NamedTuple

import cv2
import numpy as np

from documents.appliances import ink
from documents.appliances.glyphs import Glyphs

_ODD_WORD = re.compile(r'\w[!"#$%*<>^`{|}~\\\[\]]+\w|[!#$%&*+<=>^]{2}\w|\w[!#$%&*+<=>^]{2}|[a-z][A-Z]+[a-z]+[A-Z]')
_LONG_WORD = re.compile(r"\b[^\W\d_]{4,}\b")
_SAMPLE = 300
_MAX_OVERPRINTED = 2000
_MOST_UNNAMED = 0.15  # The share of a font's glyphs. A good font lacks names for a few variants of its punctuation.
_MOST_CONTROLS = 2  # More kinds of control characters mean that a font's codes are the numbers of its glyphs.


class Overlaps(NamedTuple):
    """Indexes of words that share a place."""

    repeated: set[int]  # Drawn a second time, for boldness or a shadow.
    contested: set[int]  # They differ, as where a correction is painted over the page. Either may be the hidden one.


def is_unnamed(codes: np.ndarray) -> np.ndarray:
    """Mark the codes that stand for no character which could be shown."""
    is_private = ((codes >= 0xD800) & (codes < 0xF900)) | (codes >= 0xF0000)
    return _is_control(codes) | is_private | ((codes >= 0xFFFD) & (codes <= 0xFFFF))


def _is_control(codes: np.ndarray) -> np.ndarray:
    return (codes < 0x20) | ((codes >= 0x7F) & (codes < 0xA0))


def in_false_fonts(glyphs: Glyphs, unnamed: np.ndarray, words: list[str], firsts: np.ndarray) -> np.ndarray:
    """Mark the glyphs of each font that leaves so many `unnamed` that its other names cannot be believed."""
    false = np.zeros(len(unnamed), bool)
    for font in set(glyphs.fonts[unnamed].tolist()):
        its = glyphs.fonts == font
        controls = set(glyphs.codes[its & _is_control(glyphs.codes)].tolist())
        its_words = [words[index] for index in np.flatnonzero(its[firsts]).tolist()]
        if unnamed[its].mean() > _MOST_UNNAMED or len(controls) > _MOST_CONTROLS or is_garbage(its_words):
            false |= its
    return false


def is_garbage(words: list[str]) -> bool:
    """Return whether a font's codes lead to other characters than its glyphs show."""
    sample = [word for word in words[:: 1 + len(words) // _SAMPLE] if any(map(str.isalnum, word))]
    long = "".join(_LONG_WORD.findall(" ".join(sample))).lower()
    letters = unicodedata.normalize("NFD", long).encode("ascii", "ignore")
    if len(letters) > 60 and sum(map(letters.count, b"aeiouy")) < 0.2 * len(letters):
        return True
    odd = [word for word in sample if not (word.isalnum() and word[1:].islower()) and _ODD_WORD.search(word)]
    return len(odd) > 0.3 * len(sample)


def overlaps(words: list[str], boxes: np.ndarray, level: np.ndarray) -> Overlaps | None:
    """Find the words that share a place, or return None when comparing them would take longer than OCR.

    Boxes are in pixels, and `level` says which words are horizontal.
    """
    suspects = np.flatnonzero(level)[_crowded(boxes[level])] if level.any() else np.array([], int)
    if len(suspects) > _MAX_OVERPRINTED:
        return None
    found, places = Overlaps(set(), set()), boxes[suspects]
    for index in suspects.tolist():
        for other in suspects[_collide(boxes[index], places) & (suspects > index)].tolist():
            if words[other] == words[index]:
                found.repeated.add(other)
            elif any(map(str.isalnum, words[index])) and any(map(str.isalnum, words[other])):
                found.contested.update((index, other))
    return found


def _crowded(boxes: np.ndarray) -> np.ndarray:
    """Mark the boxes whose middle part meets another's. They are counted on a raster, which takes linear time."""
    inset = (boxes[:, 3:] - boxes[:, 1:2]) * (0.05, 0.27, -0.05, -0.27)
    cores = np.clip(np.rint((boxes + inset) / 2), 0, 4000).astype(int)
    left, top, right, bottom = cores.T
    corners = np.zeros((cores[:, 1::2].max() + 1, cores[:, ::2].max() + 1), np.float32)
    for rows, columns, sign in ((top, left, 1), (top, right, -1), (bottom, left, -1), (bottom, right, 1)):
        np.add.at(corners, (rows, columns), sign)
    return ink.amounts(cv2.integral(corners, sdepth=cv2.CV_32F)[1:, 1:] > 1, cores) > 0


def _collide(box: np.ndarray, others: np.ndarray) -> np.ndarray:
    height, heights = box[3] - box[1], others[:, 3] - others[:, 1]
    shared = np.minimum(box[2:], others[:, 2:]) - np.maximum(box[:2], others[:, :2])
    narrower = np.minimum(min(box[2] - box[0], 2 * height), others[:, 2] - others[:, 0])
    alike = (heights < 2 * height) & (height < 2 * heights)  # A watermark corrects nothing.
    return alike & (shared[:, 0] > 0.5 * narrower) & (shared[:, 1] > 0.55 * np.minimum(height, heights))
