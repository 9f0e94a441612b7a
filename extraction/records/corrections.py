"""A person's values: stored as ground truth, laid over every record, and learned from at once."""

from collections.abc import Iterable, Sequence
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction

from documents import access_log, acts
from documents.models import Document, Filing
from extraction import schemas
from extraction.assessment import UNSURE_OF_SCHEMA
from extraction.checks import fits
from extraction.counted_dates import recounted
from extraction.findings import Finding
from extraction.models import Correction
from extraction.records import changes, settlement
from prompts.catalog import Schema

NO_FIELDS = "this document has no fields to correct"


class CorrectionError(Exception):
    """Values that cannot be saved, with the cause."""


def correct(filing: Filing, values: Sequence[Finding], *, user: User) -> None:
    """Save a program's values, and record that as one act.

    Each field named is replaced whole. An empty list is one finding with neither row nor value. Whoever fills in a
    type's fields has said that the document is of that type.
    """
    with transaction.atomic():
        if not Document.lock(filing.document_id):
            raise CorrectionError(NO_FIELDS)
        filing.refresh_from_db()
        is_audit = settlement.is_under_audit(filing)
        changed = lay_over(filing, values, user=user)
        waived = settlement.waive(filing, [UNSURE_OF_SCHEMA], user=user)
        settlement.settle(filing, user=user)
        facts: dict[str, Any] = {"via": "api", "is_audit": is_audit, "seconds": None, "status": filing.status}
        facts["waived"] = [reason.data() for reason in waived]
        facts |= {"schema": filing.schema, **changes.counts(changed)}
        acts.record(filing, acts.Kind.SAVED, user=user, changes=changed, note="", **facts)


def lay_over(
    filing: Filing, values: Sequence[Finding], *, user: User, withdrawing: Iterable[str] = ()
) -> list[acts.FieldChange]:
    """Store the values as corrections, and return their fields before and after.

    The caller holds the lock and settles. Fields in `withdrawing` that get no value go back to the record's.
    """
    record = filing.records.filter(is_current=True).first()
    schema = schemas.named(record.schema) if record else None
    if not record or not schema:
        raise CorrectionError(NO_FIELDS)
    _refuse_misfits(schema, values)
    access_log.note(access_log.Kind.CORRECTED, [filing], user)
    current = [value.judged() for value in record.current_values.all()]
    values = recounted(schema, current, values)
    shown = {value.place: value.value for value in current}
    fields = {*withdrawing, *(value.field for value in values)}
    earlier = {(c.field, c.row, c.column): c for c in filing.corrections.filter(schema=schema.name, field__in=fields)}
    for value in values:
        correction = earlier.pop(value.place, None) or Correction(filing=filing, schema=schema.name)
        columns = Correction.columns_for(value, schema.spec(value.field, value.column).kind)
        _save(correction, user, **columns, previous=shown.get(value.place), in_force=True)
    for dropped in earlier.values():
        if dropped.in_force:
            _save(dropped, user, in_force=False)
    if values and not filing.schema:  # Were another schema detected later, the corrections would not show.
        filing.schema = schema.name
        filing.save(update_fields=["schema"])
    return changes.between(changes.stated_fields(schema, current), changes.current_fields(record, schema), fields)


def settled_values(filing: Filing, schema: Schema) -> list[Finding]:
    """Return the values that people corrected or confirmed."""
    corrections = filing.corrections.filter(schema=schema.name, in_force=True).order_by("field", "row", "pk")
    findings = (Finding.model_validate(correction, from_attributes=True) for correction in corrections)
    return [finding for finding in findings if fits(schema, finding)]


def _refuse_misfits(schema: Schema, values: Sequence[Finding]) -> None:
    if misfit := next((value for value in values if not fits(schema, value)), None):
        raise CorrectionError(f"{misfit.field}: there is no such field, or the value is not of its type")
    if len({value.place for value in values}) < len(values):
        raise CorrectionError("one field has two values")


def _save(correction: Correction, user: User, **columns: object) -> None:
    for name, value in {**columns, "user": user, "_history_user": user}.items():
        setattr(correction, name, value)
    correction.save()
