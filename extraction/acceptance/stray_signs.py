"""Notices that the sign of a document's total is not settled, by the words beside it or by its pixels."""

import re
from collections.abc import Callable, Sequence
from decimal import Decimal

from documents.appliances.layout import union
from documents.appliances.results import Box, PageReading, Spot, SpotReading, Word
from extraction.acceptance.pixel_check import is_unwitnessed
from extraction.findings import Extraction, Finding
from extraction.parsing import Conventions, parse
from extraction.parsing.numbers import CREDIT, CURRENCY_SIGN, MINUS
from extraction.parsing.reasons import SIGN_BESIDE
from prompts.catalog import Schema
from prompts.fields import Kind

ROOM_BEFORE, ROOM_AFTER = 6, 2.5  # In text heights: the blank paper in which a sign is looked for.
CLEARANCE = 0.3  # In text heights, from the next word.
_CURRENCY = re.compile(CURRENCY_SIGN)
# Some of these marks only may mean credit, which is why the parser leaves them out: an H may be a tax code.
_SIGN_BEFORE = re.compile(rf"(?:^| |{CURRENCY_SIGN})(?:[{MINUS}—<]|\./\.|CR) ?(?:{CURRENCY_SIGN} ?)?$")
_SIGN_AFTER = re.compile(rf" ?(?:{CURRENCY_SIGN} ?)?(?:{CREDIT}|[HC]$|[{MINUS}](?: ?{CURRENCY_SIGN})?$)")
_DASH_APART = re.compile(r"^[-–] | [-–]$")
_SEVERAL_DASHES = re.compile(rf"[{MINUS}] ?[{MINUS}]")

ReadSpots = Callable[[list[Spot]], list[SpotReading]]


def doubt_stray_sign(
    schema: Schema, extraction: Extraction, pages: Sequence[PageReading], read_spots: ReadSpots
) -> Extraction:
    """The extraction, with its total in doubt if a sign beside it was left out, or a mere dash was taken for one."""
    names = {name for name, spec in schema.fields.items() if spec.kind is Kind.AMOUNT and spec.blocking}
    sums = [f for f in extraction.findings if f.field in names and f.row is None and Decimal(f.value or 0)]
    total = max(reversed(sums), key=lambda finding: abs(Decimal(finding.value or 0)), default=None)
    if not total or total.doubt or total.derived or total.signals.get("xml"):
        return extraction
    if _is_negative(total.value) or _is_negative(total.quote):
        is_stray = bool(_DASH_APART.search(total.quote or "")) and not _has_negative_rows(extraction, sums)
    else:
        is_stray = _lacks_a_sign(total, pages, read_spots)
    if not is_stray:
        return extraction
    findings = [f.model_copy(update={"doubt": SIGN_BESIDE}) if f is total else f for f in extraction.findings]
    return extraction.model_copy(update={"findings": findings})


def _has_negative_rows(extraction: Extraction, sums: list[Finding]) -> bool:
    """Whether a table has a negative cell on another line than those of the sums."""
    cells = (f for f in extraction.findings if f.row is not None and (f.value or "").startswith("-"))
    return any(not any(_are_level(cell, one) for one in sums) for cell in cells)


def _are_level(one: Finding, other: Finding) -> bool:
    if not (one.box and other.box and one.page == other.page):
        return False
    return other.box[1] <= (one.box[1] + one.box[3]) / 2 <= other.box[3]


def _lacks_a_sign(total: Finding, pages: Sequence[PageReading], read_spots: ReadSpots) -> bool:
    if not (total.box and total.page and 1 <= total.page <= len(pages)):
        return False
    page = pages[total.page - 1]
    line = _line_at(total.box, page)
    if _is_among_words(total, line):
        return True
    spot = Spot.on(total.page, page, _with_margins(total.box, line, page.aspect))
    readings = read_spots([spot]) if is_unwitnessed(total, pages) else []
    return any(_is_negative(seen.text) or _opens_with_a_minus(seen.text) for seen in readings)


def _is_negative(text: str | None) -> bool:
    return any(value.startswith("-") for value in parse(Kind.AMOUNT, text or "", Conventions()))


def _opens_with_a_minus(text: str) -> bool:
    return text.lstrip("| ").startswith(tuple(MINUS))


def _line_at(box: Box, page: PageReading) -> list[Word]:
    level = (word for word in page.words if box[1] <= (word.box[1] + word.box[3]) / 2 <= box[3])
    return sorted(level, key=lambda word: word.box[0])


def _is_among_words(total: Finding, line: list[Word]) -> bool:
    """Say whether a sign is among the words beside the total. A row of dashes is no sign."""
    text, quote = " ".join(word.text for word in line), " ".join((total.quote or "").split())
    if not quote or quote not in text:
        return False
    before, _, after = text.rpartition(quote)
    has_minus = _SIGN_BEFORE.search(before) and not _SEVERAL_DASHES.search(before)
    return bool(has_minus or _SIGN_AFTER.match(after))


def _with_margins(box: Box, line: list[Word], aspect: float) -> Box:
    """The box with its currency and the paper on both sides, up to the next words."""
    height = (box[3] - box[1]) / aspect
    own = [
        word
        for word in line
        if (gap := max(word.box[0] - box[2], box[0] - word.box[2])) < 0
        or (gap < height and _CURRENCY.fullmatch(word.text))
    ]
    left, _, right, _ = union([box, *(word.box for word in own)])
    others = [word.box for word in line if word not in own]
    start = max([0, left - ROOM_BEFORE * height, *(b[2] + CLEARANCE * height for b in others if b[2] <= left)])
    end = min([1, right + ROOM_AFTER * height, *(b[0] - CLEARANCE * height for b in others if b[0] >= right)])
    return min(start, left), box[1], max(end, right), box[3]
