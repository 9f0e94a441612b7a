"""Turns a program's values into corrections, each with its place on the page where that can be told."""

from collections.abc import Iterator
from typing import Annotated

from django.contrib.auth.models import User
from ninja.errors import HttpError
from pydantic import BaseModel, Field

from documents.appliances.results import Text
from documents.models import Filing, Transcript
from extraction import schemas
from extraction.checks import fits
from extraction.findings import Finding, Reading
from extraction.records import corrections, well_formed
from prompts.catalog import Schema
from review import pointing

MOST_LOCATED = 2000  # Values times pages. Beyond it, changed values are stored without a place.

Value = Annotated[Text, Field(min_length=1, max_length=5000)] | None
Items = Annotated[list[Value | dict[Text, Value]], Field(max_length=10_000)]


class Corrections(BaseModel, extra="forbid"):
    fields: dict[Text, Value | Items] = Field(
        min_length=1,
        description="Each field named is replaced whole. Null says that the document has no such value.",
        examples=[{"gross_total": "119.00", "due_date": None, "line_items": [{"amount": "100.00"}]}],
    )

    def findings(self, schema: Schema) -> Iterator[Finding]:
        for field, given in self.fields.items():
            if field not in schema.fields or schema.fields[field].many != isinstance(given, list):
                raise HttpError(422, "fields: each must be a field of the schema, and a list just where it has one")
            if not isinstance(given, list) or not given:
                yield Finding(field=field, value=given if isinstance(given, str) else None)
                continue
            for row, item in enumerate(given):
                cells = (item or {"": None}) if isinstance(item, dict) else {"": item}
                yield from (Finding(field=field, row=row, column=name, value=value) for name, value in cells.items())


def apply(given: Corrections, filing: Filing, user: User) -> None:
    record = filing.records.filter(is_current=True).first()
    schema = schemas.named(record.schema) if record else None
    if not record or not schema:
        raise HttpError(409, "This document has no fields to correct.")
    findings = list(given.findings(schema))
    if misfit := next((finding for finding in findings if not fits(schema, finding)), None):
        raise HttpError(422, f"{misfit.field}: give a date as 2026-03-16, a decimal as 119.00, or one of the choices")
    shown = {(v.field, v.row, v.column): v.judged() for v in record.current_values.filter(field__in=given.fields)}
    for finding in findings:
        finding.value = _value_to_store(finding, schema, shown.get(finding.place) or Reading())
    can_locate = len(findings) * record.last_page <= MOST_LOCATED
    transcripts = Transcript.objects.current(filing) if can_locate else []
    pages = {vars(transcript)["number"]: transcript.reading() for transcript in transcripts}

    def placed(finding: Finding) -> Finding:
        reading: Reading = shown.get(finding.place) or Reading()
        if finding.value is None:
            return finding
        if finding.value != reading.value:
            reading = pointing.locate(schema.spec(finding.field, finding.column).kind, finding.value, pages, reading)
        return finding.model_copy(update={"quote": reading.quote, "page": reading.page, "box": reading.box})

    try:
        corrections.correct(filing, [placed(finding) for finding in findings], user=user)
    except corrections.CorrectionError as error:
        raise HttpError(409, f"The document changed meanwhile: {error}.") from None


def _value_to_store(finding: Finding, schema: Schema, shown: Reading) -> str | None:
    """Normalise the value, and refuse a malformed one. What was read can be confirmed, as the paper may be at fault."""
    if finding.value is None or finding.value == shown.value:
        return finding.value
    kind = schema.spec(finding.field, finding.column).kind
    value = well_formed.normalised(kind, finding.value)
    if value != shown.value and (advice := well_formed.advice_for(kind, value)):
        raise HttpError(422, f"{finding.field}: {advice}")
    return value
