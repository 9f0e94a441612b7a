"""Any selection of filings as a stream of CSV, XLSX or JSON lines. See docs/clerks/exports.md."""

import json
from collections.abc import Iterator, Sequence
from typing import Literal

from django.db import connection
from django.db.models import QuerySet
from django.http import StreamingHttpResponse
from django.utils import timezone
from django.utils.http import content_disposition_header
from pydantic import Field

from documents import access_log
from documents.models import Filing
from exports import delimited, sheets, workbook
from extraction import schemas
from extraction.records import results
from search.selection import Name, Selection, StatusName

MEDIA_TYPES = {
    "csv": "text/csv; charset=utf-8",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "jsonl": "application/x-ndjson",
}


class Export(Selection):
    """A selection and a file format. By default it takes only accepted documents, since people add the rows up."""

    status: Literal[StatusName, "all"] = "accepted"
    format: Literal["csv", "xlsx", "jsonl"] = "csv"
    dialect: Literal["plain", "en", "de"] = Field("plain", description="CSV for programs, or for a spreadsheet")
    table: Name = Field("", description="In CSV, a list such as `invoice_line_items` in place of the documents")

    def chunks(self, filings: QuerySet[Filing]) -> Iterator[bytes]:
        """Return the file as a stream of bytes. An unknown table raises `NoSuchTable` before anything is sent."""
        batches = sheets.Batches(self.of(filings))
        access_log.exported(self.of(filings))
        if self.format == "jsonl":
            return map(_lines, batches)
        if self.format == "xlsx":
            return workbook.chunks(sheets.every(batches, self.schema_name))
        sheet = sheets.of_list(batches, self.table) if self.table else sheets.of_documents(batches, self.schema_name)
        return delimited.chunks(sheet, delimited.DIALECTS[self.dialect])

    def left_out(self, filings: QuerySet[Filing]) -> int:
        """Count those that match but are not accepted yet."""
        return self._passed_over(filings, Filing.Status.PROCESSING, Filing.Status.REVIEW, Filing.Status.FAILED)

    def refused(self, filings: QuerySet[Filing]) -> int:
        """Count those that match but were refused or rejected."""
        return self._passed_over(filings, Filing.Status.REFUSED)

    def _passed_over(self, filings: QuerySet[Filing], *statuses: str) -> int:
        if self.status != Filing.Status.ACCEPTED:
            return 0
        return self.model_copy(update={"status": "all"}).of(filings).filter(status__in=statuses).count()

    def response(self, filings: QuerySet[Filing]) -> StreamingHttpResponse:
        name = f"docpipe-{timezone.localdate()}.{self.format}"
        headers = {"Content-Disposition": content_disposition_header(True, name)}
        content = _without_connection(self.chunks(filings))
        return StreamingHttpResponse(content, content_type=MEDIA_TYPES[self.format], headers=headers)


def _without_connection(chunks: Iterator[bytes]) -> Iterator[bytes]:
    """Give the database connection back before each chunk, so that a slow client does not occupy it."""
    for chunk in chunks:
        connection.close()
        yield chunk


@schemas.pinned()  # Or each result would ask the database for its type.
def _lines(ids: Sequence[int]) -> bytes:
    return "".join(f"{json.dumps(result)}\n" for result in results.of_filings(ids)).encode()
