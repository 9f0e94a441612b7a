"""Answers the desk while a clerk marks a table's columns: which columns there seem to be, and what rows hers give."""

from collections import defaultdict
from typing import Any

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.utils.translation import gettext as _
from pydantic import BaseModel

from documents.models import Transcript
from extraction import schemas
from extraction.builtin.tables import bands
from extraction.builtin.tables.rules import rules_of
from extraction.builtin.tables.taught.reading import TableSource
from extraction.checks import fits
from extraction.parsing import conventions_of
from review import entries
from review.access import filing_or_404
from review.notation import Notation
from review.views.desk import posted_json


class ColumnsQuestion(BaseModel):
    """Without `table` it is looked for, and without its bands they are proposed."""

    field: str = ""
    table: bands.MarkedTable | None = None
    page: entries.PageNumber = 1  # The one in view.
    cells: list[entries.Entered] = []  # As the form has them.


@posted_json
def columns(request: HttpRequest, body: ColumnsQuestion, pk: int) -> HttpResponse:
    filing = filing_or_404(request, pk)
    record = filing.records.filter(is_current=True).first()
    schema = schemas.named(record.schema) if record else None
    spec = schema.fields.get(body.field) if schema else None
    named = {band.column for band in body.table.bands} if body.table else set()
    if not schema or not spec or not spec.columns or not named <= {"", *spec.columns}:
        return JsonResponse({"error": _("This document has changed. Reload the page.")}, status=409)
    pages = [transcript.reading() for transcript in Transcript.objects.current(filing)]
    source = TableSource(rules_of(schema, spec.name), pages, conventions_of(pages))
    shown = [cell.finding() for cell in body.cells]
    table = body.table or bands.find_table(source, body.page, shown)
    table.bands = table.bands or bands.propose_bands(source, table, shown)
    rows: dict[int | None, dict[str, Any]] = defaultdict(dict)
    notation = Notation.of(request)
    for cell in bands.read_marked(source, table):
        if fits(schema, cell):
            rows[cell.row][cell.column] = entries.option(cell, spec.columns[cell.column], notation)
    return JsonResponse({"table": table.model_dump(), "rows": list(rows.values())})
