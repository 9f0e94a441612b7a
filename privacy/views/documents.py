"""One document's hold, restriction and erasure, and the lists that show what was done."""

import hashlib

from django import forms
from django.contrib import messages
from django.contrib.auth.models import User
from django.db.models import F, Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from documents.appliances.results import storable
from documents.models import Access, Act, Collection, ErasureReceipt, Filing
from documents.roles import Action
from privacy import erasure, holds, restrictions
from privacy.models import LegalHold, Restriction
from review import listing
from review.access import needs, user_of
from review.notation import Notation

LOGGED_ACTS = [Act.Kind.HELD, Act.Kind.RELEASED, Act.Kind.RESTRICTED, Act.Kind.UNRESTRICTED, Act.Kind.ERASED]


class PrivacyActionForm(forms.Form):
    action = forms.ChoiceField(choices=[(a, a) for a in ("hold", "release", "restrict", "unrestrict", "erase")])
    reason = forms.CharField(max_length=500, required=False)


def _filings_of(user: User) -> QuerySet[Filing]:
    """Return the filings in the user's collections, including restricted ones, which only these pages show."""
    return Filing.objects.filter(collection__in=Collection.objects.open_to(user)).select_related("collection")


def summaries(request: HttpRequest, filings: list[Filing]) -> list[listing.Summary]:
    return listing.summaries(filings, Notation.of(request), restricted_too=True)


def digest_of(plan: object) -> str:
    """Return a short name for a plan, by which a form says which one was confirmed."""
    return hashlib.sha256(repr(plan).encode()).hexdigest()


@needs(Action.ERASE)
def document(request: HttpRequest, pk: int) -> HttpResponse:
    filing = get_object_or_404(_filings_of(user_of(request)), pk=pk)
    if request.method == "POST" and (form := PrivacyActionForm(request.POST)).is_valid():
        return _carry_out(request, filing, **form.cleaned_data)
    context = {
        "filing": filing,
        "summary": summaries(request, [filing])[0],
        "hold": LegalHold.objects.filter(filing=filing).first(),
        "has_own_restriction": Restriction.objects.filter(filing=filing).exists(),
        "holds_restricted": restrictions.holds_restricted(filing),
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
        holds.set_hold(filing, reason if action == "hold" else "", user=user)
    else:
        restrictions.set_restricted(filing, action == "restrict", user=user)
    return redirect("privacy:document", filing.pk)


@needs(Action.ERASE)
def kept(request: HttpRequest) -> HttpResponse:
    ids = Filing.objects.restricted().values("pk").union(LegalHold.objects.values("pk"))
    filings = _filings_of(user_of(request)).filter(pk__in=ids).select_related("legal_hold").order_by("-pk")
    page = listing.page_of(filings, request)
    return render(request, "privacy/kept.html", {"page": page, "summaries": summaries(request, page.items)})


@needs(Action.ERASE)
def receipts(request: HttpRequest) -> HttpResponse:
    visible = _filtered(ErasureReceipt.objects.visible_to(request.user).with_present_names(), request)
    return render(request, "privacy/receipts.html", {"page": listing.page_of(visible.order_by("-pk"), request)})


@needs(Action.ERASE)
@require_POST
def allow(request: HttpRequest, pk: int) -> HttpResponse:
    erasure.allow(get_object_or_404(ErasureReceipt.objects.visible_to(request.user), pk=pk), user=user_of(request))
    messages.success(request, _("These bytes may arrive again."))
    return redirect("privacy:receipts")


@needs(Action.ERASE)
def log(request: HttpRequest) -> HttpResponse:
    accesses = Access.objects.visible_to(request.user).with_present_names()
    acts = Act.objects.filter(kind__in=LOGGED_ACTS, collection__in=Collection.objects.open_to(request.user))
    columns = ("created_at", "actor", "kind", "sha256", "place")
    first, second = (
        _filtered(rows, request).values(*columns) for rows in (accesses, acts.annotate(place=F("collection__name")))
    )
    page = listing.page_of(first.union(second, all=True).order_by("-created_at", "sha256", "kind"), request)
    labels = dict(Act.Kind.choices + Access.Kind.choices)
    rows = [row | {"what": labels[row["kind"]]} for row in page.items]
    return render(request, "privacy/log.html", {"page": page, "rows": rows})


def _filtered(rows: QuerySet, request: HttpRequest) -> QuerySet:
    wanted = storable(request.GET.get("q", "")).strip()
    return rows.filter(Q(sha256__startswith=wanted.lower()) | Q(actor=wanted)) if wanted else rows
