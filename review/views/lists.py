"""The queue, and the list of all documents."""

from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from documents.appliances.results import storable
from documents.models import Arrival, Collection, Filing
from documents.roles import Action, may
from review import claims, listing
from review.access import needs, user_of
from review.notation import Notation


@login_required
def home(request: HttpRequest) -> HttpResponse:
    only_uploads = may(request.user, Action.UPLOAD) and not may(request.user, Action.READ)
    return redirect("upload" if only_uploads else "review:queue")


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
    filings = Filing.objects.visible_to(request.user).select_related("document", "collection")
    lookups = {"status": "status", "collection": "collection__name"}
    filters = {name: storable(request.GET[name]) for name in lookups if request.GET.get(name)}
    page = listing.page_of(filings.filter(**{lookups[n]: v for n, v in filters.items()}).order_by("-pk"), request)
    turned_away = Arrival.objects.visible_to(request.user).filter(filing=None).exclude(refusal="").order_by("-pk")
    context = {
        "summaries": listing.summaries(page.items, Notation.of(request)),
        "page": page,
        "filters": filters,
        "statuses": Filing.Status.choices,
        "collections": Collection.objects.open_to(request.user).order_by("name"),
        "turned_away": turned_away[: listing.PER_PAGE] if filters.get("status") == Filing.Status.REFUSED else [],
    }
    return render(request, "review/documents.html", context)
