from typing import Any

from django import forms
from django.conf import settings
from django.contrib import messages
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_GET, require_http_methods

from documents.jobs import queue
from documents.models import Arrival, Collection, Filing
from documents.models.filings import INBOX
from documents.pipeline import parts
from documents.pipeline.ingest import Delivery, ingest
from documents.roles import Action
from extraction import schemas
from review import sentences
from review.access import filing_or_404, needs, user_of

CHANNEL = "upload"
RECENT = 20
MOST_PARTS_SHOWN = 200

page = require_http_methods(["GET", "POST"])


class UploadForm(forms.Form):
    collection = forms.ModelChoiceField(
        Collection.objects.none(), to_field_name="name", empty_label=None, initial=INBOX
    )
    schema = forms.ChoiceField(required=False)
    file = forms.FileField(allow_empty_file=True)
    path = forms.CharField(required=False, max_length=1000)  # Within a dropped folder.
    among_many = forms.BooleanField(required=False)

    def __init__(self, user: User, *args: Any) -> None:
        super().__init__(*args)
        fields: dict[str, Any] = self.fields
        fields["collection"].queryset = Collection.objects.open_to(user).order_by("name")
        fields["schema"].choices = [("", _("Detect it")), *((name, sentences.label(name)) for name in schemas.names())]


@needs(Action.UPLOAD)
@page
def upload(request: HttpRequest) -> HttpResponse:
    """Show the upload page, or take one file from its script and answer with that file's row."""
    user = user_of(request)
    if request.method == "GET":
        own = Arrival.objects.visible_to(user).filter(user=user, channel=CHANNEL, parent=None).order_by("-pk")
        context = {"form": UploadForm(user), "rows": [_row(arrival) for arrival in own[:RECENT]]}
        context |= {"limit": settings.MAX_FILE_BYTES, "has_collection": Collection.objects.open_to(user).exists()}
        return render(request, "intake/upload.html", context)
    form = UploadForm(user, request.POST, request.FILES)
    if not form.is_valid():
        return HttpResponse(" ".join(str(errors[0]) for errors in form.errors.values()), "text/plain", 400)
    given = form.cleaned_data
    priority = queue.NORMAL if given["among_many"] else queue.URGENT
    name = given["path"] or given["file"].name
    delivery = Delivery(given["collection"], CHANNEL, name, user=user, schema=given["schema"], priority=priority)
    return render(request, "intake/outcome.html", {"row": _row(ingest(given["file"], delivery))})


@needs(Action.UPLOAD)
@require_GET
def outcome(request: HttpRequest, pk: int) -> HttpResponse:
    arrival = get_object_or_404(Arrival.objects.visible_to(request.user), pk=pk)
    return render(request, "intake/outcome.html", {"row": _row(arrival)})


def _row(arrival: Arrival) -> dict[str, Any]:
    lines = [
        {
            "name": each.file_name,
            "filing": each.filing,
            "status": Filing.Status(each.filing.status if each.filing else Filing.Status.REFUSED),
            "reason": each.filing.reasons if each.filing else each.refusal,
            "is_locked": each.filing and parts.needs_password(each.filing),
            "is_part": each.pk != arrival.pk,
        }
        for each in parts.outcomes(arrival)
    ]
    is_done = all(line["status"] != Filing.Status.PROCESSING for line in lines)
    return {"arrival": arrival, "lines": lines[:MOST_PARTS_SHOWN], "count": len(lines), "is_done": is_done}


@needs(Action.CORRECT)
@page
def split(request: HttpRequest, pk: int) -> HttpResponse:
    filing, error = filing_or_404(request, pk), ""
    if request.method == "POST":
        starts = [int(text) if text.isdecimal() and len(text) < 9 else 0 for text in request.POST.getlist("start")]
        try:
            parts.split(filing, starts, user=user_of(request))
        except parts.NotPossible as obstacle:
            error = str(obstacle)
        else:
            messages.success(request, _("The file is being split. Each part is read as a document of its own."))
            return redirect("review:document", pk)
    if parts.can_be_unsplit(filing):
        return redirect("unsplit", pk)
    is_possible = parts.can_be_split(filing)
    context = {"filing": filing, "name": _name(filing), "error": error if is_possible else parts.CANNOT_BE_SPLIT}
    context["numbers"] = range(1, (filing.document.page_count or 0) + 1) if is_possible else []
    return render(request, "intake/split.html", context, status=400 if error else 200)


@needs(Action.CORRECT)
@page
def unsplit(request: HttpRequest, pk: int) -> HttpResponse:
    filing, error = filing_or_404(request, pk), ""
    if request.method == "POST":
        try:
            parts.unsplit(filing, user=user_of(request))
        except parts.NotPossible as obstacle:
            error = str(obstacle)
        else:
            messages.success(request, _("The split is undone. The file is being read as one document again."))
            return redirect("review:document", pk)
    is_possible = parts.can_be_unsplit(filing)
    context = {"filing": filing, "name": _name(filing), "is_possible": is_possible}
    context["error"] = error if is_possible else parts.CANNOT_BE_UNSPLIT
    return render(request, "intake/unsplit.html", context, status=400 if error else 200)


@needs(Action.CORRECT)
@page
@sensitive_post_parameters("password")
def unlock(request: HttpRequest, pk: int) -> HttpResponse:
    filing, error = filing_or_404(request, pk), ""
    if request.method == "POST":
        try:
            parts.unlock(filing, request.POST.get("password", ""), user=user_of(request))
        except parts.NotPossible as obstacle:
            error = str(obstacle)
        else:
            messages.success(request, _("The password is right. A copy without it is being read."))
            return redirect("review:document", pk)
    is_locked = parts.needs_password(filing)
    context = {"filing": filing, "name": _name(filing), "is_locked": is_locked}
    context["error"] = error if is_locked else parts.NEEDS_NO_PASSWORD
    return render(request, "intake/unlock.html", context, status=400 if error else 200)


def _name(filing: Filing) -> str:
    name = filing.arrivals.order_by("pk").values_list("file_name", flat=True).first()
    return name.rpartition("/")[2] if name else str(filing)
