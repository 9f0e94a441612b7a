"""Tells a mail's documents from what merely comes along: logos, standard terms and the cover note."""

import re
from contextlib import suppress
from pathlib import Path

import cv2
import numpy as np
import pymupdf

from documents.appliances import geometry, media
from documents.appliances.containers import standard_terms
from documents.appliances.containers.mail import Attachment
from documents.appliances.originals import OriginalPage, opened
from documents.appliances.pdf import parsing
from documents.appliances.protocol import Failure

LEAST_EMBEDDED_PIXELS = 200_000
LEAST_ATTACHED_PIXELS = 60_000
TALLEST_BANNER = 600
LEAST_WORDS_OF_TERMS = 150
RECEIPT_SHAPES = 1.3, 20  # Its long side over its short one.
RECEIPT_WIDTH, LETTER_SIZES = 600, (7, 50)  # Pixels.
LEAST_LETTERS, MOST_LETTERS, LEAST_SHARE_IN_LINES = 30, 1500, 0.62

_DECORATION = re.compile(rb"GIF8|BM|.{0,400}<svg", re.S)
_SIGN = r"(?:[$€£¥₹₩₺₽₪฿]|\b(?:[A-Z]{3}|kr|zł|Kč|Ft|lei|Rs)\b|円|元)"
_MONEY = re.compile(rf"\d[.,]\d\d(?![.,]?\d)|\d[.,]-|{_SIGN}\.?\s?\d(?![\d.,]*:)|(?<![\d:])\d[\d.,]{{0,20}}\s?{_SIGN}")
_IBAN = re.compile(r"\b[A-Z]{2}\d\d(?:\s?[A-Z0-9]){11}")


def is_decoration(attachment: Attachment, path: Path) -> bool:
    """Return whether an attachment is a logo or a banner, and no document.

    It goes by size, since phones embed their photos just as logos are embedded. A till receipt has a banner's shape, so
    it is told apart by the direction of its lines.
    """
    if not (media.of_file(path) or "").startswith("image/"):
        return attachment.is_embedded_picture and bool(_DECORATION.match(attachment.content))
    try:
        with opened(path) as picture:
            width, height = (page := picture.page(1)).size
            if width * height < LEAST_ATTACHED_PIXELS or not attachment.is_embedded_picture:
                return width * height < LEAST_ATTACHED_PIXELS
            is_a_banner = height <= TALLEST_BANNER and width >= 2 * height
            return (is_a_banner or width * height < LEAST_EMBEDDED_PIXELS) and not _is_a_receipt(page)
    except Failure:
        return False


def _is_a_receipt(page: OriginalPage) -> bool:
    """Return whether lines of writing run across the picture's short side. A banner's run along it."""
    width, height = page.size
    if not RECEIPT_SHAPES[0] <= max(page.size) / min(page.size) <= RECEIPT_SHAPES[1]:
        return False
    picture = page.draw(*geometry.window(page.size, 0, (0, 0, 1, 1), RECEIPT_WIDTH / min(page.size)))
    letters = _letters_in(np.ascontiguousarray(picture.T) if width > height else picture)
    if len(letters) < LEAST_LETTERS:
        return False
    steps = np.abs(letters[:, None] - letters[None])  # A letter's nearest neighbour is in its own line.
    nearest = steps[np.arange(len(letters)), np.argpartition((steps**2).sum(axis=2), 1)[:, 1]]
    return bool(np.mean(nearest[:, 0] > nearest[:, 1]) >= LEAST_SHARE_IN_LINES)


def _letters_in(picture: np.ndarray) -> np.ndarray:
    """Return the middle of each dark mark that has the size of a letter."""
    dark = cv2.adaptiveThreshold(picture, 1, cv2.ADAPTIVE_THRESH_MEAN_C, cv2.THRESH_BINARY_INV, 25, 20)
    _, _, boxes, middles = cv2.connectedComponentsWithStats(dark)
    longest_side = boxes[:, 2:4].max(axis=1)
    return np.asarray(middles[(longest_side >= LETTER_SIZES[0]) & (longest_side <= LETTER_SIZES[1])][:MOST_LETTERS])


def is_standard_terms(path: Path) -> bool:
    """Return whether a PDF is standard terms: it has such a title, running text, and no total on any page."""
    if media.of_file(path) != media.PDF:
        return False
    with suppress(Failure), parsing(), pymupdf.open(path, filetype="pdf") as pdf:
        if pdf.needs_pass or len((text := pdf[0].get_text()).split()) < LEAST_WORDS_OF_TERMS:
            return False
        return standard_terms.has_their_title(text) and standard_terms.read_as_terms([page.get_text() for page in pdf])
    return False  # It is damaged, which reading it will say.


def may_be_a_document(text: str) -> bool:
    """Return whether a mail's text shows money or an account, in any language."""
    return bool(_MONEY.search(text) or _IBAN.search(text))
