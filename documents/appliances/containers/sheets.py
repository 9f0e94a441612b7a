"""The pages of a scanned batch that belong to no document: separator sheets and blank backs."""

from collections.abc import Collection

import cv2
import numpy as np
import zxingcpp

from documents.appliances import geometry, ink
from documents.appliances.originals import OriginalPage

LONG_SIDE = 1400  # Pixels: A4 at 120 dpi.
STRIP = 24  # Pixels. So narrow that a tilt does not blur the bars.
LEAST_STRIPS = 8  # A patch code's bars are at least two inches long.
PATCH_CODES = ("nwnw", "wnwn", "wnnw")  # Narrow and wide bars of patch T, either way up, and of patch 2.
LARGEST_SPECK, MOST_SPECKS = 12, 40  # Pixels, and their number.
LARGEST_SHADOW = 0.03  # Of the page.

_FORMATS = zxingcpp.barcode_formats_from_str("Code39, Code128, QRCode")


def is_separator(page: OriginalPage, barcodes: Collection[str]) -> bool:
    picture = _picture(page)
    if _has_patch_code(picture) or _has_patch_code(picture.T):
        return True
    found = zxingcpp.read_barcodes(picture, formats=_FORMATS, try_invert=False, try_downscale=False)
    return any(barcode.text.casefold() == wanted.casefold() for barcode in found for wanted in barcodes)


def is_blank(page: OriginalPage) -> bool:
    """Return whether a page is blank but for dust, shadows and the front shining through. In doubt it is not."""
    picture = _picture(page)
    marks = (cv2.absdiff(picture, np.full_like(picture, np.median(picture))) > 50).view(np.uint8)
    left, top, width, height, area = cv2.connectedComponentsWithStats(marks)[2][1:].T
    at_edge = (left == 0) | (top == 0) | (left + width == picture.shape[1]) | (top + height == len(picture))
    is_shadow = at_edge & (area < LARGEST_SHADOW * picture.size)
    return len(area[~is_shadow]) < MOST_SPECKS and not (area[~is_shadow] > LARGEST_SPECK).any()


def _picture(page: OriginalPage) -> np.ndarray:
    return page.draw(*geometry.window(page.size, 0, (0, 0, 1, 1), LONG_SIDE / max(page.size)))


def _has_patch_code(picture: np.ndarray) -> bool:
    strips = picture.shape[1] // STRIP
    dark = (picture[:, : strips * STRIP] < 110).reshape(len(picture), strips, STRIP).sum(axis=2) > STRIP // 2
    in_a_row = 0
    for strip in dark.T:
        in_a_row = in_a_row + 1 if _shows_patch_bars(ink.runs(strip)) else 0
        if in_a_row >= LEAST_STRIPS:
            return True
    return False


def _shows_patch_bars(runs: np.ndarray) -> bool:
    """Return whether dark runs form a patch code. Wide bars measure 0.2 inches; narrow ones and gaps, 0.08."""
    for first in range(len(runs) - 3):
        steps = np.diff(runs[first : first + 4].ravel())
        inches = steps * 0.8 / steps.sum()
        kinds = "".join("n" if 0.05 <= size <= 0.11 else "w" if 0.16 <= size <= 0.24 else "?" for size in inches)
        if 60 <= steps.sum() <= 150 and kinds[1::2] == "nnn" and kinds[::2] in PATCH_CODES:
            return True
    return False
