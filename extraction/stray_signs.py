"""Notices a sign beside a document's total that the total's quote lacks, in the words or in the pixels."""

import re
from collections.abc import Callable, Sequence
from decimal import Decimal

from documents.appliances.layout import union
from documents.appliances.results import Box, PageReading, Spot, SpotReading, Word
from extraction.findings import Extraction, Finding
from extraction.parsing import Conventions, parse
from extraction.parsing.doubts import SIGN_BESIDE
from extraction.parsing.numbers import CREDIT, CURRENCY_SIGN, MINUS
from extraction.proofs import is_unwitnessed
from prompts.catalog import Schema
from prompts.fields import Kind

ROOM_BEFORE, ROOM_AFTER = 6, 2.5  # In text heights: the blank paper in which a sign is looked for.
CLEARANCE = 0.3  # In text heights, from the next word.
_CURRENCY = re.compile(CURRENCY_SIGN)
_SIGN_BEFORE = re.compile(rf"(?:^| |{CURRENCY_SIGN})[{MINUS}] ?(?:{CURRENCY_SIGN} ?)?$")
_SIGN_AFTER = re.compile(rf" ?(?:{CURRENCY_SIGN} ?)?(?:{CREDIT}|[{MINUS}](?: ?{CURRENCY_SIGN})?$)")
_SEVERAL_DASHES = re.compile(rf"[{MINUS}] ?[{MINUS}]")

ReadSpots = Callable[[list[Spot]], list[SpotReading]]


def doubt_stray_sign(
    schema: Schema, extraction: Extraction, pages: Sequence[PageReading], read_spots: ReadSpots
) -> Extraction:
    """The extraction, with its total in doubt if that was read as positive and may not be."""
    total = _total(schema, extraction)
    if not (total and total.box and total.page and 1 <= total.page <= len(pages)) or total.doubt:
        return extraction
    if total.derived or total.signals.get("xml") or any(map(_is_negative, (total.value, total.quote))):
        return extraction
    page = pages[total.page - 1]
    line = _line_at(total.box, page)
    is_stray = _is_among_words(total, line)
    if not is_stray and is_unwitnessed(total, pages):
        spot = Spot(page=total.page, box=_with_margins(total.box, line, page.aspect), rotation=page.rotation)
        is_stray = any(_is_negative(seen.text) or _opens_with_a_minus(seen.text) for seen in read_spots([spot]))
    findings = [
        f.model_copy(update={"doubt": SIGN_BESIDE}) if is_stray and f is total else f for f in extraction.findings
    ]
    return extraction.model_copy(update={"findings": findings})


def _total(schema: Schema, extraction: Extraction) -> Finding | None:
    """The largest of the amounts that hold a document up. Of equal ones, the last."""
    names = {name for name, spec in schema.fields.items() if spec.kind is Kind.AMOUNT and spec.blocking}
    amounts = [f for f in extraction.findings if f.field in names and f.row is None and Decimal(f.value or 0)]
    return max(reversed(amounts), key=lambda finding: abs(Decimal(finding.value or 0)), default=None)


def _is_negative(text: str | None) -> bool:
    return any(value.startswith("-") for value in parse(Kind.AMOUNT, text or "", Conventions()))


def _opens_with_a_minus(text: str) -> bool:
    return text.lstrip("| ").startswith(tuple(MINUS))


def _line_at(box: Box, page: PageReading) -> list[Word]:
    level = (word for word in page.words if box[1] <= (word.box[1] + word.box[3]) / 2 <= box[3])
    return sorted(level, key=lambda word: word.box[0])


def _is_among_words(total: Finding, line: list[Word]) -> bool:
    """A row of dashes fills empty cells or leads the eye, and is no sign."""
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
