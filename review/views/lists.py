"""The queue, and the list of all documents."""

from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from documents.models import Arrival, Filing
from documents.roles import Action, may
from review import claims, listing
from review.access import needs, user_of
from review.extension_points import menu_links_of
from review.filters import NO_TYPE, Filters, recent_months
from review.notation import Notation
from search.selection import NO_SCHEMA, Selection


class ListForm(Filters):
    lists_containers = True


class ListSelection(Selection):
    status: str = "all"  # type: ignore[assignment]  # Also `split`, which only this list offers.


@login_required
def home(request: HttpRequest) -> HttpResponse:
    if may(request.user, Action.READ):
        return redirect("review:queue")
    if may(request.user, Action.UPLOAD):
        return redirect("upload")
    return redirect(next((link.url_name for link in menu_links_of(request.user)), "review:queue"))


@needs(Action.READ)
def queue(request: HttpRequest) -> HttpResponse:
    reviews, filters = claims.open_reviews(user_of(request)), listing.filters_in(request.GET)
    count, choices = listing.facets(reviews, filters)
    waiting = listing.narrowed(reviews, filters).prefetch_related("filing__document").order_by("-priority", "pk")
    page = listing.page_of(waiting, request)
    summaries = listing.summaries([job.filing for job in page.items], Notation.of(request))
    holders = claims.holders(page.items)
    rows = [
        {"summary": summary, "since": job.created_at, "is_audit": "audit" in job.payload, "holder": holders.get(job.pk)}
        for job, summary in zip(page.items, summaries, strict=True)
    ]
    context = {"rows": rows, "page": page, "count": count, "choices": choices, "filters": filters}
    return render(request, "review/queue.html", context)


@needs(Action.READ)
def documents(request: HttpRequest) -> HttpResponse:
    form, visible = ListForm(request, status="all"), Filing.objects.visible_to(request.user)
    is_valid = form.is_valid()
    selection = ListSelection(**form.given())
    filings = selection.of(visible) if is_valid else visible.none()
    page = listing.page_of(filings.select_related("document", "collection").order_by("-pk"), request)
    turned_away = Arrival.objects.visible_to(request.user).filter(filing=None).exclude(refusal="").order_by("-pk")
    without_schema = selection.model_copy(update={"schema_name": NO_SCHEMA}).of(visible)
    context = {
        "form": form,
        "summaries": listing.summaries(page.items, Notation.of(request)),
        "page": page,
        "filters": not is_valid or selection.model_dump(exclude_defaults=True),
        "months": recent_months(),
        "no_type": {"label": NO_TYPE, "schema": NO_SCHEMA, "count": without_schema.count()},
        "turned_away": turned_away[: listing.PER_PAGE] if selection.status == Filing.Status.REFUSED else [],
    }
    return render(request, "review/documents.html", context)
