"""Turns a person's corrections into a lesson about the document's issuer."""

import hashlib
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from documents.appliances.layout import lines
from documents.appliances.results import Box, PageReading
from extraction.builtin.document_text import DocumentText
from extraction.builtin.lexicon import common_words
from extraction.builtin.questions import ExaminedCandidate, Examiner
from extraction.builtin.recall import STEADY_KINDS, FieldKnowledge, Knowledge, find_text, spotting_of, wording_of
from extraction.findings import Finding, Lesson
from extraction.labels import same_value
from extraction.parsing import Conventions, conventions_of, find_all, parse, squash
from prompts.catalog import FieldSpec, Schema
from prompts.fields import Kind

TOP_LINES = 5
MAX_KEYS = 30
_DOMAIN = re.compile(r"(?:@|www\.)([\w.-]{4,60})", re.IGNORECASE)
_LONG_NUMBER = re.compile(r"(?<![\d.,/-])\d[\d -]{6,16}\d(?![\d.,/])")


def issuer_keys(pages: Sequence[PageReading]) -> list[str]:
    """Hashes of what an issuer prints on each of its documents: its letterhead, accounts, domain and numbers."""
    return [_key(mark) for mark in _marks(pages)]


def learn(schema: Schema, pages: Sequence[PageReading], settled: Sequence[Finding]) -> Lesson:
    """`settled` are the values that a person corrected or confirmed."""
    sheet = DocumentText(schema, pages, conventions_of(pages))
    values = [one for one in settled if not schema.fields[one.field].many]
    day_first = _day_first(sheet, values)
    if day_first is not None:
        sheet = DocumentText(schema, pages, replace(sheet.conventions, day_first=day_first))
    examiner = Examiner(sheet)
    specs = ((one, schema.fields[one.field]) for one in values)
    fields = {spec.name: _of_field(examiner, spec, one) for one, spec in specs if spec.kind is not Kind.CHOICE}
    knowledge = Knowledge(wording=sorted(wording_of(sheet)), day_first=day_first, fields=fields)
    # The recipient's name is on the documents of every issuer, and would crowd this one's lessons out.
    names = (one for one in values if schema.fields[one.field].kind is Kind.NAME and one.field != sheet.labels.issuer)
    recipients = {squash(one.value) for one in names if one.value and sheet.labels.issuer}
    keys = [_key(mark) for mark in _marks(pages) if mark not in recipients]
    return Lesson(schema_name=schema.name, keys=keys, knowledge=knowledge.model_dump())


def _key(mark: str) -> str:
    return hashlib.sha256(mark.encode()).hexdigest()[:16]


def _marks(pages: Sequence[PageReading]) -> list[str]:
    page = next((page for page in pages if page.words), None)
    texts = [segment.text for line in lines(page.words, page.aspect) for segment in line.segments] if page else []
    titles = common_words()[0].phrases
    wordy = [mark for mark in map(squash, texts) if sum(map(str.isalpha, mark)) > 3 and mark not in titles]
    marks = [*wordy[:TOP_LINES], *wordy[-2:], *(squash(mark) for text in texts for mark in _codes(text))]
    return list(dict.fromkeys(marks))[:MAX_KEYS]


def _codes(text: str) -> Iterator[str]:
    yield from (span.values[0] for kind in (Kind.VAT_ID, Kind.IBAN) for span in find_all(kind, text, Conventions()))
    yield from _DOMAIN.findall(text)
    yield from _LONG_NUMBER.findall(text)


def _day_first(sheet: DocumentText, values: list[Finding]) -> bool | None:
    """The order in which the issuer writes dates, where a settled date shows it."""
    dates = {one.value for one in values if sheet.schema.fields[one.field].kind is Kind.DATE}
    orders: set[bool] = set()
    for cell in sheet.cells:
        for span in sheet.find(Kind.DATE, cell):
            quote = cell.text[span.start : span.end]
            day_first, month_first = (parse(Kind.DATE, quote, Conventions(day_first=o))[:1] for o in (True, False))
            if day_first != month_first:
                orders.update(order for order, read in ((True, day_first), (False, month_first)) if read[0] in dates)
    return orders.pop() if len(orders) == 1 else None


def _of_field(examiner: Examiner, spec: FieldSpec, settled: Finding) -> FieldKnowledge:
    if settled.value is None:
        return FieldKnowledge(absent=True)
    entries = examiner.entries(spec.kind)
    right = [entry for entry in entries if same_value(spec.kind, entry.candidate.value, settled.value)]
    if not right and spec.kind in (Kind.NAME, Kind.ADDRESS) and (found := find_text(examiner.sheet, settled.value)):
        right = examiner.examine(spec.kind, [found])
    pointed_at = [entry for entry in right if settled.box and _touches(entry, settled.page, settled.box)]
    by_label = sorted(pointed_at or right, key=lambda entry: -entry.surroundings.strength(spec.name))
    strongest = by_label[0].surroundings.strength(spec.name) if by_label else 0
    spottings = [spotting_of(e) for e in by_label if e.surroundings.strength(spec.name) >= strongest - 0.5][:4]
    rivals = [entry for entry in examiner.question(spec).entries if right and entry not in right]
    wrong = {spotting_of(entry).label for entry in rivals if spec.kind not in STEADY_KINDS}
    return FieldKnowledge(
        value=settled.value if spec.kind in STEADY_KINDS else None,
        spottings=spottings,
        wrong_labels=sorted(label for label in wrong - {one.label for one in spottings} if len(label) > 1),
    )


def _touches(entry: ExaminedCandidate, page: int | None, box: Box) -> bool:
    own = entry.candidate.reading()
    assert own.box
    return (
        own.page == page and own.box[0] < box[2] and box[0] < own.box[2] and own.box[1] < box[3] and box[1] < own.box[3]
    )
