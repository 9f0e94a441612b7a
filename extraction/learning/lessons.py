"""Turns the values that a person settled on a document into a lesson about its issuer."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from decimal import Decimal

from documents.appliances.results import Box, PageReading
from extraction.builtin.document_text import DocumentText, text_of
from extraction.builtin.prose import is_prose
from extraction.builtin.prose.learning import learn_wordings
from extraction.builtin.questions import ExaminedCandidate
from extraction.builtin.recall import formulas
from extraction.builtin.recall.knowledge import STEADY_KINDS, FieldKnowledge, Knowledge
from extraction.builtin.recall.landmarks import Landmarks
from extraction.builtin.recall.roles import roles_of
from extraction.builtin.recall.spelling import find_text
from extraction.builtin.tables.knowledge import TableKnowledge
from extraction.builtin.tables.learning import learn_table
from extraction.checks import failed_checks
from extraction.findings import Finding, JudgedValue, Lesson
from extraction.labels import LOOSE_KINDS, same_value
from extraction.learning.examples import with_example
from extraction.learning.issuer_keys import Stationery
from extraction.parsing import Conventions, conventions_of, parse, squash
from prompts.catalog import FieldSpec, Schema
from prompts.fields import Kind
from runtime.reasons import as_reason

PLACED_KINDS = (Kind.DATE, Kind.AMOUNT, Kind.NUMBER, Kind.IDENTIFIER)
MOST_SPOTTINGS = 4
AS_WELL_LABELLED = 0.5  # A place whose label is this much weaker than the best has the value by chance.


def learn(
    schema: Schema, pages: Sequence[PageReading], settled: Sequence[Finding], read: Sequence[JudgedValue] = ()
) -> Lesson:
    """Return what the `settled` values teach. Those that are also among the values `read` were only confirmed."""
    document = DocumentText(schema, pages, conventions_of(pages))
    values = {one.field: one for one in settled if not schema.fields[one.field].many}
    as_read = _left_as_read(schema, read, values)
    settled_fields = {one.field for one in settled}
    if failed_checks(schema, [*settled, *(one for one in read if one.field not in settled_fields)]):
        # The figures still contradict each other, so a doubted one may have been waved through.
        waved = {name for name, doubt in as_read.items() if doubt and schema.fields[name].kind is Kind.AMOUNT}
        values = {name: one for name, one in values.items() if name not in waved}
    day_first, is_order_printed = _date_order(document, list(values.values()))
    if day_first not in (None, document.conventions.day_first):
        document = DocumentText(schema, pages, replace(document.conventions, day_first=day_first))
    landmarks = Landmarks(document)
    fields = {name: _of_field(landmarks, schema.fields[name], one) for name, one in values.items()}
    for name, taught in fields.items():
        taught.was_corrected, taught.despite = name not in as_read, as_read.get(name, "")
    _add_formulas(landmarks, fields, {name: one.value for name, one in values.items() if one.value is not None})
    parties = _parties(schema, fields, landmarks.accounts)
    knowledge = Knowledge(
        wording=sorted(landmarks.wording),
        lines=landmarks.lines,
        accounts=landmarks.accounts,
        day_first=day_first,
        is_order_printed=is_order_printed,
        fields=fields,
        tables=_tables(document, settled),
        parties=parties,
    )
    # The recipient is on the documents of every issuer, and would crowd this one's lessons out.
    keys = Stationery(pages).keys(without={squash(value) for role, value in parties.items() if role != "issuer"})
    kept = [one for one in settled if one.field in values or schema.fields[one.field].many]
    lesson = _lesson(schema, keys, knowledge)
    if is_prose(schema.folder):
        counted = {one.field for one in read if one.derived and one.field in as_read}  # No clause has these.
        lesson.knowledge |= learn_wordings(schema, pages, [one for one in kept if one.field not in counted])
    return with_example(lesson, document, kept)


def learn_unseen(schema: Schema, pages: Sequence[PageReading], values: Sequence[JudgedValue]) -> Lesson:
    """Return where an accepted document's dates, amounts and numbers stood. Nobody saw it, so it teaches no value."""
    landmarks, fields = Landmarks(text_of(schema, pages, conventions_of(pages))), {}
    for value in values:
        spec = schema.fields[value.field]
        if spec.kind in PLACED_KINDS and spec.blocking and not spec.many and value.value and not value.derived:
            fields[spec.name] = _of_field(landmarks, spec, value)
            fields[spec.name].sureness = value.confidence
    knowledge = Knowledge(is_unseen=True, wording=sorted(landmarks.wording), fields=fields)
    return _lesson(schema, Stationery(pages).keys(), knowledge)


def _left_as_read(schema: Schema, read: Sequence[JudgedValue], settled: Mapping[str, Finding]) -> dict[str, str]:
    """Return the fields whose settled value is the one that was read, each with the code of its doubt or ""."""
    both = ((one, settled[one.field]) for one in read if one.field in settled)
    agreed = (one for one, final in both if same_value(schema.fields[one.field].kind, one.value, final.value))
    return {one.field: as_reason(one.doubt).code if one.doubt else "" for one in agreed}


def _lesson(schema: Schema, keys: list[str], knowledge: Knowledge) -> Lesson:
    stored = knowledge.model_dump(mode="json", exclude_defaults=True)
    return Lesson(schema_name=schema.name, keys=keys, knowledge=stored)


def _tables(document: DocumentText, settled: Sequence[Finding]) -> dict[str, TableKnowledge]:
    tables = {}
    for name, spec in document.schema.fields.items():
        cells = [one for one in settled if one.field == name and one.column]
        if cells and (known := learn_table(spec, document.schema, document.pages, document.conventions, cells)):
            tables[name] = known
    return tables


def _parties(schema: Schema, fields: dict[str, FieldKnowledge], accounts: list[str]) -> dict[str, str]:
    """Return who wrote to whom, and note the issuer's VAT id beside its name."""
    roles = roles_of(schema)

    def value_of(name: str | None) -> str | None:
        return fields[name].value if name in fields else None

    if issuer := fields.get(roles.issuer.get(Kind.NAME, "")):
        issuer.vat_id = value_of(roles.issuer.get(Kind.VAT_ID))
    payee = roles.issuer.get(Kind.IBAN)
    unpaid = [account for account in accounts if payee in fields and account != value_of(payee)]
    parties = {
        "issuer": value_of(roles.issuer.get(Kind.NAME)),
        "recipient": value_of(roles.recipient.get(Kind.NAME)),
        "recipient_vat_id": value_of(roles.recipient.get(Kind.VAT_ID)),
        "recipient_iban": unpaid[0] if len(unpaid) == 1 else None,  # If other issuers print it too.
    }
    return {role: value for role, value in parties.items() if value}


def _date_order(document: DocumentText, values: list[Finding]) -> tuple[bool | None, bool]:
    """Return whether the issuer writes the day first, and whether a date that can be read only one way shows it."""
    dates = {one.value for one in values if document.schema.fields[one.field].kind is Kind.DATE}
    orders: set[bool] = set()
    for cell in document.cells:
        for span in document.find(Kind.DATE, cell):
            quote = cell.text[span.start : span.end]
            day_first, month_first = (parse(Kind.DATE, quote, Conventions(day_first=o))[:1] for o in (True, False))
            if day_first != month_first:
                orders.update(order for order, read in ((True, day_first), (False, month_first)) if read[0] in dates)
    printed = document.conventions.day_first
    order = orders.pop() if len(orders) == 1 else printed
    return order, order is not None and order == printed


def _of_field(landmarks: Landmarks, spec: FieldSpec, settled: Finding) -> FieldKnowledge:
    if settled.value is None:
        return FieldKnowledge(absent=True)
    if spec.kind is Kind.CHOICE:
        return FieldKnowledge(value=settled.value)
    places = _places(landmarks, spec, settled.value)
    pointed_at = [entry for entry in places if settled.box and _touches(entry, settled.page, settled.box)]
    by_label = sorted(pointed_at or places, key=lambda entry: -entry.surroundings.strength(spec.name))
    least = by_label[0].surroundings.strength(spec.name) - AS_WELL_LABELLED if by_label else 0
    best = [entry for entry in by_label if entry.surroundings.strength(spec.name) >= least][:MOST_SPOTTINGS]
    return FieldKnowledge(
        value=settled.value if spec.kind in STEADY_KINDS else None,
        number=settled.value if spec.kind is Kind.IDENTIFIER else None,
        is_spelled_so=spec.kind in LOOSE_KINDS and squash(settled.value) in landmarks.document.squashed,
        spottings=[landmarks.spotting_of(spec.kind, entry) for entry in best],
    )


def _places(landmarks: Landmarks, spec: FieldSpec, value: str) -> list[ExaminedCandidate]:
    """Return the candidates that say this value."""
    document, examiner = landmarks.document, landmarks.examiner
    if spec.kind is Kind.CURRENCY:
        entries = examiner.entries(spec.kind)
        return [one for one in entries if value in parse(spec.kind, one.candidate.quote, document.conventions)]
    sign = "-" * document.labels.fields[spec.name].unsigned
    places = [
        one for one in examiner.candidates(spec.kind) if same_value(spec.kind, one.value.removeprefix(sign), value)
    ]
    if not places and spec.kind in LOOSE_KINDS and (found := find_text(document, value)):
        places = [found]
    return examiner.examine(spec.kind, places)


def _add_formulas(landmarks: Landmarks, fields: dict[str, FieldKnowledge], values: dict[str, str]) -> None:
    """Note how the amounts that are not printed come about, and how many days lie between the dates."""
    specs = landmarks.document.schema.fields
    amounts = {name: Decimal(value) for name, value in values.items() if specs[name].kind is Kind.AMOUNT}
    for name, amount in amounts.items():
        if amount and not fields[name].spottings:
            fields[name].summands = formulas.summands_of(landmarks, name, amount)
    shown = {name: amount for name, amount in amounts.items() if fields[name].spottings or fields[name].summands}
    for name in amounts.keys() - shown.keys():
        fields[name].difference = formulas.difference_of(amounts[name], shown)
    for name, value in values.items():
        start = landmarks.document.labels.fields[name].counted_from
        if start and start in values:
            fields[name].terms = formulas.terms_of(landmarks, start, values[start], value)


def _touches(entry: ExaminedCandidate, page: int | None, box: Box) -> bool:
    own = entry.candidate.reading()
    assert own.box
    return (
        own.page == page and own.box[0] < box[2] and box[0] < own.box[2] and own.box[1] < box[3] and box[1] < own.box[3]
    )
