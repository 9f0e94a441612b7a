"""Everything on a document that could be a value of some kind."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from documents.appliances.layout import union
from extraction.builtin.document_text import DocumentText, TextCell
from extraction.builtin.equivalents import restating_cells
from extraction.builtin.lexicon import LABEL
from extraction.findings import Reading
from extraction.memo import once_per_document
from extraction.parsing import Span, check_digits_hold, find_all, squash
from prompts.fields import Kind

_GROUPS = re.compile(r"(?:[A-Z]{1,5}[ -]{1,3})?[A-Z]{0,4}\d[\w/.-]*(?: (?:[/-] )?[A-Z]{0,3}\d[\w/-]*){0,4}(?<![/.-])")
_TAX_CODE = re.compile(r"[ .:#-]*((?=(?:[A-Z ./-]*\d){5})[A-Z0-9]+(?:[ ./-][A-Z]?\d[A-Z0-9]*){0,5})(?![a-z])")
_IBAN_START = re.compile(r"\b[A-Z]{2} ?\d\d[ A-Z0-9]*$")
# A cell that holds one amount, where OCR saw a space, a dash or a colon at the point.
_MISREAD_AMOUNT = re.compile(r"(?:^|(?<=RM)|(?<=RM )|(?<=[$€£]))(\d{1,4})(?: [.,] ?|[.,] |-|(?<=\D\d):)(\d\d)$")
_END_OF_A_DATE = re.compile(r"(?:\w+\.?,? )?(?:19|20)\d\d\b")
_CODE_AROUND = re.compile(r"[^\W\d_][-/#]?$")


class TextSlice(NamedTuple):
    cell: TextCell
    start: int
    end: int

    @property
    def text(self) -> str:
        return self.cell.text[self.start : self.end]


@dataclass(eq=False)
class Candidate:
    value: str
    parts: list[TextSlice]  # Several where the value runs over cells or lines.
    derived: bool = False

    @property
    def cell(self) -> TextCell:
        return self.parts[0].cell

    @property
    def quote(self) -> str:
        return " ".join(part.text for part in self.parts)

    @property
    def confidence(self) -> float:
        return min([cell.confidence_between(start, end) for cell, start, end in self.parts])

    def reading(self) -> Reading:
        box = union(cell.box_between(start, end) for cell, start, end in self.parts)
        return Reading(value=self.value, quote=self.quote, page=self.cell.page, box=box)


@once_per_document
def typed_candidates(document: DocumentText, kind: Kind) -> list[Candidate]:
    finder = _FINDERS.get(kind, _as_parsed)
    restating = restating_cells(document) if kind in (Kind.AMOUNT, Kind.CURRENCY) else set()
    return [candidate for cell in document.cells if cell not in restating for candidate in finder(document, cell, kind)]


def _at(cell: TextCell, span: Span) -> Candidate:
    return Candidate(span.values[0], [TextSlice(cell, span.start, span.end)])


def _as_parsed(document: DocumentText, cell: TextCell, kind: Kind) -> Iterator[Candidate]:
    return (_at(cell, span) for span in document.find(kind, cell))


def _dates(document: DocumentText, cell: TextCell, kind: Kind) -> Iterator[Candidate]:
    yield from _as_parsed(document, cell, kind)
    for other in (cell.after, cell.below):
        if other and other.has_digit and _END_OF_A_DATE.match(other.text) and not document.find(kind, other):
            yield from _running_on(document, cell, other, kind)


def _running_on(document: DocumentText, cell: TextCell, other: TextCell, kind: Kind) -> Iterator[Candidate]:
    """Values that begin in one cell and end in the next."""
    seam = len(cell.text)
    taken = max((span.end for span in document.find(kind, cell)), default=0) if kind is Kind.DATE else 0
    for start, end, values in find_all(kind, f"{cell.text} {other.text}", document.conventions):
        if taken <= start < seam < end - 1:
            yield Candidate(values[0], [TextSlice(cell, start, seam), TextSlice(other, 0, end - seam - 1)])


def _outside(spans: list[Span], others: list[Span]) -> list[Span]:
    if not others:
        return spans
    return [span for span in spans if not any(o.start < span.end and span.start < o.end for o in others)]


def _numbers(document: DocumentText, cell: TextCell, kind: Kind) -> Iterator[Candidate]:
    if not cell.has_digit:
        return
    if misread := _MISREAD_AMOUNT.search(cell.text) if cell.confidence_between(0, len(cell.text)) < 1 else None:
        yield Candidate(f"{int(misread[1])}.{misread[2]}", [TextSlice(cell, *misread.span())])
        return
    for span in _outside(document.find(kind, cell), document.find(Kind.DATE, cell)):
        if "." in span.values[0] or _may_be_a_whole_amount(document, cell, span):
            yield _at(cell, span)


def _may_be_a_whole_amount(document: DocumentText, cell: TextCell, span: Span) -> bool:
    before = cell.text[max(span.start - 2, 0) : span.start]
    in_a_code = _CODE_AROUND.search(before) or cell.text[span.end : span.end + 1] in ("-", "/")
    signed = any(sign.end == span.start for sign in document.find(Kind.CURRENCY, cell))
    beside_a_label = any(other and other.hits for other in (cell, cell.before, cell.after, cell.above))
    stands_alone = span.end - span.start > len(cell.text) - 5 and not cell.after
    return len(span.values[0]) < 10 and (signed or ((beside_a_label or stands_alone) and not in_a_code))


def _identifiers(document: DocumentText, cell: TextCell, kind: Kind) -> Iterator[Candidate]:
    if not cell.has_digit:
        return
    dates = [span for span in document.find(Kind.DATE, cell) if not cell.text[span.start : span.end].isdecimal()]
    places = {(span.start, span.end) for span in document.find(kind, cell)}
    label_ends = [hit.end + len(mark[0]) for hit in cell.hits if (mark := re.match(r"[ .:#°]+", cell.text[hit.end :]))]
    label_ends += [hit.end for hit in cell.hits if hit.end - hit.start > 6 and cell.text[hit.end :][:1].isdecimal()]
    places = {(max([start, *(at for at in label_ends if at < end)]), end) for start, end in places}
    if dates:
        places.update(
            (start, date.start - 1) for start, end in list(places) for date in dates if start < date.start < end
        )
    places.update(match.span() for at in (0, *label_ends) if (match := _GROUPS.match(cell.text, at)))
    for start, end in sorted(places):
        text = cell.text[start:end]
        if any(
            start < hit.end < end and LABEL in hit.levels.values() and cell.text[hit.end] == " " for hit in cell.hits
        ):
            continue
        is_date = any(
            date.start < end and start < date.end and end - start <= date.end - date.start + 6 for date in dates
        )
        is_amount = re.match(r",\d\d\b| ?%|:\d\d", cell.text[end : end + 4]) or re.search(r"\d[,:]$", cell.text[:start])
        if len(text) <= 40 and any(map(str.isdecimal, text)) and not (is_amount or (is_date and not text[0].isalpha())):
            yield Candidate(text, [TextSlice(cell, start, end)])


def _ibans(document: DocumentText, cell: TextCell, kind: Kind) -> Iterator[Candidate]:
    if not cell.has_digit:
        return
    found = list(_as_parsed(document, cell, kind))
    if _IBAN_START.search(cell.text) and not any(check_digits_hold(kind, one.value) for one in found):
        longer = (c for other in (cell.after, cell.below) if other for c in _running_on(document, cell, other, kind))
        found = [candidate for candidate in longer if check_digits_hold(kind, candidate.value)][:1] or found
    yield from found


def _vat_ids(document: DocumentText, cell: TextCell, kind: Kind) -> Iterator[Candidate]:
    """Those of a known form, and any code that follows the label of one."""
    if not cell.has_digit:
        return
    known = document.find(kind, cell)
    yield from (_at(cell, span) for span in _outside(known, document.find(Kind.IBAN, cell) if known else []))

    def label_ends(of: TextCell | None) -> list[int]:
        fields = document.schema.fields
        hits = of.hits if of else []
        return [hit.end for hit in hits if any(name in fields and fields[name].kind is kind for name in hit.levels)]

    for at in label_ends(cell) + ([0] if label_ends(cell.before) or label_ends(cell.above) else []):
        if (match := _TAX_CODE.match(cell.text, at)) and not re.match(r"[.,]\d", cell.text[match.end() :]):
            span = Span(*match.span(1), [squash(match[1]).upper()])
            has_currency = any(sign.start == span.start for sign in document.find(Kind.CURRENCY, cell))
            is_amount = re.search(r"\.\d\d$", match[1]) or (has_currency and re.search(r" [\d.]+\.\d{3}$", match[1]))
            if 8 <= len(span.values[0]) <= 20 and not is_amount:
                yield from (_at(cell, span) for span in _outside([span], known + document.find(Kind.DATE, cell)))


_FINDERS: dict[Kind, Callable[[DocumentText, TextCell, Kind], Iterator[Candidate]]] = {
    Kind.AMOUNT: _numbers,
    Kind.NUMBER: _numbers,
    Kind.DATE: _dates,
    Kind.IDENTIFIER: _identifiers,
    Kind.IBAN: _ibans,
    Kind.VAT_ID: _vat_ids,
}
