"""A document as `--json` prints it and the API returns it."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from documents.models import Arrival, Filing, Transcript
from extraction import schemas
from extraction.findings import JudgedValue
from extraction.models import JudgedCell
from prompts.catalog import Schema

Json = dict[str, Any]
LEAF = ("value", "confidence", "accepted", "quote", "page", "box")


def of_arrival(arrival: Arrival, *, markdown: bool = False) -> Json:
    filing = Filing.objects.select_related("document").filter(pk=arrival.filing_id or 0).first()
    if filing:
        return of_filing(filing, arrival.file_name, markdown=markdown)
    reason = arrival.refusal or "it was deleted"
    return _bare(arrival.file_name, arrival.sha256 or None, Filing.Status.REFUSED, reason, markdown)


def of_filing(filing: Filing, file_name: str | None = None, *, markdown: bool = False) -> Json:
    if file_name is None:
        file_name = filing.arrivals.order_by("pk").values_list("file_name", flat=True).first() or ""
    result = _bare(file_name, filing.document_id, filing.status, filing.reason, markdown)
    result["pages"] = filing.document.page_count
    if record := filing.records.filter(is_current=True).first():
        result |= {"schema": record.schema or None, "ocr_model": record.ocr_model}
        result |= {"extraction_model": record.extraction_model}
        result["fields"] = fields_of(schemas.named(record.schema), record.current_values.all())
    if markdown:
        pages = Transcript.objects.current(filing).values_list("markdown", flat=True)
        result["markdown"] = "\n\n".join(filter(None, pages))
    return result


def fields_of(schema: Schema | None, values: Iterable[JudgedCell | JudgedValue]) -> Json:
    """In the schema's order. Stored fields that it no longer has come last."""
    specs = schema.fields if schema else {}
    fields: Json = {name: [] if spec.many else _unknown() for name, spec in specs.items()}
    rows: dict[tuple[str, int], Json] = defaultdict(dict)
    for value in values:
        leaf = {key: getattr(value, key) for key in LEAF}
        leaf["box"] = [round(edge, 4) for edge in value.box] if value.box else None
        if value.row is not None:
            rows[value.field, value.row][value.column] = leaf
        elif not isinstance(fields.get(value.field), list):
            fields[value.field] = leaf
    for (name, _), cells in sorted(rows.items()):
        if not isinstance(fields.get(name), list):
            fields[name] = []
        columns = specs[name].columns if name in specs else {}
        fields[name].append(cells.get("") or {column: _empty_beside(cells) for column in columns} | cells)
    return fields


def _unknown() -> Json:
    return dict.fromkeys(LEAF) | {"confidence": 0.0, "accepted": False}


def _empty_beside(cells: Json) -> Json:
    """A cell that its row leaves out is as certain as the rest of the row."""
    leaves = cells.values()
    return _unknown() | {key: min(leaf[key] for leaf in leaves) for key in ("confidence", "accepted")}


def _bare(file_name: str, sha256: str | None, status: str, reason: str, markdown: bool) -> Json:
    result: Json = {"file": file_name, "sha256": sha256, "status": str(status), "reason": reason or None}
    result |= dict.fromkeys(("pages", "schema", "ocr_model", "extraction_model")) | {"fields": {}}
    return result | {"markdown": ""} if markdown else result
