"""Compares what a file's text says with what its pixels say."""

import re
from collections.abc import Sequence

from rapidfuzz import fuzz

from documents.appliances.results import PageReading, Spot, SpotReading
from extraction.findings import Extraction, Finding, Place
from extraction.parsing import Conventions, parse, squash
from prompts.catalog import Schema
from prompts.fields import Kind

MUST_BE_SEEN = (Kind.AMOUNT, Kind.IBAN, Kind.IDENTIFIER, Kind.VAT_ID)
MAX_CELLS = 60  # Of a list's rows. Later cells are not proofread, and so not accepted.
ONE_LINE = 0.03  # A box lower than this share of the page holds one line, which is what the proofreader reads.
_LOOK_ALIKES = str.maketrans("oil", "011")


def spots_to_proofread(schema: Schema, extraction: Extraction, pages: Sequence[PageReading]) -> dict[Place, Spot]:
    """Where the pixels must be read before `judge` can accept a value. Values in doubt already are left out."""
    spots: dict[Place, Spot] = {}
    cells = 0
    for finding in extraction.findings:
        if finding.doubt or not (finding.page and finding.box and rests_on_text_layer(finding, pages)):
            continue
        spec = schema.spec(finding.field, finding.column)
        in_blocking_field = schema.fields[finding.field].blocking and finding.box[3] - finding.box[1] < ONE_LINE
        if spec.kind in MUST_BE_SEEN or (in_blocking_field and spec.kind in (Kind.DATE, Kind.NUMBER, Kind.NAME)):
            cells += finding.row is not None and not schema.fields[finding.field].blocking
            if finding.row is None or schema.fields[finding.field].blocking or cells <= MAX_CELLS:
                rotation = pages[finding.page - 1].rotation
                spots[finding.place] = Spot(page=finding.page, box=finding.box, rotation=rotation)
    return spots


def rests_on_text_layer(finding: Finding, pages: Sequence[PageReading]) -> bool:
    if finding.value is None or not finding.page or finding.signals.get("bare_xml"):
        return False
    return pages[finding.page - 1].source == "text_layer"


def pixels_agree(kind: Kind, finding: Finding, proof: SpotReading, conventions: Conventions) -> bool:
    quote = finding.quote or ""
    if kind in (Kind.AMOUNT, Kind.NUMBER):
        stated, seen = (_figures(kind, text, conventions) for text in (quote, proof.text))
        return bool(stated) and stated <= seen
    stated_text, seen_text = (squash(text).translate(_LOOK_ALIKES) for text in (quote, proof.text))
    if kind is Kind.NAME:
        return fuzz.ratio(stated_text, seen_text) >= 80
    if kind is Kind.DATE and set(parse(kind, quote, conventions)) & set(parse(kind, proof.text, conventions)):
        return True
    return bool(stated_text) and stated_text == seen_text


def _figures(kind: Kind, text: str, conventions: Conventions) -> set[str]:
    """The numbers in a text. OCR takes a comma for a point and adds or drops spaces, which changes no figure."""
    tight = re.sub(r"(?<=[\d.,'’-])\s+(?=[\d.,])", "", text).replace(",", ".").replace("'", "").replace("’", "")
    return set(parse(kind, tight, Conventions(decimal_mark=",")))
