"""A PDF page's own text, as far as its pixels bear it out.

The page is drawn twice, with and without its text. A glyph counts only where the two pictures differ, and the
picture without text must hold no writing. Where the layer cannot be the reading, `read` answers None.
"""

import math
import re
import unicodedata
from collections import Counter
from typing import NamedTuple

import cv2
import numpy as np

from documents.appliances import cents, dashes, geometry, ink, limits, markdown, plausibility, reasons, stamps, strokes
from documents.appliances.glyphs import ICON, Glyphs, Span, placed
from documents.appliances.protocol import Failure
from documents.appliances.results import Box, Mark, PageReading, Word

_SPACE = 0.15  # In font sizes. Kerning stays below it.
_CONTRAST = 16  # Of 255. Fainter text cannot be seen on paper.
_MIN_SIZE = 3  # In pixels of the check picture: about two points.
_RIGHT_TO_LEFT = re.compile("[\u0590-\u065f\u066e-\u06ef\ufb1d-\ufdff\ufe70-\ufefc]")
_LIGATURES = {code: unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)} | {0xAD: "-"}
_OFTEN_BLANK = [*range(0x20), 0xAD, 0xFFFD]
_BLANKS = [0x20, 0xA0, *range(0x2000, 0x2010), 0x202F, 0x3000, 0xFEFF]


class _Seen(NamedTuple):
    words: list[Word]
    marks: list[Mark]


def painted(spans: list[Span]) -> list[Span]:
    """Keep the spans that put ink on the page, which those of a scanner's OCR layer do not."""
    if sum(len(span["chars"]) for span in spans) > limits.MAX_GLYPHS:
        raise Failure("input", reasons.PAGE_TOO_MANY_CHARACTERS.format(limit=limits.MAX_GLYPHS))
    return [span for span in spans if span["type"] < 2 and span["opacity"] > 0 and span["chars"]]


def direction(spans: list[Span], page_rotation: int, size: geometry.Size) -> int:
    """The quarter turns, in degrees counter-clockwise, that make most of the text level.

    Text that is cropped off a page of that size, taken before its rotation, does not count.
    """
    votes: Counter[int] = Counter()
    for span in spans:
        left, top, right, bottom = span["bbox"]
        if right < 0 or bottom < 0 or left > size[0] or top > size[1]:
            continue
        angle = math.degrees(math.atan2(span["dir"][1], span["dir"][0])) + page_rotation
        votes[round(angle / 90) * 90 % 360] += len(span["chars"])
    return votes.most_common(1)[0][0] if votes else 0


def read(spans: list[Span], matrix: np.ndarray, shown: np.ndarray, background: np.ndarray) -> PageReading | None:
    height, width = shown.shape
    seen = _seen(placed(spans, matrix), shown, background) if spans else _Seen([], [])
    if seen is None:
        return None
    if not seen.words:
        return PageReading(status="blank", source="text_layer") if ink.is_blank(shown) else None
    if ink.holds_writing(strokes.erased(background, seen.marks)):
        return None
    words, text = markdown.compose(cents.joined(seen.words, width / height), width / height)
    marks = seen.marks + [Mark("picture", box) for box in geometry.fractions(stamps.find(background), (width, height))]
    # Validating every word would take as long as drawing the page, and unstorable text counts as garbage above.
    return PageReading.model_construct(status="ok", source="text_layer", markdown=text, words=words, marks=marks)


def _seen(glyphs: Glyphs, shown: np.ndarray, background: np.ndarray) -> _Seen | None:
    """The words that can be seen and the marks among them, or None when it takes OCR to tell what can."""
    glyphs = glyphs.where(~glyphs.overprinted())
    boxes, difference = glyphs.boxes(), cv2.absdiff(shown, background)
    # Narrowed, so that a hidden glyph is not credited with its neighbour's ink.
    inset = np.minimum(1.5, (boxes[:, 2] - boxes[:, 0]) / 4)[:, None] * (1, 0, -1, 0)
    marked, strong = (ink.amounts(difference > level, boxes + inset) > 0 for level in (1, _CONTRAST))
    nameless = np.flatnonzero(strong & np.isin(glyphs.codes, [*_BLANKS, ICON]))
    glyphs.codes[nameless[dashes.shown_by(glyphs.where(nameless), difference)]] = ord("-")
    blank = np.isin(glyphs.codes, _BLANKS) | (~marked & np.isin(glyphs.codes, _OFTEN_BLANK))
    keep = ~blank & (glyphs.sizes >= _MIN_SIZE)
    if (~blank & ~keep & strong).sum() > 0.3 * keep.sum():
        return None  # The font's size says nothing about its glyphs, as in many Type 3 fonts.
    if not keep.any():
        return _Seen([], [])
    if (keep & strong & (glyphs.directions[:, 0] < -0.99)).sum() > 0.5 * (keep & strong).sum():
        return None  # Hidden text has outvoted what is shown on which way is up.
    spaced = np.r_[True, blank[:-1] & (np.hypot(*np.diff(glyphs.starts, axis=0).T) > 0.1 * glyphs.sizes[1:])][keep]
    glyphs, boxes = glyphs.where(keep), boxes[keep]
    text, firsts = "".join(map(chr, glyphs.codes.tolist())), _word_starts(glyphs, spaced)
    struck = strokes.struck(glyphs, firsts, background)
    firsts = np.union1d(firsts, np.flatnonzero(struck[1:] != struck[:-1]) + 1) if struck.any() else firsts
    outlines = np.hstack([np.minimum.reduceat(boxes[:, :2], firsts), np.maximum.reduceat(boxes[:, 2:], firsts)])
    seen = np.logical_or.reduceat(strong[keep], firsts)
    lost = np.fromiter(map(str.isalnum, text), bool) & (boxes[:, 2] - boxes[:, 0] > 1) & ~marked[keep]
    if (seen & np.logical_or.reduceat(lost, firsts)).any():
        return None  # Part of a word is covered or clipped.
    if not seen.all() and (ink.amounts(ink.strokes(background), outlines[~seen]) > 12).any():
        return None  # Something is drawn in a hidden word's place.
    ends, firsts, outlines = np.r_[firsts[1:], len(text)][seen], firsts[seen], outlines[seen]
    texts = [_spelled(text[first:end]) for first, end in zip(firsts.tolist(), ends.tolist(), strict=True)]
    initials = glyphs.where(firsts)
    repeats = plausibility.repeats(texts, outlines, initials.directions[:, 0] > 0.99)
    if repeats is None or plausibility.is_garbage(texts):
        return None
    dashes.add_drawn(texts, outlines, initials, background)
    return _sorted_out(texts, geometry.fractions(outlines, shown.shape[::-1]), initials, struck[firsts], repeats, shown)


def _sorted_out(
    texts: list[str], boxes: list[Box], initials: Glyphs, struck: np.ndarray, repeats: set[int], shown: np.ndarray
) -> _Seen:
    """Takes the struck words out, and notes those that stand at a slant. `initials` are the words' first glyphs."""
    words = list(map(Word, texts, boxes))
    crossed = set(np.flatnonzero(struck).tolist())
    marks = strokes.marks([words[index] for index in sorted(crossed - repeats)], shown.shape[1] / shown.shape[0])
    slants = np.where(np.abs(initials.directions).max(axis=1) < 0.999, initials.sizes.round(), 0)
    for size in np.unique(slants[slants > 0]):
        marks.append(stamps.mark([words[index] for index in np.flatnonzero(slants == size)]))
    left_out = repeats | crossed
    return _Seen([word for index, word in enumerate(words) if index not in left_out], marks)


def _word_starts(glyphs: Glyphs, spaced: np.ndarray) -> np.ndarray:
    step, along = glyphs.starts[1:] - glyphs.ends[:-1], glyphs.directions[1:]
    size = np.maximum(glyphs.sizes[1:], glyphs.sizes[:-1])
    gap = (step * along).sum(axis=1) / size
    rise = np.abs(step[:, 0] * along[:, 1] - step[:, 1] * along[:, 0]) / size
    slanted = np.abs(along).max(axis=1) <= 0.99
    apart = (gap > np.where(slanted | _letter_spaced(gap, spaced[1:]), 0.6, _SPACE)) | (gap < -1.1) | (rise > 0.25)
    is_digit = (glyphs.codes[1:] >= ord("0")) & (glyphs.codes[1:] <= ord("9"))
    apart |= is_digit & (rise > 0.15) & (glyphs.sizes[1:] < 0.88 * size) & (glyphs.codes[:-1] <= ord("9"))  # Cents.
    return np.flatnonzero(spaced | np.r_[True, apart])


def _letter_spaced(gap: np.ndarray, spaced: np.ndarray) -> np.ndarray:
    """Mark the gaps that are among three equal ones in a row, as in a word whose letters are set apart."""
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
