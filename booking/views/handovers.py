"""Makes, lists and downloads hand-overs."""

from collections.abc import Iterable
from typing import Any

from django import forms
from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.http import require_POST
from pydantic import ValidationError

from booking.handovers import making, plans
from booking.handovers.package import Package, Unpackable, notes_on
from booking.handovers.statement import HandoverStatement
from booking.models import Handover
from booking.rules.actions import Refused
from documents.models import Collection, Filing
from documents.roles import Action
from extraction.records import results
from review import listing
from review.access import needs, user_of
from runtime.reasons import Reason

MOST_SHOWN = 200
NAME_THE_DESTINATION = gettext_lazy("Name the destination with letters, digits and hyphens.")


class HandoverForm(forms.Form):
    collection = forms.SlugField()
    destination = forms.SlugField(max_length=50)
    seen = forms.CharField(required=False)  # The fingerprint of the plan that the page showed.


@needs(Action.READ)
def overview(request: HttpRequest) -> HttpResponse:
    collections = Collection.objects.open_to(request.user).order_by("name")
    made = Handover.objects.visible_to(request.user).select_related("collection", "user").order_by("-pk")
    asked = HandoverForm(request.GET)
    if "destination" in request.GET and not asked.is_valid():
        messages.error(request, NAME_THE_DESTINATION)
    further = {asked.cleaned_data["collection"]: asked.cleaned_data["destination"]} if asked.is_valid() else {}
    waiting = [_waiting_in(each, further.get(each.name)) for each in collections]
    context = {"collections": waiting, "page": listing.page_of(made, request)}
    return render(request, "booking/handovers.html", context)


@needs(Action.CORRECT)
@require_POST
def create(request: HttpRequest) -> HttpResponse:
    if not (order := HandoverForm(request.POST)).is_valid():
        messages.error(request, NAME_THE_DESTINATION)
        return redirect("booking:handovers")
    collection = get_object_or_404(Collection.objects.open_to(request.user), name=order.cleaned_data["collection"])
    destination, seen = order.cleaned_data["destination"], order.cleaned_data["seen"]
    try:
        made = making.hand_over(collection, destination, user=user_of(request), seen=seen)
    except Refused as refusal:
        messages.error(request, str(refusal))
        again = {"collection": collection.name, "destination": destination}
        return redirect(reverse("booking:handovers", query=again))
    if made:
        return redirect("booking:handover", made.pk)
    messages.info(request, _("There is nothing new to hand over."))
    return redirect("booking:handovers")


@needs(Action.READ)
def handover(request: HttpRequest, pk: int) -> HttpResponse:
    statement = HandoverStatement(_handover_or_404(request, pk))
    context = {"statement": statement, "handover": statement.handover, "most": MOST_SHOWN}
    context["notes"] = notes_on(statement)
    return render(request, "booking/handover.html", context)


@needs(Action.READ)
def package(request: HttpRequest, pk: int) -> HttpResponseBase:
    kind, _dash, dialect = request.GET.get("kind", "xlsx").partition("-")
    try:
        wanted = Package.model_validate({"format": kind, "dialect": dialect or "plain"})
        return wanted.response(_handover_or_404(request, pk))
    except ValidationError:
        raise Http404 from None
    except Unpackable as error:
        messages.error(request, str(error))
        return redirect("booking:handover", pk)


def _handover_or_404(request: HttpRequest, pk: int) -> Handover:
    return get_object_or_404(Handover.objects.visible_to(request.user), pk=pk)


def _waiting_in(collection: Collection, further: str | None) -> dict[str, Any]:
    """Return the plan for each of the collection's destinations, and for a further one that was asked about."""
    names = plans.destinations_of(collection) or [plans.DEFAULT_DESTINATION]
    planned = {
        plan.destination: plan for plan in (plans.HandoverPlan(collection, name) for name in [*names, further] if name)
    }
    in_review = collection.filings.filter(status=Filing.Status.REVIEW).count()
    return {"name": collection.name, "plans": planned.values(), "in_review": in_review} | _barred(planned.values())


def _barred(planned: Iterable[plans.HandoverPlan]) -> dict[str, Any]:
    """Return the accepted vouchers that must wait, each with its reasons and whether its coding is among them."""
    reasons: dict[int, list[Reason]] = {}
    uncoded = set()
    for plan in planned:
        reasons |= plan.barred
        uncoded |= {pk for pk, coding in plan.codings.items() if coding.reason}
    headings = results.headings(sorted(reasons)[:MOST_SHOWN])
    barred = [(pk, heading["file"], reasons[pk], pk in uncoded) for pk, heading in headings.items()]
    return {"barred": barred, "barred_count": len(reasons)}
