"""Tells a mail's documents from what merely comes along: logos, standard terms and the cover note."""

import re
from contextlib import suppress
from pathlib import Path

import pymupdf

from documents.appliances import media
from documents.appliances.containers.mail import Attachment, Mail
from documents.appliances.originals import opened
from documents.appliances.pdf import parsing
from documents.appliances.protocol import Failure

LEAST_EMBEDDED_PIXELS = 200_000
LEAST_ATTACHED_PIXELS = 60_000
TALLEST_BANNER = 600
LEAST_WORDS_OF_TERMS = 150

_DECORATION = re.compile(rb"GIF8|BM|.{0,400}<svg", re.S)
_AMOUNT = re.compile(r"\d[.,]\d\d(?![.,]?\d)|[$€£¥₹]\s?\d|\d\s?€")
_TOTAL = re.compile(
    r"(total|summe|betrag|totaal|importe|amount due)\w*\W{0,12}(\w{3}\W{0,3})?\d[\d.,' ]*[.,]\d\d", re.I
)
_TERMS = re.compile(
    r"^\W*(\w+ ){0,3}(terms (and|&) conditions|terms of (service|sale|use|business)|conditions of sale"
    r"|privacy (policy|notice)|(geschäfts|verkaufs|liefer|lieferungs|zahlungs|nutzungs)bedingungen|agb\b"
    r"|widerrufsbelehrung|datenschutz(erklärung|hinweis|information)|conditions générales|algemene \w*voorwaarden"
    r"|condiciones generales|términos y condiciones|condizioni generali|termini e condizioni)",
    re.I | re.M,
)


def is_decoration(attachment: Attachment, path: Path) -> bool:
    """By its size alone, since phones embed their photos just as logos are embedded."""
    if not (media.of_file(path) or "").startswith("image/"):
        return attachment.is_embedded_picture and bool(_DECORATION.match(attachment.content))
    try:
        with opened(path) as picture:
            width, height = picture.page(1).size
    except Failure:
        return False
    if not attachment.is_embedded_picture:
        return width * height < LEAST_ATTACHED_PIXELS
    return width * height < LEAST_EMBEDDED_PIXELS or (height <= TALLEST_BANNER and width >= 2 * height)


def is_standard_terms(path: Path) -> bool:
    """A PDF that opens with such a title, goes on as running text, and has no total on any page."""
    if media.of_file(path) != media.PDF:
        return False
    with suppress(Failure), parsing(), pymupdf.open(path, filetype="pdf") as pdf:
        if pdf.needs_pass or len((text := pdf[0].get_text()).split()) < LEAST_WORDS_OF_TERMS:
            return False
        opening = [line for line in text.splitlines() if line.strip()][:4]
        if not _TERMS.search("\n".join(opening)):
            return False
        return all((text := page.get_text()).strip() and not _TOTAL.search(text) for page in pdf)
    return False  # It is damaged, which reading it will say.


def shows_an_amount(mail: Mail) -> bool:
    return any(_AMOUNT.search(re.sub(r"<[^<>]*>", "", text.content)) for text in mail.texts)
