"""A person's values: stored as ground truth, laid over every record, and learned from at once."""

from collections.abc import Sequence

from django.contrib.auth.models import User
from django.db import transaction

from documents.models import Document, Filing, Transcript
from extraction import records, schemas
from extraction.case import fits
from extraction.findings import Finding
from extraction.lessons import learn
from extraction.models import Correction, StoredLesson
from prompts.catalog import Schema


class CorrectionError(Exception):
    """Values that cannot be saved, with the cause."""


def correct(filing: Filing, values: Sequence[Finding], *, user: User) -> None:
    """Each field named is replaced whole. An empty list is one finding with neither row nor value."""
    with transaction.atomic():
        exists = Document.lock(filing.document_id)
        record = filing.records.filter(is_current=True).first() if exists else None
        schema = schemas.named(record.schema) if record else None
        if not record or not schema:
            raise CorrectionError("this document has no fields to correct")
        if misfit := next((value for value in values if not fits(schema, value)), None):
            raise CorrectionError(f"{misfit.field}: there is no such field, or the value is not of its type")
        filing.refresh_from_db()
        shown = {(v.field, v.row, v.column): v.value for v in record.current_values.all()}
        fields = {value.field for value in values}
        earlier = {
            (c.field, c.row, c.column): c for c in filing.corrections.filter(schema=schema.name, field__in=fields)
        }
        for value in values:
            correction = earlier.pop(value.place, None) or Correction(filing=filing, schema=schema.name)
            columns = Correction.columns_for(value, schema.spec(value.field, value.column).kind)
            _save(correction, user, **columns, previous=shown.get(value.place), in_force=True)
        for dropped in earlier.values():
            if dropped.in_force:
                _save(dropped, user, in_force=False)
        relearn(filing, schema)
        records.settle(filing, user=user)


def relearn(filing: Filing, schema: Schema) -> None:
    corrections = filing.corrections.filter(schema=schema.name, in_force=True)
    settled = [Finding.model_validate(correction, from_attributes=True) for correction in corrections]
    if settled:
        pages = [transcript.reading() for transcript in Transcript.objects.current(filing)]
        lesson = learn(schema, pages, [value for value in settled if fits(schema, value)])
        StoredLesson.objects.update_or_create(filing=filing, defaults=lesson.model_dump(mode="json"))
    else:
        StoredLesson.objects.filter(filing=filing).delete()


def _save(correction: Correction, user: User, **changes: object) -> None:
    for name, value in {**changes, "user": user, "_history_user": user}.items():
        setattr(correction, name, value)
    correction.save()
