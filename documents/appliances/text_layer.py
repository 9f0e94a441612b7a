"""A PDF page's own text, as far as its pixels bear it out.

The page is drawn twice, with and without its text. A glyph counts only where the two pictures differ, and the
picture without text must hold no writing. Where the layer cannot be the reading, `read` answers None.
"""

import math
import re
import unicodedata
from collections import Counter
from itertools import chain
from typing import Any, NamedTuple

import cv2
import numpy as np

from documents.appliances import geometry, ink, limits, markdown, plausibility
from documents.appliances.protocol import Failure
from documents.appliances.results import PageReading, Word

Span = dict[str, Any]  # An entry of PyMuPDF's `get_texttrace`.

_ASCENT, _DESCENT = 0.8, 0.2  # A word's box is one font size high, whatever the font claims.
_SPACE = 0.15  # In font sizes. Kerning stays below it.
_CONTRAST = 16  # Of 255. Fainter text cannot be seen on paper.
_MIN_SIZE = 3  # In pixels of the check picture: about two points.
_SYMBOL_FONT = re.compile("symbol|dings|dingbat|awesome|icon", re.I)
_RIGHT_TO_LEFT = re.compile("[\u0590-\u065f\u066e-\u06ef\ufb1d-\ufdff\ufe70-\ufefc]")
_LIGATURES = {code: unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)} | {0xAD: "-"}
_OFTEN_BLANK = [*range(0x20), 0xAD, 0xFFFD]
_BLANKS = [0x20, 0xA0, *range(0x2000, 0x2010), 0x202F, 0x3000, 0xFEFF]


class _Glyphs(NamedTuple):
    """One row for each glyph, in the order drawn and in pixels of the check picture."""

    codes: np.ndarray
    starts: np.ndarray  # Its baseline runs from here,
    ends: np.ndarray  # to here,
    directions: np.ndarray  # along this unit vector.
    sizes: np.ndarray

    def where(self, keep: np.ndarray) -> "_Glyphs":
        return _Glyphs(*(column[keep] for column in self))

    def boxes(self) -> np.ndarray:
        up = self.directions[:, ::-1] * (1, -1) * self.sizes[:, None]
        above, below = _ASCENT * up, -_DESCENT * up
        low = np.minimum(self.starts, self.ends) + np.minimum(above, below)
        return np.hstack([low, np.maximum(self.starts, self.ends) + np.maximum(above, below)])


def painted(spans: list[Span]) -> list[Span]:
    """The spans that put ink on the page, which those of a scanner's OCR layer do not."""
    if sum(len(span["chars"]) for span in spans) > limits.MAX_GLYPHS:
        raise Failure("input", f"A page has more than {limits.MAX_GLYPHS:,} characters. Print it on several pages.")
    return [span for span in spans if span["type"] < 2 and span["opacity"] > 0 and span["chars"]]


def direction(spans: list[Span], page_rotation: int) -> int:
    """The quarter turns, in degrees counter-clockwise, that make most of the text level."""
    votes: Counter[int] = Counter()
    for span in spans:
        angle = math.degrees(math.atan2(span["dir"][1], span["dir"][0])) + page_rotation
        votes[round(angle / 90) * 90 % 360] += len(span["chars"])
    return votes.most_common(1)[0][0] if votes else 0


def read(spans: list[Span], matrix: np.ndarray, shown: np.ndarray, background: np.ndarray) -> PageReading | None:
    height, width = shown.shape
    words = _words(spans, matrix, shown, background) if spans else []
    if words is None:
        return None
    if not words:
        return PageReading(status="blank", source="text_layer") if ink.is_blank(shown) else None
    if ink.holds_writing(background):
        return None
    words, text = markdown.compose(words, width / height)
    # Validating every word would take as long as drawing the page, and unstorable text counts as garbage above.
    return PageReading.model_construct(status="ok", source="text_layer", markdown=text, words=words)


def _glyphs(spans: list[Span], matrix: np.ndarray) -> _Glyphs:
    numbers, glyph_ids, origins, outlines = zip(*chain.from_iterable(span["chars"] for span in spans), strict=True)
    codes = np.array(numbers)
    starts = np.fromiter(chain.from_iterable(origins), float).reshape(-1, 2)
    boxes = np.fromiter(chain.from_iterable(outlines), float).reshape(-1, 4)
    counts = [len(span["chars"]) for span in spans]
    facts = np.repeat([(*s["dir"], s["size"], bool(_SYMBOL_FONT.search(s["font"]))) for s in spans], counts, axis=0)
    directions, sizes, extents = facts[:, :2], facts[:, 2], boxes[:, 2:] - boxes[:, :2]
    level = np.abs(directions).max(axis=1) > 0.99
    advances = np.where(level, np.abs(extents * directions).sum(axis=1), 0.6 * sizes)
    codes[(codes < 0) | (codes > 0x10FFFF)] = 0xFFFD
    codes[(codes >= 0x3400) & (codes < 0xA000) & (advances > 0) & (advances < 0.6 * sizes) & level] = (
        0xFFFD  # Never so slim.
    )
    unnamed = ((codes >= 0xD800) & (codes < 0xF900)) | (codes == 0xFFFD)
    codes[(unnamed & (facts[:, 3] > 0)) | ((codes >= 0xD83C) & (codes <= 0xD83E))] = ord(
        "•"
    )  # Icons, and emoji cut in half.
    scale = math.sqrt(abs(np.linalg.det(matrix[:, :2])))
    ends = starts + directions * advances[:, None]
    # A ligature's further letters have no glyph and stand at its start, which would leave a gap before the next one.
    further = (np.array(glyph_ids) < 0) & np.r_[False, (starts[1:] == starts[:-1]).all(axis=1)]
    ligatures = np.maximum.accumulate(np.where(further, 0, np.arange(len(codes))))[further]
    starts[further] = ends[further] = ends[ligatures]
    return _Glyphs(
        codes,
        geometry.moved(starts, matrix),
        geometry.moved(ends, matrix),
        directions @ matrix[:, :2].T / scale,
        sizes * scale,
    )


def _words(spans: list[Span], matrix: np.ndarray, shown: np.ndarray, background: np.ndarray) -> list[Word] | None:
    """The words that can be seen, or None when it takes OCR to tell what can."""
    glyphs = _glyphs(spans, matrix)
    boxes, difference = glyphs.boxes(), cv2.absdiff(shown, background)
    # Narrowed, so that a hidden glyph is not credited with its neighbour's ink.
    inset = np.minimum(1.5, (boxes[:, 2] - boxes[:, 0]) / 4)[:, None] * (1, 0, -1, 0)
    marked, strong = (ink.amounts(difference > level, boxes + inset) > 0 for level in (1, _CONTRAST))
    blank = np.isin(glyphs.codes, _BLANKS) | (~marked & np.isin(glyphs.codes, _OFTEN_BLANK))
    keep = ~blank & (glyphs.sizes >= _MIN_SIZE)
    if (~blank & ~keep & strong).sum() > 0.3 * keep.sum():
        return None  # The font's size says nothing about its glyphs, as in many Type 3 fonts.
    if not keep.any():
        return []
    spaced = np.r_[True, blank[:-1] & (np.hypot(*np.diff(glyphs.starts, axis=0).T) > 0.1 * glyphs.sizes[1:])][keep]
    glyphs, boxes = glyphs.where(keep), boxes[keep]
    text, firsts = "".join(map(chr, glyphs.codes.tolist())), _word_starts(glyphs, spaced)
    outlines = np.hstack([np.minimum.reduceat(boxes[:, :2], firsts), np.maximum.reduceat(boxes[:, 2:], firsts)])
    seen = np.logical_or.reduceat(strong[keep], firsts)
    lost = np.fromiter(map(str.isalnum, text), bool) & (boxes[:, 2] - boxes[:, 0] > 1) & ~marked[keep]
    if (seen & np.logical_or.reduceat(lost, firsts)).any():
        return None  # Part of a word is covered or clipped.
    if not seen.all() and (ink.amounts(ink.strokes(background), outlines[~seen]) > 12).any():
        return None  # Something is drawn in a hidden word's place.
    ends = np.r_[firsts[1:], len(text)]
    texts = [_spelled(text[first:end]) for first, end in zip(firsts[seen].tolist(), ends[seen].tolist(), strict=True)]
    repeats = plausibility.repeats(texts, outlines[seen], glyphs.directions[firsts[seen], 0] > 0.99)
    if repeats is None or plausibility.is_garbage(texts):
        return None
    places = geometry.fractions(outlines[seen], shown.shape[::-1])
    return [Word(text, places[index]) for index, text in enumerate(texts) if index not in repeats]


def _word_starts(glyphs: _Glyphs, spaced: np.ndarray) -> np.ndarray:
    step, along = glyphs.starts[1:] - glyphs.ends[:-1], glyphs.directions[1:]
    size = np.maximum(glyphs.sizes[1:], glyphs.sizes[:-1])
    gap = (step * along).sum(axis=1) / size
    rise = np.abs(step[:, 0] * along[:, 1] - step[:, 1] * along[:, 0]) / size
    slanted = np.abs(along).max(axis=1) <= 0.99
    apart = (gap > np.where(slanted | _letter_spaced(gap, spaced[1:]), 0.6, _SPACE)) | (gap < -1.1) | (rise > 0.25)
    return np.flatnonzero(spaced | np.r_[True, apart])


def _letter_spaced(gap: np.ndarray, spaced: np.ndarray) -> np.ndarray:
    """Which gaps are among three equal ones in a row: the letters of one word, set apart for effect."""
    if len(gap) < 3:
        return np.zeros(len(gap), bool)
    equal = (np.abs(np.diff(gap)) < 0.06) & ~spaced[1:] & ~spaced[:-1]
    return np.convolve(equal[1:] & equal[:-1], np.ones(3)) > 0


def _spelled(text: str) -> str:
    if text.isascii():
        return text
    if _RIGHT_TO_LEFT.search(text):  # Drawn from the left, so backwards, but for its numbers.
        return unicodedata.normalize("NFKC", re.sub(r"[\d.,/:-]+", lambda number: number[0][::-1], text[::-1]))
    return unicodedata.normalize("NFC", text.translate(_LIGATURES))
