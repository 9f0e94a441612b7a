"""Proposes fields from a sample: each caption that has a value, and each table with headings."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from documents.appliances import layout
from documents.appliances.layout import Line, Segment
from documents.appliances.results import PageReading
from extraction.parsing import Conventions, check_digits_hold, conventions_of, find_all
from prompts.declared.definition import MOST_COLUMNS, ROW_COLUMNS, is_reserved
from prompts.fields import Kind
from review.type_editor.names import name_from

PAGES_LOOKED_AT, MOST_PROPOSALS = 3, 40
LONGEST_CAPTION_WORDS, LONGEST_VALUE = 4, 80
LEAST_COLUMNS, LEAST_ROWS = 3, 2
LEAST_COVER = 0.6  # A value is of a kind if that much of its text is. The rest may be a unit or a currency.
_SHAPED_KINDS = (Kind.IBAN, Kind.VAT_ID, Kind.DATE, Kind.DURATION, Kind.CURRENCY)
_CENTS = re.compile(r"\d[.,]\d\d(?!\d)")
_CODE = re.compile(r"0\d+|\d{5,}|(?=.*\d)(?=.*[A-Z/-])[A-Za-z0-9][A-Z0-9/._-]{2,}")
_NUMBER = re.compile(r"[-+−]?\d[\d.,' ]*(?:%|[^\W\d_]{1,3}\.?)?")


@dataclass(frozen=True)
class Proposal:
    caption: str
    kind: Kind
    example: str  # It is only shown, so that no value of a document is stored in a type.
    table: str = ""

    @property
    def name(self) -> str:
        name = name_from(self.caption)
        return f"printed_{name}" if is_reserved(name) or (self.table and name in ROW_COLUMNS) else name


def propose(pages: Sequence[PageReading], table_name: str) -> list[Proposal]:
    """Return what could be fields, in the order of the page. Further tables get a number after `table_name`."""
    conventions = conventions_of(list(pages))
    found: dict[tuple[str, str], Proposal] = {}
    tables: dict[tuple[str, ...], str] = {}  # By their headings, which a table repeats on each page.
    for page in pages:
        lines, index = layout.lines(page.words, page.aspect), 0
        while index < len(lines):
            if rows := _rows_below(lines, index):
                headings = tuple(segment.text for segment in lines[index].segments)
                table = tables.setdefault(headings, f"{table_name}_{len(tables) + 1}" if tables else table_name)
                new = list(_columns(lines[index], rows, table, conventions))
            else:
                new = list(_captioned(lines[index], lines[index + 1 : index + 2], conventions))
            for proposal in new:
                if any(map(str.isalpha, proposal.caption)):
                    found.setdefault((proposal.table, proposal.name or proposal.caption), proposal)
            index += 1 + len(rows)
    return list(found.values())[:MOST_PROPOSALS]


def _rows_below(lines: list[Line], index: int) -> list[Line]:
    """Return the rows of the table that this line heads, or none if it heads none."""
    headings = lines[index].segments
    if not LEAST_COLUMNS <= len(headings) <= MOST_COLUMNS:
        return []
    if not all(_is_caption(heading.text) and ":" not in heading.text for heading in headings):
        return []
    end = index + 1
    for number in range(index + 1, len(lines)):
        if len(lines[number].segments) >= max(LEAST_COLUMNS, len(headings) - 2):
            end = number + 1
        elif number > end:  # One short line between two rows is a text that runs on.
            break
    rows = lines[index + 1 : end]
    return rows if len(rows) >= LEAST_ROWS else []


def _columns(heading: Line, rows: list[Line], table: str, conventions: Conventions) -> Iterator[Proposal]:
    cells: list[list[str]] = [[] for _ in heading.segments]
    for cell in (segment for row in rows for segment in row.segments):
        shared = [_shared_width(title, cell) for title in heading.segments]
        cells[shared.index(max(shared))].append(cell.text)
    for title, texts in zip(heading.segments, cells, strict=True):
        if texts:
            [(kind, _count)] = Counter(kind_of(text, conventions) for text in texts).most_common(1)
            yield Proposal(title.text, kind, texts[0], table)


def _captioned(line: Line, below: list[Line], conventions: Conventions) -> Iterator[Proposal]:
    """Find values after a caption's colon, to its right, or below it. Plain text needs the colon."""
    segments = list(line.segments)
    while segments:
        segment = segments.pop(0)
        caption, colon, value = (part.strip() for part in segment.text.partition(":"))
        if not _is_caption(caption):
            continue
        if not value and segments and _is_value(segments[0].text, conventions, after_colon=bool(colon)):
            value = segments.pop(0).text
        if not value and not any(":" in each.text for each in below):
            under = (other.text for each in below for other in each.segments if _shared_width(segment, other) > 0)
            value = next((text for text in under if _is_value(text, conventions, after_colon=bool(colon))), "")
        if value and len(value) <= LONGEST_VALUE and not value.startswith("//"):
            yield Proposal(caption, kind_of(value, conventions), value)


def _is_caption(text: str) -> bool:
    return 0 < len(text.split()) <= LONGEST_CAPTION_WORDS and not any(map(str.isdigit, text))


def _is_value(text: str, conventions: Conventions, *, after_colon: bool) -> bool:
    return ":" not in text and (after_colon or kind_of(text, conventions) is not Kind.TEXT)


def _shared_width(one: Segment, other: Segment) -> float:
    """Return how far two segments overlap from left to right. It is negative for a gap between them."""
    return min(one.box[2], other.box[2]) - max(one.box[0], other.box[0])


def kind_of(text: str, conventions: Conventions) -> Kind:
    def spans_of(kind: Kind) -> list[str]:
        spans = [span for span in find_all(kind, text, conventions) if span.end - span.start >= LEAST_COVER * len(text)]
        return [value for span in spans for value in span.values]

    for kind in _SHAPED_KINDS:
        values = spans_of(kind)
        if values and (kind not in (Kind.IBAN, Kind.VAT_ID) or check_digits_hold(kind, values[0])):
            return kind
    if _CENTS.search(text) and "%" not in text and find_all(Kind.AMOUNT, text, conventions) and len(text.split()) <= 3:
        return Kind.AMOUNT
    if _CODE.fullmatch(text):
        return Kind.IDENTIFIER
    return Kind.NUMBER if _NUMBER.fullmatch(text) else Kind.TEXT
