"""Finds the minus signs that a page shows and its text layer does not name."""

import re

import numpy as np

from documents.appliances import ink
from documents.appliances.glyphs import Glyphs

# In font sizes above the baseline. A dash has ink within the band, and none above or below it.
_HEIGHTS = np.arange(-0.1, 0.76, 0.04)
_BAND = (_HEIGHTS > 0.08) & (_HEIGHTS < 0.52)
_CONTRAST = 32  # Of 255.
_BESIDE = np.arange(-0.2, 1.75, 0.1)  # In font sizes from an amount. A minus lies within them, and a rule does not.
_AMOUNT = re.compile(r"[$€£¥]?\d[\d.,'’]*[$€£¥]?")


def shown_by(glyphs: Glyphs, difference: np.ndarray) -> np.ndarray:
    """Mark the glyphs that look like a dash in `difference`, which is the ink of the page's text."""
    if not len(glyphs.codes):
        return np.zeros(0, bool)
    widths = glyphs.ends[:, 0] - glyphs.starts[:, 0]
    is_dash = glyphs.level & (widths > 0.2 * glyphs.sizes)
    for shift in (-0.2, 0, 0.2):
        is_dash &= _is_bar(glyphs.sample(difference, glyphs.middles + shift * widths, _HEIGHTS), glyphs)
    return is_dash


def add_drawn(texts: list[str], boxes: np.ndarray, initials: Glyphs, background: np.ndarray) -> None:
    """Puts a minus before or after each amount that has a short line drawn there, in its text and in its box."""
    amounts = np.flatnonzero(np.array([bool(_AMOUNT.fullmatch(text)) for text in texts], bool) & initials.level)
    amounts = np.array([i for i in amounts.tolist() if _has_ink_beside(boxes[i].tolist(), background)], int)
    if not len(amounts):
        return
    probes = initials.where(np.repeat(amounts, len(_BESIDE)))
    for edge, outwards in ((0, -1), (2, 1)):
        columns = boxes[amounts, edge, None] + outwards * _BESIDE * initials.sizes[amounts, None]
        greys = probes.sample(background, columns.ravel(), _HEIGHTS).astype(np.int16)
        bars = _is_bar(np.abs(greys - greys[:, :1]), probes).reshape(columns.shape)
        for row in np.flatnonzero(bars.any(axis=1)).tolist():
            index, lines = amounts[row], ink.runs(bars[row])
            start, end = lines[0]
            if len(lines) == 1 and 0 < start < 9 and 2 <= end - start <= 11 and end < len(_BESIDE) - 2:
                texts[index] = f"-{texts[index]}" if outwards < 0 else f"{texts[index]}-"
                boxes[index, edge] = columns[row, end]


def _has_ink_beside(box: list[float], background: np.ndarray) -> bool:
    """Return whether the background changes from row to row at the height of the amount's minus, on either side."""
    left, top, right, bottom = box
    reach, size = 2 * (bottom - top), bottom - top
    rows = background[max(0, int(top + 0.2 * size)) : max(0, int(bottom - 0.1 * size) + 1)]
    around = rows[:, max(0, int(left - reach)) : max(0, int(right + reach))]
    return around[1:].tobytes() != around[:-1].tobytes()


def _is_bar(inks: np.ndarray, glyphs: Glyphs) -> np.ndarray:
    """For each column of samples, whether it cuts one thin line at about the height of a minus."""
    strongest = inks[:, _BAND].max(axis=1, initial=0)
    inked = inks > strongest[:, None] // 2
    thickness = inked.sum(axis=1) * (_HEIGHTS[1] - _HEIGHTS[0]) * glyphs.sizes
    return (strongest > _CONTRAST) & ~inked[:, ~_BAND].any(axis=1) & (thickness < 1.6 + 0.12 * glyphs.sizes)
