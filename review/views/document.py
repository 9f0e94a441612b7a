"""The document page: where each value came from, and what has happened to it."""

from collections.abc import Iterable
from typing import Any

from django.db.models import Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render

from documents.models import Filing, Transcript
from documents.pipeline import parts
from documents.roles import Action
from extraction import schemas
from extraction.checks import fits
from extraction.findings import Finding
from extraction.models import Record, Ruling, StoredJudgedValue
from extraction.records import settlement
from prompts.catalog import Schema
from review import decisions, listing, panel, retyping
from review.access import filing_or_404, needs, user_of
from review.history import history_of
from review.notation import Notation

MOST_PARTS = 1000


@needs(Action.READ)
def document(request: HttpRequest, pk: int) -> HttpResponse:
    if "HX-Request" in request.headers:  # The open page asks whether the wait is over.
        return HttpResponse(status=204, headers={} if _is_being_read(request, pk) else {"HX-Refresh": "true"})
    is_being_read = _is_being_read(request, pk)  # First, so that no result can slip in unseen while the page is drawn.
    filing, notation = filing_or_404(request, pk), Notation.of(request)
    current = filing.records.filter(is_current=True).first()
    context = {
        "filing": filing,
        "summary": listing.summaries([filing], notation)[0],
        "is_being_read": is_being_read,
        "version": decisions.version_of(filing),
        "can_reopen": decisions.can_reopen(filing),
        "can_be_split": parts.can_be_split(filing),
        "needs_password": parts.needs_password(filing),
        "parts": listing.summaries(list(parts.filings_in(filing).select_related("document")[:MOST_PARTS]), notation),
        "rejection": settlement.ruling_on(filing, Ruling.Kind.REJECTED),
        "pages": pages_of(filing),
        "record": current,
        "values": _values(current, notation, current.current_values.all()) if current else [],
        "records": filing.records.order_by("-pk"),
        "arrivals": filing.arrivals.select_related("user", "parent").order_by("pk"),
    }
    return render(request, "review/document.html", context)


@needs(Action.READ)
def record(request: HttpRequest, pk: int, record_id: int) -> HttpResponse:
    """Show one record's values as the machine read them, without corrections."""
    found = get_object_or_404(filing_or_404(request, pk).records, pk=record_id)
    values = _values(found, Notation.of(request), found.values.order_by("row", "pk"))
    return render(request, "review/values.html", {"values": values})


@needs(Action.READ)
def text(request: HttpRequest, pk: int) -> HttpResponse:
    transcripts = Transcript.objects.current(filing_or_404(request, pk)).defer("words")
    return render(request, "review/text.html", {"transcripts": transcripts})


@needs(Action.READ)
def history(request: HttpRequest, pk: int) -> HttpResponse:
    happenings = history_of(filing_or_404(request, pk), user_of(request), Notation.of(request))
    return render(request, "review/history.html", {"happenings": happenings})


def pages_of(filing: Filing) -> list[dict[str, Any]]:
    """Return each page's number and shape, which the viewer needs before it has any image."""
    columns = Transcript.objects.current(filing).values_list("page__number", "aspect", "model")
    read = {n: {"number": n, "aspect": aspect, "is_typed": model == retyping.TYPED} for n, aspect, model in columns}
    numbers = range(1, (filing.document.page_count or 0) + 1)
    return [read.get(number) or {"number": number, "aspect": 0.707} for number in numbers]


def _is_being_read(request: HttpRequest, pk: int) -> bool:
    """Return whether the filing, or one of its parts, is in `processing`."""
    unfinished = Filing.objects.visible_to(request.user).filter(status=Filing.Status.PROCESSING)
    return unfinished.filter(Q(pk=pk) | Q(pk__in=parts.filings_in(Filing(pk=pk)))).exists()


def _values(record: Record, notation: Notation, stored: Iterable[StoredJudgedValue]) -> list[dict[str, Any]]:
    """Return the values to show, in the schema's order and without the empty cells of lists."""
    if not (schema := schemas.named(record.schema)):
        return []
    order = list(schema.fields)
    fitting = [(value, row) for row in stored if fits(schema, value := row.judged()) and (row.value or row.row is None)]
    fitting.sort(key=lambda pair: (order.index(pair[0].field), pair[0].row or 0, _column_place(schema, pair[0])))
    return [
        {
            "cell": panel.ShownValue(schema.spec(value.field, value.column), value, notation),
            "by_person": getattr(row, "corrected", False),
        }
        for value, row in fitting
    ]


def _column_place(schema: Schema, value: Finding) -> int:
    return list(schema.fields[value.field].columns).index(value.column) if value.column else 0
