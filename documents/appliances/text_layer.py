"""A PDF page's own text, word by word, as far as its pixels bear it out.

The page is drawn twice, with and without its text. A glyph counts only where the two pictures differ.
"""

import math
import re
import unicodedata
from collections import Counter
from typing import NamedTuple

import cv2
import numpy as np

from documents.appliances import dashes, geometry, ink, limits, plausibility, reasons, stamps, strokes
from documents.appliances.glyphs import ICON, Glyphs, Span, placed
from documents.appliances.protocol import Failure
from documents.appliances.results import Mark, Word

_SPACE = 0.15  # In font sizes. Kerning stays below it.
_CONTRAST = 16  # Of 255. Fainter text cannot be seen on paper.
_MIN_SIZE = 3  # In pixels of the check picture: about two points.
_RIGHT_TO_LEFT = re.compile("[\u0590-\u065f\u066e-\u06ef\ufb1d-\ufdff\ufe70-\ufefc]")
_LIGATURES = {code: unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)} | {0xAD: "-"}
_BLANKS = [0x20, 0xA0, *range(0x2000, 0x2010), 0x202F, 0x3000, 0xFEFF]
_BLANK, _OFTEN_BLANK = 1, 2
_KINDS = np.zeros(0x10000, np.uint8)  # By character code.
_KINDS[_BLANKS], _KINDS[[*range(0x20), 0xAD, 0xFFFD]] = _BLANK, _OFTEN_BLANK
_DRAWN = 12  # So many pixels of upright edges in a word's place may be writing.
_SHORT = 2  # A garbled word of up to so many glyphs is read together with its neighbour.


class Layer(NamedTuple):
    """What a page's text comes to. The words are in the order in which they are drawn."""

    words: list[Word]  # Those that the pixels bear out.
    marks: list[Mark]
    overruled: list[Word]  # Partly hidden, contested, in a false font, or hidden with a drawing in their place.
    garbled: list[Word]  # Sound but for some glyphs without a name, which are given as U+FFFD.


class _Shown(NamedTuple):
    """The glyphs that are no blanks, and what the pixels say of each."""

    glyphs: Glyphs
    boxes: np.ndarray
    spaced: np.ndarray  # It follows a blank.
    marked: np.ndarray  # It changes some pixel,
    strong: np.ndarray  # and by enough to be seen.


def painted(spans: list[Span]) -> list[Span]:
    """Keep the spans that put ink on the page, which those of a scanner's OCR layer do not."""
    if sum(len(span["chars"]) for span in spans) > limits.MAX_GLYPHS:
        raise Failure("input", reasons.PAGE_TOO_MANY_CHARACTERS.format(limit=limits.MAX_GLYPHS))
    return [span for span in spans if span["type"] < 2 and span["opacity"] > 0 and span["chars"]]


def direction(spans: list[Span], page_rotation: int, size: geometry.Size) -> int:
    """The quarter turns, in degrees counter-clockwise, that make most of the text level.

    Text that is cropped off a page of that size, taken before its rotation, does not count.
    """
    if (directions := {span["dir"] for span in spans}) == {(1, 0)} or not directions:
        return page_rotation if directions else 0
    votes: Counter[int] = Counter()
    for span in spans:
        left, top, right, bottom = span["bbox"]
        if right < 0 or bottom < 0 or left > size[0] or top > size[1]:
            continue
        angle = math.degrees(math.atan2(span["dir"][1], span["dir"][0])) + page_rotation
        votes[round(angle / 90) * 90 % 360] += len(span["chars"])
    return votes.most_common(1)[0][0] if votes else 0


def read(spans: list[Span], matrix: np.ndarray, page: np.ndarray, background: np.ndarray) -> Layer | None:
    """Sort out a page's words, given its picture with and without them. Return None if none can be believed."""
    if not spans:
        return Layer([], [], [], [])
    difference = cv2.absdiff(page, background)
    shown = _shown(placed(spans, matrix), difference)
    if shown is None:
        return None
    return _sorted_out(shown, difference, background) if shown.strong.any() else Layer([], [], [], [])


def _shown(glyphs: Glyphs, difference: np.ndarray) -> _Shown | None:
    if (overprinted := glyphs.overprinted()).any():
        glyphs = glyphs.where(~overprinted)
    boxes, kinds = glyphs.boxes(), _KINDS[np.minimum(glyphs.codes, 0xFFFF)]
    # Narrowed, so that a hidden glyph is not credited with its neighbour's ink.
    cores = boxes + np.minimum(1.5, (boxes[:, 2] - boxes[:, 0]) / 4)[:, None] * (1, 0, -1, 0)
    marked = strong = ink.amounts(difference > _CONTRAST, cores) > 0
    if (~strong & (kinds != _BLANK)).any():
        marked = ink.amounts(difference > 1, cores) > 0
    nameless = np.flatnonzero(strong & ((kinds == _BLANK) | (glyphs.codes == ICON)))
    minus_signs = nameless[dashes.shown_by(glyphs.where(nameless), difference)]
    glyphs.codes[minus_signs], kinds[minus_signs] = ord("-"), 0
    blank = (kinds == _BLANK) | (~marked & (kinds == _OFTEN_BLANK))
    keep = ~blank & (glyphs.sizes >= _MIN_SIZE)
    if (~blank & ~keep & strong).sum() > 0.3 * keep.sum():
        return None  # The fonts' sizes say nothing about their glyphs.
    if (keep & strong & (glyphs.directions[:, 0] < -0.99)).sum() > 0.5 * (keep & strong).sum():
        return None  # Hidden text has outvoted what is shown on which way is up.
    spaced = np.r_[True, blank[:-1] & (np.hypot(*np.diff(glyphs.starts, axis=0).T) > 0.1 * glyphs.sizes[1:])]
    kept = np.flatnonzero(keep)
    return _Shown(glyphs.where(kept), boxes[kept], spaced[kept], marked[kept], strong[kept])


def _sorted_out(shown: _Shown, difference: np.ndarray, background: np.ndarray) -> Layer | None:
    glyphs, size = shown.glyphs, background.shape[::-1]
    firsts = _word_starts(glyphs, shown.spaced)
    struck = strokes.struck(glyphs, firsts, background)
    firsts = np.union1d(firsts, np.flatnonzero(struck[1:] != struck[:-1]) + 1) if struck.any() else firsts
    initials, seen = glyphs.where(firsts), np.logical_or.reduceat(shown.strong, firsts)
    slanted = np.abs(initials.directions).max(axis=1) < 0.999
    is_false, is_garbled = _name_glyphs(shown, firsts, difference)
    if (seen & slanted & (is_false | is_garbled)).any():
        return None  # A stamp, which takes the whole page to read.
    texts = _texts(glyphs, firsts)
    outlines, is_hidden = _outlines(shown, firsts, seen, background)
    visible = np.flatnonzero(seen)
    overlaps = plausibility.overlaps(texts, outlines, seen & (initials.directions[:, 0] > 0.99))
    if overlaps is None or plausibility.is_garbage([texts[index] for index in visible[~is_false[visible]].tolist()]):
        return None
    dashes.add_drawn(texts, outlines, initials, background)

    is_overruled = (seen & is_false) | (is_hidden & ~(seen & slanted))
    is_overruled[list(overlaps.contested)] = True
    seen[list(overlaps.repeated)] = False
    is_struck = seen & struck[firsts]
    is_overruled &= ~is_struck
    is_sound = seen & ~is_struck & ~is_overruled
    is_garbled = _with_neighbours(is_garbled & is_sound, texts, outlines) & is_sound & ~slanted
    words = list(map(Word, texts, geometry.fractions(outlines, size)))

    def chosen(mask: np.ndarray) -> list[Word]:
        return [words[index] for index in np.flatnonzero(mask).tolist()]

    marks = strokes.marks(chosen(is_struck), size[0] / size[1])
    slants = np.where(seen & slanted, initials.sizes.round(), 0)
    marks += [stamps.mark(chosen(slants == slant)) for slant in sorted(set(slants[slants > 0].tolist()))]
    return Layer(chosen(is_sound & ~is_garbled), marks, chosen(is_overruled), chosen(is_garbled))


def _texts(glyphs: Glyphs, firsts: np.ndarray) -> list[str]:
    text = glyphs.codes.astype("<u4").tobytes().decode("utf-32-le", "surrogatepass")
    starts = firsts.tolist()
    texts = [text[first:end] for first, end in zip(starts, [*starts[1:], len(text)], strict=True)]
    return texts if text.isascii() else [word if word.isascii() else _spelled(word) for word in texts]


def _name_glyphs(shown: _Shown, firsts: np.ndarray, difference: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Give each glyph without a name the code of a minus or U+FFFD.

    Return which words are in a false font, and which still have a glyph without a name.
    """
    glyphs, unnamed = shown.glyphs, plausibility.is_unnamed(shown.glyphs.codes)
    false = unnamed
    if unnamed.any():
        false = plausibility.in_false_fonts(glyphs, unnamed, _texts(glyphs, firsts), firsts)
        minus_signs = np.flatnonzero(unnamed)[dashes.shown_by(glyphs.where(unnamed), difference)]
        glyphs.codes[unnamed] = 0xFFFD
        glyphs.codes[minus_signs], unnamed[minus_signs] = ord("-"), False
    return np.logical_or.reduceat(false, firsts), np.logical_or.reduceat(unnamed, firsts)


def _outlines(
    shown: _Shown, firsts: np.ndarray, seen: np.ndarray, background: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return the words' boxes, and which words are hidden in part, or wholly but with a drawing in their place.

    The box of a word that is merely cut short holds what is left of it.
    """

    def around(boxes: np.ndarray) -> np.ndarray:
        return np.hstack([np.fmin.reduceat(boxes[:, :2], firsts), np.fmax.reduceat(boxes[:, 2:], firsts)])

    outlines = around(shown.boxes)
    lost = ~shown.marked & (shown.boxes[:, 2] - shown.boxes[:, 0] > 1)
    lost[lost] = [chr(code).isalnum() or code == 0xFFFD for code in shown.glyphs.codes[lost].tolist()]
    is_cut = seen & np.logical_or.reduceat(lost, firsts)
    if seen.all() and not is_cut.any():
        return outlines, is_cut
    drawn = ink.amounts(ink.strokes(background), outlines)
    is_bare = is_cut & (drawn == 0)
    outlines[is_bare] = around(np.where(shown.marked[:, None], shown.boxes, np.nan))[is_bare]
    return outlines, is_cut | (~seen & (drawn > _DRAWN))


def _with_neighbours(is_garbled: np.ndarray, texts: list[str], outlines: np.ndarray) -> np.ndarray:
    """Also mark the words close beside a short garbled one, since OCR overlooks a sign that stands alone."""
    marked = is_garbled.copy()
    for index in np.flatnonzero(is_garbled).tolist():
        if len(texts[index]) <= _SHORT:
            left, top, right, bottom = outlines[index]
            near, height = slice(max(0, index - 1), index + 2), bottom - top
            boxes = outlines[near]
            is_level = np.abs(boxes[:, 3] - bottom) < height / 3
            marked[near] |= is_level & (boxes[:, 0] < right + height) & (boxes[:, 2] > left - height)
    return marked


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
    if _RIGHT_TO_LEFT.search(text):  # Drawn from the left, so backwards, but for its numbers.
        return unicodedata.normalize("NFKC", re.sub(r"[\d.,/:-]+", lambda number: number[0][::-1], text[::-1]))
    return unicodedata.normalize("NFC", text.translate(_LIGATURES))
