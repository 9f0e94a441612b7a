"""Signs, in a text layer's words alone, that they are not what the page shows."""

import re
import unicodedata

import cv2
import numpy as np

from documents.appliances import ink

_UNMAPPED = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\uf8ff\ufffd-\uffff\U000f0000-\U0010ffff]")
_ODD_WORD = re.compile(r'\w[!"#$%*<>^`{|}~\\\[\]]+\w|[!#$%&*+<=>^]{2}\w|\w[!#$%&*+<=>^]{2}|[a-z][A-Z]+[a-z]+[A-Z]')
_LONG_WORD = re.compile(r"\b[^\W\d_]{4,}\b")
_SAMPLE = 300
_MAX_OVERPRINTED = 2000


def is_garbage(words: list[str]) -> bool:
    """Return whether a font's codes lead to other characters than its glyphs show."""
    if _UNMAPPED.search("".join(words)):
        return True
    sample = [word for word in words[:: 1 + len(words) // _SAMPLE] if any(map(str.isalnum, word))]
    long = "".join(_LONG_WORD.findall(" ".join(sample))).lower()
    letters = unicodedata.normalize("NFD", long).encode("ascii", "ignore")
    if len(letters) > 60 and sum(map(letters.count, b"aeiouy")) < 0.2 * len(letters):
        return True
    return sum(bool(_ODD_WORD.search(word)) for word in sample) > 0.3 * len(sample)


def repeats(words: list[str], boxes: np.ndarray, level: np.ndarray) -> set[int] | None:
    """Return the indexes of the words that are drawn a second time, for boldness or a shadow.

    Return None when two different words share a place. That is the trace of a correction painted over the page, and
    either may be the hidden one. Boxes are in pixels, and `level` says which words are horizontal.
    """
    suspects = np.flatnonzero(level)[_crowded(boxes[level])] if level.any() else np.array([], int)
    found: set[int] = set()
    if len(suspects) > _MAX_OVERPRINTED:
        return None  # Comparing them would take longer than OCR.
    places = boxes[suspects]
    for index in suspects.tolist():
        for other in suspects[_collide(boxes[index], places) & (suspects > index)].tolist():
            if words[other] == words[index]:
                found.add(other)
            elif any(map(str.isalnum, words[index])) and any(map(str.isalnum, words[other])):
                return None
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
