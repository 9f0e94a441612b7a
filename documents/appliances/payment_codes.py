"""Reads the QR codes on a page that ask for a payment. Pass 2 compares them with the print."""

import cv2
import numpy as np
import zxingcpp

from documents.appliances import geometry, limits
from documents.appliances.originals import OriginalPage
from documents.appliances.results import Box, Mark

_HEADERS = ("BCD", "SPC")  # Of an EPC code and of a Swiss QR-bill.
_QR_CODES = zxingcpp.barcode_formats_from_str("QRCode")
_BLOCK = 12  # Pixels at about 100 dpi: 3 mm, which holds several modules.
_LEAST_BLOCKS = 3  # Along a code's side.
_DARK = 150
_MOST_PLACES = 8
_SIDE = 600  # Pixels of the picture in which a suspected code is read.


def in_picture(picture: np.ndarray, matrix: np.ndarray, canvas: geometry.Size) -> list[Mark]:
    """Return the codes in a grey picture. `matrix` takes its pixels to the canvas of the upright page."""
    marks = []
    for code in _payment_codes(picture):
        place = code.position
        ends = (place.top_left, place.top_right, place.bottom_right, place.bottom_left)
        corners = geometry.moved(np.array([(end.x, end.y) for end in ends], float), matrix)
        (box,) = geometry.fractions(np.r_[corners.min(axis=0), corners.max(axis=0)][None], canvas)
        marks.append(Mark("code", box, code.text))
    return marks


def on_drawn_page(page: OriginalPage, rotation: float, preview: np.ndarray, bands: list[tuple[int, int]]) -> list[Mark]:
    """Return the codes of a page, drawing it sharply only where a band of the coarse `preview` has a speckled patch."""
    canvas, marks = geometry.turn(page.size, rotation)[1], []
    for box in _speckled_patches(preview, bands):
        longest = max((box[2] - box[0]) * canvas[0], (box[3] - box[1]) * canvas[1])
        scale = limits.fitting_scale(*canvas, max(_SIDE / longest, limits.OCR_DPI / 72))
        matrix, pixels = geometry.window(page.size, rotation, box, scale)
        corner = np.multiply(box[:2], canvas)
        marks += in_picture(page.draw(matrix, pixels), np.column_stack([np.eye(2) / scale, corner]), canvas)
    return marks


def erased(picture: np.ndarray, codes: list[Mark]) -> np.ndarray:
    """Return the picture of a page with its codes painted over, since they would pass for writing."""
    picture = picture.copy() if codes else picture
    for code in codes:
        left, top, right, bottom = np.rint(np.multiply(code.box, picture.shape[::-1] * 2)).astype(int)
        picture[max(top - 1, 0) : bottom + 1, max(left - 1, 0) : right + 1] = 255
    return picture


def _payment_codes(picture: np.ndarray) -> list[zxingcpp.Barcode]:
    codes = zxingcpp.read_barcodes(picture, formats=_QR_CODES, try_invert=False, text_mode=zxingcpp.TextMode.Plain)
    return [code for code in codes if code.text.startswith(_HEADERS) and "\x00" not in code.text]


def _speckled_patches(preview: np.ndarray, bands: list[tuple[int, int]]) -> list[Box]:
    """Return the largest places that are about half dark throughout, with a margin."""
    down, across = (side // _BLOCK for side in preview.shape)
    if min(down, across) < _LEAST_BLOCKS or not bands:
        return []
    blocks = np.zeros((down, across), np.uint8)
    for first, last in (np.array(bands) // _BLOCK).tolist():
        band = preview[first * _BLOCK : last * _BLOCK, : across * _BLOCK]  # Whole blocks are much faster to shrink.
        dark = cv2.threshold(band, _DARK, 255, cv2.THRESH_BINARY_INV)[1]
        blocks[first:last] = cv2.resize(dark, (across, last - first), interpolation=cv2.INTER_AREA)
    shares = cv2.blur(blocks, (2, 2)) / 255
    mixed = ((shares > 0.25) & (shares < 0.85)).view(np.uint8)
    solid = cv2.morphologyEx(mixed, cv2.MORPH_OPEN, np.ones((_LEAST_BLOCKS, _LEAST_BLOCKS), np.uint8))
    if not solid.any():
        return []
    patches = sorted(cv2.connectedComponentsWithStats(solid)[2][1:].tolist(), key=lambda patch: -patch[4])
    boxes = np.array([(x, y, x + width, y + height) for x, y, width, height, _ in patches[:_MOST_PLACES]], float)
    widened = boxes.reshape(-1, 4) + np.array([-1, -1, 1, 1]) * _LEAST_BLOCKS
    return geometry.fractions(_BLOCK * widened, preview.shape[::-1])
