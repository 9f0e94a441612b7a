"""Compares what a file's text says with what its pixels say."""

import re
from collections.abc import Container, Iterator, Sequence
from decimal import Decimal
from itertools import product
from math import prod

from rapidfuzz import fuzz

from documents.appliances.results import Box, PageReading, Spot
from extraction.builtin.tables.rules import rules_of
from extraction.findings import Extraction, Finding, Place
from extraction.parsing import Conventions, parse, squash
from prompts.catalog import Schema
from prompts.fields import Kind

MUST_BE_SEEN = (Kind.AMOUNT, Kind.IBAN, Kind.IDENTIFIER, Kind.VAT_ID)
SEEN_IF_BLOCKING = (Kind.DATE, Kind.NUMBER, Kind.NAME)
SAMPLED_CELLS = 60  # So many of a document's cells are proofread even where a total proves them.
CENT = Decimal("0.015")
ONE_LINE = 0.03  # A box lower than this share of the page holds one line, which is what the proofreader reads.
SAME_NAME = 80  # Of 100.
_GROUP_MARK = re.compile(r"(?<=\d)\.(?=(?:\d\d\.){0,4}\d{3}(?!\d))")  # Of thousands, lakhs and crores.
_LOOK_ALIKES = str.maketrans("oil", "011")


def spots_to_proofread(schema: Schema, extraction: Extraction, pages: Sequence[PageReading]) -> dict[Place, Spot]:
    """Where the pixels must be read before `judge` can accept a value. Values in doubt already are left out."""
    spots: dict[Place, Spot] = {}
    believed = {finding.place for finding in extraction.findings if not finding.doubt}
    proven, cells = proven_by_totals(schema, extraction.findings, believed), 0
    for finding in extraction.findings:
        if finding.doubt or not (finding.page and finding.box and is_unwitnessed(finding, pages)):
            continue
        kind, page = schema.spec(finding.field, finding.column).kind, pages[finding.page - 1]
        is_blocking = schema.fields[finding.field].blocking
        if kind in MUST_BE_SEEN or (is_blocking and kind in SEEN_IF_BLOCKING and _fills_its_box(finding, page)):
            cells += finding.row is not None
            if is_blocking or cells <= SAMPLED_CELLS or finding.place not in proven:
                spots[finding.place] = _spot(finding.page, page, finding.box, finding.quote or "")
    return spots


def proven_by_totals(schema: Schema, findings: Sequence[Finding], seen: Container[Place]) -> set[Place]:
    """The cells that need no pixels: amounts that add up to a total in `seen`, and the factors that give them."""
    proven: set[Place] = set()
    totals = {f.field: Decimal(f.value) for f in findings if f.row is None and f.value and _is_amount(schema, f)}
    for name in (name for name, spec in schema.fields.items() if spec.columns):
        rules = rules_of(schema, name)
        cells = {(f.row, f.column): f for f in findings if f.field == name and f.value and f.column in rules.numeric}
        amounts = [cell for cell in cells.values() if cell.column == rules.key]
        added = abs(sum((Decimal(cell.value or 0) for cell in amounts), Decimal(0)))
        witnesses = (total for field, total in totals.items() if field in rules.totals and (field, None, "") in seen)
        if not any(abs(abs(total) - added) <= CENT for total in witnesses):
            continue
        proven.update(cell.place for cell in amounts)
        columns = rules.product.of if rules.product and rules.product.gives == rules.key else ()
        for amount in amounts:
            factors = [cells[amount.row, column] for column in columns if (amount.row, column) in cells]
            if _give(factors, amount):
                proven.update(factor.place for factor in factors)
    return proven


def _is_amount(schema: Schema, finding: Finding) -> bool:
    return schema.fields[finding.field].kind is Kind.AMOUNT


def _give(factors: list[Finding], amount: Finding) -> bool:
    """Whether the factors multiply to the amount, or did so for the table's reader with a discount on their line."""
    exact = abs(prod((Decimal(factor.value or 0) for factor in factors), start=Decimal(1)))
    is_settled = all(factor.signals.get("settled") for factor in factors)
    return is_settled or abs(exact - abs(Decimal(amount.value or 0))) <= CENT


def _fills_its_box(finding: Finding, page: PageReading) -> bool:
    """The box of a value that wraps within a paragraph holds the rest of both lines too."""
    assert finding.box
    left, top, right, bottom = finding.box
    centres = (((w.box[0] + w.box[2]) / 2, (w.box[1] + w.box[3]) / 2, w) for w in page.words)
    inside = [word for x, y, word in centres if left <= x <= right and top <= y <= bottom]
    is_wrapped = any(word.box[1] > (inside[0].box[1] + inside[0].box[3]) / 2 for word in inside)
    return bottom - top < ONE_LINE and not (is_wrapped and len(inside) > len((finding.quote or "").split()))


def is_unwitnessed(finding: Finding, pages: Sequence[PageReading]) -> bool:
    """Whether the value's text could differ from the pixels with no sign of it."""
    if finding.value is None or not 1 <= (finding.page or 0) <= len(pages) or finding.signals.get("bare_xml"):
        return False
    page = pages[(finding.page or 0) - 1]
    return page.source == "text_layer" or is_generated(page)


def is_generated(page: PageReading) -> bool:
    """A model that writes a page out gives no confidence, can make up a digit, and only estimates its boxes."""
    return page.source == "ocr" and bool(page.words) and page.words[0].confidence is None


def _spot(number: int, page: PageReading, box: Box, quote: str) -> Spot:
    margin = (box[3] - box[1]) / page.aspect if is_generated(page) else 0
    widened = max(box[0] - margin, 0), box[1], min(box[2] + margin, 1), box[3]
    return Spot.on(number, page, widened).model_copy(update={"stated": quote})


def pixels_agree(kind: Kind, quote: str, seen: str, conventions: Conventions) -> bool:
    """The proofreader may see a little of what stands beside the quote, but no more digits in it."""
    if kind in (Kind.AMOUNT, Kind.NUMBER):
        stated = _figures(kind, quote)
        return bool(stated) and stated <= _figures(kind, seen)
    if kind is Kind.DATE and set(parse(kind, quote, conventions)) & set(parse(kind, seen, conventions)):
        return True
    spelled, readings = spelling_of(quote), map(spelling_of, _runs(seen))
    if kind is Kind.NAME:
        return any(fuzz.ratio(spelled, reading) >= SAME_NAME for reading in readings)
    return bool(spelled) and spelled in readings


def _runs(text: str) -> Iterator[str]:
    """The text, and the text without words at its ends that have no digit."""
    words = re.split(r"(?<=[^\W\d][.:#])|\s+", text.strip())
    for start, end in product(range(3), (len(words), len(words) - 1)):
        if not any(map(str.isdecimal, "".join(words[:start] + words[end:]))):
            yield " ".join(words[start:end])


def spelling_of(text: str) -> str:
    return squash(text).translate(_LOOK_ALIKES)


def _figures(kind: Kind, text: str) -> set[str]:
    """The numbers in a text. OCR takes a comma for a point and adds or drops spaces, which changes no figure."""
    tight = re.sub(r"(?<=[\d.,'’-])\s+(?=[\d.,])|['’]", "", text).replace(",", ".")
    ungrouped = _GROUP_MARK.sub("", tight)
    return set(parse(kind, ungrouped, Conventions(decimal_mark=",")))
