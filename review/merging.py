"""Merges a clerk's save, field by field, with what colleagues have saved since the form was drawn."""

import hashlib
import json
from collections.abc import Sequence
from typing import Self

from pydantic import BaseModel

from documents.acts import Stated
from documents.models import Filing
from extraction import schemas
from extraction.checks import failed_checks, fits
from extraction.findings import Finding
from extraction.models import Record
from extraction.records import changes
from prompts.catalog import Schema


class Conflict(Exception):
    """The clerk's values and a colleague's cannot both stand."""


class Seen(BaseModel):
    """The state of a filing that a form shows."""

    record: int
    status: str
    fields: dict[str, str]  # A digest of each.

    @classmethod
    def of(cls, record: Record) -> Self:
        schema = schemas.named(record.schema)
        fields = changes.current_fields(record, schema) if schema else {}
        return cls(record=record.pk, status=record.filing.status, fields=_digests(fields))

    def still_applies(self, filing: Filing, *, is_save: bool) -> bool:
        """Whether only values have changed. A save also agrees with a colleague who has accepted the filing."""
        agrees = filing.status == self.status or (is_save and filing.status == Filing.Status.ACCEPTED)
        return agrees and filing.records.filter(pk=self.record, is_current=True).exists()


def merged(values: Sequence[Finding], seen: Seen, record: Record, schema: Schema) -> list[Finding]:
    """Return the values to save. Where the clerk only confirmed a field that has changed since, the change stands.

    Raise `Conflict` if both changed one field differently, or if their changes together fail a check.
    """
    current = [value for stored in record.current_values.all() if fits(schema, value := stored.judged())]
    now, entered = _digests(changes.stated_fields(schema, current)), _digests(changes.stated_fields(schema, values))
    theirs = {field for field in now if now[field] != seen.fields.get(field)}
    sent = {value.field for value in values}
    mine = {field for field in sent if entered[field] not in (seen.fields.get(field), now[field])}
    together = [*(v for v in current if v.field not in mine), *(v for v in values if v.field in mine)]
    failing = [set(check.fields) for check in failed_checks(schema, together)]
    if mine & theirs or any(fields & mine and fields & theirs for fields in failing):
        raise Conflict
    return [value for value in values if value.field not in theirs]


def _digests(fields: dict[str, Stated]) -> dict[str, str]:
    return {name: hashlib.sha256(json.dumps(stated).encode()).hexdigest()[:16] for name, stated in fields.items()}
