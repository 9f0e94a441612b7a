"""Compares what a file's text says with what its pixels say."""

import re
from collections.abc import Iterator, Sequence
from itertools import product

from rapidfuzz import fuzz

from documents.appliances.results import Box, PageReading, Spot
from extraction.findings import Extraction, Finding, Place
from extraction.parsing import Conventions, parse, squash
from prompts.catalog import Schema
from prompts.fields import Kind

MUST_BE_SEEN = (Kind.AMOUNT, Kind.IBAN, Kind.IDENTIFIER, Kind.VAT_ID)
MAX_CELLS = 60  # Of a list's rows. Later cells are not proofread, and so not accepted.
ONE_LINE = 0.03  # A box lower than this share of the page holds one line, which is what the proofreader reads.
SAME_NAME = 80  # Of 100.
_LOOK_ALIKES = str.maketrans("oil", "011")


def spots_to_proofread(schema: Schema, extraction: Extraction, pages: Sequence[PageReading]) -> dict[Place, Spot]:
    """Where the pixels must be read before `judge` can accept a value. Values in doubt already are left out."""
    spots: dict[Place, Spot] = {}
    cells = 0
    for finding in extraction.findings:
        if finding.doubt or not (finding.page and finding.box and is_unwitnessed(finding, pages)):
            continue
        spec = schema.spec(finding.field, finding.column)
        in_blocking_field = schema.fields[finding.field].blocking and finding.box[3] - finding.box[1] < ONE_LINE
        if spec.kind in MUST_BE_SEEN or (in_blocking_field and spec.kind in (Kind.DATE, Kind.NUMBER, Kind.NAME)):
            cells += finding.row is not None and not schema.fields[finding.field].blocking
            if finding.row is None or schema.fields[finding.field].blocking or cells <= MAX_CELLS:
                spots[finding.place] = _spot(finding.page, pages[finding.page - 1], finding.box)
    return spots


def is_unwitnessed(finding: Finding, pages: Sequence[PageReading]) -> bool:
    """Whether the value's text could differ from the pixels with no sign of it."""
    if finding.value is None or not 1 <= (finding.page or 0) <= len(pages) or finding.signals.get("bare_xml"):
        return False
    page = pages[(finding.page or 0) - 1]
    return page.source == "text_layer" or is_generated(page)


def is_generated(page: PageReading) -> bool:
    """A model that writes a page out gives no confidence, can make up a digit, and only estimates its boxes."""
    return page.source == "ocr" and bool(page.words) and page.words[0].confidence is None


def _spot(number: int, page: PageReading, box: Box) -> Spot:
    margin = (box[3] - box[1]) / page.aspect if is_generated(page) else 0
    widened = max(box[0] - margin, 0), box[1], min(box[2] + margin, 1), box[3]
    return Spot(page=number, box=widened, rotation=page.rotation)


def pixels_agree(kind: Kind, quote: str, seen: str, conventions: Conventions) -> bool:
    """The proofreader may see a little of what stands beside the quote, but no more digits in it."""
    if kind in (Kind.AMOUNT, Kind.NUMBER):
        stated = _figures(kind, quote)
        return bool(stated) and stated <= _figures(kind, seen)
    if kind is Kind.DATE and set(parse(kind, quote, conventions)) & set(parse(kind, seen, conventions)):
        return True
    spelled, readings = _spelling(quote), map(_spelling, _runs(seen))
    if kind is Kind.NAME:
        return any(fuzz.ratio(spelled, reading) >= SAME_NAME for reading in readings)
    return bool(spelled) and spelled in readings


def _runs(text: str) -> Iterator[str]:
    """The text, and the text without words at its ends that have no digit."""
    words = re.split(r"(?<=[^\W\d][.:#])|\s+", text.strip())
    for start, end in product(range(3), (len(words), len(words) - 1)):
        if not any(map(str.isdecimal, "".join(words[:start] + words[end:]))):
            yield " ".join(words[start:end])


def _spelling(text: str) -> str:
    return squash(text).translate(_LOOK_ALIKES)


def _figures(kind: Kind, text: str) -> set[str]:
    """The numbers in a text. OCR takes a comma for a point and adds or drops spaces, which changes no figure."""
    tight = re.sub(r"(?<=[\d.,'’-])\s+(?=[\d.,])|['’]", "", text).replace(",", ".")
    return set(parse(kind, tight, Conventions(decimal_mark=",")))
