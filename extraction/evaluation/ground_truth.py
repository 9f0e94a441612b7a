"""Turns people's corrections into a labelled folder that `evaluate` reads."""

import json
import mimetypes
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from django.core.files.storage import default_storage
from django.db.models import Exists, OuterRef, QuerySet

from documents.models import Document, Filing
from documents.storage import files
from extraction import schemas
from extraction.findings import Finding
from extraction.headline import headline_of
from extraction.models import Correction, Record, Ruling
from extraction.parsing import squash
from extraction.records import settlement
from extraction.records.corrections import settled_values
from prompts.catalog import FieldSpec, Schema


def labels_of(filing: Filing) -> dict[str, Any] | None:
    """Return a line of truth.jsonl with the fields that a person corrected or confirmed, or None if there are none."""
    record = filing.records.filter(is_current=True).first()
    if not record or settlement.ruling_on(filing, Ruling.Kind.REJECTED):
        return None
    line: dict[str, Any] = {"file": file_name_of(filing.document), "schema": None, "group": filing.document_id}
    if not (schema := schemas.named(record.schema)):
        return line | {"fields": {}} if settlement.ruling_on(filing, Ruling.Kind.NO_SCHEMA) else None
    settled = settled_values(filing, schema)
    fields = {
        name: _label(spec, own)
        for name, spec in schema.fields.items()
        if (own := [value for value in settled if value.field == name])
    }
    group = _issuer(record, schema) or filing.document_id
    return line | {"schema": schema.name, "group": group, "fields": fields} if fields else None


def labelled(filings: QuerySet[Filing]) -> Iterator[tuple[Filing, dict[str, Any]]]:
    """Pair filings with their labels. A document that is in several collections comes only once."""
    corrected = Exists(Correction.objects.filter(filing=OuterRef("pk"), in_force=True))
    ruled_on = Exists(Ruling.objects.filter(filing=OuterRef("pk"), in_force=True))
    seen = set()
    for filing in filings.filter(corrected | ruled_on).select_related("document").order_by("-updated_at").iterator():
        if filing.document_id not in seen and (line := labels_of(filing)):
            seen.add(filing.document_id)
            yield filing, line


def write_folder(filings: QuerySet[Filing], folder: Path) -> int:
    """Write the originals and their truth.jsonl, and return how many there are."""
    count = 0
    with (folder / "truth.jsonl").open("x", encoding="utf-8") as truth:
        for filing, line in labelled(filings):
            stored = files.name_of(filing.document_id, files.ORIGINAL)
            with default_storage.open(stored) as original, (folder / line["file"]).open("xb") as copy:
                shutil.copyfileobj(original, copy)
            truth.write(json.dumps(line, ensure_ascii=False) + "\n")
            count += 1
    return count


def file_name_of(document: Document) -> str:
    return document.pk + (mimetypes.guess_extension(document.media_type) or "")


def _label(spec: FieldSpec, values: list[Finding]) -> Any:
    if not spec.many:
        return values[0].value
    rows: dict[int, dict[str, str | None]] = {}
    for value in values:
        if value.row is not None:
            main = (name for name, column in spec.columns.items() if column.blocking)
            rows.setdefault(value.row, dict.fromkeys(main))[value.column] = value.value
    return [row if spec.columns else row[""] for row in rows.values()]


def _issuer(record: Record, schema: Schema) -> str:
    name = record.current_values.filter(field=headline_of(schema).issuer).values_list("value", flat=True).first()
    return squash(name or "")
