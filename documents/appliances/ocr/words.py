"""Cuts a line that was read into words, with boxes that fit their ink."""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import chain, pairwise
from statistics import median
from typing import NamedTuple

import numpy as np

from documents.appliances import ink
from documents.appliances.ocr.lines import Read
from documents.appliances.results import Word

_GAP = 0.5  # Of the strip's height. Whatever is further apart is two words, whether or not a space was read.
_PAPER = 6  # Columns beyond a line's ends. Else the hollow of a last "G" could be a wider gap than the margin.
_SHORTEST = 4  # The characters of a value, at least.
_SURE, _TOSS_UP = 0.97, 0.7
_DIGIT_IN_WORD = re.compile(r"(?<=[A-Z])0(?=[A-Z])|^0(?=[A-Za-z]{3})|(?<=[a-z])1|(?<=[A-Z])1(?=[a-z])")
_LETTER_IN_NUMBER = re.compile(r"(?<=[\d.,])[OoIl](?=[\d.,]|$)")
_LOOK_ALIKES = {"0": "O", "1": "l", "O": "0", "o": "0", "I": "1", "l": "1"}


class Piece(NamedTuple):
    """A word, with its ends as fractions of the line."""

    text: str
    confidence: float
    left: float
    right: float
    rare_chance: float  # That a letter from outside western Europe was missed in it.


def split(line: Read, stroke_ends: Sequence[float] = ()) -> list[Piece]:
    """Split a line into words at its spaces and wide gaps.

    A stroke that runs on to the next word hides the gap, so `stroke_ends`, as fractions of the line, part words too.
    """
    spelling, width, height = line.spelling, len(line.inked), line.strip.height / line.strip.width
    places = (spelling.steps + 0.5) * (width / spelling.length)
    clear = ink.runs(~np.pad(line.inked, _PAPER)) - _PAPER
    spans = _spans(spelling.text, places, clear[clear[:, 1] - clear[:, 0] > _GAP * height * width])
    for cut in (int(places.searchsorted(end * width)) for end in stroke_ends):
        parted = ([(a, cut), (cut, b)] if a + _SHORTEST <= cut <= b - _SHORTEST else [(a, b)] for a, b in spans)
        spans = list(chain.from_iterable(parted))
    if not spans:
        return []
    reach, gaps, at, sure = 0.55 * height * width, clear.tolist(), places.tolist(), spelling.confidences.tolist()
    rare = spelling.rare_chances.tolist()
    borders = [_widest(gaps, at[end - 1], at[start]) for (_, end), (start, _) in pairwise(spans)]
    first, last = at[spans[0][0]], at[spans[-1][1] - 1]
    lefts = [_widest(gaps, -first, first)[1], *(right for _, right in borders)]
    rights = [*(left for left, _ in borders), _widest(gaps, last, 2 * width - last)[0]]
    return [
        Piece(
            _in_context(spelling.text[start:end], sure[start:end]),
            min(sure[start:end]),
            max(at[start] - reach, min(left, at[start] - 1)) / width,
            min(at[end - 1] + reach, max(right, at[end - 1] + 1)) / width,
            max(rare[start:end]),
        )
        for (start, end), left, right in zip(spans, lefts, rights, strict=True)
    ]


def share_read(lines: list[tuple[Read, list[Piece]]]) -> float:
    """Return the share of the lines' ink that lies within words read with confidence.

    The network passes over letters it does not know in silence, so its confidence alone would not tell.
    """
    read = total = 0.0
    usual = np.median([line.strip.height for line, pieces in lines if pieces] or [0])
    for line, pieces in lines:
        width, text = len(line.inked), line.spelling.text
        is_ornament = not any(map(str.isalnum, text)) and (
            line.strip.height < usual / 2 or len(text) > 4 * len(set(text))
        )
        if line.is_rule or is_ornament:
            continue
        pixel = line.strip.width / line.strip.height / width
        total += np.count_nonzero(line.inked) * pixel
        for piece in pieces:
            inked = np.count_nonzero(line.inked[max(0, round(piece.left * width)) : round(piece.right * width)])
            read += min(inked * pixel, len(piece.text)) * min(1, piece.confidence / 0.7) ** 2
    return read / total if total else 1


def without_specks(words: list[Word]) -> list[Word]:
    """Remove a doubtful accent where the page has the same word clearly without it. The confidence stays low."""
    clear = {word.text.casefold() for word in words if (word.confidence or 0) >= _SURE}

    def cleaned(word: Word) -> Word:
        if (word.confidence or 0) >= _TOSS_UP or word.text.casefold() in clear:
            return word
        bare = "".join(sign for sign in unicodedata.normalize("NFD", word.text) if not unicodedata.combining(sign))
        return word._replace(text=bare) if len(bare) > 4 and bare.casefold() in clear else word

    return list(map(cleaned, words))


def _spans(text: str, places: np.ndarray, wide_gaps: np.ndarray) -> list[tuple[int, int]]:
    """Where each word starts and ends in the text."""
    cuts = set()
    if len(wide_gaps) and len(text) > 2:
        # Faint letters leave gaps in the ink too, but do not move their neighbours apart.
        apart = (places[1:] - places[:-1]).tolist()
        usual, after_gaps = median(apart), places.searchsorted(wide_gaps.sum(axis=1) / 2).tolist()
        cuts = {index for index in after_gaps if 0 < index < len(text) and apart[index - 1] > 1.7 * usual}
    spans: list[tuple[int, int]] = []
    for match in re.finditer(r"\S+", text):
        inner = sorted(i for i in cuts if match.start() < i < match.end() and text[i - 1 : i + 1].isalnum())
        spans += pairwise([match.start(), *inner, match.end()])
    return spans


def _widest(gaps: Sequence[Sequence[float]], left: float, right: float) -> Sequence[float]:
    """The widest clear stretch between two places, or else their middle."""
    between = gaps[bisect_left(gaps, 2 * left, key=sum) : bisect_right(gaps, 2 * right, key=sum)]
    return max(between, key=lambda gap: gap[1] - gap[0], default=((left + right) / 2,) * 2)


def _in_context(word: str, confidences: list[float]) -> str:
    """Settles a doubtful O or 0, l or 1 by the rest of its word, as in "INV0ICE" and "12.5O". The doubt stays."""
    if min(confidences) >= _SURE:
        return word
    if re.fullmatch(r"[A-Za-z01]{2,}[.,:]?", word) and sum(map(str.isalpha, word)) >= len(word) / 2:
        pattern = _DIGIT_IN_WORD
    elif re.fullmatch(r"\d[\d.,OoIl]*[\dO]", word):
        pattern = _LETTER_IN_NUMBER
    else:
        return word
    return pattern.sub(lambda found: _LOOK_ALIKES[found[0]] if confidences[found.start()] < _SURE else found[0], word)
