"""Cuts a line that was read into words, with boxes that fit their ink."""

import re

import numpy as np

from documents.appliances import ink
from documents.appliances.ocr.spelling import Spelling

GAP = 0.5  # Of the strip's height. Whatever is further apart is two words, whether or not a space was read.


def split(spelling: Spelling, picture: np.ndarray, height: float) -> list[tuple[str, float, float, float]]:
    """Each word's text and confidence, and its two ends as fractions of the line. `height` is the strip's, likewise."""
    text, width = spelling.text, picture.shape[1]
    places = (spelling.steps + 0.5) * (width / spelling.length)
    trim = len(picture) // 6  # Keeps out underlines and the lines above and below.
    inked = ink.marks(picture)[trim:-trim].any(axis=0)
    clear = ink.runs(~inked)
    wide = clear[clear[:, 1] - clear[:, 0] > GAP * height * width]
    cuts = set(np.searchsorted(places, wide.mean(axis=1)).tolist())
    spans = []
    for match in re.finditer(r"\S+", text):
        start = match.start()
        for index in range(start + 1, match.end()):
            if index in cuts and not _NARROW.intersection(text[index - 1 : index + 1]):
                spans.append((start, index))
                start = index
        spans.append((start, match.end()))
    if not spans:
        return []
    reach, gaps, at = 0.5 * height * width, clear.tolist(), places.tolist()
    borders = [_border(gaps, at[end - 1], at[start]) for (_, end), (start, _) in zip(spans, spans[1:], strict=False)]
    first, last = at[spans[0][0]], at[spans[-1][1] - 1]
    lefts = [_border(gaps, -first, first, default=0)[1], *(right for _, right in borders)]
    rights = [*(left for left, _ in borders), _border(gaps, last, 2 * width - last, default=width)[0]]
    sure = spelling.confidences.tolist()
    return [
        (
            text[start:end],
            min(sure[start:end]),
            max(at[start] - reach, min(left, at[start] - 1)) / width,
            min(at[end - 1] + reach, max(right, at[end - 1] + 1)) / width,
        )
        for (start, end), left, right in zip(spans, lefts, rights, strict=True)
    ]


_NARROW = frozenset(".,:;'")


def _border(gaps: list[list[int]], left: float, right: float, default: float | None = None) -> tuple[float, float]:
    """The widest clear stretch between two characters."""
    between = [(start, end) for start, end in gaps if left <= (start + end) / 2 <= right]
    middle = (left + right) / 2 if default is None else default
    return max(between, key=lambda gap: gap[1] - gap[0], default=(middle, middle))
