"""The glyphs of a PDF page's text, placed in a picture of that page."""

import math
import re
import struct
from typing import Any, NamedTuple

import numpy as np

from documents.appliances import geometry

Span = dict[str, Any]  # An entry of PyMuPDF's `get_texttrace`.

ICON = ord("•")  # Stands for a symbol that has no meaning in Unicode.
_ASCENT, _DESCENT = 0.8, 0.2  # A word's box is one font size high, whatever the font claims.
_OVERPRINT = 0.15  # In font sizes: how far apart two prints of one glyph stand at most.
_USUAL_WIDTH, _WIDEST = 0.53, 2  # Of a glyph, in font sizes.
_CHARACTER = struct.Struct("8d")
_SYMBOL_FONT = re.compile("symbol|dings|dingbat|awesome|icon", re.I)


class Glyphs(NamedTuple):
    """One row for each glyph, in the order drawn and in pixels of the check picture."""

    codes: np.ndarray
    starts: np.ndarray  # Its baseline runs from here,
    ends: np.ndarray  # to here,
    directions: np.ndarray  # along this unit vector.
    sizes: np.ndarray
    fonts: np.ndarray  # Numbered from 0.

    def where(self, keep: np.ndarray) -> "Glyphs":
        return Glyphs(*(column[keep] for column in self))

    def boxes(self) -> np.ndarray:
        up = self.directions[:, ::-1] * (1, -1) * self.sizes[:, None]
        above, below = _ASCENT * up, -_DESCENT * up
        low = np.minimum(self.starts, self.ends) + np.minimum(above, below)
        return np.hstack([low, np.maximum(self.starts, self.ends) + np.maximum(above, below)])

    @property
    def level(self) -> np.ndarray:
        return self.directions[:, 0] > 0.999

    @property
    def middles(self) -> np.ndarray:
        return (self.starts[:, 0] + self.ends[:, 0]) / 2

    def sample(self, picture: np.ndarray, columns: np.ndarray, heights: np.ndarray) -> np.ndarray:
        """Return, for each level glyph, the pixels in its column at these heights, in font sizes above its baseline."""
        rows = (self.starts[:, 1:] - heights * self.sizes[:, None]).astype(int)
        return picture[rows.clip(0, len(picture) - 1), columns.astype(int).clip(0, picture.shape[1] - 1)[:, None]]

    def overprinted(self) -> np.ndarray:
        """Mark the glyphs that repeat an earlier one in almost the same place, for boldness or a shadow."""
        across, down = self.starts.T
        downwards = np.argsort(down, kind="stable")
        rows = np.empty(len(down), int)
        rows[downwards] = np.cumsum(np.r_[0, np.diff(down[downwards]) > _OVERPRINT * self.sizes[downwards][1:]])
        order = np.lexsort((across, self.codes, rows))
        reach = np.minimum(_OVERPRINT * self.sizes, 0.6 * np.hypot(*(self.ends - self.starts).T))[order]
        near = np.abs(np.diff(self.starts[order], axis=0)).max(axis=1) < np.minimum(reach[1:], reach[:-1])
        same = near & (np.diff(self.codes[order]) == 0) & (np.abs(np.diff(self.sizes[order])) < 0.5)
        repeated = np.ones(len(order), bool)
        repeated[np.minimum.reduceat(order, np.flatnonzero(np.r_[True, ~same]))] = False
        return repeated


def placed(spans: list[Span], matrix: np.ndarray) -> Glyphs:
    """Return the spans' glyphs, with `matrix` applied to place them in the picture."""
    pack = _CHARACTER.pack  # Quicker than any of NumPy's ways with nested tuples.
    rows = [pack(code, glyph, *origin, *box) for span in spans for code, glyph, origin, box in span["chars"]]
    table = np.frombuffer(b"".join(rows)).reshape(-1, 8)
    codes, glyph_ids, starts, boxes = table[:, 0].astype(int), table[:, 1], table[:, 2:4].copy(), table[:, 4:]
    counts = [len(span["chars"]) for span in spans]
    names: dict[str, int] = {}
    facts = np.repeat([(*s["dir"], s["size"], names.setdefault(s["font"], len(names))) for s in spans], counts, axis=0)
    directions, sizes, fonts = facts[:, :2], facts[:, 2], facts[:, 3].astype(int)
    is_symbol = np.array([bool(_SYMBOL_FONT.search(name)) for name in names])[fonts]
    extents = boxes[:, 2:] - boxes[:, :2]
    level = np.abs(directions).max(axis=1) > 0.99
    advances = np.where(level, np.abs(extents * directions).sum(axis=1), 0.6 * sizes)
    sizes = _true_sizes(sizes, advances, fonts)
    codes[(codes < 0) | (codes > 0x10FFFF)] = 0xFFFD
    codes[(codes >= 0x3400) & (codes < 0xA000) & (advances > 0) & (advances < 0.6 * sizes) & level] = (
        0xFFFD  # No Chinese character is so slim.
    )
    unnamed = ((codes >= 0xD800) & (codes < 0xF900)) | (codes == 0xFFFD)
    is_half_an_emoji = (codes >= 0xD83C) & (codes <= 0xD83E)
    codes[(unnamed & is_symbol) | is_half_an_emoji] = ICON
    scale = math.sqrt(abs(np.linalg.det(matrix[:, :2])))
    ends = starts + directions * advances[:, None]
    # A ligature's further letters have no glyph and stand at its start, which would leave a gap before the next one.
    further = (glyph_ids < 0) & np.r_[False, (starts[1:] == starts[:-1]).all(axis=1)]
    ligatures = np.maximum.accumulate(np.where(further, 0, np.arange(len(codes))))[further]
    starts[further] = ends[further] = ends[ligatures]
    return Glyphs(
        codes,
        geometry.moved(starts, matrix),
        geometry.moved(ends, matrix),
        directions @ matrix[:, :2].T / scale,
        sizes * scale,
        fonts,
    )


def _true_sizes(sizes: np.ndarray, advances: np.ndarray, fonts: np.ndarray) -> np.ndarray:
    """Take a font's size from its glyphs' widths where these are far wider. A Type 3 font may use any units."""
    for font in set(fonts[advances > _WIDEST * sizes].tolist()):
        its = (fonts == font) & (sizes > 0)
        if its.any() and (width := np.median(advances[its] / sizes[its])) > _WIDEST:
            sizes = np.where(its, sizes * width / _USUAL_WIDTH, sizes)
    return sizes
