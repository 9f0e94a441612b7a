"""Settles the case of Cyrillic words. Most of their letters differ from the capitals by size alone."""

import re

import numpy as np

from documents.appliances import ink
from documents.appliances.ocr.spelling import Spelling

_WORD = re.compile(r"[\u0400-\u04ff]{2,}")
_PLAINLY_SMALL = re.compile("[\u0430\u0431\u0435]")  # Small a, be and ie have shapes of their own.
_CAPITALS = re.compile(r"[\u0400-\u042f]+")
_PLAINLY_CAPITAL = re.compile("[\u0410\u0411\u0415]")
_SURE = 0.9
_RISE = 0.1  # Capitals rise above small letters by more than this share of their height.
_REACH = 8  # Columns to either side of where a letter was read.


def in_one_case(spelling: Spelling, picture: np.ndarray) -> Spelling:
    """Give each word one case after its first letter. Unsure capitals are small letters if they are no higher."""
    if spelling.text.isascii() or not _WORD.search(spelling.text):
        return spelling
    text, marks = _WORD.sub(_by_majority, spelling.text), ink.marks(picture)
    columns = ((spelling.steps + 0.5) * marks.shape[1] / spelling.length).astype(int)

    def ink_by_row(letters: re.Match[str]) -> np.ndarray:
        return marks[:, max(0, columns[letters.start()] - _REACH) : columns[letters.end() - 1] + _REACH].sum(axis=1)

    small = [word for word in _WORD.finditer(text) if word[0][1:].islower() and _PLAINLY_SMALL.search(word[0])]

    def by_height(capitals: re.Match[str]) -> str:
        is_sure = spelling.confidences[capitals.start() : capitals.end() + 1].min() > _SURE
        if is_sure or not small or _PLAINLY_CAPITAL.search(capitals[0]):
            return capitals[0]
        inked = ink_by_row(min(small, key=lambda word: abs(word.start() - capitals.start())))
        top, bottom = np.flatnonzero(inked >= 0.4 * inked.max())[[0, -1]].tolist()
        above = top - max(1, round(_RISE * (bottom - top)))
        return capitals[0] if above <= 0 or ink_by_row(capitals)[:above].any() else capitals[0].lower()

    return spelling._replace(text=_CAPITALS.sub(by_height, text))


def _by_majority(word: re.Match[str]) -> str:
    first, rest = word[0][0], word[0][1:]
    capitals = sum(map(str.isupper, rest))
    if len(rest) < 3:
        return word[0]
    if capitals > 0.7 * len(rest):
        return word[0].upper()
    return first + rest.lower() if capitals < len(rest) / 2 else word[0]
