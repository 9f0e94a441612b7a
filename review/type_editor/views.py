from typing import Any

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.utils.translation import pgettext
from django.views.decorators.http import require_GET, require_http_methods, require_POST

from documents.models import Collection, Filing, Transcript
from documents.models.filings import INBOX
from documents.roles import Action
from extraction import schemas
from extraction.schemas.versions import TypeVersion
from extraction.stored_types import editing, samples
from prompts.catalog import Schema
from prompts.declared.definition import TYPE_FILE, Definition
from review.access import needs, user_of
from review.notation import Notation
from review.sentences import explained, label
from review.type_editor import proposals
from review.type_editor.differences import differences
from review.type_editor.forms import NewTypeForm, TypeForm
from review.type_editor.names import wording_lost
from review.type_editor.sample_table import table_of, visible_samples

page = require_http_methods(["GET", "POST"])


@needs(Action.OPERATE)
@page
def overview(request: HttpRequest) -> HttpResponse:
    form = NewTypeForm(request.POST or None, request.FILES or None, label_suffix="")
    if form.is_valid():
        name, definition = form.cleaned_data["name"], form.cleaned_data["file"]
        definition.description = definition.description or wording_lost(form.data["name"])
        try:
            if name in schemas.names() and not definition.extends:
                raise editing.TypeRefused(_("The name “%(name)s” is in use already.") % {"name": name})
            editing.save(name, definition, publish=False, user=user_of(request))
        except editing.TypeRefused as refusal:
            form.add_error("name", str(refusal))
        else:
            return redirect("types:edit", name)
    versions = {version.name: version for version in TypeVersion.objects.in_force()}
    types = [(schema, versions.get(schema.name)) for schema in sorted(schemas.every(), key=lambda s: label(s.name))]
    return render(request, "type_editor/overview.html", {"form": form, "types": types}, status=_status(request))


@needs(Action.OPERATE)
@page
def edit(request: HttpRequest, name: str) -> HttpResponse:
    schema, version, stored = _schema_or_404(name), editing.newest(name), editing.definition_of(name)
    base = editing.base_of(name) if stored.extends else None
    filings = visible_samples(name, user_of(request))
    wants_proposals = request.method == "GET" and ("propose" in request.GET or not schema.fields)
    form = TypeForm(
        request.POST or None,
        stored,
        number=version.number if version else 0,
        installed_fields=base.fields if base else {},
        proposals=_proposals(filings) if wants_proposals else [],
    )
    is_draft = bool(version and not version.is_published)
    if form.is_valid():
        publish = {"publish": True, "withdraw": False}.get(request.POST.get("action", ""), not is_draft)
        try:
            _save(request, name, form.wanted, publish=publish, after=form.cleaned_data["after"])
        except editing.TypeRefused as refusal:
            form.add_error(None, str(refusal))
        else:
            return redirect("types:edit", name)
    context: dict[str, Any] = {"schema": schema, "version": version, "base": base, "form": form, "is_draft": is_draft}
    context["collections"] = Collection.objects.open_to(request.user).order_by("name")
    context["usual_collection"] = filings[-1].collection.name if filings else INBOX
    context |= table_of(schema, filings, Notation.of(request))
    return render(request, "type_editor/edit.html", context, status=_status(request))


@needs(Action.OPERATE)
@require_GET
def sample_table(request: HttpRequest, name: str) -> HttpResponse:
    """Show the samples again. The open editor asks for this while some are being read."""
    schema = _schema_or_404(name)
    table = table_of(schema, visible_samples(name, user_of(request)), Notation.of(request))
    return render(request, "type_editor/samples.html", {"schema": schema, **table})


@needs(Action.OPERATE)
@require_POST
def upload(request: HttpRequest, name: str) -> HttpResponse:
    _schema_or_404(name)
    collection = get_object_or_404(Collection.objects.open_to(request.user), name=request.POST.get("collection"))
    for file in request.FILES.getlist("files"):
        arrival = samples.add(name, file, file_name=file.name or "", collection=collection, user=user_of(request))
        if arrival.refusal:
            messages.error(request, f"{file.name}: {explained(arrival.refusal)}")
        elif not samples.of_type(name).in_use().filter(arrivals=arrival).exists():
            sentence = _("It is in this collection already, and cannot be given another type here.")
            messages.error(request, f"{file.name}: {sentence}")
    return redirect("types:edit", name)


@needs(Action.OPERATE)
@require_POST
def delete(request: HttpRequest, name: str) -> HttpResponse:
    _schema_or_404(name)
    try:
        editing.delete_draft(name)
    except editing.TypeRefused as refusal:
        messages.error(request, str(refusal))
        return redirect("types:edit", name)
    return redirect("types:overview")


@needs(Action.OPERATE)
@require_GET
def history(request: HttpRequest, name: str) -> HttpResponse:
    schema = _schema_or_404(name)
    versions = list(TypeVersion.objects.filter(name=name).select_related("user").order_by("-number"))
    lines = [(new, list(differences(old, new))) for new, old in zip(versions, [*versions[1:], None], strict=False)]
    return render(request, "type_editor/history.html", {"schema": schema, "lines": lines})


@needs(Action.OPERATE)
@require_GET
def download(request: HttpRequest, name: str, number: int) -> HttpResponse:
    content = get_object_or_404(TypeVersion, name=name, number=number).content
    headers = {"Content-Disposition": f'attachment; filename="{TYPE_FILE}"'}
    return HttpResponse(content, "application/json", headers=headers)


@needs(Action.OPERATE)
@require_POST
def restore(request: HttpRequest, name: str, number: int) -> HttpResponse:
    earlier = get_object_or_404(TypeVersion, name=name, number=number)
    try:
        _save(request, name, earlier.definition, publish=(editing.newest(name) or earlier).is_published)
    except editing.TypeRefused as refusal:
        messages.error(request, str(refusal))
    return redirect("types:history", name)


def _save(request: HttpRequest, name: str, wanted: Definition, *, publish: bool, after: int | None = None) -> None:
    version = editing.save(name, wanted, publish=publish, user=user_of(request), after=after)
    sentence = _("Version %(number)s is published.") if version.is_published else _("Draft %(number)s is saved.")
    messages.success(request, sentence % {"number": version.number})


def _schema_or_404(name: str) -> Schema:
    if not (schema := schemas.named(name)):
        raise Http404
    return schema


def _proposals(filings: list[Filing]) -> list[proposals.Proposal]:
    """Propose fields from the first sample that has been read."""
    for filing in filings:
        if filing.status in samples.OPEN_AT_THE_DESK:
            transcripts = Transcript.objects.current(filing)[: proposals.PAGES_LOOKED_AT]
            return proposals.propose([each.reading() for each in transcripts], pgettext("name of a table", "items"))
    return []


def _status(request: HttpRequest) -> int:
    """Return the status of a page with a form. One that was posted is shown again only for its errors."""
    return 400 if request.method == "POST" else 200
