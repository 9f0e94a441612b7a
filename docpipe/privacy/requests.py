"""A person's request, from its opening to the printed answer."""

import json
import tempfile
import zipfile
from typing import Any

from django import forms
from django.conf import settings
from django.contrib import messages
from django.db.models import F, QuerySet
from django.http import FileResponse, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from docpipe.privacy import people
from docpipe.privacy.documents import in_care_of, summaries
from documents import erasure, files
from documents.models import Collection, Filing
from documents.privacy import access_log, keeping
from documents.privacy.models import Measure, Request
from documents.roles import Action, Role, roles_of
from extraction import results
from extraction.ground_truth import file_name_of
from review import listing
from review.access import needs, user_of

MOST_SHOWN = 500
Kind = Measure.Kind


class RequestForm(forms.ModelForm):
    received_on = forms.DateField(label=_("Received on"), widget=forms.DateInput({"type": "date"}, "%Y-%m-%d"))
    terms = forms.CharField(
        label=_("Search for"),
        help_text=_(
            "A name, address, mail address or IBAN on each line. They are forgotten when the request is closed."
        ),
        max_length=2000,
        widget=forms.Textarea({"rows": 3}),
    )

    class Meta:
        model = Request
        fields = ["received_on", "terms"]

    def clean_received_on(self) -> Any:
        if (day := self.cleaned_data["received_on"]) > timezone.localdate():
            raise forms.ValidationError(_("This day is in the future."))
        return day

    def clean_terms(self) -> str:
        if not 1 <= len(people.lines_of(self.cleaned_data["terms"])) <= people.MOST_LINES:
            raise forms.ValidationError(_("Enter between 1 and %d lines.") % people.MOST_LINES)
        return self.cleaned_data["terms"]


def _own(request: HttpRequest) -> QuerySet[Request]:
    """Who asked is personal data too, so it stays with whoever opened the request, and with administrators."""
    user = user_of(request)
    return Request.objects.all() if Role.ADMIN in roles_of(user) else Request.objects.filter(user=user)


@needs(Action.ERASE)
def overview(request: HttpRequest) -> HttpResponse:
    form = RequestForm(request.POST or None, initial={"received_on": timezone.localdate()}, label_suffix="")
    if form.is_valid():
        form.instance.user = user_of(request)
        return redirect("privacy:request", form.save().pk)
    ordered = _own(request).select_related("user").order_by(F("closed_at").desc(nulls_first=True), "received_on")
    return render(request, "privacy/requests.html", {"form": form, "page": listing.page_of(ordered, request)})


@needs(Action.ERASE)
def request_page(request: HttpRequest, pk: int) -> HttpResponse:
    case = get_object_or_404(_own(request), pk=pk)
    if case.closed_at:
        return redirect("privacy:answer", pk)
    terms, form = case.terms, RequestForm(request.POST or None, instance=case, label_suffix="")
    if form.is_valid():
        Request.objects.filter(pk=pk, closed_at=None).update(**form.cleaned_data)
        return redirect("privacy:request", pk)
    found = list(people.naming(in_care_of(user_of(request)), terms).order_by("-pk")[: MOST_SHOWN + 1])
    shown = found[:MOST_SHOWN]
    snippets = people.snippets(shown, terms)
    hits = [
        (summary, snippets.get(summary.filing.pk), keeping.obstacle_to_erasing(summary.filing))
        for summary in summaries(request, shown)
    ]
    context = {"case": case, "form": form, "hits": hits, "has_more": found != shown}
    return render(request, "privacy/request.html", context | {"measures": _measures(request, case)})


@needs(Action.ERASE)
@require_POST
def act(request: HttpRequest, pk: int) -> HttpResponseBase:
    case, action = get_object_or_404(_own(request), pk=pk, closed_at=None), request.POST.get("action")
    ticked = [text for text in request.POST.getlist("filing") if text.isdecimal() and len(text) < 19]
    if not (filings := list(in_care_of(user_of(request)).filter(pk__in=ticked).order_by("pk"))):
        messages.error(request, gettext("Tick at least one document."))
    elif action == "export":
        return _export(case, filings)
    elif action == "restrict":
        for filing in filings:
            keeping.set_restricted(filing, True, user=user_of(request))
            _note(case, filing, Kind.RESTRICTED)
    elif action == "preview":
        previews = [
            (s, erasure.preview(s.filing.document_id, s.filing.collection)) for s in summaries(request, filings)
        ]
        return render(request, "privacy/confirm.html", {"case": case, "previews": previews})
    elif action == "erase":
        for filing in filings:
            _erase(request, case, filing)
    return redirect("privacy:request", pk)


def _erase(request: HttpRequest, case: Request, filing: Filing) -> None:
    try:
        erasure.erase(filing.document_id, f"request {case.pk}", filing.collection, user=user_of(request))
    except erasure.Blocked as blocked:
        if blocked.obstacle == keeping.Obstacle(keeping.Cause.OPENING):  # It passes, so it is no answer.
            messages.error(request, str(blocked))
        else:
            _note(case, filing, Kind.KEPT, blocked.obstacle)
    else:
        case.measures.filter(sha256=filing.document_id, collection=filing.collection, kind=Kind.KEPT).delete()
        _note(case, filing, Kind.ERASED)


def _export(case: Request, filings: list[Filing]) -> FileResponse:
    """Each original, with what was read from it as JSON (Articles 15 and 20)."""
    output = tempfile.TemporaryFile(dir=settings.SCRATCH)  # noqa: SIM115 (the response closes it)
    with zipfile.ZipFile(output, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as package:
        for filing in filings:
            for result in results.of_filings([filing.pk], restricted_too=True):
                name, collection = f"{filing.collection.name}/{file_name_of(filing.document)}", filing.collection
                result |= {"markdown": results.markdown_of(filing), "purpose": collection.purpose}
                result |= {"legal_basis": collection.legal_basis}
                result["arrivals"] = list(filing.arrivals.values("channel", "sender", "file_name", "created_at"))
                package.writestr(f"{name}.json", json.dumps(result, indent=1, ensure_ascii=False, default=str))
                with files.local(filing.document_id) as original:
                    package.write(original, name)
                _note(case, filing, Kind.EXPORTED)
    access_log.exported(filings)
    output.seek(0)
    return FileResponse(output, as_attachment=True, filename=f"request-{case.pk}.zip")


def _note(case: Request, filing: Filing, kind: Measure.Kind, obstacle: keeping.Obstacle | None = None) -> None:
    why = {"obstacle": obstacle.cause.value, "kept_until": obstacle.until} if obstacle else {}
    facts = {"arrived_at": filing.created_at, **why}
    case.measures.update_or_create(sha256=filing.document_id, collection=filing.collection, kind=kind, defaults=facts)


@needs(Action.ERASE)
@require_POST
def close(request: HttpRequest, pk: int) -> HttpResponse:
    get_object_or_404(_own(request), pk=pk)
    Request.objects.filter(pk=pk, closed_at=None).update(terms="", closed_at=timezone.now())
    return redirect("privacy:answer", pk)


@needs(Action.ERASE)
def answer(request: HttpRequest, pk: int) -> HttpResponse:
    case = get_object_or_404(_own(request), pk=pk)
    measures = _measures(request, case)
    context = {"case": case, "measures": measures, "controller": settings.CONFIG.controller}
    context["collections"] = sorted({measure.collection for measure in measures}, key=str)
    return render(request, "privacy/answer.html", context)


def _measures(request: HttpRequest, case: Request) -> list[Measure]:
    measures = case.measures.filter(collection__in=Collection.objects.open_to(request.user))
    return list(measures.select_related("collection__retention").order_by("kind", "arrived_at"))
