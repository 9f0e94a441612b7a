"""One document's hold, restriction and erasure, and the lists that show what was done."""

from django import forms
from django.contrib import messages
from django.contrib.auth.models import User
from django.db.models import Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from documents import erasure
from documents.appliances.results import storable
from documents.models import Collection, Filing
from documents.privacy import keeping
from documents.privacy.models import Access, Hold, Receipt
from documents.roles import Action
from review import listing
from review.access import needs, user_of
from review.notation import Notation


class Order(forms.Form):
    action = forms.ChoiceField(choices=[(a, a) for a in ("hold", "release", "restrict", "unrestrict", "erase")])
    reason = forms.CharField(max_length=500, required=False)


def in_care_of(user: User) -> QuerySet[Filing]:
    """Restricted filings too, which only these pages show."""
    return Filing.objects.filter(collection__in=Collection.objects.open_to(user)).select_related("collection")


def summaries(request: HttpRequest, filings: list[Filing]) -> list[listing.Summary]:
    return listing.summaries(filings, Notation.of(request), restricted_too=True)


@needs(Action.ERASE)
def document(request: HttpRequest, pk: int) -> HttpResponse:
    filing = get_object_or_404(in_care_of(user_of(request)), pk=pk)
    if request.method == "POST" and (order := Order(request.POST)).is_valid():
        return _carry_out(request, filing, **order.cleaned_data)
    context = {
        "filing": filing,
        "summary": summaries(request, [filing])[0],
        "hold": Hold.objects.filter(filing=filing).first(),
        "preview": erasure.preview(filing.document_id, filing.collection),
    }
    return render(request, "privacy/document.html", context)


def _carry_out(request: HttpRequest, filing: Filing, action: str, reason: str) -> HttpResponse:
    user = user_of(request)
    if action in ("hold", "erase") and not reason:
        messages.error(request, _("Give a reason."))
    elif action == "erase":
        try:
            erasure.erase(filing.document_id, reason, filing.collection, user=user)
            messages.success(request, _("The document has been erased."))
            return redirect("privacy:receipts")
        except erasure.Blocked as blocked:
            messages.error(request, str(blocked))
    elif action in ("hold", "release"):
        keeping.set_hold(filing, reason if action == "hold" else "", user=user)
    else:
        keeping.set_restricted(filing, action == "restrict", user=user)
    return redirect("privacy:document", filing.pk)


@needs(Action.ERASE)
def kept(request: HttpRequest) -> HttpResponse:
    ids = Filing.objects.restricted().values("pk").union(Hold.objects.values("pk"))
    filings = in_care_of(user_of(request)).filter(pk__in=ids).select_related("legal_hold").order_by("-pk")
    page = listing.page_of(filings, request)
    return render(request, "privacy/kept.html", {"page": page, "summaries": summaries(request, page.items)})


@needs(Action.ERASE)
def receipts(request: HttpRequest) -> HttpResponse:
    return render(
        request, "privacy/receipts.html", {"page": _page_of(Receipt.objects.visible_to(request.user), request)}
    )


@needs(Action.ERASE)
@require_POST
def allow(request: HttpRequest, pk: int) -> HttpResponse:
    erasure.allow(get_object_or_404(Receipt.objects.visible_to(request.user), pk=pk), user=user_of(request))
    messages.success(request, _("These bytes may arrive again."))
    return redirect("privacy:receipts")


@needs(Action.ERASE)
def log(request: HttpRequest) -> HttpResponse:
    return render(request, "privacy/log.html", {"page": _page_of(Access.objects.visible_to(request.user), request)})


def _page_of(traces: QuerySet, request: HttpRequest) -> listing.Page:
    if wanted := storable(request.GET.get("q", "")).strip():
        traces = traces.filter(Q(sha256__startswith=wanted.lower()) | Q(actor=wanted))
    return listing.page_of(traces.order_by("-pk"), request)
