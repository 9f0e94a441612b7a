"""Finds the glyphs of a text layer that a line strikes through, however that line was drawn."""

import cv2
import numpy as np

from documents.appliances import layout
from documents.appliances.glyphs import Glyphs
from documents.appliances.results import Mark, Word

# In font sizes above the baseline. A stroke may wander over the letters, but it passes through their core.
_HEIGHTS = np.arange(0.02, 0.8, 0.04)
_CORE = (_HEIGHTS > 0.13) & (_HEIGHTS < 0.56)
_CONTRAST = 24  # Of 255.
_THICKEST = 7  # In pixels of the check picture. Anything thicker is a highlight or a band.
_OVERSHOOT = 4  # In font sizes: how far a slanted stroke may run on beyond what it strikes.
_SHORT = 2.5  # In font sizes. A shorter line that touches other ink is part of a picture.
_WHOLE_WORD = 0.7  # The share of a word's glyphs from which all of it counts as struck.
_COMBINING_STROKES = (0x335, 0x336)  # Characters that strike the one before them.
_MOST_LINES = 1000


def struck(glyphs: Glyphs, firsts: np.ndarray, background: np.ndarray) -> np.ndarray:
    """Mark the glyphs that are struck through. Words start at `firsts`, and `background` is the textless page."""
    found = np.isin(glyphs.codes, _COMBINING_STROKES)
    found[:-1] |= found[1:]
    core = glyphs.sample(background, glyphs.middles, _HEIGHTS[_CORE])
    if not (glyphs.level & (np.ptp(core, axis=1) > _CONTRAST)).any():
        return found
    # Thin ink, and that part of it which lies rather level. Upright rules are not among the latter.
    thin = _thinner_than(background, (_THICKEST, _THICKEST))
    lying = cv2.morphologyEx(_thinner_than(background, (_THICKEST, 1)), cv2.MORPH_CLOSE, np.ones((1, 3), np.uint8))
    _, labels, stats, _ = cv2.connectedComponentsWithStats(lying)
    crossings = glyphs.sample(labels, glyphs.middles, _HEIGHTS) * glyphs.level[:, None]
    crossed = np.flatnonzero(crossings.any(axis=1))
    crossings = crossings[crossed]
    for label in np.setdiff1d(crossings[:, _CORE], [0])[:_MOST_LINES].tolist():
        hits = crossings == label
        under, in_core = crossed[hits.any(axis=1)], int(hits[:, _CORE].any(axis=1).sum())
        left, top, width, height, _ = stats[label].tolist()
        if _crosses_out(stats[label], background.shape):
            found[under] = True
        elif in_core >= 0.4 * len(under):
            line = labels[top : top + height, left : left + width] == label
            found[under] |= _is_stroke(line, (left, top), glyphs.where(under), thin)
    lengths = np.diff(firsts, append=len(found))
    return found | np.repeat(np.add.reduceat(found.astype(int), firsts) >= _WHOLE_WORD * lengths, lengths)


def marks(words: list[Word], aspect: float) -> list[Mark]:
    """One mark for each run of struck words."""
    segments = (segment for line in layout.lines(words, aspect) for segment in line.segments)
    return [Mark("struck", each.box, each.text) for each in segments if any(map(str.isalnum, each.text))]


def erased(background: np.ndarray, found: list[Mark]) -> np.ndarray:
    """Return the page without what is drawn over its struck words, since a scribble looks like writing."""
    boxes = np.array([mark.box for mark in found if mark.kind == "struck"]).reshape(-1, 4) * (
        background.shape[::-1] * 2
    )
    clean = background.copy() if len(boxes) else background
    for left, top, right, bottom in np.rint(boxes).astype(int).tolist():
        clean[top:bottom, left:right] = clean[top:bottom, left:right].max(initial=0)
    return clean


def _thinner_than(picture: np.ndarray, shape: tuple[int, int]) -> np.ndarray:
    return (cv2.morphologyEx(picture, cv2.MORPH_BLACKHAT, np.ones(shape, np.uint8)) > _CONTRAST).view(np.uint8)


def _crosses_out(stats: np.ndarray, shape: tuple[int, ...]) -> bool:
    """Return whether this is one or two bare lines from corner to corner of much of the page."""
    _, _, width, height, area = stats.tolist()
    return width > 0.4 * shape[1] and height > 0.15 * shape[0] and area < 2 * _THICKEST * width


def _is_stroke(line: np.ndarray, corner: tuple[int, int], under: Glyphs, thin: np.ndarray) -> bool:
    """Return whether a line over these glyphs was meant for them, and is no part of a frame, a grid or a picture.

    `line` is its mask, whose top left `corner` is in `thin`, the page's thin ink.
    """
    (left, top), (height, width) = corner, line.shape
    size = float(np.median(under.sizes))
    overshoot = width - (under.ends[:, 0].max() - under.starts[:, 0].min())
    if width < 0.4 * size or (height > _THICKEST and overshoot > 2 * _OVERSHOOT * size):
        return False
    if (height - line.argmax(axis=0) - line[::-1].argmax(axis=0)).max() > 2 * size:
        return False  # The upper and lower edge of a slanted frame.
    if height > 0.5 * size and np.abs(np.diff(line.argmax(axis=0))).sum() > 3 * height and width >= _SHORT * size:
        return True  # A scribble.
    reach = round(0.6 * size)
    if width < _SHORT * size:
        around = thin[:, max(0, left - reach) : left + width + reach]
        return not (around[max(0, top - reach) : max(0, top - 1)].any() or around[top + height + 1 :][:reach].any())
    ends = ((left + column, top + int(np.flatnonzero(line[:, column]).mean())) for column in (0, width - 1))
    return not all(_turns(thin, x, y, reach) for x, y in ends)


def _turns(thin: np.ndarray, x: int, y: int, reach: int) -> bool:
    """Return whether ink goes on up or down from this point."""
    inked = thin[:, max(0, x - reach) : x + reach].max(axis=1) > 0
    return any(len(side) == reach and side.all() for side in (inked[max(0, y - reach) : y], inked[y + 1 :][:reach]))
