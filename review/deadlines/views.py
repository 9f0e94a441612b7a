"""The page of coming deadlines."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils import timezone

from documents.models import Filing
from documents.roles import Action
from prompts.catalog import FieldSpec
from prompts.fields import Kind
from review import listing
from review.access import needs
from review.deadlines.announcing import DAYS_AHEAD
from review.deadlines.coming import deadlines_of
from review.notation import Notation

_DAY, _DURATION = FieldSpec("day", Kind.DATE, "", False), FieldSpec("duration", Kind.DURATION, "", False)


@needs(Action.READ)
def deadlines(request: HttpRequest) -> HttpResponse:
    today, notation, visible = timezone.localdate(), Notation.of(request), Filing.objects.visible_to(request.user)
    page = listing.page_of(deadlines_of(visible, today), request)
    filings = visible.select_related("document").filter(pk__in=[deadline.filing_id for deadline in page.items])
    summaries = {summary.filing.pk: summary for summary in listing.summaries(list(filings), notation)}
    rows = [
        {
            "summary": summaries[deadline.filing_id],
            "deadline": deadline,
            "cancel_by": deadline.cancel_by and notation.show(_DAY, deadline.cancel_by.isoformat()),
            "end": deadline.end and notation.show(_DAY, deadline.end.isoformat()),
            "renewal": deadline.renewal_term and notation.show(_DURATION, deadline.renewal_term),
            "days_left": (deadline.day - today).days,
        }
        for deadline in page.items
        if deadline.filing_id in summaries
    ]
    return render(request, "deadlines/deadlines.html", {"rows": rows, "page": page, "soon": max(DAYS_AHEAD)})
