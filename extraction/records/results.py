"""A document as `--json` prints it and the API returns it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from django.db import connection
from django.db.models import QuerySet

from documents.models import Arrival, Filing, Transcript
from extraction import extension_points, schemas
from extraction.findings import JudgedValue
from extraction.models import StoredJudgedValue
from extraction.records.reasons import DELETED, RESTRICTED
from extraction.sql.tables import FILE_NAME, FILINGS
from prompts.catalog import Schema
from runtime.compiled_queries import compiled
from runtime.reasons import as_reason

Json = dict[str, Any]
Cell = tuple[str, int | None, str, Json]  # Field, row, column and leaf.
LEAF = ("value", "confidence", "accepted", "quote", "page", "box")
HEADING = ("file", "sha256", "collection", "status", "schema")
READ_TOGETHER = 50

# As SQL, since lists and exports read thousands of values at a time. One statement sees one state of a filing.
_FILINGS = f"""
    SELECT f.id, f.sha256, f.status, f.reasons::json, c.name, d.page_count, r.id, r.schema, r.ocr_model,
           r.extraction_model, {FILE_NAME},
           (SELECT json_agg(json_build_array(field, row_index, column_name, value, confidence, accepted, quote, page,
                                             box)) FROM current_values WHERE record_id = r.id)
    FROM {FILINGS} JOIN documents d USING (sha256) WHERE f.id = ANY(%s) AND (%s OR NOT f.is_restricted)"""
_HEADINGS = (
    f"SELECT f.id, {FILE_NAME}, sha256, c.name, status, nullif(r.schema, '') FROM {FILINGS} WHERE f.id = ANY(%s)"
)


def of_arrival(arrival: Arrival, *, markdown: bool = False) -> Json:
    return of_outcome(arrival, arrival, markdown=markdown)


def of_outcome(outcome: Arrival, arrival: Arrival, *, markdown: bool = False) -> Json:
    """Return the result of one thing that an arrival led to. A part has its container's name as its `file`."""
    return next(of_outcomes([(outcome, arrival)], markdown=markdown))


def of_outcomes(pairs: Sequence[tuple[Arrival, Arrival]], *, markdown: bool = False) -> Iterator[Json]:
    """Yield what `of_outcome` returns for each pair of an outcome and its arrival, with few queries."""
    for start in range(0, len(pairs), READ_TOGETHER):
        some = pairs[start : start + READ_TOGETHER]
        found = _by_id([outcome.filing_id for outcome, _ in some if outcome.filing_id])
        for outcome, arrival in some:
            result = _of_outcome(outcome, found, markdown=markdown) | {"file": arrival.file_name}
            yield result if outcome == arrival else result | {"part": outcome.file_name}


def of_filing(filing: Filing, file_name: str | None = None, *, markdown: bool = False) -> Json:
    result = _of_filing(filing, _by_id([filing.pk]), markdown=markdown)
    return result if file_name is None else result | {"file": file_name}


def of_filings(ids: Sequence[int], *, restricted_too: bool = False) -> list[Json]:
    """Return the filings' results in the order given, without those that have been deleted."""
    results = _by_id(ids, restricted_too=restricted_too)
    return [results[pk] for pk in ids if pk in results]


def _of_outcome(outcome: Arrival, found: dict[int, Json], *, markdown: bool) -> Json:
    if outcome.filing_id:
        filing = Filing(pk=outcome.filing_id, document_id=outcome.sha256, collection_id=outcome.collection_id)
        return _of_filing(filing, found, markdown=markdown)
    result = _refused(outcome.file_name, outcome.sha256 or None, outcome.collection.name, outcome.refusal)
    return result | {"markdown": ""} if markdown else result


def _of_filing(filing: Filing, found: dict[int, Json], *, markdown: bool) -> Json:
    if not (result := found.get(filing.pk)):
        reason = RESTRICTED if Filing.objects.restricted().filter(pk=filing.pk).exists() else ""
        result = _refused("", filing.document_id, filing.collection.name, reason)
    return result | {"markdown": markdown_of(filing) if result["pages"] else ""} if markdown else result


def _by_id(ids: Sequence[int], *, restricted_too: bool = False) -> dict[int, Json]:
    with connection.cursor() as cursor:
        cursor.execute(_FILINGS, [list(ids), restricted_too])
        rows = {pk: row for pk, *row in cursor.fetchall()}
    results = {pk: _result(*row) for pk, row in rows.items()}
    for details_of in extension_points.result_details:
        for pk, details in details_of(list(results)).items():
            results[pk] |= details
    return results


def headings(ids: Sequence[int]) -> dict[int, Json]:
    """Return each filing's file name, hash, collection, status and schema, in the order given."""
    with connection.cursor() as cursor:
        cursor.execute(_HEADINGS, [list(ids)])
        rows = {pk: dict(zip(HEADING, row, strict=True)) for pk, *row in cursor.fetchall()}
    return {pk: rows[pk] for pk in ids if pk in rows}


def markdown_of(filing: Filing) -> str:
    return "\n\n".join(filter(None, _page_texts(filing)))


@compiled
def _page_texts(filing: Filing) -> QuerySet[Transcript, str]:
    return Transcript.objects.current(filing).values_list("markdown", flat=True)


def fields_of(schema: Schema | None, values: Iterable[StoredJudgedValue | JudgedValue]) -> Json:
    return _fields(schema, ((v.field, v.row, v.column, _leaf(*(getattr(v, key) for key in LEAF))) for v in values))


def stated_reasons(given: Sequence[str | Json]) -> Json:
    """Return a result's `reason`, in English, and its `reasons`, with their codes."""
    reasons = [as_reason(reason) for reason in given]
    listed = [{**reason.data(), "field": reason.field or None, "text": str(reason)} for reason in reasons]
    return {"reason": "; ".join(reasons) or None, "reasons": listed}


def _result(
    sha256: str,
    status: str,
    reasons: Sequence[str | Json],
    collection: str,
    pages: int | None,
    record: int | None,
    schema: str | None,
    ocr_model: str | None,
    extraction_model: str | None,
    file_name: str,
    values: list[list[Any]] | None,
) -> Json:
    cells = ((field, row, column, _leaf(*leaf)) for field, row, column, *leaf in values or ())
    return {
        "file": file_name,
        "sha256": sha256,
        "collection": collection,
        "status": status,
        **stated_reasons(reasons),
        # To know them at once would show that another collection has had the same bytes.
        "pages": None if status == Filing.Status.PROCESSING and not record else pages,
        "schema": schema or None,
        "ocr_model": ocr_model,
        "extraction_model": extraction_model,
        "fields": _fields(schemas.named(schema), cells),
    }


def _refused(file_name: str, sha256: Any, collection: str, reason: str) -> Json:
    reasons = [reason or DELETED]
    return _result(
        sha256, Filing.Status.REFUSED.value, reasons, collection, None, None, None, None, None, file_name, None
    )


def _leaf(value: Any, confidence: float, accepted: bool, quote: Any, page: Any, box: Any) -> Json:
    box = [round(float(edge), 4) for edge in box] if box else None
    return {
        "value": value,
        "confidence": float(confidence),
        "accepted": accepted,
        "quote": quote,
        "page": page,
        "box": box,
    }


def _fields(schema: Schema | None, cells: Iterable[Cell]) -> Json:
    """Arrange the values by field, in the schema's order. Stored fields that it no longer has come last."""
    specs = schema.fields if schema else {}
    fields: Json = {name: [] if spec.many else _unknown() for name, spec in specs.items()}
    rows: dict[tuple[str, int], Json] = defaultdict(dict)
    for field, row, column, leaf in cells:
        if row is not None:
            rows[field, row][column] = leaf
        elif not isinstance(fields.get(field), list):
            fields[field] = leaf
    for (name, _), row_cells in sorted(rows.items()):
        if not isinstance(fields.get(name), list):
            fields[name] = []
        columns = specs[name].columns if name in specs else {}
        whole = {column: row_cells.get(column) or _empty_beside(row_cells) for column in columns}
        fields[name].append(row_cells.get("") or whole | row_cells)
    return fields


def _unknown() -> Json:
    return {"value": None, "confidence": 0.0, "accepted": False, "quote": None, "page": None, "box": None}


def _empty_beside(cells: Json) -> Json:
    """Return the leaf for a cell that its row leaves out. It is as certain as the rest of the row."""
    leaves = cells.values()
    return _unknown() | {key: min(leaf[key] for leaf in leaves) for key in ("confidence", "accepted")}
