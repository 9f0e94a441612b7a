"""Makes, lists and downloads hand-overs."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST
from pydantic import ValidationError

from documents.models import Collection, Filing
from documents.roles import Action
from extraction.booking import handovers
from extraction.booking.models import Handover
from extraction.booking.package import Package, Unpackable
from extraction.booking.statement import Statement
from review import listing
from review.access import needs, user_of

MOST_SHOWN = 200


class Order(forms.Form):
    collection = forms.SlugField()
    destination = forms.SlugField(max_length=50)


@needs(Action.READ)
def overview(request: HttpRequest) -> HttpResponse:
    collections = Collection.objects.open_to(request.user).order_by("name")
    made = Handover.objects.visible_to(request.user).select_related("collection", "user").order_by("-pk")
    context = {"collections": [_waiting_in(each) for each in collections], "page": listing.page_of(made, request)}
    return render(request, "booking/handovers.html", context)


@needs(Action.CORRECT)
@require_POST
def create(request: HttpRequest) -> HttpResponse:
    if not (order := Order(request.POST)).is_valid():
        messages.error(request, _("Name the destination with letters, digits and hyphens."))
        return redirect("booking:handovers")
    collection = get_object_or_404(Collection.objects.open_to(request.user), name=order.cleaned_data["collection"])
    if made := handovers.hand_over(collection, order.cleaned_data["destination"], user=user_of(request)):
        return redirect("booking:handover", made.pk)
    messages.info(request, _("There is nothing new to hand over."))
    return redirect("booking:handovers")


@needs(Action.READ)
def handover(request: HttpRequest, pk: int) -> HttpResponse:
    statement = Statement(_handover_or_404(request, pk))
    context = {"statement": statement, "handover": statement.handover, "most": MOST_SHOWN}
    return render(request, "booking/handover.html", context)


@needs(Action.READ)
def package(request: HttpRequest, pk: int) -> HttpResponseBase:
    kind, _dash, dialect = request.GET.get("kind", "xlsx").partition("-")
    try:
        wanted = Package.model_validate({"format": kind, "dialect": dialect or "plain"})
        return wanted.response(_handover_or_404(request, pk))
    except (ValidationError, Unpackable):
        raise Http404 from None


def _handover_or_404(request: HttpRequest, pk: int) -> Handover:
    return get_object_or_404(Handover.objects.visible_to(request.user), pk=pk)


def _waiting_in(collection: Collection) -> dict[str, Any]:
    names = sorted(set(collection.handovers.values_list("destination", flat=True))) or [handovers.DEFAULT_DESTINATION]
    destinations = [
        {
            "name": name,
            "new": handovers.unsent(collection, name).count(),
            "amendments": handovers.unsent_amendments(collection, name).count(),
        }
        for name in names
    ]
    in_review = collection.filings.filter(status=Filing.Status.REVIEW).count()
    return {"name": collection.name, "destinations": destinations, "in_review": in_review}
